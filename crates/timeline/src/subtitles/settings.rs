//! How a sequence's subtitles are shown. What they say is each source's [`crate::Transcript`].

use std::collections::HashSet;

use clipwright_messages::{Message, message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SubtitleSettings {
    pub delivery: Delivery,
    /// These formats are written beside the video, besides SRT.
    pub formats: Vec<FileFormat>,
    pub lettering: Lettering,
    pub colour: Colour,
    pub size: Size,
    pub position: Position,
    /// Without a choice, Chinese is in the script of the subtitle files, or else Simplified.
    pub script: Option<Script>,
    pub glossary: Vec<Term>,
    /// The ISO 639-1 code of the language to show. Without one, the language spoken.
    pub language: Option<String>,
    pub bilingual: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Translation {
    /// When the sentence is said in the source.
    pub span: Span,
    pub said: String,
    /// The language of `text`.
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

impl FileFormat {
    pub fn of(path: &std::path::Path) -> Option<Self> {
        match path.extension()?.to_string_lossy().to_lowercase().as_str() {
            "srt" => Some(Self::Srt),
            "vtt" => Some(Self::Vtt),
            "ass" | "ssa" => Some(Self::Ass),
            _ => None,
        }
    }

    pub fn extension(self) -> &'static str {
        match self {
            Self::Srt => "srt",
            Self::Vtt => "vtt",
            Self::Ass => "ass",
        }
    }
}

impl Script {
    /// That of a tag such as `zh-TW`.
    pub fn of_tag(tag: &str) -> Option<Self> {
        match tag.to_lowercase().split(['-', '_']).collect::<Vec<_>>()[..] {
            ["zh", "hant" | "tw" | "hk" | "mo", ..] => Some(Self::Traditional),
            ["zh", "hans" | "cn" | "sg", ..] => Some(Self::Simplified),
            _ => None,
        }
    }
}

impl SubtitleSettings {
    /// Adds to the glossary. A term that cannot be used is an error.
    pub fn add_terms(&mut self, terms: Vec<Term>) -> Result<(), Message> {
        if let Some(term) = terms.iter().find(|term| !term.is_usable()) {
            let spelling = format!("{:?}", term.spelling.chars().take(40).collect::<String>());
            return Err(message!("glossary.bad_term", spelling));
        }
        // The last mention of a term counts.
        let (mut seen, all) = (HashSet::new(), std::mem::take(&mut self.glossary).into_iter().chain(terms).rev());
        self.glossary = all.filter(|term| seen.insert(term.clone())).collect();
        self.glossary.reverse();
        Ok(())
    }
}
