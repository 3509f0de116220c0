//! Band powers, tonality and impulsiveness of a sound, for each 10 ms.

use std::f32::consts::PI;
use std::ops::Range;
use std::sync::Arc;

use clipwright_timeline::Span;
use realfft::num_complex::Complex;
use realfft::{RealFftPlanner, RealToComplex};

use crate::samples::{Layout, Samples};
use crate::{Job, Media, Result};

/// The length of a step in seconds.
pub(super) const STEP: f64 = HOP as f64 / LAYOUT.rate as f64;
/// dBFS below which nothing counts as an event.
pub(super) const FAINTEST: f32 = -57.0;

const LAYOUT: Layout = Layout { rate: 16_000, channels: 1 };
const HOP: usize = 160;
const LENGTH: usize = 512;
const HERTZ_A_BIN: f32 = LAYOUT.rate as f32 / LENGTH as f32;
const BANDS: usize = 15;
const EDGES: [usize; BANDS + 1] = [3, 6, 10, 14, 19, 25, 32, 40, 50, 63, 80, 100, 128, 160, 200, 250];
/// The bands from 600 Hz to 4 kHz, in which tones are told from noise.
const TONALITY_BANDS: Range<usize> = 4..12;
/// Samples in which a clap is over.
const CLAP: usize = 32;
const NO_POWER: f32 = 1e-14;

#[derive(Debug, Clone, Copy)]
pub(super) struct SpectralFeatures {
    pub(super) spectrum: Spectrum,
    /// The level from 300 Hz to 4 kHz, in dBFS.
    pub(super) level: f32,
    /// dB by which the spectrum's peaks stand out: about 2.4 for noise, and more for voices and instruments.
    pub(super) tonality: f32,
    /// dB by which instants stand out: under 0.2 for an even hiss, and more for claps.
    pub(super) impulsiveness: f32,
}

/// The power in each band.
#[derive(Debug, Clone, Copy)]
pub(super) struct Spectrum(pub(super) [f32; BANDS]);

pub(super) struct FeatureReader {
    samples: Samples,
    recent: [f32; LENGTH],
    taper: [f32; LENGTH],
    fft: Arc<dyn RealToComplex<f32>>,
}

impl FeatureReader {
    pub(super) fn of(media: &Media, tracks: &[u32], job: &Job) -> Result<Self> {
        Ok(Self {
            samples: Samples::decode(media, tracks, Span::new(0.0, media.duration), LAYOUT, job)?,
            recent: [0.0; LENGTH],
            // The window is scaled so that the bins add up to the power of the sound.
            taper: std::array::from_fn(|index| {
                (PI * index as f32 / LENGTH as f32).sin().powi(2) * 2.31 / LENGTH as f32
            }),
            fft: RealFftPlanner::new().plan_fft_forward(LENGTH),
        })
    }

    /// Adds to `frames` until there are `count`, and says whether the sound lasted that long.
    pub(super) fn fill(&mut self, frames: &mut Vec<SpectralFeatures>, count: usize) -> Result<bool> {
        while frames.len() < count {
            self.recent.copy_within(HOP.., 0);
            let new = &mut self.recent[LENGTH - HOP..];
            if self.samples.fill(new)? < HOP {
                return Ok(false);
            }
            new.iter_mut().filter(|sample| !sample.is_finite()).for_each(|sample| *sample = 0.0);
            frames.push(self.features());
        }
        Ok(true)
    }

    fn features(&self) -> SpectralFeatures {
        let mut bins = [Complex::default(); LENGTH / 2 + 1];
        let mut tapered: [f32; LENGTH] = std::array::from_fn(|index| self.recent[index] * self.taper[index]);
        self.fft.process(&mut tapered, &mut bins).expect("the buffers have the planned lengths");
        let powers = bins.map(|bin| bin.norm_sqr() + NO_POWER);
        let band = |band: usize| &powers[EDGES[band]..EDGES[band + 1]];
        let spectrum = Spectrum(std::array::from_fn(|index| band(index).iter().sum()));
        // In the first differences, the treble of a clap outweighs the bass around it.
        let instants: [f32; HOP / CLAP] = std::array::from_fn(|instant| {
            let samples = &self.recent[(LENGTH - HOP) / 2 + instant * CLAP..][..=CLAP];
            samples.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum::<f32>() + NO_POWER
        });
        SpectralFeatures {
            spectrum,
            level: decibels(spectrum.power(300.0..4000.0)),
            tonality: TONALITY_BANDS.map(|index| peakiness(band(index))).sum::<f32>() / TONALITY_BANDS.len() as f32,
            impulsiveness: peakiness(&instants),
        }
    }
}

impl Spectrum {
    pub(super) fn sum_of(frames: &[SpectralFeatures]) -> Self {
        Self(std::array::from_fn(|band| frames.iter().map(|features| features.spectrum.0[band]).sum()))
    }

    /// The share of the power that lies in these hertz.
    pub(super) fn share(&self, hertz: Range<f32>) -> f32 {
        self.power(hertz) / self.0.iter().sum::<f32>()
    }

    fn power(&self, hertz: Range<f32>) -> f32 {
        let middle = |band: usize| (EDGES[band] + EDGES[band + 1]) as f32 / 2.0 * HERTZ_A_BIN;
        (0..BANDS).filter(|band| hertz.contains(&middle(*band))).map(|band| self.0[band]).sum()
    }
}

pub(super) fn decibels(power: f32) -> f32 {
    10.0 * power.log10()
}

/// dB by which the mean of these powers exceeds their geometric mean.
fn peakiness(powers: &[f32]) -> f32 {
    let count = powers.len() as f32;
    decibels(powers.iter().sum::<f32>() / count) - powers.iter().copied().map(decibels).sum::<f32>() / count
}
