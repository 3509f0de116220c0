//! Onsets and energy, from how the level moves in each band of frequencies.

use std::ops::Range;

use super::FRAMES_PER_LEVEL;
use super::spectrum::Spectrum;
use crate::music::ramp;
use crate::sound::mean;

const WINDOW: usize = 1024;
/// The bands are about a third of an octave each, from 47 Hz to 10 kHz.
const COUNT: usize = 22;
/// The bands up to about 200 Hz.
const BASS: Range<usize> = 0..5;
/// The bands from about 2 kHz.
const TREBLE: Range<usize> = 15..COUNT;
/// A band this far under the track's level counts as empty.
const FLOOR_DB: f32 = 40.0;
/// An onset shows most one frame after it enters the window.
const DELAY_FRAMES: usize = 1;

type Frame = [f32; COUNT];

pub(super) struct Bands {
    spectrum: Spectrum,
    edges: Vec<usize>,
    amplitudes: Vec<Frame>,
}

impl Bands {
    pub(super) fn new() -> Self {
        let next = |bin: &usize| Some((*bin as f32 * 1.26).round().max(*bin as f32 + 1.0) as usize);
        let edges = std::iter::successors(Some(2), next).take(COUNT + 1).collect();
        Self { spectrum: Spectrum::new(WINDOW), edges, amplitudes: Vec::new() }
    }

    pub(super) fn push(&mut self, frame: &[f32]) {
        let powers = self.spectrum.advance(frame);
        let amplitude = |band: usize| powers[self.edges[band]..self.edges[band + 1]].iter().sum::<f32>().sqrt();
        self.amplitudes.push(std::array::from_fn(amplitude));
    }

    /// Onsets and energies are relative to `usual_level`, so a louder copy of a track measures the same.
    pub(super) fn onsets_and_energies(mut self, usual_level: f32) -> (Vec<u8>, Vec<f32>) {
        let floor = 10_f32.powf((usual_level - FLOOR_DB) / 20.0);
        self.amplitudes.iter_mut().flatten().for_each(|amplitude| *amplitude = (*amplitude / floor).ln_1p());
        let heights = self.amplitudes;
        let rises: Vec<Frame> = (0..heights.len()).map(|at| rise(&heights, at + DELAY_FRAMES)).collect();
        // Bass counts extra, since it marks the beat where cymbals often fall between.
        let onset = |rise: &Frame| (60.0 * (average(rise, 0..COUNT) + 0.5 * average(rise, BASS))).round() as u8;
        let energies = heights.chunks(FRAMES_PER_LEVEL).zip(rises.chunks(FRAMES_PER_LEVEL)).map(|(heights, rises)| {
            let over = |frames: &[Frame], bands: Range<usize>| mean(frames.iter().map(|f| average(f, bands.clone())));
            let activity = ramp(over(rises, 0..COUNT), 0.01, 0.14);
            let brightness = ramp(over(heights, TREBLE), 0.2, 2.4);
            let fullness = ramp(over(heights, 0..COUNT), 1.0, 2.8);
            0.5 * activity + 0.3 * brightness + 0.2 * fullness
        });
        (rises.iter().map(onset).collect(), energies.collect())
    }
}

/// By how much each band tops its recent past. The past spans three frames, or the beating of held notes would count.
fn rise(heights: &[Frame], at: usize) -> Frame {
    let Some(now) = heights.get(at) else { return [0.0; COUNT] };
    let past = &heights[at.saturating_sub(4)..at.saturating_sub(1)];
    std::array::from_fn(|band| (now[band] - past.iter().map(|frame| frame[band]).fold(0.0, f32::max)).max(0.0))
}

fn average(frame: &Frame, bands: Range<usize>) -> f32 {
    mean(frame[bands].iter().copied())
}
