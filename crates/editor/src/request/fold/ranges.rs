//! Folds times and the words around them into ranges. A time that is left over is a length.

use clipwright_timeline::TimeRange;

use super::{Replacement, rewrite};
use crate::request::word::Word::{self, *};
use crate::request::word::{self, RangeForm, Token, Verb};

pub(super) fn fold(tokens: &[Token]) -> Vec<Token> {
    let tokens = rewrite(&rewrite(tokens, borrowed_unit), |before, rest| {
        between_points(before, rest)
            .or_else(|| counted(rest))
            .or_else(|| at_an_end(rest))
            .or_else(|| open(before, rest))
    });
    rewrite(&tokens, leftover)
}

/// The 2 of "the first 4 seconds and the last 2".
fn borrowed_unit(before: &[Word], rest: &[Word]) -> Replacement {
    match (before, rest) {
        (
            [.., First | Last, other @ Time(_), And | Comma, First | Last],
            [count @ Number(_)] | [count @ Number(_), And | Comma | Stop, ..],
        ) => Some((1, vec![Time(time_beside(*count, *other)?)])),
        _ => None,
    }
}

/// "From 1:30 to 2:00", "between 10 and 20 seconds", "从10秒开始到结尾".
fn between_points(before: &[Word], rest: &[Word]) -> Replacement {
    let opener = matches!(rest[0], From | Between | After).then_some(rest[0]);
    let [first @ (Time(_) | Number(_) | Start), ref tail @ ..] = rest[opener.iter().len()..] else { return None };
    let tail = skip(tail, &[Start, Onwards]);
    let (tail, verb) = match *tail {
        [And, _, Between, ..] => (&tail[1..], None),
        [And, ..] if opener == Some(Between) => (&tail[1..], None),
        [And | Comma, To | Until | Before, ..] if opener.is_some() => (&tail[2..], None),
        [To | Dash | Until, ..] => (&tail[1..], None),
        [verb @ Verb(_), To, ..] if opener.is_some() => (&tail[2..], Some(verb)),
        _ => return None,
    };
    let (range, tail) = match *skip(tail, &[Dash]) {
        [Last, Time(last), ref tail @ ..] => {
            (range(seconds_of(first)?, Some(-last.seconds), RangeForm::Positions), tail)
        }
        [End | Last, ref tail @ ..] if first == Start => return Some((rest.len() - tail.len(), Vec::from_iter(verb))),
        [End | Last, ref tail @ ..] => {
            (seconds_of(first).map_or(BadTime, |start| range(start, None, RangeForm::Positions)), tail)
        }
        [second @ (Time(_) | Number(_)), ref tail @ ..] => {
            let could_be_amounts = opener != Some(From) && !matches!(before, [.., Part]);
            (pair(first, second, could_be_amounts), skip(tail, &[End, Between]))
        }
        _ => return None,
    };
    Some((rest.len() - tail.len(), verb.into_iter().chain([range]).collect()))
}

fn pair(first: Word, second: Word, could_be_amounts: bool) -> Word {
    let (Some(start), Some(end)) = (time_beside(first, second), time_beside(second, first)) else { return BadTime };
    let are_amounts = [start, end].iter().all(|time| time.unit.is_some() && !time.is_position);
    if are_amounts && end.seconds < start.seconds && end.seconds > 0.0 {
        return Descent { to: end.seconds, changes_unit: start.unit != end.unit };
    }
    let form = if are_amounts && could_be_amounts { RangeForm::Amounts } else { RangeForm::Positions };
    range(start.seconds, Some(end.seconds), form)
}

/// A bare number borrows the unit of the other end: "3-9s".
fn time_beside(word: Word, other: Word) -> Option<word::Time> {
    match (word, other) {
        (Time(time), _) => Some(time),
        (Start | Number(0.0), _) => Some(word::Time { is_position: true, ..word::Time::clock(0.0) }),
        (Number(count), Time(other)) => Some(word::Time { seconds: count * other.unit?, ..other }),
        _ => None,
    }
}

fn seconds_of(point: Word) -> Option<f64> {
    time_beside(point, point).map(|time| time.seconds)
}

/// A position and a duration: "10 seconds starting at 0:30", "从30秒开始截取10秒".
fn counted(rest: &[Word]) -> Replacement {
    let lasting = |start: f64, length: word::Time| range(start, Some(start + length.seconds), RangeForm::Positions);
    match *rest {
        // "30 seconds from 1:00 to 3:00" is a length and a range.
        [Time(_), From, Time(_), To | Dash | Until, ..] => return None,
        [Time(length), From | At | After, Time(start), ..] => return Some((3, vec![lasting(start.seconds, length)])),
        [Time(length), Video | Part, From | At, Time(start), ref tail @ ..]
            if !matches!(tail, [To | Dash | Until | Onwards, ..]) =>
        {
            return Some((4, vec![lasting(start.seconds, length)]));
        }
        [Time(length), Before, Time(end), ..] | [Time(end), Earlier, Time(length), ..] => {
            let start = end.seconds - length.seconds;
            return Some((3, vec![if start < 0.0 { BadTime } else { lasting(start, length) }]));
        }
        _ => {}
    }
    let (start, tail) = match *rest {
        [From, Time(start), ref tail @ ..] => (start, skip(tail, &[Start, Onwards, Comma, And, Onwards])),
        [Time(start), Start | Onwards | Last, ref tail @ ..] => (start, tail),
        _ => return None,
    };
    let (verb, length, tail) = match *tail {
        [
            verb @ Verb(Verb::Keep | Verb::Extract | Verb::Remove | Verb::Cut | Verb::Edit),
            Time(length),
            ref tail @ ..,
        ] => (Some(verb), length, tail),
        [Time(length), ref tail @ ..] => (None, length, tail),
        _ => return None,
    };
    (!matches!(tail, [Highlight | To | Dash, ..]))
        .then(|| (rest.len() - tail.len(), verb.into_iter().chain([lasting(start.seconds, length)]).collect()))
}

/// "The first 10 seconds", "5 seconds off the end", "开头去掉5秒".
fn at_an_end(rest: &[Word]) -> Replacement {
    let (count, verb, end, length) = match *rest {
        [From, Start, Time(_), ..] => return Some((1, vec![])),
        [end @ (First | Last | Start | End | BothEnds), Time(length), ..] => (2, None, end, length),
        [Start | End, end @ (First | Last), Time(length), ..] => (3, None, end, length),
        [end @ (Start | End | BothEnds), verb @ Verb(Verb::Remove | Verb::Keep | Verb::Extract), Time(length), ..] => {
            (3, Some(verb), end, length)
        }
        [Time(_), From, Start, To | Dash, ..] => return None,
        [Time(length), From | At | OutOf, end @ (Start | End | BothEnds), ..] => (3, None, end, length),
        [Time(length), off @ Verb(Verb::Off), end @ (Start | End | BothEnds), ..] => (3, Some(off), end, length),
        [Time(length), BothEnds, ..] => (2, None, BothEnds, length),
        _ => return None,
    };
    let opening = range(0.0, Some(length.seconds), RangeForm::Edge);
    let closing = if length.seconds > 0.0 { range(-length.seconds, None, RangeForm::Edge) } else { BadTime };
    let ranges = match end {
        First | Start => vec![opening],
        Last | End => vec![closing],
        _ => vec![opening, closing],
    };
    Some((count, verb.into_iter().chain(ranges).collect()))
}

/// "Everything after 1:00", "30秒之前的".
fn open(before: &[Word], rest: &[Word]) -> Replacement {
    let onwards = |time: word::Time, form| range(time.seconds, None, form);
    let up_to = |time: word::Time, form| range(0.0, Some(time.seconds), form);
    let (count, word) = match *rest {
        [From, Time(_), Into | Verb(Verb::Shorten), ..] | [From, Time(_), Verb(_), Into, ..] => return None,
        [From, Time(start), Start | Onwards | Last | On, ..] => (3, onwards(start, RangeForm::Positions)),
        [From, Time(start), ..] => (2, onwards(start, RangeForm::Positions)),
        [After, Time(start), ..] => (2, onwards(start, RangeForm::Edge)),
        [Before, Time(end), ..] => (2, up_to(end, RangeForm::Edge)),
        [Until, Time(end), ..] => (2, up_to(end, RangeForm::Positions)),
        [To | At, Time(end), End, ..] => (3, up_to(end, RangeForm::Positions)),
        // In "剪成30秒之后加字幕" it means "then".
        _ if matches!(before, [.., Into | To]) => return None,
        [Time(start), Onwards | Last | Start, ..] => (2, onwards(start, RangeForm::Edge)),
        [Time(end), Earlier | First, ..] => (2, up_to(end, RangeForm::Edge)),
        _ => return None,
    };
    Some((count, vec![word]))
}

/// Range words with an everyday meaning too.
fn leftover(before: &[Word], rest: &[Word]) -> Replacement {
    match rest {
        [Dash, Time(_), ..] => Some((1, vec![])),
        [Dash, ..] => Some((1, vec![Comma])),
        // "Put intro.mp4 first, then ...".
        [First | Last, Comma, ..] if matches!(before, [.., Verb(Verb::Want | Verb::Add), Video]) => None,
        [First | Last | Onwards, Verb(_) | Comma | Join, ..]
            if !matches!(before, [.., At | From | To | Nth(_)] | [.., Nth(_), Verb(_)]) =>
        {
            Some((1, vec![Pause]))
        }
        [Onwards, Stop, ..] if matches!(before, [.., Time(_)]) => Some((1, vec![])),
        // A noun here: "a one-minute cut".
        [Verb(Verb::Cut), ..] if matches!(before, [.., Time(_)]) => Some((1, vec![Video])),
        [Range(..), Between, ..] => Some((2, vec![rest[0]])),
        _ => None,
    }
}

fn range(start: f64, end: Option<f64>, form: RangeForm) -> Word {
    if end.is_some_and(|end| (0.0..=start).contains(&end)) { BadTime } else { Range(TimeRange { start, end }, form) }
}

/// Passes over each of `optional` that is there, in order.
fn skip<'a>(words: &'a [Word], optional: &[Word]) -> &'a [Word] {
    optional.iter().fold(words, |words, word| words.strip_prefix(&[*word]).unwrap_or(words))
}
