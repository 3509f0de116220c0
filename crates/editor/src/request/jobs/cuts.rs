//! Lengths, and ranges to keep or remove.

use super::Intents;
use crate::request::ParseErrorKind::{self, BadTime, KeepOrRemove, NotUnderstood};
use crate::request::clause::Clause;
use crate::request::intent::Intent;
use crate::request::word::{Bound, RangeForm, Time, Verb, Word};

pub(super) fn lengths(clause: &Clause) -> Intents {
    let verb = clause.main_verb();
    let is_highlight = clause.has(Word::Highlight);
    let shrinks = is_highlight || clause.has(Word::Short) || matches!(verb, Some(Verb::Shorten | Verb::Change));
    let has_feature = clause.has_any(Word::is_feature);
    let is_refused = clause.is_negative() && !has_feature;
    let mut intents = Vec::new();
    for (index, word) in clause.words.iter().enumerate() {
        let (before, after) = (&clause.words[..index], &clause.words[index + 1..]);
        intents.push(Intent::Length(match *word {
            Word::Descent { to, changes_unit } => {
                let resizes = changes_unit && matches!(verb, Some(Verb::Cut | Verb::Trim | Verb::Edit | Verb::Make));
                if !is_refused && (shrinks || resizes) { to } else { return Err(BadTime) }
            }
            Word::Time(_) if is_refused || clause.link == Some(Word::Or) => return Err(NotUnderstood),
            Word::Time(time) if is_highlight || has_feature => length_of(time)?,
            Word::Time(time) => lone_length(time, verb, before, after)?,
            _ => continue,
        }));
    }
    if verb == Some(Verb::Change) {
        intents.drain(..intents.len().saturating_sub(1));
    }
    if !intents.is_empty() && clause.has_any(|word| matches!(word, Word::Time(Time { bound: Some(Bound::AtMost), .. })))
    {
        intents.push(Intent::LengthIsLimit);
    }
    Ok(intents)
}

fn length_of(time: Time) -> Result<f64, ParseErrorKind> {
    match time {
        Time { bound: Some(Bound::AtLeast), .. } => Err(NotUnderstood),
        Time { is_position: true, .. } | Time { seconds: 0.0, .. } => Err(BadTime),
        Time { seconds, .. } => Ok(seconds),
    }
}

/// With no highlight named, a time may also be a place to cut at, or an amount to cut by.
fn lone_length(time: Time, verb: Option<Verb>, before: &[Word], after: &[Word]) -> Result<f64, ParseErrorKind> {
    let is_target = matches!(before, [.., Word::Into | Word::To]) || matches!(after, [Word::Video | Word::Part, ..]);
    match verb {
        Some(Verb::Keep | Verb::Extract) if time.unit.is_none() || before.last() == Some(&Word::To) => Err(BadTime),
        Some(Verb::Add) => Err(NotUnderstood),
        Some(Verb::Make | Verb::Change | Verb::Shorten) if before.last() == Some(&Word::At) => length_of(time),
        Some(Verb::Cut | Verb::Trim | Verb::Shorten) if !is_target => Err(NotUnderstood),
        _ if before.last() == Some(&Word::At) || after.first() == Some(&Word::Short) => Err(NotUnderstood),
        _ => length_of(time),
    }
}

pub(super) fn ranges(clause: &Clause) -> Intents {
    let has_length = clause.has_any(Word::is_time);
    let is_highlight = clause.has(Word::Highlight);
    let verb = clause.main_verb();
    let is_target = clause.has(Word::Into) && !is_highlight && verb != Some(Verb::Trim);
    let sets_length = !has_length && (is_target || matches!(verb, Some(Verb::Make | Verb::Shorten)));
    let may_set_length = !has_length && is_highlight;
    let keeps_edges = keeps_ranges(clause, has_length || is_highlight, RangeForm::Edge);
    let keeps_others = keeps_ranges(clause, has_length || is_highlight, RangeForm::Positions);
    let intent = |word: &Word| {
        let Word::Range(range, form) = *word else { return None };
        Some(match (form, range.end) {
            (RangeForm::Amounts, Some(longest)) if sets_length => Ok(Intent::Length((range.start + longest) / 2.0)),
            (RangeForm::Amounts, _) if may_set_length => Err(BadTime),
            _ => (if form == RangeForm::Edge { keeps_edges } else { keeps_others })
                .map(|keeps| if keeps { Intent::Keep(range) } else { Intent::Remove(range) }),
        })
    };
    clause.words.iter().filter_map(intent).collect()
}

fn keeps_ranges(clause: &Clause, feeds_a_highlight: bool, form: RangeForm) -> Result<bool, ParseErrorKind> {
    let is_destination = clause.words.windows(2).any(|pair| matches!(pair, [Word::To | Word::Into, Word::Range(..)]));
    match (clause.main_verb(), clause.verbs.contains(&Verb::Not)) {
        (None | Some(Verb::Keep), true) | (Some(Verb::Remove | Verb::Off), false) => Ok(false),
        (_, true) | (Some(Verb::Add | Verb::InsteadOf), _) => Err(NotUnderstood),
        _ if feeds_a_highlight || is_destination => Ok(true),
        (Some(Verb::Cut | Verb::Trim), _) if clause.has(Word::OutOf) => Ok(false),
        (None, _) if clause.has(Word::OutOf) => Err(KeepOrRemove),
        (Some(Verb::Cut), _) if form == RangeForm::Edge => Ok(false),
        (Some(Verb::Cut | Verb::Shorten), _) => Err(KeepOrRemove),
        (Some(Verb::Edit), _) if form == RangeForm::Edge || clause.verb_trails => Err(KeepOrRemove),
        (Some(Verb::Trim), _) => Ok(form != RangeForm::Edge),
        _ => Ok(true),
    }
}
