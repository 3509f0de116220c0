//! What is said in a recording, and when.

use serde::{Deserialize, Serialize};

use crate::Span;

/// Speech between two pauses. A cut may fall between phrases, never within one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    /// From where the voice becomes audible to where it has died away.
    pub span: Span,
    /// An ISO 639-1 code.
    pub language: String,
    /// In order, within `span`, never empty.
    pub words: Vec<Word>,
}

/// A word with its punctuation and no spaces; in Chinese or Japanese, one character with its punctuation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Word {
    pub text: String,
    pub span: Span,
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
