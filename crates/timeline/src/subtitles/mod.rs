//! Subtitles and other text on the picture.
//!
//! Each source has a transcript. A [`Dialogue`] is what the cuts leave of that, corrected and
//! translated, and is laid out as [`Caption`]s, which are written as files or as a script to burn in.

mod ass;
mod breaks;
mod cue_edits;
mod dialogue;
mod direction;
mod glossary;
mod import;
mod languages;
mod layout;
mod pairing;
mod read;
mod script;
mod segments;
mod sentences;
mod settings;
mod shown;
mod style;
mod titles;
mod typeface;
mod words;
mod write;

use serde::{Deserialize, Serialize};

use crate::{Span, Word};
pub use ass::to_ass;
pub use cue_edits::CueEdit;
pub use dialogue::Dialogue;
pub use glossary::{Correction, read_glossary};
pub use import::as_speech;
pub use languages::{language_code, language_name, language_of, three_letter_code};
pub use pairing::pair_files;
pub use read::read_cues;
pub use script::script_of;
pub use settings::{
    Colour, Delivery, FileFormat, Lettering, Position, Script, Size, SubtitleSettings, Term, Translation,
};
pub use style::Style;
pub use typeface::{AnyTypeface, Outline, Typeface, needs_glyph};
pub use write::{to_srt, to_vtt};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Cue {
    /// When it is up, in the sequence's time. A cue that was read from a file is in its source's time.
    #[serde(flatten)]
    pub span: Span,
    /// A cue that has been laid out has one or two lines.
    pub lines: Vec<String>,
}

/// A cue that knows when each of its words is said.
#[derive(Debug, Clone, PartialEq)]
pub struct Caption {
    span: Span,
    /// Each word keeps the space after it.
    lines: Vec<Vec<Word>>,
}

impl Caption {
    pub fn cue(&self) -> Cue {
        Cue { span: self.span, lines: self.lines.iter().map(|line| words::text_of(line)).collect() }
    }
}
