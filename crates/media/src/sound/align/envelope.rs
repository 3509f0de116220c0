//! How a recording rises and falls in a few bands, whatever its level and its microphone.

use clipwright_timeline::Span;
use realfft::RealFftPlanner;
use serde::{Deserialize, Serialize};

use super::lag;
use crate::samples::Samples;
use crate::sound::frames::decibels;
use crate::sound::spectrum::{Fft, taper};
use crate::sound::tracks::correlation;
use crate::sound::{around, mean};
use crate::{Job, Media, MediaEngine, Result};

const STEP_FRAMES: usize = 160;
const STEP_SECONDS: f64 = STEP_FRAMES as f64 / lag::LAYOUT.rate as f64;
/// The band edges, in spectrum bins of 50 Hz.
const BAND_EDGES: [usize; 5] = [3, 10, 22, 44, 76];
/// Decibels under a band's loudest moment within `NEARBY` steps at which it counts as silent; a noisier microphone
/// hears nothing there.
const DEPTH: f32 = 35.0;
const NEARBY: usize = 50;
/// A level is taken against the mean of this many steps on either side.
const SURROUNDINGS: usize = 12;
/// Changes are clamped to this many decibels, so that no single bang decides.
const LARGEST_CHANGE: f32 = 12.0;
/// A similarity is the correlation times the root of the steps shared.
const CLEAR_SIMILARITY: f32 = 9.0;
/// The best match must be this many times the next best, which comes close in a sound that repeats.
const CLEAR_LEAD: f32 = 1.2;

/// The level of each band at each step, in whole decibels above the surroundings.
#[derive(Serialize, Deserialize)]
pub(super) struct BandEnvelope([Vec<i8>; BAND_EDGES.len() - 1]);

pub(super) struct CoarseMatch {
    /// The second at which the other recording starts.
    pub(super) offset: f64,
    pub(super) is_clear: bool,
}

impl MediaEngine {
    pub(super) fn envelope(&self, media: &Media, job: &Job) -> Result<BandEnvelope> {
        self.cache.get_or_compute("outline3", &media.sound_key(), || {
            let (tracks, whole) = (self.tracks_to_mix(media, job)?, Span::new(0.0, media.duration));
            let mut samples = Samples::decode(media, &tracks, whole, lag::LAYOUT, job)?;
            let (fft, taper) = (Fft::new(STEP_FRAMES, &mut RealFftPlanner::new()), taper(STEP_FRAMES));
            let (mut block, mut bands) = ([0.0; 50 * STEP_FRAMES], [const { Vec::new() }; BAND_EDGES.len() - 1]);
            while let count @ 1.. = samples.fill(&mut block)? {
                for step in block[..count].chunks_exact(STEP_FRAMES) {
                    let spectrum = fft.spectrum(step.iter().zip(&taper).map(|(sample, taper)| sample * taper));
                    for (band, edges) in bands.iter_mut().zip(BAND_EDGES.windows(2)) {
                        band.push(decibels(spectrum[edges[0]..edges[1]].iter().map(|bin| bin.norm_sqr()).sum()));
                    }
                }
            }
            Ok(BandEnvelope(bands.map(changes)))
        })
    }
}

impl BandEnvelope {
    pub(super) fn seconds(&self) -> f64 {
        self.steps() as f64 * STEP_SECONDS
    }

    /// Where `other` fits best, of the places where they share enough; `None` if there is none.
    pub(super) fn find(
        &self,
        other: &Self,
        least_shared: f64,
        planner: &mut RealFftPlanner<f32>,
    ) -> Option<CoarseMatch> {
        let (own, others, least) = (self.steps() as i64, other.steps() as i64, (least_shared / STEP_SECONDS) as i64);
        let scale = [self, other].map(|envelope| envelope.activity(Span::new(0.0, envelope.seconds())));
        let scale = Some((scale[0] * scale[1]).sqrt() * self.0.len() as f32).filter(|scale| *scale > 0.0)?;
        (own.min(others) >= least).then_some(())?;
        let length = ((own + others) as usize).next_power_of_two();
        let fft = Fft::new(length, planner);
        let crosses = self.0.iter().zip(&other.0).map(|(a, b)| fft.cross(values(a), values(b)));
        let sums = fft.inverse(crosses.reduce(|sum, cross| sum.iter().zip(cross).map(|(a, b)| a + b).collect())?);
        let shared = |lag: i64| own.min(lag + others) - lag.max(0);
        let similarity =
            |lag: i64| (lag, sums[lag.rem_euclid(length as i64) as usize] / scale / (shared(lag) as f32).sqrt());
        let best = |lags: &mut dyn Iterator<Item = i64>| lags.map(similarity).max_by(|a, b| a.1.total_cmp(&b.1));
        let lags = least - others..=own - least;
        let (lag, most) = best(&mut lags.clone())?;
        let blur = (2.0 * lag::uncertainty(shared(lag) as f64 * STEP_SECONDS) / STEP_SECONDS) as i64;
        let next = best(&mut lags.filter(|other| (other - lag).abs() > blur)).map_or(0.0, |(_, similarity)| similarity);
        Some(CoarseMatch {
            offset: lag as f64 * STEP_SECONDS,
            is_clear: most > CLEAR_SIMILARITY.max(CLEAR_LEAD * next),
        })
    }

    /// The mean square of the envelope's changes within `span`.
    pub(super) fn activity(&self, span: Span) -> f32 {
        let of_band = |band: &Vec<i8>| mean(values(during(band, span)).map(|change| change * change));
        mean(self.0.iter().map(of_band))
    }

    /// The correlation of this span with `other`, which starts at `offset`.
    pub(super) fn agreement(&self, span: Span, other: &Self, offset: f64) -> f32 {
        let of_band = |(a, b): (&Vec<i8>, &Vec<i8>)| {
            let [a, b] =
                [during(a, span), during(b, span.shifted(-offset))].map(|band| values(band).collect::<Vec<_>>());
            correlation(&a, &b).max(0.0)
        };
        mean(self.0.iter().zip(&other.0).map(of_band))
    }

    fn steps(&self) -> usize {
        self.0[0].len()
    }
}

fn changes(levels: Vec<f32>) -> Vec<i8> {
    let floor = |step: usize| around(&levels, step, NEARBY).iter().copied().fold(f32::MIN, f32::max) - DEPTH;
    let levels: Vec<_> = (0..levels.len()).map(|step| levels[step].max(floor(step))).collect();
    let change = |step: usize| levels[step] - mean(around(&levels, step, SURROUNDINGS).iter().copied());
    (0..levels.len()).map(|step| change(step).clamp(-LARGEST_CHANGE, LARGEST_CHANGE).round() as i8).collect()
}

fn during(band: &[i8], span: Span) -> &[i8] {
    let step = |time: f64| band.len().min((time / STEP_SECONDS).round() as usize);
    &band[step(span.start)..step(span.end)]
}

fn values(band: &[i8]) -> impl ExactSizeIterator<Item = f32> {
    band.iter().map(|change| f32::from(*change))
}
