//! Reads a request in Chinese or English into commands: by rules, and where those fail by its `meaning`.
//!
//! The text is divided into quotations and phrases from the tables in `data/phrases` (`quotes`, `topics`, `seen`, `lexer`), runs
//! of them are folded into times, ranges and values (`fold`), the result is split into clauses (`clauses`, `ellipsis`,
//! `scope`), each clause is read by the `jobs`, and their intents are put together (`compose`, `intent`). A clause is
//! understood whole or becomes a [`ParseError`].
//!
//! A new wording is an example in `data/intents`. Only one that must work with no model is an entry in a table.

mod answer;
mod clause;
mod clauses;
mod compose;
mod ellipsis;
mod file_names;
mod fold;
mod intent;
mod jobs;
mod lexer;
mod meaning;
mod phrases;
mod quotes;
mod scope;
mod seen;
mod subject;
#[cfg(test)]
mod tests;
mod text;
mod topics;
mod word;

use clipwright_messages::Language;
use serde::Serialize;

pub(crate) use self::answer::{is_short_answer, is_withdrawal, parse_answer};
use self::intent::Intent;
pub use self::meaning::fit_intents;
pub(crate) use self::meaning::{Bilingual, Classified, LONGEST_REQUEST, OwnWording, Wording, classify, restate};
pub(crate) use self::seen::subject_of_answer;
use self::word::{Token, Verb, Word};
use crate::commands::Commands;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Parsed {
    pub language: Language,
    /// Those of the clauses that were understood.
    intents: Vec<Intent>,
    pub errors: Vec<ParseError>,
    pub notes: Vec<Note>,
}

/// What a reading by meaning has to tell, or has found besides commands.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Note {
    ReadAs {
        clause: String,
        wordings: Vec<Bilingual>,
    },
    /// The user has said before what this wording means.
    Recalled(OwnWording),
    /// They have just said so.
    Learnt(OwnWording),
    SetAside(String),
    Question(Question),
    /// "A bit more".
    Repeat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Question {
    Cut,
    Abilities,
    Privacy,
}

/// What a request is read against.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Situation {
    pub framing: Framing,
    /// Whether the session has a timeline.
    pub has_cut: bool,
    /// Whether the last request changed something by a step that can be taken again.
    pub can_repeat: bool,
    /// Whether a language model is there to read what is in doubt.
    pub has_model: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct ParseError {
    /// Exactly as typed, to be quoted in a question.
    pub clause: String,
    /// Its bytes in the text that the rules read.
    typed: std::ops::Range<usize>,
    pub kind: ParseErrorKind,
    /// The job that it asks for, if that is one which we cannot do.
    pub impossible: Option<&'static Bilingual>,
    /// What it may mean, or else the nearest that can be done.
    pub choices: Vec<Wording>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ParseErrorKind {
    #[default]
    NotUnderstood,
    /// Two lengths, two moods, subtitles and no subtitles. Each clause involved is an error.
    Contradiction,
    /// A range that ends before it starts, 00:75, a length of zero, a number with no unit.
    BadTime,
    /// "Cut 0:10 to 0:20". A bare "keep" or "remove" answers it.
    KeepOrRemove,
    /// "Blur the background" or "remove the black bars", of a picture that keeps its shape.
    NeedsShape,
}

/// How the footage fills the frame before a request.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Framing {
    /// One recording, in its own shape.
    Own,
    /// Several, whose shapes may differ.
    Mixed,
    /// An earlier turn may have fitted it to another shape.
    #[default]
    Chosen,
}

impl Parsed {
    pub(crate) fn commands(&self) -> Commands {
        intent::commands(&self.intents)
    }

    /// The clauses that were not understood and the remarks beside them, or all of `request` if nothing else was found.
    pub(crate) fn take_unplaced(&mut self, request: &str) -> String {
        let remarks = self.notes.extract_if(.., |note| matches!(note, Note::SetAside(_)));
        let remarks = remarks.filter_map(|note| if let Note::SetAside(remark) = note { Some(remark) } else { None });
        let mut clauses: Vec<_> = remarks.chain(self.errors.drain(..).map(|error| error.clause)).collect();
        clauses.sort_by_key(|clause| request.find(clause));
        if self.intents.is_empty() && self.notes.is_empty() { request.to_owned() } else { clauses.join("\n") }
    }

    /// Whether a reading by meaning could do better.
    pub(crate) fn may_be_misread(&self) -> bool {
        self.errors.iter().any(|error| error.kind.may_be_misread())
            || self.errors.is_empty() && self.intents.is_empty() && self.notes.is_empty()
    }
}

/// `file_names` are the attached files; a mention of one means what its extension says.
pub(crate) fn parse(request: &str, file_names: &[&str], situation: Situation) -> Parsed {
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
    let source = jobs::Source { request, file_names, has_cut: situation.has_cut };
    let meanings = clauses.iter().map(|clause| jobs::meaning(clause, source)).collect();
    Parsed { language: language(request, &tokens), ..compose::parsed(request, &clauses, meanings, situation) }
}

/// What follows "no, I meant".
pub(crate) fn correction_in(request: &str) -> Option<&str> {
    topics::after("corrects", request)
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
