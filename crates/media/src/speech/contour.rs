//! The level and pitch contour of a few seconds of voice, for each 10 ms.

use std::f32::consts::PI;
use std::ops::Range;

use clipwright_timeline::Span;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex;

use crate::sound::{decibels, level_at};
use clipwright_inference::whisper::RATE;

const HOP: usize = 160;
const HOP_SECONDS: f64 = HOP as f64 / RATE as f64;
/// The window holds three periods of a low voice. The transform has room for the longest period not to wrap around.
const WINDOW: usize = 640;
const TRANSFORM: usize = 1024;
/// The spectrum bins from 125 Hz, above rumble, to 1.5 kHz, as far as harmonics are clear.
const HARMONICS: Range<usize> = 8..96;
/// The pitch periods in samples, from 400 Hz down to 73 Hz.
const PERIODS: Range<usize> = 40..220;
/// Twice the period fits as well as the period, so each octave down must fit this much better.
const OCTAVE_COST: f32 = 0.04;
/// The voicing threshold is low, because people hesitate in a creaky voice.
const PERIODIC: f32 = 0.45;
/// How many octaves a held pitch strays from where it began.
const MOST_PITCH_DRIFT: f32 = 0.2;
/// How many dB the level of a held sound lies below its peak.
const MOST_LEVEL_DRIFT: f32 = 9.0;
/// How many dB a voiced sound lies below the loud parts of its word.
const VOICE_RANGE: f32 = 6.0;
/// Frames for which a held sound may falter.
const LONGEST_DROPOUT: usize = 4;
/// Frames without voice that end a word.
const LONGEST_BREAK: usize = 5;
/// dB by which a dip must be deeper to be worth each second further from where a word was thought to end.
const DISTANCE_COST: f64 = 70.0;

pub(super) struct Contour {
    /// When the first frame is centred.
    start: f64,
    frames: Vec<Frame>,
}

#[derive(Debug, Clone, Copy)]
struct Frame {
    /// The level in dB.
    level: f32,
    /// The pitch in octaves; `None` where the sound is not voiced.
    pitch: Option<f32>,
}

impl Contour {
    /// `samples` begin at `start`.
    pub(super) fn of(samples: &[f32], start: f64) -> Self {
        let mut planner = RealFftPlanner::<f32>::new();
        let (forward, inverse) = (planner.plan_fft_forward(TRANSFORM), planner.plan_fft_inverse(TRANSFORM));
        let taper: Vec<_> =
            (0..WINDOW).map(|index| (PI * (index as f32 + 0.5) / WINDOW as f32).sin().powi(2)).collect();
        let overlap = |lag: usize| taper.iter().zip(&taper[lag..]).map(|(a, b)| a * b).sum::<f32>();
        let overlaps: Vec<_> = (0..=PERIODS.end).map(overlap).collect();
        let (mut signal, mut spectrum) = (forward.make_input_vec(), forward.make_output_vec());
        let frame = |window: &[f32]| {
            signal.fill(0.0);
            signal.iter_mut().zip(window.iter().zip(&taper)).for_each(|(into, (sample, taper))| *into = sample * taper);
            forward.process(&mut signal, &mut spectrum).expect("the buffers have the planned lengths");
            let power: f32 = spectrum[HARMONICS.start..].iter().map(Complex::norm_sqr).sum();
            for (index, bin) in spectrum.iter_mut().enumerate() {
                *bin = Complex::from(if HARMONICS.contains(&index) { bin.norm_sqr() } else { 0.0 });
            }
            // The transform of the power is how well the sound matches itself at each lag.
            inverse.process(&mut spectrum, &mut signal).expect("the spectrum is real");
            let autocorrelation = |lag: usize| signal[lag] / (2.0 * power) * overlaps[0] / overlaps[lag];
            let score = |lag: &usize| autocorrelation(*lag) - OCTAVE_COST * (*lag as f32).log2();
            let is_peak = |lag: &usize| {
                autocorrelation(*lag) > PERIODIC.max(autocorrelation(lag - 1)).max(autocorrelation(lag + 1))
            };
            let period = PERIODS.filter(is_peak).max_by(|a, b| score(a).total_cmp(&score(b)));
            Frame { level: decibels(power), pitch: period.map(|lag| -(lag as f32).log2()) }
        };
        let frames = samples.windows(WINDOW).step_by(HOP).map(frame).collect();
        Self { start: start + WINDOW as f64 / 2.0 / f64::from(RATE), frames }
    }

    /// The quietest instant of `within`, favouring those near `time`.
    pub(super) fn dip(&self, time: f64, within: Span) -> f64 {
        let cost =
            |index: &usize| f64::from(self.frames[*index].level) + DISTANCE_COST * (self.time(*index) - time).abs();
        self.indices(within).min_by(|a, b| cost(a).total_cmp(&cost(b))).map_or(time, |index| self.time(index))
    }

    /// The longest stretch of `within` in which the voice stays on one pitch and level, as in "uh".
    pub(super) fn longest_held(&self, within: Span) -> Option<Span> {
        let Range { start, end } = self.indices(within);
        let held = (start..end).map(|first| first..first + held_frames(&self.frames[first..end]));
        let longest = held.rev().max_by_key(Range::len).filter(|run| !run.is_empty())?;
        Some(Span::new(self.time(longest.start), self.time(longest.end)))
    }

    /// `span` with the voiced sound that runs on from its edges, since the voice detector lets go of a held sound.
    /// What does not end within the contour is music.
    pub(super) fn widened(&self, span: Span) -> Span {
        let Range { start, end } = self.indices(span);
        let softest = softest_voice(&self.frames[start..end]);
        let reach = |outwards: &mut dyn Iterator<Item = &Frame>| {
            let mut voiced = 0;
            for (distance, frame) in outwards.enumerate() {
                if distance - voiced > LONGEST_BREAK {
                    return voiced as f64 * HOP_SECONDS;
                }
                if frame.pitch.is_some() && frame.level > softest {
                    voiced = distance + 1;
                }
            }
            0.0
        };
        let (before, after) = (reach(&mut self.frames[..start].iter().rev()), reach(&mut self.frames[end..].iter()));
        Span::new(span.start - before, span.end + after)
    }

    pub(super) fn voiced_seconds(&self, within: Span) -> f64 {
        let frames = &self.frames[self.indices(within)];
        let softest = softest_voice(frames);
        frames.iter().filter(|frame| frame.pitch.is_some() && frame.level > softest).count() as f64 * HOP_SECONDS
    }

    fn time(&self, index: usize) -> f64 {
        self.start + index as f64 * HOP_SECONDS
    }

    fn indices(&self, span: Span) -> Range<usize> {
        let index = |time: f64| self.frames.len().min(((time - self.start) / HOP_SECONDS).ceil() as usize);
        index(span.start)..index(span.end.max(span.start))
    }
}

/// A room's hum has a pitch too, but lies below this level.
fn softest_voice(frames: &[Frame]) -> f32 {
    level_at(frames.iter().map(|frame| frame.level), 0.9) - VOICE_RANGE
}

/// For how many frames the first one's sound goes on.
fn held_frames(frames: &[Frame]) -> usize {
    let Some(&Frame { level, pitch: Some(pitch) }) = frames.first() else { return 0 };
    let (mut held, mut softest, mut loudest) = (0, level, level);
    for (index, frame) in frames.iter().enumerate() {
        (softest, loudest) = (softest.min(frame.level), loudest.max(frame.level));
        if index - held > LONGEST_DROPOUT || loudest - softest > MOST_LEVEL_DRIFT {
            break;
        }
        if frame.pitch.is_some_and(|own| (own - pitch).abs() <= MOST_PITCH_DRIFT) {
            held = index + 1;
        }
    }
    held
}
