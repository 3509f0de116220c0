//! Chooses the moments of a highlight.
//!
//! 1. `events` finds what happens.
//! 2. `thoughts`, `moments` and `event_moments` list the candidates, each with a value.
//! 3. `search` finds the set with the best total for strength, variety, spread, hook, payoff and length.
//! 4. `fit` moves the edges to exact frames: off flash frames, onto beats, and to the length that was asked for.

mod event_moments;
mod events;
mod fit;
mod flaws;
mod meaning;
mod moments;
mod search;
mod seen;
mod settle;
mod shorts;
mod thoughts;

use serde::{Deserialize, Serialize};

use crate::{Clip, Flaw, Phrase, Picture, Rate, Span};
pub use events::{Event, Events};
use moments::Moment;
pub(crate) use moments::{EXCITING, FLASH_SECONDS};
pub use seen::SeenFrame;
pub(crate) use seen::{Appearance, cosine};
pub use settle::settled;
pub use shorts::{Short, ShortsGoal, shorts};

/// A result this near the wanted length has that length.
pub const LENGTH_TOLERANCE: f64 = 0.5;
/// What a second of footage gains by being favoured with a weight of 1.
const FAVOURED_WORTH: f64 = 0.8;
/// The shares of a recording that are talk from which it begins to count as narrated, and wholly does.
const NARRATED_SHARE: [f64; 2] = [0.15, 0.4];
/// A phrase of fewer words is a call or a remark, and no narration.
const FEWEST_NARRATING_WORDS: usize = 4;
/// The seconds of the longest thought that is quoted to say what footage is about.
const LONGEST_GIST: f64 = 12.0;

/// All that is known of one source. Its place in the list is its index on the sequence.
#[derive(Debug, Clone, Default)]
pub struct Footage {
    /// The parts that may be used, in order.
    pub ranges: Vec<Span>,
    pub picture: Picture,
    pub phrases: Vec<Phrase>,
    /// What sounds like a calm voice, but gave no words.
    pub unheard: Vec<Span>,
    /// A value from 0 to 1 for each `excitement_step` seconds. It is empty without sound.
    pub excitement: Vec<f32>,
    pub excitement_step: f64,
    /// Stretches that someone who understands them wants in (up to 1) or out (down to -1).
    pub favoured: Vec<(Span, f64)>,
    /// What a model saw, in order. It is empty if none looked.
    pub seen: Vec<SeenFrame>,
    /// [`Events::of`] all of the above. A later close look leaves them as they are, so that the choice settles.
    pub events: Events,
}

#[derive(Debug, Clone, Copy)]
pub struct Goal {
    pub seconds: f64,
    pub rate: Rate,
    /// The tempo of music whose first beat falls on the first frame.
    pub bpm: Option<f64>,
    pub dissolves: bool,
}

#[derive(Debug, Clone, Default)]
pub struct Selection {
    pub clips: Vec<Clip>,
    /// By source, the parts that the choice rests on but whose frames were not all looked at. Examine them and choose
    /// again: only that shows shake, brief flaws and the exact place of each shot change.
    pub to_examine: Vec<(usize, Span)>,
}

/// A moment that would do well by itself.
#[derive(Debug, Clone, Serialize)]
pub struct ScoredMoment {
    #[serde(flatten)]
    pub span: Span,
    /// The score is at most about 1.
    pub score: f64,
    pub reasons: Vec<Reason>,
}

/// Why a clip was kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Hook,
    Payoff,
    /// A model ranked it high.
    Favoured,
    /// Something happens in it, and all of that is kept.
    Event,
    WholeThought,
    /// Speech that starts or ends at a pause within a sentence.
    SpokenPassage,
    MainTopic,
    Feeling,
    /// A laugh, a cheer or the like follows the words.
    Reaction,
    ExcitingSound,
    Motion,
    ClearPicture,
    /// It shows a part of the source that no stronger moment does.
    Variety,
    /// The source is no longer than the highlight.
    AllThereIs,
    /// It has a flaw, but nothing better was left.
    BestAvailable,
    Photo,
    /// It has what sounds like a voice, whose words were not listened to.
    Voice,
}

/// The clips keep the order of the footage. They fall short of the goal only if the usable footage does.
pub fn select(footage: &[Footage], goal: &Goal) -> Selection {
    let available: f64 = all_ranges(footage).map(|(_, range)| range.length()).sum();
    let is_short = available < goal.seconds + LENGTH_TOLERANCE * 0.8;
    let chosen = if is_short { Vec::new() } else { search::best(&moments::list(footage, goal), goal, footage) };
    let named = |clips: Vec<Clip>| {
        let name = |clip: Clip| Clip { subject: footage[clip.source].subject_of(clip.span(goal.rate)), ..clip };
        clips.into_iter().map(name).collect()
    };
    if chosen.is_empty() {
        let clips = if is_short { all_that_is_usable(footage, goal.rate) } else { opening(footage, goal) };
        return Selection { clips: named(clips), to_examine: Vec::new() };
    }
    let to_examine = footage.iter().enumerate().flat_map(|(index, source)| {
        let reaches = chosen.iter().filter(|moment| moment.source == index).map(|moment| moment.reach);
        let unseen =
            reaches.flat_map(|reach| reach.without(source.picture.examined.iter().map(|seen| seen.padded(1e-3))));
        Span::merged(unseen, 0.0).into_iter().map(move |span| (index, span))
    });
    Selection { to_examine: to_examine.collect(), clips: named(fit::clips(&chosen, footage, goal)) }
}

/// Up to `count` moments that do not overlap, best first.
pub fn strongest(footage: &Footage, rate: Rate, count: usize) -> Vec<ScoredMoment> {
    let goal = Goal { seconds: 30.0, rate, bpm: None, dissolves: false };
    let scored = |moment: Moment| ScoredMoment {
        span: moment.span,
        score: moment.value / moment.span.length(),
        reasons: moment.reasons,
    };
    let mut all: Vec<_> = moments::list(std::slice::from_ref(footage), &goal).into_iter().map(scored).collect();
    all.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut best: Vec<ScoredMoment> = Vec::new();
    for moment in all.into_iter().filter(|moment| moment.score > 0.0) {
        if best.len() < count && best.iter().all(|taken| taken.span.overlap(moment.span) == 0.0) {
            best.push(moment);
        }
    }
    best
}

/// Up to `count` whole thoughts that tell most of what is talked about, in order, each with the index of its source.
pub fn gist(footage: &[Footage], count: usize) -> Vec<(usize, Span)> {
    let topics = meaning::Topics::of(footage);
    let thoughts = footage
        .iter()
        .enumerate()
        .flat_map(|(index, source)| thoughts::list(source, LONGEST_GIST).map(move |thought| (index, thought)));
    let judged = |(index, thought): (usize, thoughts::Thought<'_>)| {
        let worth = topics.meaning(&thought.words, thought.language).worth;
        (worth + f64::from(thought.is_whole) - 0.01 * thought.span.length(), index, thought.span)
    };
    let (mut all, mut best): (Vec<_>, Vec<(usize, Span)>) = (thoughts.map(judged).collect(), Vec::new());
    all.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, index, span) in all {
        if best.len() < count && best.iter().all(|(source, taken)| *source != index || taken.overlap(span) == 0.0) {
            best.push((index, span));
        }
    }
    best.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.start.total_cmp(&b.1.start)));
    best
}

impl Footage {
    /// The mean and the peak.
    pub fn excitement_in(&self, span: Span) -> (f64, f64) {
        let [from, to] =
            [span.start, span.end].map(|time| ((time / self.excitement_step) as usize).min(self.excitement.len()));
        let values = self.excitement[from..to.max(from)].iter().map(|value| f64::from(*value));
        (mean(values.clone()), values.fold(0.0, f64::max))
    }

    /// From 0, for raw footage, to 1 for footage that someone talks through.
    pub fn narration(&self) -> f64 {
        let narrating = self.phrases.iter().filter(|phrase| phrase.words.len() >= FEWEST_NARRATING_WORDS);
        let talk: f64 = narrating.flat_map(|it| self.ranges.iter().map(|range| range.overlap(it.span))).sum();
        ramp(talk / self.seconds().max(1e-9), NARRATED_SHARE)
    }

    fn seconds(&self) -> f64 {
        self.ranges.iter().map(|range| range.length()).sum()
    }

    pub(crate) fn beauty(&self, span: Span) -> f64 {
        let features = self.picture.features_in(span).iter();
        mean(features.map(|seen| 0.35 * seen.sharpness + 0.3 * seen.exposure + 0.2 * seen.motion + 0.15 * seen.colour))
    }

    pub(crate) fn motion(&self, span: Span) -> f64 {
        mean(self.picture.features_in(span).iter().map(|frame| frame.motion))
    }

    /// Flaws that spoil a stretch with speech in it. A still picture under a voice is a slide, not a fault.
    fn flaws_under_speech(&self) -> impl Iterator<Item = Span> {
        self.picture.flaws.iter().filter(|flawed| flawed.flaw != Flaw::Frozen).map(|flawed| flawed.span)
    }

    fn speaks_near(&self, span: Span) -> bool {
        let next = self.phrases.partition_point(|phrase| phrase.span.end < span.start - 0.5);
        self.phrases.get(next).is_some_and(|phrase| phrase.span.start < span.end + 0.5)
    }

    fn speech(&self) -> impl Iterator<Item = Span> {
        self.phrases.iter().map(|phrase| phrase.span)
    }
}

/// Footage no longer than the goal is taken whole, less any damage and the long flawed stretches in which nobody
/// speaks.
fn all_that_is_usable(footage: &[Footage], rate: Rate) -> Vec<Clip> {
    let clean = footage.iter().enumerate().flat_map(|(index, source)| {
        let wordless =
            source.flaws_under_speech().flat_map(|flawed| flawed.without(source.speech().map(|span| span.padded(0.4))));
        let holes: Vec<_> =
            wordless.filter(|span| span.length() >= 1.0).chain(source.picture.spans_with(Flaw::Damaged)).collect();
        let parts = source.ranges.iter().flat_map(|range| range.without(holes.iter().copied()));
        parts.filter(|part| holes.is_empty() || part.length() >= 1.0).map(|part| (index, part)).collect::<Vec<_>>()
    });
    let clips = clips_of(clean, rate, Reason::AllThereIs);
    if clips.is_empty() { clips_of(all_ranges(footage), rate, Reason::AllThereIs) } else { clips }
}

/// Footage with no candidate in it, such as a black screen, gives its opening.
fn opening(footage: &[Footage], goal: &Goal) -> Vec<Clip> {
    let mut left = goal.seconds;
    let parts = all_ranges(footage).map(|(index, range)| {
        let seconds = range.length().min(left);
        left -= seconds;
        (index, Span::new(range.start, range.start + seconds))
    });
    clips_of(parts, goal.rate, Reason::BestAvailable)
}

/// The strength of the strongest event in the usable ranges, or 0.
fn strongest_event(footage: &[Footage]) -> f64 {
    let events = all_ranges(footage).flat_map(|(index, range)| footage[index].events.during(range));
    events.map(|event| event.strength).fold(0.0, f64::max)
}

fn all_ranges(footage: &[Footage]) -> impl Iterator<Item = (usize, Span)> {
    footage.iter().enumerate().flat_map(|(index, source)| source.ranges.iter().map(move |range| (index, *range)))
}

fn clips_of(parts: impl Iterator<Item = (usize, Span)>, rate: Rate, reason: Reason) -> Vec<Clip> {
    let clips = parts.map(|(index, part)| Clip::new(index, rate.frame_at(part.start)..rate.frame_at(part.end)));
    clips.filter(|clip| clip.frames() > 0).map(|clip| clip.chosen_for(vec![reason])).collect()
}

/// From 0 at `low` to 1 at `high`, and level outside them.
pub(crate) fn ramp(value: f64, [low, high]: [f64; 2]) -> f64 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}
