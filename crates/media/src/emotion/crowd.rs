//! The sounds of an audience, which are steadier than speech and have less bass than music, traffic or wind.

use clipwright_timeline::Span;

use super::features::{FAINTEST, STEP, SpectralFeatures, Spectrum};
use crate::sound::level_at;
use crate::sound::mean;

/// The length of an analysis segment and the hop between segments, in steps.
const SEGMENT: usize = 50;
const HOP: usize = 10;
/// The most dB between the soft and the loud parts of a steady segment.
const STEADY: f32 = 10.0;
const NOISY_TONALITY: f32 = 3.2;
/// Rain and hiss crackle less than claps, and the pulses of a low voice more.
const CLAPPING: std::ops::Range<f32> = 0.27..1.2;
/// The shortest events, in seconds. Applause with tones in it, as of cheering, has to last longer than a cry does.
const SHORTEST_APPLAUSE: f64 = 1.5;
const SHORTEST_CHEERING: f64 = 3.0;
const SHORTEST_LAUGHTER: f64 = 0.7;
/// Laughter rises this many dB above the quiet moments of so many steps before and after it.
const SWELL: f32 = 12.0;
const SURROUNDINGS: usize = 500;

struct Segment {
    first: usize,
    spectrum: Spectrum,
    level: f32,
    tonality: f32,
    impulsiveness: f32,
}

pub(super) fn applause(frames: &[SpectralFeatures]) -> Vec<Span> {
    let plain = steady(frames).filter(|segment| segment.is_clapping() && segment.tonality < NOISY_TONALITY);
    let cheered = steady(frames).filter(Segment::is_clapping);
    [lasting(plain, SHORTEST_APPLAUSE), lasting(cheered, SHORTEST_CHEERING)].concat()
}

/// Many voices blur into a noise with the spectrum of a vowel.
pub(super) fn laughter(frames: &[SpectralFeatures]) -> Vec<Span> {
    let quiet = |frames: &[SpectralFeatures]| level_at(frames.iter().map(|features| features.level), 0.1);
    let is_laughter = |segment: &Segment| {
        let (first, last, share) = (segment.first, segment.first + SEGMENT - 1, |hertz| segment.spectrum.share(hertz));
        let around = [first.saturating_sub(SURROUNDINGS)..first + 1, last..frames.len().min(last + SURROUNDINGS)];
        let is_vowel = share(0.0..300.0) < 0.2 && share(300.0..800.0) > 0.3 && share(800.0..2500.0) > 0.2;
        is_vowel
            && share(300.0..2500.0) > 0.75
            && segment.tonality < NOISY_TONALITY
            && segment.impulsiveness < CLAPPING.end / 2.0
            && !segment.is_clapping()
            && around.into_iter().all(|steps| segment.level > quiet(&frames[steps]) + SWELL)
    };
    lasting(steady(frames).filter(is_laughter), SHORTEST_LAUGHTER)
}

impl Segment {
    fn is_clapping(&self) -> bool {
        let share = |hertz| self.spectrum.share(hertz);
        CLAPPING.contains(&self.impulsiveness)
            && share(0.0..300.0) < 0.04
            && share(800.0..4000.0) > 0.4
            && share(4000.0..8000.0) < 0.08
    }
}

fn steady(frames: &[SpectralFeatures]) -> impl Iterator<Item = Segment> {
    frames.windows(SEGMENT).enumerate().step_by(HOP).filter_map(|(first, frames)| {
        let levels = frames.iter().map(|features| features.level);
        let (level, range) = (mean(levels.clone()), level_at(levels.clone(), 0.9) - level_at(levels, 0.1));
        (level > FAINTEST && range <= STEADY).then(|| Segment {
            first,
            spectrum: Spectrum::sum_of(frames),
            level,
            tonality: mean(frames.iter().map(|features| features.tonality)),
            impulsiveness: mean(frames.iter().map(|features| features.impulsiveness)),
        })
    })
}

fn lasting(segments: impl Iterator<Item = Segment>, seconds: f64) -> Vec<Span> {
    let spans = segments.map(|segment| Span::new(0.0, SEGMENT as f64 * STEP).shifted(segment.first as f64 * STEP));
    Span::merged(spans, 0.25).into_iter().filter(|span| span.length() > seconds - STEP).collect()
}
