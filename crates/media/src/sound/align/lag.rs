//! Compares the waves of two recordings in several places, for the exact lag and how it drifts.

use clipwright_timeline::Span;
use realfft::RealFftPlanner;
use realfft::num_complex::Complex;

use super::Clock;
use super::outline::Outline;
use crate::samples::{Layout, SampleReader};
use crate::sound::spectrum::{Fourier, taper};
use crate::sound::{mean, quantile};
use crate::{Job, Media, MediaEngine, Result};

pub(super) const LAYOUT: Layout = Layout { rate: 8000, channels: 1 };
const WINDOW_SECONDS: f64 = 2.5;
const FEWEST_WINDOWS: usize = 3;
const MOST_WINDOWS: usize = 12;
/// The band that every microphone hears.
const HERTZ: std::ops::Range<f64> = 120.0..3500.0;
/// Times the usual correlation, and so beyond chance.
const CLEAR_PEAK: f32 = 7.0;
/// Of the outlines. Two talks over the same music have the same waves in them, but rise and fall differently.
const LEAST_AGREEMENT: f32 = 0.3;
/// Speakers stand at unlike distances from the microphones, so lags differ by this many seconds.
const SPREAD: f64 = 0.012;
/// Well beyond what cheap clocks differ by.
const MOST_DRIFT: f64 = 0.0005;

/// At this second of the first recording, the second one had started `lag` seconds later.
#[derive(Clone, Copy)]
struct Reading {
    at: f64,
    lag: f64,
}

pub(super) fn reader(engine: &MediaEngine, media: &Media, job: &Job) -> Result<SampleReader> {
    Ok(SampleReader::new(media, &engine.tracks_to_mix(media, job)?, LAYOUT, job))
}

/// How many seconds a guess can be off somewhere in this many shared ones.
pub(super) fn doubt(shared: f64) -> f64 {
    (0.1 + MOST_DRIFT * shared).min(3.0)
}

/// `None` unless the waves agree in most places, over most of `least_shared` seconds.
pub(super) fn measure(
    [mut first, mut second]: [SampleReader; 2],
    [a, b]: [&Outline; 2],
    guess: f64,
    least_shared: f64,
    planner: &mut RealFftPlanner<f32>,
) -> Result<Option<Clock>> {
    let shared = Span::new(guess.max(0.0), a.seconds().min(guess + b.seconds()));
    let windows = lively_windows(shared, |window| a.liveliness(window).min(b.liveliness(window.shifted(-guess))));
    let needed = (windows.len() * 2).div_ceil(3).max(2);
    let (rate, mut readings) = (f64::from(LAYOUT.rate), Vec::new());
    let frames = |seconds: f64| (seconds * rate).round() as i64;
    let reach = frames(doubt(shared.length()));
    for (tried, window) in windows.iter().enumerate() {
        if readings.len() + windows.len() - tried < needed {
            return Ok(None);
        }
        let (from, count) = (frames(window.start), frames(window.length()) as usize);
        let around = first.read(from - reach, count + 2 * reach as usize)?;
        let place = place_of(second.read(from - frames(guess), count)?, around, planner);
        let lag = place.map(|place| (frames(guess) + place as i64 - reach) as f64 / rate);
        let lag = lag.filter(|lag| a.agreement(window.shifted(lag - guess), b, *lag) >= LEAST_AGREEMENT);
        readings.extend(lag.map(|lag| Reading { at: window.middle() + lag - guess, lag }));
    }
    let readings = most_in_line(&readings);
    let covered = readings.last().zip(readings.first()).map_or(0.0, |(last, first)| last.at - first.at);
    Ok((readings.len() >= needed && covered + WINDOW_SECONDS >= 0.6 * least_shared).then(|| fitted(&readings, covered)))
}

/// Evenly spread over the parts of `shared` in which both recordings have something to compare.
fn lively_windows(shared: Span, liveliness: impl Fn(Span) -> f32) -> Vec<Span> {
    let count = ((shared.length() / WINDOW_SECONDS) as usize).max(FEWEST_WINDOWS);
    let length = shared.length() / count as f64;
    let all = (0..count).map(|index| Span::new(0.0, length).shifted(shared.start + index as f64 * length));
    let least = quantile(all.clone().map(&liveliness), 0.9).unwrap_or_default() / 3.0;
    let lively: Vec<_> = all.filter(|window| liveliness(*window) > least).collect();
    let taken = lively.len().min(MOST_WINDOWS);
    (0..taken).map(|index| lively[index * (lively.len() - 1) / (taken - 1).max(1)]).collect()
}

/// The frame of `around` at which `wave` starts, if it clearly does. Only phases count, so tone and echo matter little.
fn place_of(wave: &[f32], around: &[f32], planner: &mut RealFftPlanner<f32>) -> Option<usize> {
    let length = around.len().next_power_of_two();
    let fourier = Fourier::new(length, planner);
    // Soft edges, since hard ones would match each other.
    let [around_soft, wave_soft] = [around, wave]
        .map(|sound| sound.iter().zip(taper(sound.len())).map(|(sample, taper)| sample * (taper * 8.0).min(1.0)));
    let mut cross = fourier.cross(around_soft, wave_soft);
    for (bin, value) in cross.iter_mut().enumerate() {
        let is_heard = HERTZ.contains(&(bin as f64 * f64::from(LAYOUT.rate) / length as f64)) && value.norm() > 0.0;
        *value = if is_heard { *value / value.norm() } else { Complex::default() };
    }
    let likeness = fourier.wave(cross);
    let likeness = &likeness[..=around.len() - wave.len()];
    let usual = mean(likeness.iter().map(|value| value * value)).sqrt();
    // A microphone may be wired the other way round.
    let (place, peak) = likeness.iter().map(|value| value.abs()).enumerate().max_by(|a, b| a.1.total_cmp(&b.1))?;
    (peak > CLEAR_PEAK * usual).then_some(place)
}

/// The largest set of readings that one steady drift explains.
fn most_in_line(readings: &[Reading]) -> Vec<Reading> {
    let pairs = readings.iter().flat_map(|a| readings.iter().map(move |b| (a, b)));
    let in_line = |(a, b): (&Reading, &Reading)| {
        let drift = if a.at == b.at { 0.0 } else { ((b.lag - a.lag) / (b.at - a.at)).clamp(-MOST_DRIFT, MOST_DRIFT) };
        let is_near = |other: &Reading| (other.lag - a.lag - drift * (other.at - a.at)).abs() <= SPREAD;
        readings.iter().copied().filter(is_near).collect::<Vec<_>>()
    };
    pairs.map(in_line).max_by_key(Vec::len).unwrap_or_default()
}

/// The line through readings that span `covered` seconds. A drift counts only if it is well beyond their scatter.
fn fitted(readings: &[Reading], covered: f64) -> Clock {
    let average = |of: &dyn Fn(&Reading) -> f64| readings.iter().map(of).sum::<f64>() / readings.len() as f64;
    let (at, lag) = (average(&|reading| reading.at), average(&|reading| reading.lag));
    let drift =
        average(&|reading| (reading.at - at) * (reading.lag - lag)) / average(&|reading| (reading.at - at).powi(2));
    let scatter = average(&|reading| (reading.lag - lag - drift * (reading.at - at)).powi(2)).sqrt();
    if (drift * covered).abs() > (4.0 * scatter).max(0.002) {
        let stretch = 1.0 / (1.0 - drift);
        return Clock { offset: (lag - drift * at) * stretch, stretch };
    }
    let mut lags: Vec<_> = readings.iter().map(|reading| reading.lag).collect();
    lags.sort_by(f64::total_cmp);
    Clock { offset: lags[lags.len() / 2], stretch: 1.0 }
}
