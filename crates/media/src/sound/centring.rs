//! Brings a voice to both ears, in phase, where it was recorded on one channel or with one channel upside down.

use std::f32::consts::FRAC_1_SQRT_2;

use clipwright_timeline::Span;
use serde::{Deserialize, Serialize};

use super::frames::{Frame, during};
use super::tracks::correlation;
use super::{decibels, level_at};
use crate::samples::{Covariance, INVERTED};

/// Decibels between the channels that make a voice one-sided, and the fewer that keep it so.
const ONE_SIDED: f32 = 10.0;
const STILL_ONE_SIDED: f32 = 6.0;
/// Channels whose waves and levels both correlate less than this hold different sounds.
const UNRELATED: f32 = 0.4;
/// Decibels between the loud and the soft parts of a channel that has syllables.
const SYLLABLES: f32 = 14.0;

/// The weights of the left and the right channel in each of the two.
type Matrix = [[f32; 2]; 2];

/// From when on each fault holds, in order. It is empty for a recording that has none.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Centring(Vec<(f64, Option<Fault>)>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Fault {
    OneSided,
    Inverted,
}

impl Centring {
    /// A change falls in the middle of the pause between two stretches of `voice`.
    pub(super) fn of(frames: &[Frame], voice: &[Span]) -> Self {
        let (mut changes, mut present, mut pause_start) = (Vec::new(), None, None);
        for span in voice {
            let fault = fault_in(during(frames, *span), present);
            if fault != present {
                changes.push((pause_start.map_or(f64::MIN, |start| f64::midpoint(start, span.start)), fault));
            }
            (present, pause_start) = (fault, Some(span.end));
        }
        Self(changes)
    }

    /// Mends a block of stereo, which is this `span` of the recording. A change within it is faded over its length.
    pub(crate) fn apply(&self, stereo: &mut [f32], span: Span) {
        let (before, after) = (self.fault_at(span.start), self.fault_at(span.end));
        if before.is_none() && after.is_none() {
            return;
        }
        let frames = stereo.as_chunks_mut::<2>().0;
        let (from, to, count) = (remedy(before), remedy(after), frames.len() as f32);
        for (index, frame) in frames.iter_mut().enumerate() {
            let mixed = |[left, right]: [f32; 2]| left * frame[0] + right * frame[1];
            let (from, to, share) = (from.map(mixed), to.map(mixed), index as f32 / count);
            *frame = [0, 1].map(|channel| from[channel] + (to[channel] - from[channel]) * share);
        }
    }

    fn fault_at(&self, time: f64) -> Option<Fault> {
        self.0[..self.0.partition_point(|(start, _)| *start <= time)].last().and_then(|(_, fault)| *fault)
    }
}

/// Each keeps the voice's loudness.
fn remedy(fault: Option<Fault>) -> Matrix {
    match fault {
        None => [[1.0, 0.0], [0.0, 1.0]],
        Some(Fault::OneSided) => [[FRAC_1_SQRT_2; 2]; 2],
        Some(Fault::Inverted) => [[1.0, 0.0], [0.0, -1.0]],
    }
}

fn fault_in(frames: &[Frame], before: Option<Fault>) -> Option<Fault> {
    let whole: Covariance = frames.iter().map(|frame| frame.channels).sum();
    let imbalance = (decibels(whole.left) - decibels(whole.right)).abs();
    if imbalance >= if before == Some(Fault::OneSided) { STILL_ONE_SIDED } else { ONE_SIDED } {
        return Some(Fault::OneSided);
    }
    if whole.correlation() < INVERTED {
        return Some(Fault::Inverted);
    }
    // The other channel may be as loud, with music or a second microphone on it.
    let (left, right): (Vec<_>, Vec<_>) =
        frames.iter().map(|frame| (frame.channels.left.sqrt(), frame.channels.right.sqrt())).unzip();
    let has_syllables = |envelope: &[f32]| {
        let level = |share| level_at(envelope.iter().map(|amplitude| decibels(amplitude * amplitude)), share);
        level(0.9) - level(0.1) >= SYLLABLES
    };
    let is_unrelated = whole.correlation().abs() < UNRELATED && correlation(&left, &right) < UNRELATED;
    (is_unrelated && (has_syllables(&left) || has_syllables(&right))).then_some(Fault::OneSided)
}
