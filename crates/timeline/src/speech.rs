//! What is said in a recording, and when.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Span;
use crate::subtitles::{CueEdit, Translation};

/// What is said in a source, in the source's time, so that subtitles follow every cut. It stays while they are off.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Transcript {
    pub phrases: Vec<Phrase>,
    /// The subtitle file that was read. Each phrase is then a cue whose words keep the space or line break after them,
    /// and two phrases with one span are a cue in two languages.
    pub file: Option<PathBuf>,
    /// Without a file, the parts that have been transcribed.
    pub heard: Vec<Span>,
    /// With a file, the parts of it that are known, if not all.
    pub excerpt: Option<Vec<Span>>,
    pub translations: Vec<Translation>,
    /// The user's corrections, oldest first.
    pub edits: Vec<CueEdit>,
}

/// Speech between two pauses. A cut may fall between phrases, never within one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    /// A phrase lasts from where the voice becomes audible to where it has died away.
    pub span: Span,
    /// An ISO 639-1 code.
    pub language: String,
    /// The words are in order and within `span`, and there is at least one.
    pub words: Vec<Word>,
}

/// A word with its punctuation and no spaces; in Chinese or Japanese, one character with its punctuation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    pub span: Span,
}

impl Transcript {
    /// Call this when the source's sound or language has changed. A subtitle file and the user's corrections still
    /// hold.
    pub fn forget_what_was_heard(&mut self) {
        if self.file.is_none() {
            (self.phrases, self.heard) = (Vec::new(), Vec::new());
        }
    }
}

impl Phrase {
    pub fn text(&self) -> String {
        join_words(self.words.iter().map(|word| word.text.as_str()))
    }
}

impl Word {
    pub(crate) fn append(&mut self, next: &Self) {
        self.text.push_str(&next.text);
        self.span.end = next.span.end;
    }
}

/// Whether the character belongs to a script that is set in square cells, without spaces between words.
pub fn is_wide(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ff60}' | '\u{20000}'..='\u{3ffff}')
}

/// Joins words with a space wherever their script wants one.
pub fn join_words<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let mut text = String::new();
    for word in words {
        if !text.is_empty() && !text.ends_with(is_wide) && !word.starts_with(is_wide) {
            text.push(' ');
        }
        text.push_str(word);
    }
    text
}

/// The words of `phrases` that fall in `span`.
pub fn said_in(phrases: &[Phrase], span: Span) -> String {
    let words = phrases.iter().flat_map(|phrase| &phrase.words).filter(|word| span.contains(word.span.middle()));
    join_words(words.map(|word| word.text.as_str()))
}
