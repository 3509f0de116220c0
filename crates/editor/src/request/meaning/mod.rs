//! Reads by meaning what the rules could not.
//!
//! Small classifiers divide the request into clauses and name each one's intents (`classify`, `features`), having been
//! fitted to example wordings (`fit`). Each intent has a plain wording (`classes`), whose slots the clause fills (`slots`).
//! The rules then read the request with those wordings in place of its clauses, so both ways of reading share one meaning.

mod classes;
mod classify;
mod features;
mod fit;
mod own_wordings;
mod readings;
mod slots;
mod spelling;

pub(crate) use self::classes::Bilingual;
pub(crate) use self::classify::{Classified, classify};
pub use self::fit::fit_intents;
pub(crate) use self::own_wordings::OwnWording;
use self::readings::{Clauses, Reading, lies_in};
pub(crate) use self::slots::Wording;
use super::intent::Intent;
use super::{Note, ParseError, ParseErrorKind, Parsed, Situation};

/// In characters. Reading a longer request by meaning would take seconds.
pub(crate) const LONGEST_REQUEST: usize = 1_000;

/// `read` is the rules' reading of a request or of an answer.
pub(crate) fn restate(
    clauses: &[Classified],
    file_names: &[&str],
    situation: Situation,
    read: impl Fn(&str) -> Parsed,
) -> Parsed {
    let errors = read(&String::from_iter(clauses.iter().map(|clause| clause.text.as_str()))).errors;
    let clauses = Clauses::new(clauses, file_names, situation);
    let (mut readings, clauses) = (clauses.readings(&errors), clauses.all);
    loop {
        let (mut text, mut places) = (String::new(), Vec::new());
        for (clause, own) in clauses.iter().zip(&readings) {
            let start = text.len();
            text += &own[0].text_for_the_rules(clause);
            places.push(start..text.len());
        }
        // An answer that has no words for the rules must still take the place of what was asked about.
        let says_something = readings.iter().any(|own| !matches!(own[0], Reading::Remark));
        let withdraws = says_something && !text.contains(char::is_alphanumeric);
        let mut parsed = read(if withdraws { "never mind" } else { &text });
        let mut has_changed = false;
        for (own, place) in readings.iter_mut().zip(&places).filter(|(own, _)| own.len() > 1) {
            if parsed.errors.iter().any(|error| lies_in(error, place, &text)) {
                own.remove(0);
                has_changed = true;
            }
        }
        if has_changed {
            continue;
        }
        for ((clause, mut own), place) in clauses.iter().zip(readings).zip(places) {
            let (typed, reading) = (quoted(&clause.text), own.swap_remove(0));
            // A question quotes the user's words, and not ours.
            let errors =
                parsed.errors.iter_mut().filter(|it| place.start < it.typed.start && it.typed.end <= place.end);
            errors.filter(|_| !matches!(reading, Reading::AsTyped)).for_each(|error| error.clause.clone_from(&typed));
            match reading {
                Reading::AsTyped | Reading::Repeated => {}
                Reading::Remark => parsed.notes.push(Note::SetAside(typed)),
                Reading::Other(note) => parsed.notes.push(note),
                Reading::Unread(error) => parsed.errors.push(ParseError { clause: typed, ..error }),
                Reading::Orders { wordings, is_sure } => {
                    parsed.intents.extend(wordings.iter().filter_map(|it| it.command.clone()).map(Intent::Command));
                    let wordings = wordings.into_iter().map(|wording| wording.text).collect();
                    parsed.notes.extend((!is_sure).then_some(Note::ReadAs { clause: typed, wordings }));
                }
            }
        }
        parsed.errors.dedup_by(|later, earlier| later.clause == earlier.clause);
        return parsed;
    }
}

impl ParseErrorKind {
    /// The other kinds are of clauses that the rules have understood.
    pub(super) fn may_be_misread(self) -> bool {
        matches!(self, Self::NotUnderstood | Self::BadTime)
    }
}

/// Without the link or the punctuation at either end.
fn quoted(clause: &str) -> String {
    let units = features::units_of(clause);
    let start = units.iter().find(|unit| !unit.separates()).map_or(0, |first| first.typed.start);
    clause[start..].trim_matches(|it: char| it.is_whitespace() || ",.;，。；、".contains(it)).to_owned()
}

#[test]
fn the_weights_are_fitted_to_the_present_examples() {
    let folder = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/data/intents"));
    let stored = include_str!("../../../data/intents/weights/digest.txt");
    assert_eq!(fit::digest_of(folder).unwrap(), stored, "run `make intent-model`");
}
