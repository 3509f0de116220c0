//! Brings a voice to both ears, in phase, where it was recorded on one channel or with one channel upside down.

use std::f32::consts::FRAC_1_SQRT_2;

use clipwright_timeline::Span;
use serde::{Deserialize, Serialize};

use super::frames::{FRAME_SECONDS, Frame, during};
use super::tracks::correlation;
use super::{decibels, level_at};
use crate::samples::{Covariance, INVERTED};

/// Decibels between the channels that make a voice one-sided, and the fewer under which it surely is not.
const ONE_SIDED: f32 = 10.0;
const BALANCED: f32 = 6.0;
/// Channels whose waves and levels both correlate less than this hold different sounds.
const UNRELATED: f32 = 0.4;
/// Decibels between the loud and the soft parts of a channel that has syllables.
const SYLLABLES: f32 = 12.0;
/// A finding must last this many seconds, since music and noise are taken for a voice now and then.
const SHORTEST_FINDING: f64 = 1.0;
/// dBFS under which the sound between words tells nothing.
const FAINT: f32 = -50.0;

/// The weights of the left and the right channel in each of the two.
type Matrix = [[f32; 2]; 2];

/// From when on each wiring holds, in order. It is empty for a recording that needs no change.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Centring(Vec<(f64, Wiring)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Wiring {
    Stereo,
    OneSided,
    Inverted,
}

impl Centring {
    /// A change falls midway between the stretches that show each wiring.
    pub(super) fn of(frames: &[Frame], voice: &[Span]) -> Self {
        let spoken = voice.iter().filter_map(|span| Some((*span, wiring_of_voice(during(frames, *span))?)));
        let pauses = Span::new(0.0, frames.len() as f64 * FRAME_SECONDS).without(voice.iter().copied());
        let seconds_of = |pause: Span| {
            (0..pause.length() as u32).map(move |second| Span::new(0.0, 1.0).shifted(pause.start + f64::from(second)))
        };
        let plain = pauses.into_iter().flat_map(seconds_of).filter(|second| is_plain_stereo(during(frames, *second)));
        let mut findings: Vec<_> = spoken.chain(plain.map(|second| (second, Wiring::Stereo))).collect();
        findings.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));

        let (mut changes, mut present, mut reached) = (Vec::new(), Wiring::Stereo, None);
        for run in findings.chunk_by(|a, b| a.1 == b.1) {
            if run.iter().map(|(span, _)| span.length()).sum::<f64>() < SHORTEST_FINDING - FRAME_SECONDS {
                continue;
            }
            let ((first, wiring), (last, _)) = (run[0], run[run.len() - 1]);
            if wiring != present {
                changes.push((reached.map_or(f64::MIN, |end| f64::midpoint(end, first.start)), wiring));
            }
            (present, reached) = (wiring, Some(last.end));
        }
        Self(changes)
    }

    /// Mends a block of stereo, which is this `span` of the recording. A change within it is faded over its length.
    pub(crate) fn apply(&self, stereo: &mut [f32], span: Span) {
        let (before, after) = (self.wiring_at(span.start), self.wiring_at(span.end));
        if (before, after) == (Wiring::Stereo, Wiring::Stereo) {
            return;
        }
        let frames = stereo.as_chunks_mut::<2>().0;
        let (from, to, count) = (correction(before), correction(after), frames.len() as f32);
        for (index, frame) in frames.iter_mut().enumerate() {
            let mixed = |[left, right]: [f32; 2]| left * frame[0] + right * frame[1];
            let (from, to, share) = (from.map(mixed), to.map(mixed), index as f32 / count);
            *frame = [0, 1].map(|channel| from[channel] + (to[channel] - from[channel]) * share);
        }
    }

    fn wiring_at(&self, time: f64) -> Wiring {
        let earlier = &self.0[..self.0.partition_point(|(start, _)| *start <= time)];
        earlier.last().map_or(Wiring::Stereo, |(_, wiring)| *wiring)
    }
}

/// Each matrix keeps the voice's loudness.
fn correction(wiring: Wiring) -> Matrix {
    match wiring {
        Wiring::Stereo => [[1.0, 0.0], [0.0, 1.0]],
        Wiring::OneSided => [[FRAC_1_SQRT_2; 2]; 2],
        Wiring::Inverted => [[1.0, 0.0], [0.0, -1.0]],
    }
}

/// Returns `None` if the voice could be one-sided or stereo.
fn wiring_of_voice(frames: &[Frame]) -> Option<Wiring> {
    let whole: Covariance = frames.iter().map(|frame| frame.channels).sum();
    if imbalance(whole) >= ONE_SIDED {
        return Some(Wiring::OneSided);
    }
    if whole.correlation() < INVERTED {
        return Some(Wiring::Inverted);
    }
    // The other channel may be as loud, with music or a second microphone on it.
    let (left, right): (Vec<_>, Vec<_>) =
        frames.iter().map(|frame| (frame.channels.left.sqrt(), frame.channels.right.sqrt())).unzip();
    let has_syllables = |envelope: &[f32]| {
        let level = |share| level_at(envelope.iter().map(|amplitude| decibels(amplitude * amplitude)), share);
        level(0.9) - level(0.1) >= SYLLABLES
    };
    let is_unrelated = whole.correlation().abs() < UNRELATED && correlation(&left, &right) < UNRELATED;
    if is_unrelated && (has_syllables(&left) || has_syllables(&right)) {
        return Some(Wiring::OneSided);
    }
    (imbalance(whole) < BALANCED).then_some(Wiring::Stereo)
}

/// Whether wordless sound is in both ears and in phase, so that a remedy would spoil it.
fn is_plain_stereo(frames: &[Frame]) -> bool {
    let whole: Covariance = frames.iter().map(|frame| frame.channels).sum();
    let is_audible = level_at(frames.iter().map(|frame| frame.level), 0.5) > FAINT;
    is_audible && imbalance(whole) < BALANCED && whole.correlation() > UNRELATED
}

fn imbalance(channels: Covariance) -> f32 {
    (decibels(channels.left) - decibels(channels.right)).abs()
}
