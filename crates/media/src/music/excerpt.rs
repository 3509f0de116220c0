//! Chooses the part of a track to play under a cut.

use clipwright_timeline::Span;

use super::measure::{LEVELS_PER_SECOND, Measurements, during};
use super::tempo::BeatGrid;
use crate::sound::mean;
use crate::sound::quantile;

const BEATS_PER_BAR: f64 = 4.0;
/// A shorter excerpt would measure single notes rather than the music.
const LEAST_JUDGED_SECONDS: f64 = 8.0;
/// An opening this far under the track's usual level would be lost beneath speech.
const FAINT_DB: f32 = 9.0;
/// Room for both ends to move onto a bar line.
const SLACK_SECONDS: f64 = 6.0;
/// A track's own opening is a better entrance than any other bar, unless it is this much weaker.
const OPENING_BONUS_DB: f32 = 2.0;
/// A track is ranked by the excerpt played, which should be neither its bare introduction nor its one outburst.
const UNTYPICAL_DB_PER_ENERGY: f32 = 25.0;
/// How closely a beat is measured.
const EXACT_SECONDS: f64 = 0.008;
const LATENESS_DB_PER_MINUTE: f32 = 0.5;

/// The part of a track that is played. Times are seconds in the file.
pub(super) struct Excerpt {
    pub(super) start: f64,
    pub(super) end: f64,
    /// The length of one beat.
    pub(super) beat: f64,
    pub(super) pulse: f32,
    pub(super) energy: f32,
}

impl Excerpt {
    pub(super) fn choose(measured: &Measurements, audible: Span, seconds: f64) -> Self {
        let judged = seconds.max(LEAST_JUDGED_SECONDS);
        let from = steadiest_start(measured, audible, judged);
        let played = Span::new(from, (from + judged).min(audible.end));
        let energy = mean(during(&measured.energies, LEVELS_PER_SECOND, played).iter().copied());
        let grid = BeatGrid::fit(&measured.onsets, played, audible, energy);
        let on_beat = match grid.beat_from(from) {
            // The file begins just after a beat, and playing it from there would make every cut late.
            first if first < -EXACT_SECONDS => grid.downbeat_from(grid.beat / 2.0, &measured.onsets),
            first if from <= audible.start => first,
            _ => grid.downbeat_from(from, &measured.onsets),
        };
        let start = if on_beat + grid.beat <= audible.end { on_beat.max(0.0) } else { from };
        let beats = ((audible.end - start) / grid.beat).floor();
        let in_bars = (beats / BEATS_PER_BAR).floor() * BEATS_PER_BAR;
        // Whole bars make the better loop, but not at the price of needing one.
        let would_force_loop = in_bars * grid.beat < seconds && seconds <= beats * grid.beat;
        let kept = if in_bars == 0.0 || would_force_loop { beats } else { in_bars };
        let end = if kept == 0.0 { audible.end } else { start + kept * grid.beat };
        Self { start, end, beat: grid.beat, pulse: grid.pulse, energy }
    }

    /// The energy of each bar that plays in `seconds`, until the track repeats.
    pub(super) fn energies(&self, measured: &Measurements, seconds: f64) -> impl Iterator<Item = f32> {
        let bar = Span::new(0.0, BEATS_PER_BAR * self.beat);
        let count = ((self.end - self.start).min(seconds) / bar.length()).ceil() as usize;
        let bars =
            (0..count.min(super::MOST_BARS)).map(move |index| bar.shifted(self.start + index as f64 * bar.length()));
        bars.map(|bar| mean(during(&measured.energies, LEVELS_PER_SECOND, bar).iter().copied()))
    }
}

fn steadiest_start(measured: &Measurements, audible: Span, seconds: f64) -> f64 {
    let levels = during(&measured.levels, LEVELS_PER_SECOND, audible);
    let steps = |seconds: f64| (seconds * LEVELS_PER_SECOND).ceil() as usize;
    // Levels are averaged over a second, so that the gaps between notes do not count as drops.
    let shortfalls: Vec<f32> = (0..levels.len())
        .map(|at| mean(levels[at..].iter().take(steps(1.0)).map(|level| 10_f32.powf(level / 10.0))))
        .map(|power| measured.usual_level - 10.0 * power.log10())
        .collect();
    let energies = during(&measured.energies, LEVELS_PER_SECOND, audible);
    let typical = quantile(energies.iter().copied(), 0.5).unwrap_or(0.0);
    let earliest = shortfalls.iter().position(|shortfall| *shortfall < FAINT_DB).unwrap_or(0);
    let latest = levels.len().saturating_sub(steps(seconds + SLACK_SECONDS)).max(earliest);
    let cost = |at: usize| {
        let played = || shortfalls[at..].iter().take(steps(seconds)).copied();
        let average = mean(played());
        let spread = mean(played().map(|shortfall| (shortfall - average).powi(2))).sqrt();
        let entrance = mean(played().take(steps(2.0))).max(0.0);
        let lateness = (at as f32 / steps(60.0) as f32) * LATENESS_DB_PER_MINUTE;
        let phrases = energies[at..energies.len().min(at + steps(seconds))].chunks(steps(4.0));
        let oddness = mean(phrases.map(|phrase| (mean(phrase.iter().copied()) - typical).abs()));
        let bonus = if at == 0 { OPENING_BONUS_DB } else { 0.0 };
        average.max(0.0) + spread + entrance / 2.0 + oddness * UNTYPICAL_DB_PER_ENERGY + lateness - bonus
    };
    let best = (earliest..=latest).map(|at| (at, cost(at))).min_by(|a, b| a.1.total_cmp(&b.1));
    audible.start + best.map_or(0, |(at, _)| at) as f64 / LEVELS_PER_SECOND
}
