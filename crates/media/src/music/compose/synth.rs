//! Makes the sound of one note. Tones are built from sines below [`HIGHEST_HERTZ`], so nothing aliases.

use std::f32::consts::{PI, TAU};
use std::sync::LazyLock;

use fastrand::Rng;
use realfft::num_complex::Complex;
use serde::Deserialize;

use super::effects::Filter;
use super::{Frame, RATE, frames};

const SAMPLES_PER_SECOND: f32 = RATE as f32;
const HIGHEST_HERTZ: f32 = 12_000.0;
/// After this many time constants a decay is 70 dB down.
const DECAYS_TO_SILENCE: f32 = 8.0;
const TABLE: usize = 2048;

static SINE: LazyLock<Wave> = LazyLock::new(|| Wave(std::array::from_fn(|at| (TAU * at as f32 / TABLE as f32).sin())));

/// Times are in seconds; a `decay` is a time constant.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Instrument {
    attack: f32,
    /// How long a note takes to stop once let go.
    release: f32,
    source: Source,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Source {
    String(StruckString),
    Fm(Fm),
    Pad(Pad),
    Drum(Drum),
}

/// A plucked or hammered string: harmonics that die the faster the higher they are.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StruckString {
    /// Harmonics above this frequency fall away; softer notes are duller.
    tone: f32,
    /// Where along the string it is struck, which silences the harmonics that have a node there.
    position: f32,
    decay: f32,
    /// The decay rate added for each kilohertz.
    damping: f32,
    /// Sharpens the upper harmonics, as in a piano.
    stiffness: f32,
    /// The detuning between the left and the right string.
    cents: f32,
}

/// One sine bending the phase of another, less and less: electric pianos and bells.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Fm {
    ratio: f32,
    index: f32,
    index_decay: f32,
    decay: f32,
}

/// Three low-passed sawtooths, tuned apart and spread from left to right.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pad {
    tone: f32,
    cents: f32,
}

/// A skin whose pitch falls to `hertz`, and a burst of noise around `noise_hertz`. It rings whatever the note's length.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Drum {
    hertz: f32,
    /// How many times higher the pitch starts.
    sweep: f32,
    decay: f32,
    /// Saturation, which gives a low drum harmonics that a phone can play.
    drive: f32,
    noise: f32,
    noise_hertz: f32,
    noise_decay: f32,
}

impl Instrument {
    /// Peaks near 1 whatever the `velocity`, which here changes only the tone. A drum's `pitch` is a transposition.
    pub(super) fn play(&self, pitch: i32, held: f64, velocity: f32, random: &mut Rng) -> Vec<Frame> {
        let transposition = (pitch as f32 / 12.0).exp2();
        let hertz = 440.0 * ((pitch - 69) as f32 / 12.0).exp2();
        let release = frames(self.release.into());
        let length = frames(held) + release;
        let mut sound = match &self.source {
            Source::String(string) => string.play(hertz, length, velocity, random),
            Source::Fm(fm) => fm.play(hertz, length, velocity),
            Source::Pad(pad) => pad.play(hertz, length, random),
            Source::Drum(drum) => drum.play(transposition, random),
        };
        fade(sound.iter_mut(), frames(self.attack.into()), |done| done * (2.0 - done));
        fade(sound.iter_mut().rev(), release, |left| left * left);
        sound
    }
}

impl StruckString {
    fn play(&self, hertz: f32, length: usize, velocity: f32, random: &mut Rng) -> Vec<Frame> {
        let tone = self.tone * (0.5 + 0.5 * velocity);
        let harmonics: Vec<(f32, f32)> = (1..=24_u8)
            .map(f32::from)
            .map(|number| {
                let frequency = hertz * number * (1.0 + self.stiffness * (number * number - 1.0)).sqrt();
                (frequency, (PI * number * self.position).sin() / number.powf(1.25) * low_pass(frequency, tone))
            })
            .filter(|(frequency, _)| *frequency < HIGHEST_HERTZ)
            .collect();
        let total = harmonics.iter().map(|(_, amplitude)| amplitude * amplitude).sum::<f32>().sqrt();
        let mut sound = vec![[0.0; 2]; length];
        for (frequency, amplitude) in harmonics.into_iter().filter(|(_, amplitude)| amplitude.abs() > total / 300.0) {
            let rate = 1.0 / self.decay + self.damping * frequency / 1000.0;
            let apart = cents(self.cents * (random.f32() - 0.5));
            let audible = length.min(frames((DECAYS_TO_SILENCE / rate).into()));
            add_partial(&mut sound[..audible], [frequency * apart, frequency / apart], amplitude / total, rate);
        }
        sound
    }
}

impl Fm {
    fn play(&self, hertz: f32, length: usize, velocity: f32) -> Vec<Frame> {
        // Sidebands reach about index + 1 steps of the modulator above the carrier.
        let most = ((HIGHEST_HERTZ - hertz) / (hertz * self.ratio) - 1.0).max(0.0);
        let depths = decay(self.index_decay).map(|left| (self.index * velocity).min(most) / TAU * (0.2 + 0.8 * left));
        let phases = phases(hertz, 0.0).zip(phases(hertz * self.ratio, 0.0));
        let sine = &*SINE;
        let tone = |(((carrier, modulator), depth), level): (((f32, f32), f32), f32)| {
            [level * sine.at(1.0 + carrier + depth * sine.at(modulator)); 2]
        };
        phases.zip(depths).zip(decay(self.decay)).take(length).map(tone).collect()
    }
}

impl Pad {
    fn play(&self, hertz: f32, length: usize, random: &mut Rng) -> Vec<Frame> {
        let mut wave = Wave([0.0; TABLE]);
        for number in 1..=(HIGHEST_HERTZ.min(5.0 * self.tone) / hertz).max(1.0) as usize {
            let amplitude = low_pass(hertz * number as f32, self.tone) / number as f32;
            wave.0.iter_mut().enumerate().for_each(|(at, value)| *value += amplitude * SINE.0[at * number % TABLE]);
        }
        let mut voice = |side: f32| phases(hertz * cents(side * self.cents * (0.7 + 0.6 * random.f32())), random.f32());
        // The middle voice outweighs the others, so their beating never cancels a note.
        let mix = |((left, middle), right)| [left, right].map(|side| 0.6 * wave.at(middle) + 0.4 * wave.at(side));
        voice(-1.0).zip(voice(0.0)).zip(voice(1.0)).take(length).map(mix).collect()
    }
}

impl Drum {
    fn play(&self, transposition: f32, random: &mut Rng) -> Vec<Frame> {
        let length = frames((DECAYS_TO_SILENCE * self.decay.max(self.noise_decay)).into());
        let mut sound = vec![[0.0; 2]; length];
        if self.hertz > 0.0 {
            let mut phase = 0.0;
            for ((frame, level), bend) in sound.iter_mut().zip(decay(self.decay)).zip(decay(0.018)) {
                let skin = level * SINE.at(phase);
                *frame = [skin * (1.0 + self.drive) / (1.0 + self.drive * skin.abs()); 2];
                phase += transposition * self.hertz * (1.0 + (self.sweep - 1.0) * bend) / SAMPLES_PER_SECOND;
            }
        }
        // A narrower band holds less of white noise's power.
        let amount = self.noise * (8000.0 / self.noise_hertz).sqrt();
        let mut filters = [Filter::new(self.noise_hertz, 1.2); 2];
        for (frame, level) in sound.iter_mut().zip(decay(self.noise_decay)) {
            let shared = random.f32() - 0.5;
            for (sample, filter) in frame.iter_mut().zip(&mut filters) {
                *sample += amount * level * filter.process(2.0 * shared + random.f32() - 0.5).band;
            }
        }
        sound
    }
}

/// A wavetable of one cycle.
struct Wave([f32; TABLE]);

impl Wave {
    /// `phase` is in cycles, and not negative.
    fn at(&self, phase: f32) -> f32 {
        let position = phase * TABLE as f32;
        let index = position as u32;
        let (before, after) = (self.0[index as usize % TABLE], self.0[(index as usize + 1) % TABLE]);
        before + (after - before) * (position - index as f32)
    }
}

/// Adds a decaying sine to each side. Several frames advance at once, which the compiler turns into vector code.
fn add_partial(sound: &mut [Frame], hertz: [f32; 2], amplitude: f32, decay_rate: f32) {
    const LANES: usize = 16;
    let after = |frames: usize, side: usize| {
        (Complex::new(-decay_rate, TAU * hertz[side]) * (frames as f32 / SAMPLES_PER_SECOND)).exp()
    };
    let lanes = |value: &dyn Fn(usize) -> f32| -> [f32; LANES] { std::array::from_fn(value) };
    let mut real = lanes(&|lane| amplitude * after(lane / 2, lane % 2).re);
    let mut imaginary = lanes(&|lane| amplitude * after(lane / 2, lane % 2).im);
    let (cos, sin) = (lanes(&|lane| after(LANES / 2, lane % 2).re), lanes(&|lane| after(LANES / 2, lane % 2).im));
    for samples in sound.as_flattened_mut().as_chunks_mut::<LANES>().0 {
        for lane in 0..LANES {
            let (re, im) = (real[lane], imaginary[lane]);
            samples[lane] += im;
            (real[lane], imaginary[lane]) = (re * cos[lane] - im * sin[lane], re * sin[lane] + im * cos[lane]);
        }
    }
}

/// Scales the first `length` frames by `shape`, which is given a share from 0 up to 1.
fn fade<'a>(sound: impl Iterator<Item = &'a mut Frame>, length: usize, shape: impl Fn(f32) -> f32) {
    for (at, frame) in sound.take(length).enumerate() {
        *frame = frame.map(|sample| sample * shape(at as f32 / length as f32));
    }
}

/// The phase of each sample, in cycles from 0 to 1.
fn phases(hertz: f32, start: f32) -> impl Iterator<Item = f32> + use<> {
    const CYCLE: f32 = u32::MAX as f32;
    let step = (hertz / SAMPLES_PER_SECOND * CYCLE) as u32;
    std::iter::successors(Some((start * CYCLE) as u32), move |phase| Some(phase.wrapping_add(step)))
        .map(|phase| phase as f32 * CYCLE.recip())
}

/// An exponential envelope from 1 down. It stops short of the denormal numbers, which are slow.
fn decay(time_constant: f32) -> impl Iterator<Item = f32> {
    let factor = (-1.0 / (time_constant * SAMPLES_PER_SECOND)).exp();
    std::iter::successors(Some(1.0_f32), move |level| Some((level * factor).max(1e-9)))
}

fn low_pass(hertz: f32, cutoff: f32) -> f32 {
    (1.0 + (hertz / cutoff).powi(4)).sqrt().recip()
}

fn cents(amount: f32) -> f32 {
    (amount / 1200.0).exp2()
}
