//! Major or minor, from how long each pitch class sounds.

use std::f32::consts::TAU;

use super::spectrum::Spectrum;
use crate::sound::mean;

const WINDOW: usize = 8192;
const LOWEST_HERTZ: f32 = 55.0;
const HIGHEST_HERTZ: f32 = 2000.0;
/// Pitch is kept finer than a semitone, so that a recording tuned away from 440 Hz can be set right afterwards.
const STEPS_PER_SEMITONE: usize = 10;
const STEPS: usize = 12 * STEPS_PER_SEMITONE;
/// The Krumhansl-Kessler profiles: how well each semitone above the tonic belongs to a key.
const MAJOR: [f32; 12] = [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88];
const MINOR: [f32; 12] = [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17];

pub(super) struct Chroma {
    spectrum: Spectrum,
    weights: [f32; STEPS],
}

impl Chroma {
    pub(super) fn new() -> Self {
        Self { spectrum: Spectrum::new(WINDOW), weights: [0.0; STEPS] }
    }

    pub(super) fn push(&mut self, samples: &[f32]) {
        let hertz_per_bin = self.spectrum.hertz_per_bin();
        let powers = self.spectrum.advance(samples);
        for bin in (LOWEST_HERTZ / hertz_per_bin) as usize..(HIGHEST_HERTZ / hertz_per_bin) as usize {
            let [below, peak, above] = [powers[bin - 1], powers[bin], powers[bin + 1]].map(|power| power + 1e-20);
            // A note stands clear of its surroundings; a drum does not.
            let surroundings = (powers[bin - 3] + powers[bin + 3]) / 2.0;
            if peak > below && peak > above && peak > 4.0 * surroundings {
                let offset = 0.5 * (below / above).ln() / ((below / peak).ln() + (above / peak).ln());
                let octaves = ((bin as f32 + offset) * hertz_per_bin / LOWEST_HERTZ).log2();
                self.weights[(octaves * STEPS as f32).round() as usize % STEPS] += peak.sqrt();
            }
        }
    }

    /// The mode, from 0 for surely minor to 1 for surely major. It is a half for sound without any pitch.
    pub(super) fn majorness(&self) -> f32 {
        let classes = self.pitch_classes();
        let best = |profile: &[f32; 12]| {
            let in_key = |tonic: usize| std::array::from_fn(|step| classes[(tonic + step) % 12]);
            (0..12).map(|tonic| correlation(&in_key(tonic), profile)).fold(0.0, f32::max)
        };
        0.5 + 0.5 * (6.0 * (best(&MAJOR) - best(&MINOR))).tanh()
    }

    fn pitch_classes(&self) -> [f32; 12] {
        let semitones = |step: usize| step as f32 / STEPS_PER_SEMITONE as f32;
        let pull = |wave: fn(f32) -> f32| -> f32 {
            self.weights.iter().enumerate().map(|(step, weight)| weight * wave(TAU * semitones(step))).sum()
        };
        let tuning = pull(f32::sin).atan2(pull(f32::cos)) / TAU;
        let mut classes = [0.0; 12];
        for (step, weight) in self.weights.iter().enumerate() {
            classes[(semitones(step) - tuning + 12.0).round() as usize % 12] += weight;
        }
        classes
    }
}

fn correlation(a: &[f32; 12], b: &[f32; 12]) -> f32 {
    let centred = |values: &[f32; 12]| values.map(|value| value - mean(*values));
    let dot = |a: [f32; 12], b: [f32; 12]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let (a, b) = (centred(a), centred(b));
    dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
}
