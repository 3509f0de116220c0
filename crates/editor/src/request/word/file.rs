//! What the mention of an attached file means.

use clipwright_media::ExtensionKind;

use super::Word;
use crate::request::subject::Feature;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::request) enum FileKind {
    /// Folders and sound recordings too.
    Footage,
    Image,
    Subtitles,
    Transcript,
    Lut,
    Timeline,
}

impl FileKind {
    pub fn of(name: &str) -> Self {
        match name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default().as_str() {
            _ if ExtensionKind::of(name.as_ref()) == ExtensionKind::Photo => Self::Image,
            "srt" | "vtt" | "ass" | "ssa" => Self::Subtitles,
            "txt" | "md" => Self::Transcript,
            "cube" | "3dl" => Self::Lut,
            "otio" => Self::Timeline,
            _ => Self::Footage,
        }
    }

    pub fn is_extension(extension: &str) -> bool {
        let name = format!("name.{extension}");
        Self::of(&name) != Self::Footage || ExtensionKind::of(name.as_ref()) != ExtensionKind::Other
    }

    pub fn words(self) -> Vec<Word> {
        let given = |feature| vec![Word::Given, Word::Feature(feature)];
        match self {
            Self::Footage => vec![Word::Video],
            Self::Image => vec![Word::Image],
            Self::Subtitles => given(Feature::Subtitles),
            Self::Transcript => given(Feature::Transcript),
            Self::Lut => given(Feature::Lut),
            Self::Timeline => given(Feature::Timeline),
        }
    }
}
