//! Finds an even grid of beats in a track's onsets. Within this file, times are in frames of the onset curve.

use clipwright_timeline::Span;

use super::measure::{FRAMES_PER_SECOND, during};
use super::ramp;
use crate::sound::mean;

const SLOWEST_BPM: f64 = 50.0;
const FASTEST_BPM: f64 = 200.0;
/// The metre is judged over a minute, however short or long the cut.
const METRE_SECONDS: f64 = 60.0;
/// Fewer beats than fit in here would fix neither the tempo nor the pulse.
const LEAST_FITTED_SECONDS: f64 = 15.0;
/// A beat this little before a time still counts as at it.
const EARLY_SECONDS: f64 = 0.05;

/// Beats at `origin + k * beat` seconds.
pub(super) struct BeatGrid {
    origin: f64,
    pub(super) beat: f64,
    pub(super) pulse: f32,
}

impl BeatGrid {
    /// The grid that holds best over `played`, which lies within `audible`.
    pub(super) fn fit(onsets: &[u8], played: Span, audible: Span, energy: f32) -> Self {
        let measured_end = audible.end.min(onsets.len() as f64 / FRAMES_PER_SECOND);
        let lasting = |seconds: f64| {
            let start = played.start.min(measured_end - seconds).max(audible.start);
            Span::new(start, (start + seconds).min(measured_end))
        };
        let autocorrelation = Autocorrelation::of(&curve(onsets, lasting(METRE_SECONDS)));
        let fitted = lasting(played.length().min(measured_end - played.start).max(LEAST_FITTED_SECONDS));
        let curve = curve(onsets, fitted);
        let (period, phase) = align(&curve, autocorrelation.likeliest_period(energy));
        let clarity = ramp(Autocorrelation::of(&curve).of_bars(period), 0.05, 0.45);
        Self {
            origin: ((fitted.start * FRAMES_PER_SECOND).round() + phase) / FRAMES_PER_SECOND,
            beat: period / FRAMES_PER_SECOND,
            pulse: clarity.sqrt() * steadiness(&curve, period, phase),
        }
    }

    /// The first beat at or after `time`.
    pub(super) fn beat_from(&self, time: f64) -> f64 {
        self.origin + ((time - EARLY_SECONDS - self.origin) / self.beat).ceil() * self.beat
    }

    /// The downbeat is the one among the four beats from `time` that is struck hardest bar after bar.
    pub(super) fn downbeat_from(&self, time: f64, onsets: &[u8]) -> f64 {
        let first = self.beat_from(time);
        let curve = curve(onsets, Span::new(first, first + 32.0 * self.beat));
        let period = self.beat * FRAMES_PER_SECOND;
        first + self.beat * best((0..4).map(f64::from), |beat| comb(&curve, 4.0 * period, beat * period)).unwrap_or(0.0)
    }
}

/// The onset curve's autocorrelation at each lag, normalised to 1 at lag zero.
struct Autocorrelation(Vec<f32>);

impl Autocorrelation {
    fn of(curve: &[f32]) -> Self {
        let longest = (8.0 * period_of(SLOWEST_BPM)) as usize + 2;
        let at = |lag: usize| curve.iter().zip(&curve[lag..]).map(|(a, b)| a * b).sum::<f32>();
        let whole = at(0).max(f32::MIN_POSITIVE);
        Self((0..longest.min(curve.len())).map(|lag| at(lag) / whole).collect())
    }

    /// A beat recurs, groups into bars of three or four, and divides in two or three.
    fn of_bars(&self, period: f64) -> f32 {
        let at = |beats: f64| sample(&self.0, beats * period);
        let bars = (at(2.0) + at(4.0) + at(8.0)).max(at(1.0).min(at(2.0)) + at(3.0) + at(6.0));
        (at(1.0) + bars + 0.5 * at(0.5).max(at(1.0 / 3.0))) / 4.5
    }

    /// How clearly the period divides in eight, as a beat seldom does and a pair of beats often does.
    fn of_eighths(&self, period: f64) -> f32 {
        mean([3.0, 5.0, 7.0].map(|eighths| sample(&self.0, eighths / 8.0 * period))).max(0.0)
    }

    /// Half and double a tempo recur as well as it does. Listeners tap faster to busier music, which settles it.
    fn likeliest_period(&self, energy: f32) -> f64 {
        let expected = period_of(80.0 + 65.0 * f64::from(energy));
        let periods = std::iter::successors(Some(period_of(FASTEST_BPM)), |period| Some(period * 1.002));
        let score = |period: f64| {
            let octaves = (period / expected).log2() as f32;
            (self.of_bars(period) - self.of_eighths(period)) * (-0.5 * (octaves / 0.8).powi(2)).exp()
        };
        let period = best(periods.take_while(|period| *period <= period_of(SLOWEST_BPM)), score).unwrap_or(expected);
        // Strokes that are all alike, as a metronome's are, give no reason to count every second one.
        let (half, whole) = (sample(&self.0, period / 2.0), sample(&self.0, period));
        let is_unaccented = half > 0.75 && half > 0.9 * whole && period / 2.0 >= period_of(FASTEST_BPM);
        if is_unaccented { period / 2.0 } else { period }
    }
}

/// The period near `rough`, and the phase, that put the most onset on the beats. Each round looks at four times as
/// many beats in a narrower range, so the work grows with the length rather than its square.
fn align(curve: &[f32], rough: f64) -> (f64, f64) {
    let (mut period, mut leeway, mut beats) = (rough, 0.015 * rough, 64.0);
    loop {
        let seen = &curve[..curve.len().min((beats * rough) as usize)];
        let phase_of = |period: f64| {
            let phases = (0..(2.0 * period) as u32).map(|half| f64::from(half) / 2.0);
            best(phases, |phase| comb(seen, period, phase)).unwrap_or(0.0)
        };
        let periods = (-60..=60).map(|step| period + leeway * f64::from(step) / 60.0);
        period = best(periods, |period| comb(seen, period, phase_of(period))).unwrap_or(period);
        if seen.len() == curve.len() {
            return (period, phase_of(period));
        }
        (leeway, beats) = (leeway / 4.0, beats * 4.0);
    }
}

/// The share of eight-beat phrases in which the beats stand out from the rest of the curve. A drifting player
/// meets the grid in a few of them only.
fn steadiness(curve: &[f32], period: f64, phase: f64) -> f32 {
    let phrases = (curve.len() as f64 / (8.0 * period)).round().max(1.0) as usize;
    let length = curve.len().div_ceil(phrases).max(1);
    mean(curve.chunks(length).enumerate().map(|(index, phrase)| {
        let spread = mean(phrase.iter().map(|value| value * value)).sqrt().max(f32::MIN_POSITIVE);
        let first = (phase - (index * length) as f64).rem_euclid(period);
        ramp(comb(phrase, period, first) / spread, 0.5, 1.6)
    }))
}

/// The onsets of `span`, blurred to forgive a player's timing, less their local average.
fn curve(onsets: &[u8], span: Span) -> Vec<f32> {
    let blur = |values: &[f32], radius: usize| -> Vec<f32> {
        let around = |at: usize| &values[at.saturating_sub(radius)..values.len().min(at + radius + 1)];
        (0..values.len()).map(|at| mean(around(at).iter().copied())).collect()
    };
    let raw: Vec<f32> = during(onsets, FRAMES_PER_SECOND, span).iter().copied().map(f32::from).collect();
    blur(&blur(&raw, 1), 1).iter().zip(blur(&raw, 50)).map(|(near, wide)| near - wide).collect()
}

/// The average of `curve` at `phase + k * period`.
fn comb(curve: &[f32], period: f64, phase: f64) -> f32 {
    let teeth = (0..).map(|tooth| phase + f64::from(tooth) * period).take_while(|at| *at < curve.len() as f64);
    mean(teeth.map(|at| sample(curve, at)))
}

/// The value at `at`, linearly interpolated, and zero past the end.
fn sample(values: &[f32], at: f64) -> f32 {
    let index = at as usize;
    let value = |index: usize| values.get(index).copied().unwrap_or(0.0);
    value(index) + (value(index + 1) - value(index)) * (at - index as f64) as f32
}

fn best(candidates: impl Iterator<Item = f64>, score: impl Fn(f64) -> f32) -> Option<f64> {
    candidates.map(|candidate| (candidate, score(candidate))).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(best, _)| best)
}

fn period_of(bpm: f64) -> f64 {
    60.0 * FRAMES_PER_SECOND / bpm
}
