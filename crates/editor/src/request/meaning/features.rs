//! A request as the classifiers see it: a row of units, and the features of a clause, of a break and of a slot's words.

use std::ops::Range;

use clipwright_inference::logistic::Features;

use super::spelling::meant_by;
use crate::request::lexer;
use crate::request::text::{Normalised, is_han};
use crate::request::word::{Token, Word};

/// The value of a clause's named feature, and the length of its embedding.
const NAME_VALUE: f32 = 0.3;
const EMBEDDING_LENGTH: f32 = 1.5;
/// A break is judged by so many units on either side.
const REACH: usize = 8;
const EMPTY_WORDS: [&str; 5] = ["", "Filler", "Unknown", "This", "A"];
/// What stands for any of these.
const NUMBER: &str = "0";
const QUOTATION: &str = "“”";
const FILE: &str = "a.mp4";

/// A word, a Chinese character, a mark, or all of a quotation or a file's name.
pub(super) struct Unit {
    pub typed: Range<usize>,
    /// The user's own words, without quotation marks.
    pub inner: Range<usize>,
    /// Normalised. All numbers, all quotations and all file names look alike.
    text: String,
    /// The word that it may be a slip for.
    meant: Option<&'static str>,
    /// What the phrase tables make of it.
    word: String,
    is_mark: bool,
}

impl Unit {
    pub(super) fn separates(&self) -> bool {
        ["Stop", "Comma", "Pause", "And", "AndNoun"].contains(&self.word.as_str())
    }

    pub(super) fn says_something(&self) -> bool {
        !self.is_mark && self.word != "Filler"
    }

    /// Whether the phrase tables give it a meaning of its own.
    pub(super) fn is_known(&self) -> bool {
        !self.separates() && !EMPTY_WORDS.contains(&self.word.as_str())
    }

    pub(super) fn is_quotation(&self) -> bool {
        self.text == QUOTATION
    }

    pub(super) fn is_value(&self) -> bool {
        [NUMBER, QUOTATION, FILE].contains(&self.text.as_str())
            || ["Number", "Unit", "Time"].iter().any(|it| self.word.starts_with(it))
    }
}

pub(super) fn units_of(request: &str) -> Vec<Unit> {
    let tokens = lexer::lex_plainly(request, &[]);
    let text = Normalised::new(request);
    let (mut units, mut start) = (Vec::<Unit>::new(), 0);
    let is_letter = |it: char| it == '_' || it.is_alphabetic() && !is_han(it);
    for run in text.chars.chunk_by(|a, b| is_letter(*a) && is_letter(*b) || a.is_ascii_digit() && b.is_ascii_digit()) {
        let typed = text.origin(start..start + run.len());
        let beside = [start.checked_sub(1), Some(start + 1)].map(|index| text.chars.get(index?).copied());
        start += run.len();
        let is_plain_space = run == [' '] && !beside.into_iter().flatten().any(is_han);
        if is_plain_space || units.last().is_some_and(|last| last.typed.end > typed.start) {
            continue;
        }
        let covering: Vec<_> = tokens.iter().filter(|token| token.typed.contains(&typed.start)).collect();
        let word = names_of(&covering);
        let (typed, inner, text) = match covering.first() {
            Some(Token { word: Word::Text(inner), typed }) => (typed.clone(), inner.start..inner.end, QUOTATION.into()),
            Some(Token { word: Word::Unattached(_), typed }) => (typed.clone(), typed.clone(), FILE.into()),
            _ if run[0].is_ascii_digit() => (typed.clone(), typed, NUMBER.into()),
            _ => (typed.clone(), typed, run.iter().collect::<String>()),
        };
        let meant = meant_by(&text).filter(|_| word == "Unknown");
        let word = meant.map_or(word, |meant| names_of(&Vec::from_iter(&lexer::lex_plainly(meant, &[]))));
        let is_mark = word != "Text" && !run[0].is_alphanumeric();
        units.push(Unit { typed, inner, text, meant, word, is_mark });
    }
    units
}

/// The text with all that may be slips mended. It is good only for finding values, since some were real words.
pub(super) fn respelled(text: &str) -> String {
    let mut mended = text.to_owned();
    for Unit { typed, meant, .. } in units_of(text).into_iter().rev() {
        meant.inspect(|meant| mended.replace_range(typed, meant));
    }
    mended
}

fn names_of(tokens: &[&Token]) -> String {
    tokens.iter().map(|token| name_of(token.word)).collect::<Vec<_>>().join("+")
}

fn name_of(word: Word) -> String {
    let name = format!("{word:?}");
    match word {
        Word::Verb(_) | Word::Feature(_) | Word::Mood(..) | Word::Command(_) | Word::Unit(_) => name,
        Word::Choice(choice) if choice.stands_alone() => name,
        Word::Choice(_) => name.split('(').take(2).collect(),
        _ => name.split(['(', ' ']).take(1).collect(),
    }
}

/// What is embedded: the clause, with nothing of what it quotes.
pub(super) fn sentence_of(units: &[Unit], request: &str) -> String {
    let mut sentence = String::new();
    let mut done = units.first().map_or(0, |first| first.typed.start);
    for unit in units {
        sentence += &request[done..unit.typed.start];
        sentence +=
            if [QUOTATION, FILE].contains(&unit.text.as_str()) { &unit.text } else { &request[unit.typed.clone()] };
        done = unit.typed.end;
    }
    sentence.trim_end_matches([',', '，', '.', '。', ';', '；', ' ']).to_lowercase()
}

/// Letters within words are what a slip of the keyboard leaves intact.
pub(super) fn of_clause(units: &[Unit], embedding: &[f32]) -> Features {
    let mut names = runs_of(units, "");
    names.extend(units.iter().filter_map(|unit| unit.meant.map(str::to_owned)));
    for unit in units.iter().filter(|unit| unit.text.len() > 3 && unit.text.is_ascii()) {
        let word = format!("<{}>", unit.text);
        names.extend((0..word.len() - 3).map(|start| format!("letters {}", &word[start..start + 4])));
        let mut letters = unit.text.clone().into_bytes();
        letters.sort_unstable();
        letters.dedup();
        names.push(format!("set {letters:?}"));
    }
    let mut known: Vec<_> = words_of(units).into_iter().filter(|word| word.contains('(')).collect();
    known.sort_unstable();
    known.dedup();
    for (index, first) in known.iter().enumerate() {
        names.extend(known[index + 1..].iter().map(|second| format!("both {first} {second}")));
    }
    Features::new(&names, NAME_VALUE, &Vec::from_iter(embedding.iter().map(|number| number * EMBEDDING_LENGTH)))
}

/// Of a break before the unit at `index`.
pub(super) fn of_break(units: &[Unit], index: usize) -> Features {
    let mut names = window_of(units, index);
    let (before, after) = units.split_at(index);
    let marks = before.iter().rev().take_while(|unit| unit.is_mark).count();
    let left = before.iter().rev().skip(marks).take(REACH).take_while(|unit| !unit.is_mark).count();
    let right = after.iter().take(REACH).take_while(|unit| !unit.is_mark).count();
    let (left, right) = (&before[index - marks - left..index - marks], &after[..right]);
    let link = if marks > 0 { "marked" } else { "unmarked" };
    names.extend([format!("{link} after {}", left.len()), format!("{link} before {}", right.len())]);
    if marks > 0 || after[0].word.contains("And") {
        names.extend(runs_of(left, "left ").into_iter().chain(runs_of(right, "right ")));
    }
    for word in words_of(left).into_iter().filter(|word| word.contains('(')) {
        let others = words_of(right).into_iter().filter(|word| word.contains('('));
        names.extend(others.map(|other| format!("{link} between {word} {other}")));
    }
    Features::new(&names, NAME_VALUE, &[])
}

/// Of the unit at `index` as a part of a slot's words.
pub(super) fn of_slot(units: &[Unit], index: usize, slot: &str) -> Features {
    let mut names = window_of(units, index);
    let (before, after) = (&units[index.saturating_sub(REACH)..index], units.iter().skip(index + 1).take(REACH));
    names.extend(before.iter().map(|unit| format!("after {}", unit.text)));
    names.extend(after.map(|unit| format!("before {}", unit.text)));
    names.push(format!("quotes {}", units.iter().filter(|unit| unit.word == "Text").count()));
    names.extend(names.clone().iter().map(|name| format!("{slot} {name}")));
    Features::new(&names, NAME_VALUE, &[])
}

/// What the phrase tables say of the units, less what says nothing.
fn words_of(units: &[Unit]) -> Vec<&str> {
    let mut words: Vec<_> = units.iter().map(|unit| unit.word.as_str()).collect();
    words.retain(|word| !EMPTY_WORDS.contains(word));
    words.dedup();
    words
}

/// Units and their words, alone and in short runs.
fn runs_of(units: &[Unit], prefix: &str) -> Vec<String> {
    let texts = units.iter().filter(|unit| !unit.is_mark || unit.text == "?").map(|unit| unit.text.as_str());
    let texts: Vec<_> = ["<"].into_iter().chain(texts).chain([">"]).collect();
    let words = words_of(units);
    let runs = (1..=3).flat_map(|length| texts.windows(length)).chain((1..=2).flat_map(|it| words.windows(it)));
    runs.map(|run| format!("{prefix}{}", run.join(" "))).collect()
}

/// The runs of units and of words around one unit, each with its place.
fn window_of(units: &[Unit], index: usize) -> Vec<String> {
    let at = |offset: isize| units.get(index.checked_add_signed(offset)?);
    let texts: Vec<_> = (-3..=3).map(|offset| at(offset).map_or("|", |unit| &unit.text)).collect();
    let words: Vec<_> = (-2..=2).map(|offset| at(offset).map_or("|", |unit| &unit.word)).collect();
    let runs = (1..=3).flat_map(|length| texts.windows(length).enumerate().chain(words.windows(length).enumerate()));
    runs.map(|(place, run)| format!("{place} {}", run.join(" "))).collect()
}
