//! Several short videos, with their count and lengths.

use super::{Context, Intents};
use crate::commands::SelectShorts;
use crate::request::ParseErrorKind::{BadTime, NotUnderstood};
use crate::request::clause::Clause;
use crate::request::intent::Intent;
use crate::request::subject::Feature;
use crate::request::word::{Bound, RangeForm, Verb, Word};

pub(super) fn read(clause: &mut Clause, _: &Context) -> Intents {
    if !clause.take_feature(Feature::Shorts) {
        return Ok(vec![]);
    }
    // "Chop it into shorts" removes nothing.
    if clause.has(Word::Into) {
        clause.verbs.retain(|verb| *verb != Verb::Remove);
    }
    if clause.is_negative() && !clause.has_any(Word::is_property) {
        return Err(NotUnderstood);
    }
    let mut intents = vec![Intent::Shorts];
    for word in std::mem::take(&mut clause.words) {
        match word {
            Word::Count(count) => intents.push(Intent::ShortsCount(count)),
            Word::Time(time) if time.is_position || time.seconds == 0.0 => return Err(BadTime),
            Word::Time(time) => intents.extend(match time.bound {
                Some(Bound::AtMost) => vec![Intent::Longest(time.seconds)],
                Some(Bound::AtLeast) => vec![Intent::Shortest(time.seconds)],
                None => {
                    vec![Intent::Shortest(time.seconds * SelectShorts::SHORTEST_SHARE), Intent::Longest(time.seconds)]
                }
            }),
            Word::Range(range, RangeForm::Amounts) => {
                intents.extend(
                    range.end.into_iter().flat_map(|end| [Intent::Shortest(range.start), Intent::Longest(end)]),
                );
            }
            Word::Highlight | Word::Best | Word::Part | Word::Short | Word::Into | Word::OutOf | Word::Videos => {}
            _ => clause.words.push(word),
        }
    }
    // What is left names the footage to draw from.
    clause.words.push(Word::Video);
    clause.verbs.retain(|verb| !matches!(verb, Verb::Cut | Verb::Trim | Verb::Edit | Verb::Shorten | Verb::Extract));
    Ok(intents)
}
