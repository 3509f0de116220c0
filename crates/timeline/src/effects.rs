//! What is done to the picture and the sound of a whole sequence.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Format;

/// The loudness to which a new mix is brought.
pub const PUBLISHING_LUFS: f64 = -14.0;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Effects {
    /// The fades last these seconds, in picture and sound alike.
    pub fade_in: f64,
    pub fade_out: f64,
    pub look: Look,
    pub lut: Option<Asset>,
}

/// The most characters in a title or a watermark.
pub const LONGEST_TEXT: usize = 200;

/// A file that an effect uses.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Asset {
    pub path: PathBuf,
    pub digest: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Look {
    #[default]
    Natural,
    Warm,
    Cool,
    Vivid,
    Bright,
    Cinematic,
    Vintage,
    BlackAndWhite,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Watermark {
    pub mark: Mark,
    pub corner: Corner,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Text(String),
    Image(Asset),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Corner {
    TopLeft,
    #[default]
    TopRight,
    BottomLeft,
    BottomRight,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AudioSettings {
    /// Bring every voice to one loudness, and the whole to the target.
    pub level: bool,
    pub denoise: bool,
    /// Leave out the footage's own sound. Music stays.
    pub mute: bool,
    /// The target in LUFS. A generator sets it; see [`crate::Sequence::loudness_target`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loudness: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum AspectRatio {
    #[serde(rename = "9:16")]
    Vertical,
    #[serde(rename = "1:1")]
    Square,
    #[serde(rename = "4:5")]
    Portrait,
    #[serde(rename = "16:9")]
    Wide,
    #[serde(rename = "source")]
    Source,
}

/// How a picture of another shape fills the frame: `follow` crops to its subject, `blur` shows it whole over a blurred
/// copy, and `bars` shows it whole over black.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    #[default]
    #[serde(rename = "bars")]
    Letterbox,
    Blur,
    Follow,
}

impl AspectRatio {
    /// The shorter side stays as long as it is, so 1920x1080 becomes 1080x1920.
    pub fn applied_to(self, format: Format) -> Format {
        let (across, down) = match self {
            Self::Vertical => (9, 16),
            Self::Square => (1, 1),
            Self::Portrait => (4, 5),
            Self::Wide => (16, 9),
            Self::Source => return format,
        };
        let unit = f64::from(format.width.min(format.height)) / f64::from(u32::min(across, down));
        let [width, height] = [across, down].map(|units| (unit * f64::from(units) / 2.0).round() as u32 * 2);
        Format { width, height, ..format }
    }
}

impl Format {
    /// The pixels at the top, at each side and at the bottom that text and marks stay out of. The buttons and captions
    /// of short-video apps cover much of an upright picture.
    pub fn margins(self) -> [f64; 3] {
        let (width, height) = (f64::from(self.width), f64::from(self.height));
        let (top, bottom) = if height > width * 1.5 { (0.15, 0.31) } else { (0.06, 0.06) };
        [height * top, width * 0.07, height * bottom]
    }
}
