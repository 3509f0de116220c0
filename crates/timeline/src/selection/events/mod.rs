//! What happens in a recording, and when.
//!
//! `signs` measures what the frames show, what moves, how the camera swings and what is heard. Their weighted sum is the
//! interest of each moment, and an event is a peak of that, from where it rises to where it has fallen.

mod curve;
mod signs;

use super::{Footage, ramp};
use crate::{Flaw, Flawed, Span};
use curve::{Curve, STEP, time_of};
use signs::Signs;

// The weight of each sign.
const DRAMA: f64 = 0.42;
const ACTION: f64 = 0.28;
const NOVELTY: f64 = 0.08;
const SWING: f64 = 0.06;
const BURST: f64 = 0.14;
const CAUSE: f64 = 0.6;
/// Drama also counts by itself, from this value of [`super::SeenFrame::drama`] to that, so that a file which is all
/// action beats one in which nothing happens.
const PLAIN_DRAMA: f64 = 0.3;
const DRAMA_RANGE: [f64; 2] = [-1.0, 4.0];
/// What is left of a sign in footage that is out of focus or shaken for long.
const SPOILED: f64 = 0.2;
/// A flaw this brief is the blur or the jolt of a camera that follows something.
const BRIEF_FLAW_SECONDS: f64 = 2.5;

/// The drama from which an event is plain to see, however the camera shakes.
const PLAINLY_SEEN: f64 = 1.5;

/// The least interest at an event's peak.
const LEAST_PEAK: f64 = 0.7;
/// An event lasts while its interest is over this share of the peak, through lulls of up to so many seconds.
const EDGE_SHARE: f64 = 0.35;
const LONGEST_LULL: f64 = 0.75;
const LONGEST_EVENT: f64 = 12.0;
/// The footage within these seconds of an event gains this share of its interest, and so fills a cut before other does.
const AFTERGLOW: (f64, f64) = (6.0, 0.5);
/// A reaction that starts within so many seconds of an event belongs to it.
const REACTION_DELAY: f64 = 2.0;

#[derive(Debug, Clone, Default)]
pub struct Events {
    /// About 0 where nothing happens, and from 1 where something does.
    pub interest: Curve,
    /// The events are in order, and apart.
    pub all: Vec<Event>,
}

#[derive(Debug, Clone, Copy)]
pub struct Event {
    /// The span has no run-up or landing.
    pub span: Span,
    /// The interest at its peak.
    pub strength: f64,
    pub reaction: Option<Span>,
    /// Its frames look like an event, or most of the footage is as shaken.
    excuses_shake: bool,
}

impl Events {
    pub fn of(footage: &Footage) -> Self {
        let seconds = footage.ranges.last().map_or(0.0, |range| range.end);
        let signs = Signs::of(footage, seconds);
        let interest = interest(footage, &signs, seconds);
        let all = peaks(&interest, footage, &signs);
        let near = interest.map(|_, value| value.max(0.0)).smoothed(AFTERGLOW.0);
        Self { interest: interest.map(|time, value| value + AFTERGLOW.1 * near.at(time)), all }
    }

    /// Where a closer look would tell most: `piece` seconds around each peak in turn, up to `seconds` in all.
    pub fn around_peaks(&self, within: &[Span], piece: f64, seconds: f64) -> Vec<Span> {
        let mut steps: Vec<_> = within.iter().flat_map(|span| self.interest.steps(*span)).collect();
        steps.sort_by(|a, b| self.interest.0[*b].total_cmp(&self.interest.0[*a]));
        let (mut pieces, mut covered) = (Vec::new(), vec![false; self.interest.0.len()]);
        let mut left = seconds;
        for step in steps {
            if left > 0.0 && !covered[step] {
                // Whole seconds keep a cached look useful when the peak moves a little.
                let own = Span::new(0.0, piece).shifted((time_of(step) - piece / 2.0).round());
                left -= self.interest.steps(own).filter(|it| !std::mem::replace(&mut covered[*it], true)).count()
                    as f64
                    * STEP;
                pieces.push(own);
            }
        }
        let pieces = Span::merged(pieces, 1.0);
        pieces.iter().flat_map(|piece| within.iter().filter_map(|span| span.intersection(*piece))).collect()
    }

    /// The events that reach into `span`.
    pub fn during(&self, span: Span) -> &[Event] {
        span.padded(-1e-3).touching(&self.all, |event| event.span)
    }
}

impl Event {
    /// The part of a flaw that a clip of this event must keep out of.
    pub(super) fn barred_by(&self, flawed: &Flawed) -> Option<Span> {
        match flawed.flaw {
            Flaw::Shaken if self.excuses_shake => None,
            _ => lasting(flawed),
        }
    }
}

/// A flaw without what an event excuses. The stillness just before and after one is its run-up and its landing.
fn lasting(Flawed { flaw, span }: &Flawed) -> Option<Span> {
    match flaw {
        Flaw::Black | Flaw::Damaged => Some(*span),
        Flaw::Frozen => Some(span.padded(-0.8)).filter(|inner| inner.length() > 0.0),
        Flaw::OutOfFocus | Flaw::Shaken => Some(*span).filter(|span| span.length() > BRIEF_FLAW_SECONDS),
    }
}

/// Such as what a runner or a helmet films. Only where every frame was examined is shake known.
fn is_mostly_shaken(footage: &Footage) -> bool {
    let shaken: f64 = footage.picture.spans_with(Flaw::Shaken).map(|span| span.length()).sum();
    2.0 * shaken > footage.picture.examined.iter().map(|span| span.length()).sum::<f64>().max(footage.seconds() / 2.0)
}

fn interest(footage: &Footage, signs: &Signs, seconds: f64) -> Curve {
    // What is left of the drama, and of the other signs, at each step.
    let (mut of_drama, mut of_others) = (Curve::over(seconds, |_| 1.0), Curve::over(seconds, |_| 1.0));
    let shaken = if is_mostly_shaken(footage) { 1.0 } else { SPOILED };
    for flawed in &footage.picture.flaws {
        let (drama, others) = match flawed.flaw {
            Flaw::Shaken => (1.0, shaken),
            Flaw::OutOfFocus => (SPOILED, SPOILED),
            Flaw::Black | Flaw::Damaged | Flaw::Frozen => (0.0, 0.0),
        };
        for step in lasting(flawed).map(|span| of_drama.steps(span)).unwrap_or_default() {
            of_drama.0[step] *= drama;
            of_others.0[step] *= others;
        }
    }
    Curve::over(seconds, |time| {
        let plain = footage.seen_index(time).map_or(0.0, |index| ramp(footage.seen[index].drama.into(), DRAMA_RANGE));
        let shown = DRAMA * signs.drama.at(time) + PLAIN_DRAMA * plain;
        let moving = ACTION * signs.action.at(time) + NOVELTY * signs.novelty.at(time) + SWING * signs.swing.at(time);
        // A noise in a pocket is no reaction to what was filmed before it.
        let is_clear = of_others.steps(Span::new(time, time + 4.0)).all(|step| of_others.0[step] > SPOILED);
        // Of the seconds before a reaction, those in which something shows are its cause.
        let cause = CAUSE * signs.cause_at(time) * f64::from(is_clear) * (0.5 + (shown + moving).clamp(0.0, 1.0));
        let weakened = |value: f64, left: f64| value.min(value * left);
        weakened(shown, of_drama.at(time)) + weakened(moving + BURST * signs.burst.at(time) + cause, of_others.at(time))
    })
}

/// Takes the highest peak with all of its slopes, then the highest of what is left, and so on.
fn peaks(interest: &Curve, footage: &Footage, signs: &Signs) -> Vec<Event> {
    let (values, is_mostly_shaken) = (&interest.0, is_mostly_shaken(footage));
    let mut highest: Vec<_> = (0..values.len()).filter(|step| values[*step] >= LEAST_PEAK).collect();
    highest.sort_by(|a, b| values[*b].total_cmp(&values[*a]));
    let (mut events, mut taken) = (Vec::new(), vec![false; values.len()]);
    for peak in highest {
        if taken[peak] {
            continue;
        }
        let is_high = |step: usize| values[step] >= EDGE_SHARE * values[peak];
        let edge = |steps: &mut dyn Iterator<Item = usize>| {
            let mut edge = peak;
            for step in steps.take((LONGEST_EVENT / STEP) as usize).take_while(|step| !taken[*step]) {
                let passed = Span::new(time_of(step.min(peak)), time_of(step.max(peak)));
                if step.abs_diff(edge) as f64 * STEP > LONGEST_LULL + STEP
                    || footage.picture.changes_in(passed).next().is_some()
                {
                    break;
                }
                edge = if is_high(step) { step } else { edge };
            }
            edge
        };
        let (mut first, mut last) = (edge(&mut (0..peak).rev()), edge(&mut (peak + 1..values.len())));
        while (last - first) as f64 * STEP >= LONGEST_EVENT {
            if values[first] < values[last] { first += 1 } else { last -= 1 }
        }
        taken[first..=last].fill(true);
        let span = Span::new(time_of(first), time_of(last)).padded(STEP / 2.0);
        let follows = |reaction: &&Span| reaction.start > span.start && reaction.start < span.end + REACTION_DELAY;
        let reaction = signs.reactions.iter().rfind(follows).copied();
        let excuses_shake = is_mostly_shaken || signs.drama.peak(span) >= PLAINLY_SEEN;
        events.push(Event { span, strength: values[peak], reaction, excuses_shake });
    }
    events.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
    events
}
