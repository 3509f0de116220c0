//! Highlights, joins, music, and whether there are subtitles and transitions at all.

use super::Intents;
use super::cuts::{lengths, ranges};
use crate::commands::SetLength;
use crate::request::ParseErrorKind::{BadTime, NotUnderstood};
use crate::request::clause::Clause;
use crate::request::intent::{Intent, Switch};
use crate::request::subject::Feature;
use crate::request::word::{MoodUse, Verb, Word};

pub(super) fn read(clause: &Clause) -> Intents {
    if has_stray_word(clause) {
        return Err(NotUnderstood);
    }
    if clause.has_any(|word| matches!(word, Word::BadTime | Word::Number(_))) {
        return Err(if clause.has_any(|word| word.is_feature() || word == Word::Videos) {
            NotUnderstood
        } else {
            BadTime
        });
    }
    if clause.is_bare() {
        return bare_verb(clause);
    }
    Ok([features(clause)?, moods(clause)?, lengths(clause)?, ranges(clause)?, whole_video(clause)?].concat())
}

const SHORTER: Intent = Intent::LengthFactor(SetLength::SHORTER);

const PLAIN_FEATURES: [Feature; 7] = [
    Feature::Subtitles,
    Feature::Music,
    Feature::OtherMusic,
    Feature::Transitions,
    Feature::HardCuts,
    Feature::OriginalSound,
    Feature::Voice,
];

fn has_stray_word(clause: &Clause) -> bool {
    use Word::*;
    let is_timed = clause.has_any(|word| word.is_range() || matches!(word, Time(_)));
    let has_number = clause.has_any(|word| matches!(word, Number(_) | BadTime));
    let is_stray = |word| match word {
        // Beside a bare number the fault is the missing unit.
        First | Last | BothEnds | Start | End | After | Before | Onwards | Earlier | Until => !has_number,
        // "字幕无所谓" neither asks nor refuses.
        Dismiss => clause.verbs.is_empty() && clause.has_any(Word::is_feature),
        Part => !is_timed && !has_number,
        Back | Given => !clause.has_any(Word::is_feature),
        Swap | Other => clause.main_verb() != Some(self::Verb::Change) || !clause.has_any(Word::is_feature),
        Writing => !clause.has(Feature(self::Feature::Subtitles)),
        Image | Piece => {
            !clause.has_any(|word| matches!(word, Join | Highlight))
                && !clause.verbs.is_empty()
                && clause.main_verb().is_some()
        }
        Feature(feature) => !PLAIN_FEATURES.contains(&feature),
        Highlight | Join | Short | Rest | Video | Videos | Too | On | OutOf | Into | To | From | At | Between => false,
        Mood(..) | Number(_) | Time(_) | Range(..) | Descent { .. } | BadTime => false,
        _ => true,
    };
    // A complaint, a choice by content, and several outputs.
    let is_stray_pair = |pair: &[Word]| {
        matches!(
            pair,
            [Too, Mood(..)] | [Mood(..), Part] | [Into | Time(_), Videos] | [Number(_), Video | Highlight | Time(_)]
        )
    };
    clause.has_any(is_stray) || clause.words.windows(2).any(is_stray_pair)
}

fn bare_verb(clause: &Clause) -> Intents {
    match (clause.main_verb(), clause.verbs.contains(&Verb::Not)) {
        (Some(Verb::Cut | Verb::Trim | Verb::Edit | Verb::Shorten | Verb::Remove), true) => Ok(vec![Intent::NoCut]),
        (Some(Verb::Cut | Verb::Trim), false) => Ok(vec![Intent::SomeCut]),
        (Some(Verb::Shorten), false) => Ok(vec![SHORTER]),
        (Some(Verb::Extract), false) if clause.has(Word::Video) => Ok(vec![Intent::Switch(Switch::Render, true)]),
        (Some(Verb::Extract), false) => Ok(vec![Intent::Switch(Switch::Render, true).usually()]),
        (None | Some(Verb::Keep | Verb::Make | Verb::Edit), false) | (Some(Verb::Change), true) => Ok(vec![]),
        _ => Err(NotUnderstood),
    }
}

fn features(clause: &Clause) -> Intents {
    if !clause.has_any(Word::is_feature) {
        return Ok(vec![]);
    }
    let describes_the_result = describes_the_result(clause);
    let has_length = clause.has_any(Word::is_time);
    let names_the_change =
        clause.has_any(|word| matches!(word, Word::Mood(..) | Word::Feature(Feature::HardCuts | Feature::OtherMusic)));
    let mut features = clause.words.iter().filter(|word| word.is_feature());
    let swaps_the_music = clause.main_verb() == Some(Verb::Change)
        && !names_the_change
        && !clause.is_negative()
        && features.all(|word| *word == Word::Feature(Feature::Music));
    let acts_on_the_feature = match clause.main_verb() {
        Some(Verb::Cut | Verb::Trim | Verb::Edit | Verb::Shorten | Verb::Extract) => !describes_the_result,
        // "Change the subtitles" does not say to what.
        Some(Verb::Change) => !names_the_change && !swaps_the_music,
        _ => false,
    };
    // A feature covers the whole video: we cannot honour "music for 10 seconds".
    let is_partial = clause.has_any(Word::is_range) || (has_length || clause.has(Word::Short)) && !describes_the_result;
    let wanted = !clause.is_negative();
    if acts_on_the_feature || is_partial || wanted && clause.link == Some(Word::Or) {
        return Err(NotUnderstood);
    }
    let (adds, replaces) = (clause.verbs.contains(&Verb::Add), clause.verbs.contains(&Verb::Change));
    let stands_alone = clause.words.iter().filter(|word| word.is_feature()).count() == 1;
    let intent = |word: &Word| match word {
        Word::Feature(Feature::Subtitles) => Some(Ok(Intent::Switch(Switch::Subtitles, wanted))),
        Word::Feature(Feature::Music) if swaps_the_music => Some(Ok(Intent::OtherMusic)),
        Word::Feature(Feature::OtherMusic) => Some(if wanted { Ok(Intent::OtherMusic) } else { Err(NotUnderstood) }),
        Word::Feature(Feature::Music) => Some(Ok(Intent::Switch(Switch::Music, wanted))),
        Word::Feature(Feature::Transitions) if replaces => None,
        Word::Feature(Feature::Transitions) => Some(Ok(Intent::Switch(Switch::Transitions, wanted))),
        Word::Feature(Feature::HardCuts) => Some(Ok(Intent::Switch(Switch::Transitions, !wanted))),
        Word::Feature(Feature::OriginalSound | Feature::Voice) if !wanted || replaces || adds && stands_alone => {
            Some(Err(NotUnderstood))
        }
        _ => None,
    };
    clause.words.iter().filter_map(intent).collect()
}

/// "A highlight", "into 30 seconds", "a 30-second video".
pub(super) fn describes_the_result(clause: &Clause) -> bool {
    clause.has(Word::Highlight)
        || clause.has(Word::Join)
        || clause
            .words
            .windows(2)
            .any(|pair| matches!(pair, [Word::Into, Word::Time(_)] | [Word::Time(_), Word::Video]))
}

fn moods(clause: &Clause) -> Intents {
    let used = |usage| {
        let mood = |word: &Word| match *word {
            Word::Mood(mood, found) if found == usage => Some(Intent::Mood(mood)),
            _ => None,
        };
        clause.words.iter().filter_map(mood).collect::<Vec<_>>()
    };
    let (mut plain, of_music, praise) = (used(MoodUse::Always), used(MoodUse::OfMusic), used(MoodUse::Praise));
    if plain.is_empty() && of_music.is_empty() && praise.is_empty() {
        return Ok(vec![]);
    }
    let has_music = clause.has(Word::Feature(Feature::Music));
    let describes_another_feature = !has_music && !clause.has(Word::Highlight) && clause.has_any(Word::is_feature);
    if clause.is_negative() || describes_another_feature || !has_music && plain.is_empty() && !of_music.is_empty() {
        return Err(NotUnderstood);
    }
    if clause.verbs.contains(&Verb::Change) {
        // "把轻快的音乐换成舒缓的" names the old mood first.
        plain.drain(..plain.len().saturating_sub(1));
    }
    // The vaguer words give way: slow, sad music is sad.
    Ok(if has_music && plain.is_empty() { [of_music, praise].concat().into_iter().take(1).collect() } else { plain })
}

fn whole_video(clause: &Clause) -> Intents {
    let has_feature = clause.has_any(Word::is_feature);
    let is_refused = clause.is_negative() && !has_feature;
    let intent = |word: &Word| match word {
        Word::Highlight | Word::Join | Word::Short if is_refused => Some(Err(NotUnderstood)),
        Word::Highlight => Some(Ok(Intent::Highlight)),
        Word::Join => Some(Ok(Intent::Join)),
        Word::Short => Some(Ok(SHORTER)),
        Word::Rest if is_refused => Some(Ok(Intent::SomeCut)),
        Word::Rest if has_feature => Some(Err(NotUnderstood)),
        _ => None,
    };
    clause.words.iter().filter_map(intent).collect()
}
