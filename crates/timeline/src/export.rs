//! What a sequence is exported as.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ExportSettings {
    /// Never [`Preset::Preview`], which is a way to render a sequence and not a setting of it.
    pub preset: Preset,
    /// These formats are written beside the video, besides OTIO.
    pub timelines: Vec<TimelineFormat>,
}

/// `douyin` serves TikTok, Reels and Shorts too. `podcast` and `audio` have no picture, and only `podcast` sets the
/// loudness. `preview` is small and quick.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Preset {
    #[default]
    Standard,
    Youtube,
    Douyin,
    Bilibili,
    Podcast,
    Audio,
    Gif,
    Preview,
}

/// `fcpxml` is for Final Cut Pro, and all three open in DaVinci Resolve.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TimelineFormat {
    Otio,
    Fcpxml,
    Premiere,
}

impl TimelineFormat {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let all = [Self::Otio, Self::Fcpxml, Self::Premiere];
        all.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Otio => "otio",
            Self::Fcpxml => "fcpxml",
            Self::Premiere => "xml",
        }
    }
}
