//! How much a moment's sound stands out.

use clipwright_timeline::Span;

use super::frames::{self, Frame};
use super::{around, mean, quantile, step_span, voice};

/// Steps on either side that make up a moment, and its surroundings.
const MOMENT: usize = 5;
const SURROUNDINGS: usize = 300;
/// Steps for which a sound is new.
const MEMORY: usize = 80;
/// dBFS assumed for speech in a file that has none.
const USUAL_SPEECH: f32 = -26.0;

pub(super) fn of(frames: &[Frame], levels: &[f32], voice: &[Span]) -> Vec<f32> {
    let steps = 0..levels.len();
    // The level is a running median, so that a click is no event.
    let sustained: Vec<_> =
        steps.clone().map(|step| quantile(around(levels, step, MOMENT).iter().copied(), 0.5).unwrap_or(0.0)).collect();
    let speaks = |step| {
        let nearby = frames::during(frames, step_span(step).padded(1.0));
        if is_within(voice, step_span(step).middle()) { ramp(voice::contrast(nearby), 5.0, 11.0) } else { 0.0 }
    };
    let speaking: Vec<_> = steps.clone().map(speaks).collect();
    let speech = quantile(steps.clone().filter(|step| speaking[*step] == 1.0).map(|step| sustained[step]), 0.5);
    let onsets: Vec<_> = steps
        .clone()
        .map(|step| frames::during(frames, step_span(step)).iter().fold(0.0, |most, frame| frame.onset.max(most)))
        .collect();
    let raw: Vec<_> = steps
        .clone()
        .map(|step| {
            let usual = quantile(around(&sustained, step, SURROUNDINGS).iter().copied(), 0.5).unwrap_or(0.0);
            let over_speech = sustained[step] - speech.unwrap_or(USUAL_SPEECH);
            let talk = mean(around(&speaking, step, 2 * MOMENT).iter().copied());
            // Talk is full of onsets and stands out from its pauses, so it has to be raised to count.
            let loud = talk * ramp(over_speech, 1.0, 12.0) + (1.0 - talk) * ramp(over_speech, -12.0, 3.0);
            let earlier = quantile(sustained[step.saturating_sub(MEMORY)..=step].iter().copied(), 0.3).unwrap_or(0.0);
            // A sound that goes on stops being an event.
            let new = (1.0 - talk) * ramp(sustained[step] - earlier, 3.0, 12.0);
            let standing_out = new.max(0.7 * ramp(sustained[step] - usual, 2.0, 12.0));
            let lively = ramp(mean(around(&onsets, step, 2 * MOMENT).iter().copied()), 1.5, 4.0);
            loud * (0.15 + 0.85 * (1.0 - (1.0 - standing_out) * (1.0 - 0.7 * lively)))
        })
        .collect();
    steps.map(|step| (mean(around(&raw, step, MOMENT).iter().copied()) * 1000.0).round() / 1000.0).collect()
}

fn is_within(spans: &[Span], time: f64) -> bool {
    spans.get(spans.partition_point(|span| span.end <= time)).is_some_and(|span| span.contains(time))
}

/// A linear ramp from 0 at `low` to 1 at `high`, clamped outside them.
fn ramp(value: f32, low: f32, high: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
