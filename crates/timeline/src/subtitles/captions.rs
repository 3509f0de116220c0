//! A timeline's subtitles before they are laid out: what is said, and how it is to be shown.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Mend;
use crate::{Phrase, Source, Span};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Captions {
    /// What is said in each source, in the source's time, so that subtitles follow later cuts.
    pub speech: Vec<Vec<Phrase>>,
    pub delivery: Delivery,
    /// Written beside the video, besides SRT.
    pub formats: Vec<FileFormat>,
    /// Where each source's speech came from.
    pub origins: Vec<Origin>,
    pub lettering: Lettering,
    pub colour: Colour,
    pub size: Size,
    pub position: Position,
    /// Without one, that of the subtitle files, or else Simplified.
    pub script: Option<Script>,
    pub glossary: Vec<Term>,
    /// The ISO 639-1 code of the language to show. Without one, the language spoken.
    pub language: Option<String>,
    pub bilingual: bool,
    pub translations: Vec<Translation>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub mends: Vec<Mend>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Origin {
    /// As it was then.
    pub source: Source,
    /// The subtitle file that was read. Each phrase is then a cue whose words keep the space or line break after them,
    /// and two phrases with one span are a cue in two languages.
    pub file: Option<PathBuf>,
    /// Without a file, the parts that have been transcribed.
    pub heard: Vec<Span>,
    /// With one, the parts of it that are known, if not all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Vec<Span>>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Translation {
    pub source: usize,
    /// In the source.
    pub span: Span,
    pub said: String,
    /// Of `text`.
    pub language: String,
    pub text: String,
}

/// `burned` into the picture, as a `track` that players can turn off, or only as a `file`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    #[default]
    Burned,
    Track,
    File,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileFormat {
    Srt,
    Vtt,
    Ass,
}

/// `outlined` letters, letters `boxed` on a dark ground, or `word_by_word`, which lights each word as it is said.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Lettering {
    #[default]
    Outlined,
    Boxed,
    WordByWord,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Colour {
    #[default]
    White,
    Yellow,
    Orange,
    Red,
    Pink,
    Purple,
    Blue,
    Green,
    Black,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Size {
    Small,
    #[default]
    Medium,
    Large,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Position {
    #[default]
    Bottom,
    Middle,
    Top,
}

/// Of Chinese.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Script {
    Simplified,
    Traditional,
}

/// A name or term, and how it is spelt.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Term {
    pub spelling: String,
    /// What it came out as, if that is known. What sounds like the term is corrected in any case.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub misheard: Option<String>,
}

impl Captions {
    pub fn is_written(&self, source: usize) -> bool {
        self.origins.get(source).is_some_and(|origin| origin.file.is_some())
    }
}

impl FileFormat {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Srt => "srt",
            Self::Vtt => "vtt",
            Self::Ass => "ass",
        }
    }
}
