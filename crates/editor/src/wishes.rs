//! The parts of a brief. Each is also the arguments of the tool that serves it.

use clipwright_media::render::Preset;
use clipwright_timeline::subtitles::{Colour, Delivery, FileFormat, Lettering, Position, Script, Size, Term};
use clipwright_timeline::{Corner, Look, RemovalKind};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::Range;
use crate::plan::limits::{FASTEST, SLOWEST};

/// In place of a spoken language's code, it has the language detected.
pub(crate) const DETECTED_LANGUAGE: &str = "auto";

/// What to remove.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Tighten {
    pub silences: Option<bool>,
    /// "Um", "呃" and the like.
    pub fillers: Option<bool>,
    /// False starts, and takes that were given up and said again.
    pub retakes: Option<bool>,
}

/// `export` writes what is said as a text file to edit, and `apply` cuts what was deleted from one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Transcript {
    Export,
    Apply,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Shorts {
    pub count: Option<usize>,
    /// Seconds.
    pub shortest: Option<f64>,
    pub longest: Option<f64>,
}

impl Shorts {
    /// A short ends with a whole thought, so "30-second shorts" may be a little shorter.
    pub(crate) const SHORTEST_SHARE: f64 = 0.8;
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CaptionWishes {
    pub style: Option<Lettering>,
    pub colour: Option<Colour>,
    pub size: Option<Size>,
    pub position: Option<Position>,
    pub delivery: Option<Delivery>,
    #[serde(deserialize_with = "list_or_null")]
    #[schemars(with = "Option<Vec<FileFormat>>")]
    pub formats: Vec<FileFormat>,
    pub script: Option<Script>,
    #[serde(deserialize_with = "list_or_null")]
    #[schemars(with = "Option<Vec<Term>>")]
    pub glossary: Vec<Term>,
    /// The ISO 639-1 code of the language to show. Speech in another is translated.
    pub language: Option<String>,
    /// Show what is said together with its translation.
    pub bilingual: Option<bool>,
}

/// Clips count from 1, as they stood before any of the changes. -1 is the last.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "change", rename_all = "snake_case", deny_unknown_fields)]
pub enum ClipChange {
    Drop {
        clip: i64,
    },
    /// It then has the place `to`.
    Move {
        clip: i64,
        to: i64,
    },
    Swap {
        clip: i64,
        with: i64,
    },
    /// These come first, in this order.
    Order {
        clips: Vec<i64>,
    },
    Reverse,
    /// With a file, or without one with another moment of the footage.
    Replace {
        clip: i64,
        file: Option<String>,
    },
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SoundWishes {
    /// Bring the voices to one loudness.
    pub level: Option<bool>,
    pub denoise: Option<bool>,
    /// Leave out the footage's own sound.
    pub mute: Option<bool>,
    /// The sound tracks to use, counted from 1. An empty list mixes all.
    pub tracks: Option<Vec<usize>>,
    /// The files are simultaneous recordings: line them up by their sound.
    pub align: Option<bool>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct EffectWishes {
    pub speed: Vec<Speed>,
    /// Seconds; 1 is usual, and 0 takes it off.
    pub fade_in: Option<f64>,
    pub fade_out: Option<f64>,
    pub look: Option<Look>,
    /// Use the LUT file that was given.
    pub lut: Option<bool>,
    /// An empty list takes them off.
    pub titles: Option<Vec<TitleWish>>,
    /// Without a text, the image that was given.
    pub watermark: Option<bool>,
    pub watermark_text: Option<String>,
    pub watermark_corner: Option<Corner>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Speed {
    /// 2 is twice as fast.
    #[schemars(range(min = SLOWEST, max = FASTEST))]
    pub factor: f64,
    /// Without one, everything.
    pub range: Option<Range>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TitleWish {
    pub text: String,
    /// In the finished video; by default its first 3 seconds.
    pub range: Option<Range>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct ExportWishes {
    pub preset: Option<Preset>,
    /// Timelines to finish the edit elsewhere.
    pub timelines: Vec<TimelineFormat>,
    /// True for a bare "render it", as of a timeline file; false for timelines or subtitle files with no video.
    pub render: Option<bool>,
}

/// `fcpxml` is for Final Cut Pro, and all three open in DaVinci Resolve.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TimelineFormat {
    Otio,
    Fcpxml,
    Premiere,
}

impl Tighten {
    /// The kinds of removal for which the wish is this one.
    pub(crate) fn kinds(self, wish: bool) -> Vec<RemovalKind> {
        let all = [
            (self.silences, RemovalKind::Silence),
            (self.fillers, RemovalKind::Filler),
            (self.retakes, RemovalKind::Retake),
        ];
        all.into_iter().filter(|(own, _)| *own == Some(wish)).map(|(_, kind)| kind).collect()
    }
}

impl TimelineFormat {
    pub(crate) fn of(path: &std::path::Path) -> Option<Self> {
        let extension = path.extension()?;
        [Self::Otio, Self::Fcpxml, Self::Premiere]
            .into_iter()
            .find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    pub(crate) fn extension(self) -> &'static str {
        match self {
            Self::Otio => "otio",
            Self::Fcpxml => "fcpxml",
            Self::Premiere => "xml",
        }
    }
}

fn list_or_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
