//! Speed, fades and colour.

use clipwright_timeline::{Look, Mood};

use super::{Context, Intents};
use crate::commands::Speed;
use crate::request::ParseErrorKind::{BadTime, NotUnderstood};
use crate::request::clause::Clause;
use crate::request::intent::{Intent, Switch};
use crate::request::subject::{Choice, Feature};
use crate::request::word::{MoodUse, Verb, Word};

const FASTER: f64 = 1.5;
const SLOWER: f64 = 0.75;
const FADE_SECONDS: f64 = 1.0;

pub(super) fn speed(clause: &mut Clause, _: &Context) -> Intents {
    let factors = clause.take(|word| if let Word::Choice(Choice::Factor(factor)) = word { Some(factor) } else { None });
    let [is_named, faster, slower] =
        [Feature::Speed, Feature::Faster, Feature::Slower].map(|it| clause.take_feature(it));
    if factors.is_empty() && !is_named && !faster && !slower {
        return Ok(vec![]);
    }
    // "Speed up the pauses", "字幕放大两倍".
    if clause.has_any(|word| word.is_property() || word.is_detail()) || faster && slower {
        return Err(NotUnderstood);
    }
    let keeps_it = matches!(clause.main_verb(), Some(Verb::Keep)) || clause.has(Word::Back);
    let factor = match factors[..] {
        _ if clause.is_negative() && clause.has_any(Word::is_range) && !clause.verbs.contains(&Verb::Not) => {
            return Err(NotUnderstood);
        }
        _ if clause.is_negative() => 1.0,
        [] if faster => FASTER,
        [] if slower => SLOWER,
        [] if keeps_it => 1.0,
        // The last is the more exact: "slow motion at 0.25x".
        [.., factor] if slower && factor > 1.0 => 1.0 / factor,
        [.., factor] if !faster || factor > 1.0 => factor,
        _ => return Err(NotUnderstood),
    };
    let ranges = clause.take_ranges();
    clause.discard(&[Word::Part]);
    // The "slow" of "slow the end to half speed".
    clause.words.retain(|word| factor >= 1.0 || *word != Word::Mood(Mood::Calm, MoodUse::OfMusic));
    let at_speed = |range| Intent::Speed(Speed { factor, range, target: None });
    Ok(match clause.main_verb() {
        _ if ranges.is_empty() && (factors.is_empty() || clause.is_negative()) => vec![at_speed(None).usually()],
        _ if ranges.is_empty() => vec![at_speed(None)],
        Some(Verb::Keep | Verb::Extract) if factor != 1.0 => {
            ranges.into_iter().map(Intent::Keep).chain([at_speed(None)]).collect()
        }
        Some(Verb::Cut | Verb::Trim) => return Err(NotUnderstood),
        _ => ranges.into_iter().map(Some).map(at_speed).collect(),
    })
}

pub(super) fn fades(clause: &mut Clause, _: &Context) -> Intents {
    let named = clause.take(|word| match word {
        Word::Feature(fade @ (Feature::Fade | Feature::FadeIn | Feature::FadeOut)) => Some(fade),
        _ => None,
    });
    if named.is_empty() {
        return Ok(vec![]);
    }
    // "Start with a fade" reads as an order.
    let mut at_start =
        clause.has(Word::Start) || clause.has(Word::Feature(Feature::Order)) || clause.has(Word::BothEnds);
    let mut at_end = clause.has(Word::End) || clause.has(Word::Last) || clause.has(Word::BothEnds);
    let mut lengths = Vec::new();
    let is_placed = clause.has(Word::At) && !at_start && !at_end;
    for word in std::mem::take(&mut clause.words) {
        match word {
            Word::Time(time) if is_placed || time.is_position => return Err(NotUnderstood),
            Word::Time(time) => lengths.push(time.seconds),
            Word::Range(range, _) => match (range.start, range.end) {
                (0.0, Some(end)) if end > 0.0 => (at_start, _) = (true, lengths.push(end)),
                (start, None) if start < 0.0 => (at_end, _) = (true, lengths.push(-start)),
                _ => return Err(NotUnderstood),
            },
            Word::Start | Word::End | Word::Last | Word::BothEnds | Word::Short | Word::Feature(Feature::Order) => {}
            // A fade takes the picture and all the sound, and not the music or a title alone.
            Word::Between | Word::Videos | Word::Piece => return Err(NotUnderstood),
            word if word.is_property() => return Err(NotUnderstood),
            word => clause.words.push(word),
        }
    }
    let is_open = named.contains(&Feature::Fade);
    let fades_in = named.contains(&Feature::FadeIn) || is_open && (at_start || !at_end);
    let fades_out = named.contains(&Feature::FadeOut) || is_open && (at_end || !at_start);
    if at_start && !fades_in || at_end && !fades_out {
        return Err(NotUnderstood);
    }
    let (first, second) = match lengths[..] {
        _ if clause.is_negative() => (0.0, 0.0),
        [] => (FADE_SECONDS, FADE_SECONDS),
        [length] => (length, length),
        [first, second] if fades_in && fades_out && named[0] != Feature::FadeOut => (first, second),
        _ => return Err(BadTime),
    };
    let intents =
        fades_in.then_some(Intent::FadeIn(first)).into_iter().chain(fades_out.then_some(Intent::FadeOut(second)));
    // "Add fades, but no fade in".
    Ok(intents
        .map(|intent| {
            if lengths.is_empty() && (is_open || !clause.is_negative() && named.len() > 1) {
                intent.usually()
            } else {
                intent
            }
        })
        .collect())
}

pub(super) fn look(clause: &mut Clause, context: &Context) -> Intents {
    let looks = clause.take_choices(|choice| matches!(choice, Choice::Look(_)));
    let (is_named, has_lut) = (clause.take_feature(Feature::Filter), clause.take_feature(Feature::Lut));
    let mut intents = Vec::from_iter(has_lut.then_some(Intent::Switch(Switch::Lut, !clause.is_negative())));
    if looks.is_empty() && (!is_named || has_lut) {
        return Ok(intents);
    }
    // "Black and white subtitles", "vintage music", "it is too bright".
    if clause.has_any(|word| word.is_property() || word == Word::Too) && !clause.is_negative() {
        return Err(NotUnderstood);
    }
    if context.refuses_choices || is_named && clause.is_negative() {
        intents.push(Intent::Choose(Choice::Look(Look::Natural)).usually());
    } else if looks.is_empty() || clause.is_negative() {
        return Err(NotUnderstood);
    } else {
        intents.extend(looks.into_iter().map(Intent::Choose));
    }
    Ok(intents)
}
