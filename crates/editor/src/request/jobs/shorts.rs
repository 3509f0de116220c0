//! Several short videos, with their count and lengths.

use super::{Context, Wishes};
use crate::request::DoubtKind::{BadTime, NotUnderstood};
use crate::request::clause::Clause;
use crate::request::subject::Feature;
use crate::request::wish::Wish;
use crate::request::word::{Bound, RangeForm, Verb, Word};
use crate::wishes::Shorts;

pub(super) fn read(clause: &mut Clause, _: &Context) -> Wishes {
    if !clause.take_feature(Feature::Shorts) {
        return Ok(vec![]);
    }
    // "Chop it into shorts" removes nothing.
    if clause.has(Word::Into) {
        clause.verbs.retain(|verb| *verb != Verb::Remove);
    }
    if clause.is_negative() && !clause.has_any(|word| word.is_feature() && !word.acts_alone()) {
        return Err(NotUnderstood);
    }
    let mut wishes = vec![Wish::Shorts];
    for word in std::mem::take(&mut clause.words) {
        match word {
            Word::Count(count) => wishes.push(Wish::ShortsCount(count)),
            Word::Time(time) if time.is_position || time.seconds == 0.0 => return Err(BadTime),
            Word::Time(time) => wishes.extend(match time.bound {
                Some(Bound::AtMost) => vec![Wish::Longest(time.seconds)],
                Some(Bound::AtLeast) => vec![Wish::Shortest(time.seconds)],
                None => vec![Wish::Shortest(time.seconds * Shorts::SHORTEST_SHARE), Wish::Longest(time.seconds)],
            }),
            Word::Range(range, RangeForm::Amounts) => {
                wishes.extend(range.end.into_iter().flat_map(|end| [Wish::Shortest(range.start), Wish::Longest(end)]));
            }
            Word::Highlight | Word::Best | Word::Part | Word::Short | Word::Into | Word::OutOf | Word::Videos => {}
            _ => clause.words.push(word),
        }
    }
    // What is left names the footage to draw from.
    clause.words.push(Word::Video);
    clause.verbs.retain(|verb| !matches!(verb, Verb::Cut | Verb::Trim | Verb::Edit | Verb::Shorten | Verb::Extract));
    Ok(wishes)
}
