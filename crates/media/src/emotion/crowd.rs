//! The sounds of an audience, which are steadier than speech and have less bass than music, traffic or wind.

use clipwright_timeline::Span;

use super::texture::{FAINTEST, STEP, Spectrum, Texture};
use crate::sound::level_at;
use crate::sound::mean;

/// Steps that are judged together, and from one such stretch to the next.
const STRETCH: usize = 50;
const STRIDE: usize = 10;
/// dB between the soft and the loud parts of a stretch.
const STEADY: f32 = 10.0;
const NOISY_TONE: f32 = 3.2;
/// Rain and hiss crackle less than claps, and the pulses of a low voice more.
const CLAPPING: std::ops::Range<f32> = 0.27..1.2;
/// Seconds. With tones in it, as of cheering, applause has to last longer than a cry does.
const SHORTEST_APPLAUSE: f64 = 1.5;
const SHORTEST_CHEERING: f64 = 3.0;
const SHORTEST_LAUGHTER: f64 = 0.7;
/// Laughter rises this many dB above the quiet moments of so many steps before and after it.
const SWELL: f32 = 12.0;
const SURROUNDINGS: usize = 500;

struct Stretch {
    first: usize,
    spectrum: Spectrum,
    level: f32,
    tone: f32,
    crackle: f32,
}

pub(super) fn applause(textures: &[Texture]) -> Vec<Span> {
    let plain = steady(textures).filter(|stretch| stretch.is_clapping() && stretch.tone < NOISY_TONE);
    let cheered = steady(textures).filter(Stretch::is_clapping);
    [lasting(plain, SHORTEST_APPLAUSE), lasting(cheered, SHORTEST_CHEERING)].concat()
}

/// Many voices blur into a noise in the colour of a vowel.
pub(super) fn laughter(textures: &[Texture]) -> Vec<Span> {
    let quiet = |textures: &[Texture]| level_at(textures.iter().map(|texture| texture.level), 0.1);
    let is_laughter = |stretch: &Stretch| {
        let (first, last, share) = (stretch.first, stretch.first + STRETCH - 1, |hertz| stretch.spectrum.share(hertz));
        let around = [first.saturating_sub(SURROUNDINGS)..first + 1, last..textures.len().min(last + SURROUNDINGS)];
        let is_vowel = share(0.0..300.0) < 0.2 && share(300.0..800.0) > 0.3 && share(800.0..2500.0) > 0.2;
        is_vowel
            && share(300.0..2500.0) > 0.75
            && stretch.tone < NOISY_TONE
            && stretch.crackle < CLAPPING.end / 2.0
            && !stretch.is_clapping()
            && around.into_iter().all(|steps| stretch.level > quiet(&textures[steps]) + SWELL)
    };
    lasting(steady(textures).filter(is_laughter), SHORTEST_LAUGHTER)
}

impl Stretch {
    fn is_clapping(&self) -> bool {
        let share = |hertz| self.spectrum.share(hertz);
        CLAPPING.contains(&self.crackle)
            && share(0.0..300.0) < 0.04
            && share(800.0..4000.0) > 0.4
            && share(4000.0..8000.0) < 0.08
    }
}

fn steady(textures: &[Texture]) -> impl Iterator<Item = Stretch> {
    textures.windows(STRETCH).enumerate().step_by(STRIDE).filter_map(|(first, textures)| {
        let levels = textures.iter().map(|texture| texture.level);
        let (level, range) = (mean(levels.clone()), level_at(levels.clone(), 0.9) - level_at(levels, 0.1));
        (level > FAINTEST && range <= STEADY).then(|| Stretch {
            first,
            spectrum: Spectrum::sum_of(textures),
            level,
            tone: mean(textures.iter().map(|texture| texture.tone)),
            crackle: mean(textures.iter().map(|texture| texture.crackle)),
        })
    })
}

fn lasting(stretches: impl Iterator<Item = Stretch>, seconds: f64) -> Vec<Span> {
    let spans = stretches.map(|stretch| Span::new(0.0, STRETCH as f64 * STEP).shifted(stretch.first as f64 * STEP));
    Span::merged(spans, 0.25).into_iter().filter(|span| span.length() > seconds - STEP).collect()
}
