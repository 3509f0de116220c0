//! Chooses the moments of a highlight.
//!
//! 1. `thoughts` and `moments` list the candidates, spoken and wordless, each with a value.
//! 2. `search` finds the set with the best total for strength, variety, spread, hook, payoff and length.
//! 3. `fit` moves the edges to exact frames: off flash frames, onto beats, and to the length that was asked for.

mod fit;
mod flaws;
mod meaning;
mod moments;
mod search;
mod settle;
mod shorts;
mod thoughts;

use serde::{Deserialize, Serialize};

use crate::{Clip, Flaw, Phrase, Picture, Rate, Span};
use moments::Moment;
pub(crate) use moments::{EXCITING, FLASH_SECONDS};
pub use settle::settled;
pub use shorts::{Short, ShortsGoal, shorts};

/// A result this near the wanted length has that length.
pub const LENGTH_TOLERANCE: f64 = 0.5;
/// What a second of footage gains by being favoured with a weight of 1.
const FAVOURED_WORTH: f64 = 0.8;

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
    let chosen = if is_short { Vec::new() } else { search::best(&moments::list(footage, goal), goal) };
    if chosen.is_empty() {
        let clips = if is_short { all_that_is_usable(footage, goal.rate) } else { opening(footage, goal) };
        return Selection { clips, to_examine: Vec::new() };
    }
    let to_examine = footage.iter().enumerate().flat_map(|(index, source)| {
        let reaches = chosen.iter().filter(|moment| moment.source == index).map(|moment| moment.reach);
        let unseen =
            reaches.flat_map(|reach| reach.without(source.picture.examined.iter().map(|seen| seen.padded(1e-3))));
        Span::merged(unseen, 0.0).into_iter().map(move |span| (index, span))
    });
    Selection { to_examine: to_examine.collect(), clips: fit::clips(&chosen, footage, goal) }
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

impl Footage {
    /// The mean and the peak.
    pub fn excitement_in(&self, span: Span) -> (f64, f64) {
        let [from, to] =
            [span.start, span.end].map(|time| ((time / self.excitement_step) as usize).min(self.excitement.len()));
        let values = self.excitement[from..to.max(from)].iter().map(|value| f64::from(*value));
        (mean(values.clone()), values.fold(0.0, f64::max))
    }

    pub(crate) fn beauty(&self, span: Span) -> f64 {
        let features = self.picture.features_in(span).iter();
        mean(features.map(|seen| 0.35 * seen.sharpness + 0.3 * seen.exposure + 0.2 * seen.motion + 0.15 * seen.colour))
    }

    pub(crate) fn motion(&self, span: Span) -> f64 {
        mean(self.picture.features_in(span).iter().map(|frame| frame.motion))
    }

    /// The mean of the frames' thumbnails, which is empty without a picture.
    pub(crate) fn look(&self, span: Span) -> Vec<f64> {
        let features = self.picture.features_in(span);
        let cells = features.first().map_or(0, |frame| frame.look.len());
        (0..cells).map(|cell| mean(features.iter().map(|frame| f64::from(frame.look[cell])))).collect()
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

fn all_ranges(footage: &[Footage]) -> impl Iterator<Item = (usize, Span)> {
    footage.iter().enumerate().flat_map(|(index, source)| source.ranges.iter().map(move |range| (index, *range)))
}

fn clips_of(parts: impl Iterator<Item = (usize, Span)>, rate: Rate, reason: Reason) -> Vec<Clip> {
    let clips = parts.map(|(index, part)| Clip::new(index, rate.frame_at(part.start)..rate.frame_at(part.end)));
    clips.filter(|clip| clip.frames() > 0).map(|clip| clip.chosen_for(vec![reason])).collect()
}

/// How alike two of [`Footage::look`] are, from 0 to 1.
pub(crate) fn look_alike(a: &[f64], b: &[f64]) -> f64 {
    let distance = mean(a.iter().zip(b).map(|(a, b)| (a - b).abs()));
    if a.is_empty() || b.is_empty() { 0.0 } else { (1.0 - distance / 16.0).max(0.0) }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}
