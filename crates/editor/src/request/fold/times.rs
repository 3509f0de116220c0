//! Folds numbers and units into times, and sets aside those that only describe the source.

use super::{Replacement, rewrite};
use crate::request::subject::Feature as F;
use crate::request::word::Word::{self, *};
use crate::request::word::{self, Token, Verb};

pub(super) fn fold(tokens: &[Token]) -> Vec<Token> {
    let tokens = rewrite(tokens, amount);
    // Twice, for hours, minutes and seconds.
    let tokens = rewrite(&rewrite(&tokens, compound), compound);
    let tokens = rewrite(&rewrite(&rewrite(&tokens, bound), position), description);
    rewrite(&tokens, |_, rest| matches!(rest[0], A | This | Has).then(|| (1, vec![])))
}

/// Drops the longer time in "turn a 5-minute vlog into 30 seconds". Ranges must be folded already.
pub(super) fn drop_source_lengths(tokens: &[Token]) -> Vec<Token> {
    // The 3 s of a fade or a title are no length for the video.
    let is_effect =
        |token: &Token| matches!(token.word, Feature(F::Fade | F::FadeIn | F::FadeOut | F::Title) | Text(_));
    let clauses = tokens.split(|token| token.word.separates()).filter(|clause| !clause.iter().any(is_effect));
    let lengths =
        clauses.flatten().filter_map(|token| if let Time(time) = token.word { Some(time.seconds) } else { None });
    let shortest = lengths.fold(f64::INFINITY, f64::min);
    rewrite(tokens, |before, rest| match (before, rest) {
        ([.., Into] | [.., Verb(Verb::Want | Verb::Make), Video], _) => None,
        (_, [Time(time), Video | Videos | Into, ..] | [Time(time), Verb(_), Into | To, ..])
        | ([.., Video], [Time(time), ..]) => (time.seconds > shortest).then(|| (1, vec![])),
        _ => None,
    })
}

fn amount(before: &[Word], rest: &[Word]) -> Replacement {
    let (count, word) = match *rest {
        [Number(count), Half, Unit(unit), ..] | [Number(count), Unit(unit), Half, ..] => {
            (3, Word::amount(count + 0.5, unit))
        }
        [Number(count), Best, Unit(unit), ..] | [Best, Number(count), Unit(unit), ..] => {
            return Some((3, vec![Word::amount(count, unit), Highlight]));
        }
        [Best, Time(time), ..] => return Some((2, vec![Time(time), Highlight])),
        [Best, Unit(unit), ..] => return Some((2, vec![Word::amount(1.0, unit), Highlight])),
        [Number(count), Unit(unit), ..] => (2, Word::amount(count, unit)),
        [Time(time @ word::Time { unit: None, .. }), Unit(..=60.0), ..] => (2, Time(time)),
        [Unit(unit), ..] if matches!(before, [.., First | Last]) => (1, Word::amount(1.0, unit)),
        [Unit(unit), Number(count), ..] if !matches!(rest.get(2), Some(Unit(_))) => {
            (2, Time(word::Time { unit: Some(unit), is_position: true, ..word::Time::clock(count * unit) }))
        }
        _ => return None,
    };
    Some((count, vec![word]))
}

/// "1m30s", "1 minute and 30 seconds", "1分30".
fn compound(before: &[Word], rest: &[Word]) -> Replacement {
    let [Time(large @ word::Time { unit: Some(unit @ 60.0..), .. }), ref tail @ ..] = *rest else { return None };
    let (count, seconds) = match *tail {
        [Time(small), ..] if small.unit.is_some_and(|small| small < unit) => (2, small.seconds),
        [And, Time(small), ..] if small.unit.is_some_and(|small| small < unit) && !matches!(before, [.., Between]) => {
            (3, small.seconds)
        }
        [Number(count), ..] => (2, count * unit / 60.0),
        _ => return None,
    };
    if seconds < unit {
        Some((count, vec![Time(word::Time { seconds: large.seconds + seconds, ..large })]))
    } else {
        (count == 2).then(|| (2, vec![BadTime]))
    }
}

/// "Under a minute", "20秒以上". Elsewhere these words ask for nothing.
fn bound(_: &[Word], rest: &[Word]) -> Replacement {
    let (count, bound, time) = match *rest {
        [bound @ (AtMost | AtLeast), Time(time), ..] | [Time(time), bound @ (AtMost | AtLeast), ..] => (2, bound, time),
        [AtMost, ..] => return Some((1, vec![])),
        _ => return None,
    };
    let bound = Some(if bound == AtMost { word::Bound::AtMost } else { word::Bound::AtLeast });
    Some((count, vec![Time(word::Time { bound, ..time })]))
}

fn position(_: &[Word], rest: &[Word]) -> Replacement {
    match *rest {
        [Ordinal, Time(time), Mark, ..] => Some((3, vec![Time(word::Time { is_position: true, ..time })])),
        [Ordinal, Time(time), ..] | [Time(time), Mark, ..] => {
            Some((2, vec![Time(word::Time { is_position: true, ..time })]))
        }
        [Ordinal, Number(_), To | Dash, ..] => Some((1, vec![From])),
        _ => None,
    }
}

/// Lengths and counts that ask for nothing: "this 5-minute vlog", "these three clips", the "1." of a list.
fn description(before: &[Word], rest: &[Word]) -> Replacement {
    match (before, rest) {
        ([.., This | Has] | [.., Has | From | OutOf, A], [Time(_) | Number(_), Video | Videos | Piece, ..])
        | ([.., Has] | [.., Has, A], [Time(_), ..])
        | ([.., Join | Feature(F::Montage)] | [.., From | OutOf], [Number(_), Video | Videos | Piece, ..])
        | (_, [Number(_), Video | Videos, Join, ..] | [Number(1.0), Video | Highlight | Time(_), ..]) => {
            Some((1, vec![]))
        }
        // Subtitles or music that the source already has are no request for more.
        (_, [Has, Feature(feature), ..]) if !feature.is_nuisance() && !feature.is_action() => Some((1, vec![Unknown])),
        ([.., Into], [Number(1.0), ..]) => Some((1, vec![Join])),
        ([] | [.., Stop | Comma | Pause], [Number(..10.0), Stop | And | Verb(_), _, ..]) => Some((1, vec![Stop])),
        // The article is about to go, and it is all that tells "a 20-30 second clip" from a range.
        (_, [A, Number(low), To | Dash, Time(high), ..]) if !high.is_position => {
            let unit = high.unit?;
            Some((4, vec![Into, Word::amount((low + high.seconds / unit) / 2.0, unit)]))
        }
        ([.., Verb(Verb::Cut | Verb::Trim)] | [.., Verb(Verb::Cut | Verb::Trim), Video], [A, Time(_), ..]) => {
            Some((1, vec![Into]))
        }
        _ => None,
    }
}
