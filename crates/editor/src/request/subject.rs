//! What a request can be about, besides times: things that the result has or lacks, and choices among values.

use clipwright_timeline::subtitles::{Colour, Delivery, FileFormat, Lettering, Position, Script, Size};
use clipwright_timeline::{AspectRatio, Corner, Fit, Look, Preset, TimelineFormat};
use serde::Deserialize;

/// Something that the result has or lacks, or that is done to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Feature {
    Subtitles,
    Music,
    OtherMusic,
    Transitions,
    HardCuts,

    Tighten,
    Silences,
    Fillers,
    Retakes,
    RestoreAll,
    Transcript,
    Shorts,

    Translate,
    Bilingual,
    Glossary,

    Montage,
    Order,
    Reverse,

    OriginalSound,
    /// A part of the original sound, which cannot be removed by itself.
    Voice,
    Level,
    Noise,
    Denoise,
    Mute,
    Track,
    AllTracks,
    Align,

    Speed,
    Faster,
    Slower,
    /// At whichever end the clause names, or at both.
    Fade,
    FadeIn,
    FadeOut,
    Filter,
    Lut,
    Title,
    Watermark,

    Crop,
    Timeline,
    Render,
}

impl Feature {
    /// It is its own verb, so "remove the pauses and denoise" does not remove it.
    pub fn is_action(self) -> bool {
        use Feature::*;
        matches!(self, Tighten | RestoreAll | Translate | Montage | Reverse | Shorts | Crop | Render | Faster | Slower)
            || matches!(self, Level | Denoise | Mute | AllTracks | Align)
    }

    /// To name it is to want it gone.
    pub fn is_nuisance(self) -> bool {
        matches!(self, Self::Silences | Self::Fillers | Self::Retakes | Self::Noise)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Choice {
    Style(Lettering),
    Colour(Colour),
    Size(Size),
    Position(Position),
    Delivery(Delivery),
    Format(FileFormat),
    Script(Script),
    Language(LanguageCode),
    Corner(Corner),

    #[serde(rename = "shape")]
    AspectRatio(AspectRatio),
    Fit(Fit),
    Look(Look),
    Preset(Preset),
    Timeline(TimelineFormat),
    /// Of speed.
    Factor(f64),
    /// The language of the footage's speech; `None` has it detected.
    Spoken(Option<LanguageCode>),
}

impl Choice {
    /// It describes the whole result, where "yellow" needs something to describe.
    pub fn stands_alone(self) -> bool {
        use Choice::*;
        matches!(self, AspectRatio(_) | Fit(_) | Look(_) | Preset(_) | Timeline(_) | Factor(_) | Spoken(_))
    }

    pub fn describes_subtitles(self) -> bool {
        !self.stands_alone() && !matches!(self, Self::Corner(_))
    }

    pub fn is_like(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other)
    }
}

/// ISO 639-1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct LanguageCode([u8; 2]);

impl LanguageCode {
    pub const CHINESE: Self = Self(*b"zh");
    pub const ENGLISH: Self = Self(*b"en");

    pub fn spelled(self) -> String {
        self.0.into_iter().map(char::from).collect()
    }
}

impl TryFrom<String> for LanguageCode {
    type Error = std::array::TryFromSliceError;

    fn try_from(code: String) -> Result<Self, Self::Error> {
        code.as_bytes().try_into().map(Self)
    }
}
