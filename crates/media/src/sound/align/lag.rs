//! Compares the waves of two recordings in several places, for the exact lag and how it drifts.

use clipwright_timeline::Span;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex;

use super::ClockMap;
use super::envelope::BandEnvelope;
use crate::samples::{Layout, SampleReader};
use crate::sound::spectrum::{Fft, taper};
use crate::sound::{mean, quantile};
use crate::{Job, Media, MediaEngine, Result};

pub(super) const LAYOUT: Layout = Layout { rate: 8000, channels: 1 };
const WINDOW_SECONDS: f64 = 2.5;
const FEWEST_WINDOWS: usize = 3;
const MOST_WINDOWS: usize = 12;
/// The band that every microphone hears.
const HERTZ: std::ops::Range<f64> = 120.0..3500.0;
/// A peak this many times the usual correlation is beyond chance.
const CLEAR_PEAK: f32 = 7.0;
/// The envelopes must correlate this much: two talks over the same music share waves, but rise and fall differently.
const LEAST_AGREEMENT: f32 = 0.3;
/// Speakers stand at unlike distances from the microphones, so lags differ by this many seconds.
const SPREAD: f64 = 0.012;
/// This drift is well beyond what cheap clocks differ by.
const MOST_DRIFT: f64 = 0.0005;

/// At this second of the first recording, the second one had started `lag` seconds later.
#[derive(Clone, Copy)]
struct LagEstimate {
    at: f64,
    lag: f64,
}

pub(super) fn reader(engine: &MediaEngine, media: &Media, job: &Job) -> Result<SampleReader> {
    Ok(SampleReader::new(media, &engine.tracks_to_mix(media, job)?, LAYOUT, job))
}

/// How many seconds a guess can be off somewhere in this many shared ones.
pub(super) fn uncertainty(shared: f64) -> f64 {
    (0.1 + MOST_DRIFT * shared).min(3.0)
}

/// Returns `None` unless the waves agree in most places, over most of `least_shared` seconds.
pub(super) fn measure(
    [mut first, mut second]: [SampleReader; 2],
    [a, b]: [&BandEnvelope; 2],
    guess: f64,
    least_shared: f64,
    planner: &mut RealFftPlanner<f32>,
) -> Result<Option<ClockMap>> {
    let shared = Span::new(guess.max(0.0), a.seconds().min(guess + b.seconds()));
    let windows = active_windows(shared, |window| a.activity(window).min(b.activity(window.shifted(-guess))));
    let needed = (windows.len() * 2).div_ceil(3).max(2);
    let (rate, mut estimates) = (f64::from(LAYOUT.rate), Vec::new());
    let frames = |seconds: f64| (seconds * rate).round() as i64;
    let reach = frames(uncertainty(shared.length()));
    for (tried, window) in windows.iter().enumerate() {
        if estimates.len() + windows.len() - tried < needed {
            return Ok(None);
        }
        let (from, count) = (frames(window.start), frames(window.length()) as usize);
        let around = first.read(from - reach, count + 2 * reach as usize)?;
        let place = gcc_phat(second.read(from - frames(guess), count)?, around, planner);
        let lag = place.map(|place| (frames(guess) + place as i64 - reach) as f64 / rate);
        let lag = lag.filter(|lag| a.agreement(window.shifted(lag - guess), b, *lag) >= LEAST_AGREEMENT);
        estimates.extend(lag.map(|lag| LagEstimate { at: window.middle() + lag - guess, lag }));
    }
    let estimates = most_in_line(&estimates);
    let covered = estimates.last().zip(estimates.first()).map_or(0.0, |(last, first)| last.at - first.at);
    Ok((estimates.len() >= needed && covered + WINDOW_SECONDS >= 0.6 * least_shared)
        .then(|| fitted(&estimates, covered)))
}

/// The windows are evenly spread over the parts of `shared` in which both recordings have something to compare.
fn active_windows(shared: Span, activity: impl Fn(Span) -> f32) -> Vec<Span> {
    let count = ((shared.length() / WINDOW_SECONDS) as usize).max(FEWEST_WINDOWS);
    let length = shared.length() / count as f64;
    let all = (0..count).map(|index| Span::new(0.0, length).shifted(shared.start + index as f64 * length));
    let least = quantile(all.clone().map(&activity), 0.9).unwrap_or_default() / 3.0;
    let active: Vec<_> = all.filter(|window| activity(*window) > least).collect();
    let taken = active.len().min(MOST_WINDOWS);
    (0..taken).map(|index| active[index * (active.len() - 1) / (taken - 1).max(1)]).collect()
}

/// The frame of `around` at which `wave` clearly starts, by GCC-PHAT. Only phases count, so tone and echo matter
/// little.
fn gcc_phat(wave: &[f32], around: &[f32], planner: &mut RealFftPlanner<f32>) -> Option<usize> {
    let length = around.len().next_power_of_two();
    let fft = Fft::new(length, planner);
    // The edges are tapered, since hard ones would match each other.
    let [around_soft, wave_soft] = [around, wave]
        .map(|sound| sound.iter().zip(taper(sound.len())).map(|(sample, taper)| sample * (taper * 8.0).min(1.0)));
    let mut cross = fft.cross(around_soft, wave_soft);
    for (bin, value) in cross.iter_mut().enumerate() {
        let is_heard = HERTZ.contains(&(bin as f64 * f64::from(LAYOUT.rate) / length as f64)) && value.norm() > 0.0;
        *value = if is_heard { *value / value.norm() } else { Complex::default() };
    }
    let similarity = fft.inverse(cross);
    let similarity = &similarity[..=around.len() - wave.len()];
    let usual = mean(similarity.iter().map(|value| value * value)).sqrt();
    // A microphone may be wired the other way round.
    let (place, peak) = similarity.iter().map(|value| value.abs()).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (peak > CLEAR_PEAK * usual).then_some(place)
}

/// The largest set of estimates that one steady drift explains.
fn most_in_line(estimates: &[LagEstimate]) -> Vec<LagEstimate> {
    let pairs = estimates.iter().flat_map(|a| estimates.iter().map(move |b| (a, b)));
    let in_line = |(a, b): (&LagEstimate, &LagEstimate)| {
        let drift = if a.at == b.at { 0.0 } else { ((b.lag - a.lag) / (b.at - a.at)).clamp(-MOST_DRIFT, MOST_DRIFT) };
        let is_near = |other: &LagEstimate| (other.lag - a.lag - drift * (other.at - a.at)).abs() <= SPREAD;
        estimates.iter().copied().filter(is_near).collect::<Vec<_>>()
    };
    pairs.map(in_line).max_by_key(Vec::len).unwrap_or_default()
}

/// The line through estimates that span `covered` seconds. A drift counts only if it is well beyond their scatter.
fn fitted(estimates: &[LagEstimate], covered: f64) -> ClockMap {
    let average = |of: &dyn Fn(&LagEstimate) -> f64| estimates.iter().map(of).sum::<f64>() / estimates.len() as f64;
    let (at, lag) = (average(&|estimate| estimate.at), average(&|estimate| estimate.lag));
    let drift = average(&|estimate| (estimate.at - at) * (estimate.lag - lag))
        / average(&|estimate| (estimate.at - at).powi(2));
    let scatter = average(&|estimate| (estimate.lag - lag - drift * (estimate.at - at)).powi(2)).sqrt();
    if (drift * covered).abs() > (4.0 * scatter).max(0.002) {
        let stretch = 1.0 / (1.0 - drift);
        return ClockMap { offset: (lag - drift * at) * stretch, stretch };
    }
    let mut lags: Vec<_> = estimates.iter().map(|estimate| estimate.lag).collect();
    lags.sort_by(f64::total_cmp);
    ClockMap { offset: lags[lags.len() / 2], stretch: 1.0 }
}
