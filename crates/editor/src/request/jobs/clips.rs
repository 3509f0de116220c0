//! Montages, and changes to numbered clips.

use super::{Context, Intents};
use crate::commands::ClipChange;
use crate::request::ParseErrorKind::NotUnderstood;
use crate::request::clause::Clause;
use crate::request::intent::Intent;
use crate::request::subject::Feature;
use crate::request::word::{FileKind, Verb, Word};

pub(super) fn montage(clause: &mut Clause, _: &Context) -> Intents {
    if !clause.take_feature(Feature::Montage) {
        return Ok(vec![]);
    }
    if clause.is_negative() && !clause.has_any(Word::is_feature) {
        return Err(NotUnderstood);
    }
    clause.discard(&[Word::Join, Word::Short, Word::Videos]);
    clause.verbs.retain(|verb| !matches!(verb, Verb::Cut | Verb::Trim | Verb::Edit | Verb::Add));
    // So that a time beside it is read as a length.
    clause.words.push(Word::Highlight);
    Ok(vec![Intent::Montage])
}

pub(super) fn changes(clause: &mut Clause, context: &Context) -> Intents {
    let is_negated = clause.verbs.contains(&Verb::Not);
    if clause.take_feature(Feature::Reverse) {
        clause.discard(&[Word::Feature(Feature::Order)]);
        let is_plain = !clause.is_negative() && !is_negated;
        return if is_plain { Ok(vec![Intent::Clip(ClipChange::Reverse)]) } else { Err(NotUnderstood) };
    }
    if !clause.has_any(|word| matches!(word, Word::Nth(_))) {
        return Ok(vec![]);
    }
    let orders = clause.take_feature(Feature::Order);
    // To change two clips, and not one into the other, is to swap them.
    let is_mutual =
        clause.verbs == [Verb::Change] && !clause.has(Word::Into) && !clause.has(Word::To) && clause.verb_trails;
    let swaps = clause.has(Word::Swap) || is_mutual;
    let is_glue = |word| {
        matches!(word, Word::Piece | Word::Video | Word::Videos | Word::Swap | Word::At | Word::From | Word::OutOf)
    };
    let words = clause.take(|word| (word != Word::Join).then_some(word));
    let words: Vec<Word> = words.into_iter().filter(|word| !is_glue(*word)).collect();
    let listed: Option<Vec<i64>> = words
        .iter()
        .filter(|word| !orders || !matches!(word, Word::To | Word::Into))
        .map(|word| if let Word::Nth(clip) = word { Some(*clip) } else { None })
        .collect();
    let verb = clause.main_verb();
    let drops = clause.is_negative() || matches!(verb, Some(Verb::Cut)) && !is_negated;
    let changes = match listed {
        Some(clips) if drops && !orders && !swaps && verb != Some(Verb::Change) => {
            clips.into_iter().map(|clip| ClipChange::Drop { clip }).collect()
        }
        _ if drops || is_negated => return Err(NotUnderstood),
        Some(clips) if orders => vec![ClipChange::Order { clips }],
        _ => vec![single_change(&words, verb, swaps, context).ok_or(NotUnderstood)?],
    };
    Ok(changes.into_iter().map(Intent::Clip).collect())
}

fn single_change(words: &[Word], verb: Option<Verb>, swaps: bool, context: &Context) -> Option<ClipChange> {
    use Word::*;
    let replaces = verb == Some(self::Verb::Change);
    let moves = matches!(verb, None | Some(self::Verb::Add | self::Verb::Make | self::Verb::Change));
    let is_directed = words.contains(&To);
    let words: Vec<Word> = words.iter().copied().filter(|word| !matches!(word, To | Into)).collect();
    Some(match words[..] {
        [Nth(clip), Nth(with)] if swaps => ClipChange::Swap { clip, with },
        [Nth(clip), File(index, _)] | [File(index, _), Nth(clip)] if replaces => {
            ClipChange::Replace { clip, file: Some(context.source.file_names[index].into()) }
        }
        [Nth(clip), Unattached(name)] | [Unattached(name), Nth(clip)] if replaces => {
            ClipChange::Replace { clip, file: Some(context.text(name).into()) }
        }
        [Nth(clip), Text(name)] if replaces => {
            let name = context.text(name);
            let is_a_file = FileKind::is_extension(name.rsplit_once('.')?.1);
            ClipChange::Replace { clip, file: Some(is_a_file.then_some(name)?.into()) }
        }
        [Nth(clip), Attached] | [Nth(clip), Attached, Image] | [Attached, Nth(clip)] if replaces => {
            let [file] = context.source.file_names else { return None };
            ClipChange::Replace { clip, file: Some(file.into()) }
        }
        [Nth(clip)] | [Nth(clip), Other] if replaces => ClipChange::Replace { clip, file: None },
        _ if !moves => return None,
        [Nth(clip), First | Start] | [Start, Nth(clip)] => ClipChange::Move { clip, to: 1 },
        [Nth(clip), Last | End] | [End, Nth(clip)] => ClipChange::Move { clip, to: -1 },
        [Nth(clip), Unit(1.0)] => ClipChange::Move { clip, to: 2 },
        [Nth(clip), Nth(to)] if is_directed || !replaces && verb.is_some() => ClipChange::Move { clip, to },
        [Nth(clip), Before, Nth(other)] | [Nth(clip), Nth(other), First | Earlier] => beside(clip, other, 0),
        [Nth(clip), After, Nth(other)] | [Nth(clip), Nth(other), Last | Onwards] => beside(clip, other, 1),
        _ => return None,
    })
}

/// `side` is 0 before the other clip and 1 after it. Taking the clip out shifts those that follow it.
fn beside(clip: i64, other: i64, side: i64) -> ClipChange {
    let comes_earlier = if (clip < 0) == (other < 0) { clip < other } else { other < 0 };
    ClipChange::Move { clip, to: other + side - i64::from(comes_earlier) }
}
