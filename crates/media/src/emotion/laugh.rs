//! One person's laugh: the same vowel again and again, at an even pace. In speech each syllable differs from the last.

use std::ops::RangeInclusive;

use clipwright_timeline::Span;

use super::features::{FAINTEST, STEP, SpectralFeatures, Spectrum, decibels};
use crate::sound::mean;

const FEWEST_BURSTS: usize = 4;
/// Steps from one burst to the next, and by what factor that may change.
const PACE: RangeInclusive<f32> = 12.0..=36.0;
const UNEVEN: f32 = 1.4;
/// A burst is the loudest within so many steps, and falls by so many dB on both sides within so many.
const PEAK_REACH: usize = 7;
const FALL: f32 = 6.0;
const FALL_REACH: usize = 18;
/// dB by which neighbouring bursts may differ: in the average band, and in level.
const ALIKE: f32 = 4.5;
const AS_LOUD: f32 = 8.0;
/// dB by which they may differ on average, and how much more for each burst: a few syllables can be alike by chance.
const USUALLY_ALIKE: f32 = 2.0;
const FOR_EACH_BURST: f32 = 0.15;
/// Bands this many dB under the strongest hold only background.
const DEPTH: f32 = 35.0;
/// The share of a burst that lies before its peak. A struck note peaks at once.
const SLOWEST_STRIKE: f32 = 0.3;
/// The share of the power that lies where an open vowel has it.
const OPEN: f32 = 0.6;

struct Burst {
    /// The burst's centre, in steps.
    middle: f32,
    level: f32,
    /// The level of each band, in dB from their mean.
    spectral_shape: Vec<f32>,
    rise: f32,
    openness: f32,
}

pub(super) fn bouts(frames: &[SpectralFeatures]) -> Vec<Span> {
    let power = |features: &SpectralFeatures| 10_f32.powf(features.level / 10.0);
    let levels: Vec<_> = frames.windows(3).map(|three| decibels(mean(three.iter().map(power)))).collect();
    let mut runs: Vec<Vec<Burst>> = Vec::new();
    for burst in (2..levels.len().saturating_sub(2)).filter_map(|peak| Burst::at(peak, &levels, &frames[1..])) {
        match runs.last_mut() {
            Some(run) if burst.continues(run) => run.push(burst),
            _ => runs.push(vec![burst]),
        }
    }
    let is_laugh = |run: &&Vec<Burst>| {
        let spectral_distance = mean(run.windows(2).map(|pair| pair[0].spectral_distance(&pair[1])));
        run.len() >= FEWEST_BURSTS
            && spectral_distance < USUALLY_ALIKE + FOR_EACH_BURST * run.len() as f32
            && mean(run.iter().map(|burst| burst.rise)) >= SLOWEST_STRIKE
            && mean(run.iter().map(|burst| burst.openness)) >= OPEN
    };
    let time = |burst: &Burst| f64::from(burst.middle) * STEP;
    runs.iter().filter(is_laugh).map(|run| Span::new(time(&run[0]), time(&run[run.len() - 1])).padded(0.1)).collect()
}

impl Burst {
    fn at(peak: usize, levels: &[f32], frames: &[SpectralFeatures]) -> Option<Self> {
        let level = levels[peak];
        if level < FAINTEST || crate::sound::around(levels, peak, PEAK_REACH).iter().any(|other| *other > level) {
            return None;
        }
        let has_fallen = |other: &f32| *other <= level - FALL;
        let before = levels[..peak].iter().rev().take(FALL_REACH).position(has_fallen)? as f32;
        let after = levels[peak + 1..].iter().take(FALL_REACH).position(has_fallen)? as f32;
        let spectrum = Spectrum::sum_of(&frames[peak - 2..=peak + 2]);
        let bands = spectrum.0.map(decibels);
        let floor = bands.iter().copied().fold(f32::MIN, f32::max) - DEPTH;
        let bands = bands.map(|band| band.max(floor));
        let average = mean(bands.iter().copied());
        Some(Self {
            middle: peak as f32 + (after - before) / 2.0,
            level,
            spectral_shape: bands.iter().map(|band| band - average).collect(),
            rise: before / (before + after).max(1.0),
            openness: spectrum.share(440.0..3100.0),
        })
    }

    fn continues(&self, run: &[Self]) -> bool {
        let Some((last, earlier)) = run.split_last() else { return false };
        let pace = self.middle - last.middle;
        let change = earlier.last().map_or(1.0, |earlier| pace / (last.middle - earlier.middle));
        PACE.contains(&pace)
            && (1.0 / UNEVEN..=UNEVEN).contains(&change)
            && (self.level - last.level).abs() < AS_LOUD
            && self.spectral_distance(last) < ALIKE
    }

    fn spectral_distance(&self, other: &Self) -> f32 {
        mean(self.spectral_shape.iter().zip(&other.spectral_shape).map(|(a, b)| (a - b).abs()))
    }
}
