//! Gains that change with time: ramps, the mix's fades and the user's gains.

use std::ops::Range;

use clipwright_timeline::Rate;
use clipwright_timeline::plan::AudioGraph;

use super::STEREO;

/// A fade this long removes the click at a join, and is too short to hear.
pub(super) const JOIN_FADE_SECONDS: f64 = 0.015;

/// The user's gains of the clips. A change is a ramp inside the louder side, so a silenced clip is silent to its edges.
pub(super) struct ClipGains {
    /// The sound frames of each stretch with one gain, and its amplitude.
    steps: Vec<(Range<usize>, f64)>,
}

impl ClipGains {
    pub(super) fn of(graph: &AudioGraph, rate: Rate) -> Self {
        let mut steps: Vec<(Range<usize>, f64)> = Vec::new();
        for gain in graph.clips.iter().flat_map(|clip| &clip.gains) {
            let frames = sample_range(&gain.frames, rate);
            match steps.last_mut() {
                Some((last, amplitude)) if *amplitude == gain.amplitude => last.end = frames.end,
                _ => steps.push((frames, gain.amplitude)),
            }
        }
        Self { steps }
    }

    /// Scales a block that starts at the mix's sound frame `at`.
    pub(super) fn apply(&self, block: &mut [f32], at: usize) {
        if !matches!(self.steps[..], [(_, 1.0)]) {
            scale(block, at, |frame| self.amplitude_at(frame));
        }
    }

    fn amplitude_at(&self, frame: usize) -> f64 {
        let index = self.steps.partition_point(|(frames, _)| frames.end <= frame);
        let (frames, own) = &self.steps[index];
        let (from_start, from_end) = (frame - frames.start, frames.end - 1 - frame);
        let neighbour = if from_start < from_end { index.checked_sub(1) } else { Some(index + 1) };
        let edge = neighbour.and_then(|index| self.steps.get(index)).map_or(*own, |(_, other)| other.min(*own));
        edge + (own - edge) * ramp(from_start.min(from_end), JOIN_FADE_SECONDS.min(seconds(frames.len() / 2)))
    }
}

/// Applies the graph's fades to a block that starts at the sound frame `at` of `total`.
pub(super) fn fade_ends(block: &mut [f32], at: usize, total: usize, graph: &AudioGraph) {
    let AudioGraph { fade_in, fade_out, .. } = *graph;
    if seconds(at) < fade_in || seconds(total - at - block.len() / STEREO.channels) < fade_out {
        scale(block, at, |frame| ramp(frame, fade_in) * ramp(total - 1 - frame, fade_out));
    }
}

/// Multiplies each frame by `gain` of its number, counted from `first`.
pub(super) fn scale(block: &mut [f32], first: usize, gain: impl Fn(usize) -> f64) {
    for (frame, samples) in (first..).zip(block.chunks_exact_mut(STEREO.channels)) {
        let gain = gain(frame) as f32;
        samples.iter_mut().for_each(|sample| *sample *= gain);
    }
}

/// Rises from 0 at an edge to 1 at `length` seconds from it.
pub(super) fn ramp(frames_from_edge: usize, length: f64) -> f64 {
    let seconds = seconds(frames_from_edge);
    if seconds < length { seconds / length } else { 1.0 }
}

pub(super) fn seconds(frames: usize) -> f64 {
    frames as f64 / f64::from(STEREO.rate)
}

/// The sound frames that play during these picture frames.
pub(super) fn sample_range(frames: &Range<i64>, rate: Rate) -> Range<usize> {
    rate.sample_of(frames.start, STEREO.rate) as usize..rate.sample_of(frames.end, STEREO.rate) as usize
}
