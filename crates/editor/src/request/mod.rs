//! Reads a request in Chinese or English into a [`Brief`], with no model.
//!
//! The text is divided into quotations and phrases from the tables in `data/phrases` (`quotes`, `topics`, `lexer`), runs of them
//! are folded into times, ranges and values (`fold`), the result is split into clauses (`clauses`, `ellipsis`,
//! `scope`), each clause is read by the `jobs`, and their wishes are put together (`compose`, `wish`). A clause is
//! understood whole or becomes a [`Doubt`].
//!
//! A new wording is an entry in a table. A new job is a `Feature` or `Choice` with its phrases, a function in `jobs`
//! that turns it into a `Wish`, the field of the brief that `wish` sets, and its line in `update`.

mod clause;
mod clauses;
mod compose;
mod ellipsis;
mod file_names;
mod fold;
mod follow_up;
mod jobs;
mod lexer;
mod phrases;
mod quotes;
mod scope;
mod subject;
#[cfg(test)]
mod tests;
mod text;
mod topics;
mod update;
mod wish;
mod word;

use serde::{Deserialize, Serialize};

pub(crate) use self::follow_up::{is_withdrawal, read_answer};
use self::word::{Token, Verb, Word};
use crate::brief::{Brief, Language};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reading {
    /// What the clauses without doubt said.
    pub brief: Brief,
    pub doubts: Vec<Doubt>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Doubt {
    /// Exactly as typed, to be quoted in a question.
    pub clause: String,
    pub kind: DoubtKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum DoubtKind {
    NotUnderstood,
    /// Two lengths, two moods, subtitles and no subtitles. Each clause involved is a doubt.
    Contradiction,
    /// A range that ends before it starts, 00:75, a length of zero, a number with no unit.
    BadTime,
    /// "Cut 0:10 to 0:20". A bare "keep" or "remove" answers it.
    KeepOrRemove,
    /// "Blur the background" or "remove the black bars", of a picture that keeps its shape.
    NeedsShape,
}

/// How the footage fills the frame before a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framing {
    /// One recording, in its own shape.
    Own,
    /// Several, whose shapes may differ.
    Mixed,
    /// An earlier turn may have fitted it to another shape.
    Chosen,
}

/// `file_names` are the attached files; a mention of one means what its extension says.
pub(crate) fn read(request: &str, file_names: &[&str]) -> Reading {
    read_for(Framing::Chosen, request, file_names)
}

/// As [`read`], where it is known how the footage is framed.
pub(crate) fn read_for(framing: Framing, request: &str, file_names: &[&str]) -> Reading {
    let mut tokens = lexer::lex(request, file_names);
    let mut words = tokens.iter().map(|token| token.word).filter(|word| *word != Word::Filler && !word.separates());
    if let (Some(Word::Text(whole)), None) = (words.next(), words.next()) {
        tokens = lexer::lex_within(request, whole, file_names);
    }
    let mut clauses = clauses::split(&tokens, request);
    // The "no" of "no, make it 20 seconds".
    if matches!(&clauses[..], [first, _, ..] if matches!(first.verbs[..], [Verb::Not | Verb::Off]) && first.words.is_empty())
    {
        clauses.remove(0);
    }
    let meanings = clauses.iter().map(|clause| jobs::meaning(clause, jobs::Source { request, file_names }));
    let mut reading = compose::reading(request, &clauses, meanings.collect(), framing);
    reading.brief.language = language(request, &tokens);
    reading
}

/// Nouns and units are borrowed freely ("加个bgm"), so the words around them decide.
fn language(request: &str, tokens: &[Token]) -> Language {
    let is_chinese = |token: &&Token| request[token.typed.clone()].chars().any(text::is_han);
    let words = tokens.iter().filter(|token| {
        !matches!(token.word, Word::Video | Word::Videos | Word::File(..) | Word::Text(_) | Word::QuotedFiller(_))
            && request[token.typed.clone()].chars().any(char::is_alphabetic)
    });
    let frame: Vec<&Token> = words
        .clone()
        .filter(|token| {
            !token.word.is_object()
                && !matches!(token.word, Word::Unit(_) | Word::Mood(..) | Word::Choice(_) | Word::Times)
        })
        .collect();
    let voters = if frame.is_empty() { words.collect() } else { frame };
    let chinese = voters.iter().copied().filter(is_chinese).count();
    let opens_in_chinese = voters.first().is_some_and(|first| is_chinese(first) && first.word != Word::Unknown);
    if opens_in_chinese || chinese > 0 && chinese * 2 >= voters.len() { Language::Chinese } else { Language::English }
}
