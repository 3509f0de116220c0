//! Which of several sound tracks make up a file's sound.

use clipwright_timeline::Span;

use super::frames::{self, Measurement};
use super::{mean, voice};
use crate::probe::Role;
use crate::{Job, Media, Result};

/// Seconds of voice that make a track one with speech.
const LEAST_SPEECH: f64 = 0.5;
const SPEECH_CONTRAST: f32 = 14.0;
/// Tracks whose levels correlate more than this hold the same sound, and mixing them would double it.
const SAME_SOUND: f32 = 0.9;
/// Frames by which two copies may be out of step.
const LONGEST_LAG: usize = 8;

/// An alternative is taken only where the main tracks have no speech: a screen recorder calls the microphone's track a
/// commentary, and a language tag can be wrong.
pub(super) fn choose(media: &Media, job: &Job) -> Result<Vec<u32>> {
    let mut wordless = None;
    for role in [Role::Main, Role::Commentary, Role::OtherLanguage] {
        let streams: Vec<_> = media.sounds.iter().filter(|track| track.role == role).map(|track| track.index).collect();
        let tracks: Vec<_> =
            streams.iter().map(|index| frames::measure(media, &[*index], job)).collect::<Result<_>>()?;
        let mut spoken = with_distinct_speech(tracks.iter().enumerate());
        if role != Role::Main {
            spoken.truncate(1);
        }
        if !spoken.is_empty() {
            return Ok(spoken.into_iter().map(|track| streams[track]).collect());
        }
        let audible = tracks.iter().enumerate().filter(|(_, track)| track.loudness.is_some());
        wordless = wordless.or(loudest(audible).map(|track| streams[track]));
    }
    Ok(wordless.or(media.main_tracks().first().copied()).into_iter().collect())
}

pub(super) fn with_distinct_speech<'a>(tracks: impl Iterator<Item = (usize, &'a Measurement)>) -> Vec<usize> {
    without_copies(tracks.filter(|(_, track)| track.has_speech()))
}

/// The number of the loudest track; the first of equally loud ones.
pub(super) fn loudest<'a>(tracks: impl Iterator<Item = (usize, &'a Measurement)>) -> Option<usize> {
    let loudness = |track: &Measurement| track.loudness.unwrap_or(f64::MIN);
    tracks.min_by(|(_, a), (_, b)| loudness(b).total_cmp(&loudness(a))).map(|(number, _)| number)
}

pub(super) fn distinct(media: &Media, job: &Job) -> Result<Vec<usize>> {
    let tracks = media.sounds.iter().map(|track| frames::measure(media, &[track.index], job));
    Ok(without_copies(tracks.collect::<Result<Vec<_>>>()?.iter().enumerate()))
}

fn without_copies<'a>(tracks: impl Iterator<Item = (usize, &'a Measurement)>) -> Vec<usize> {
    let mut kept: Vec<(usize, Vec<f32>)> = Vec::new();
    for (number, track) in tracks {
        let envelope: Vec<_> = track.frames.iter().map(|frame| 10f32.powf(frame.speech_level / 20.0)).collect();
        if !kept.iter().any(|(_, other)| is_same_sound(&envelope, other)) {
            kept.push((number, envelope));
        }
    }
    kept.into_iter().map(|(number, _)| number).collect()
}

impl Measurement {
    pub(super) fn has_speech(&self) -> bool {
        let has_syllables = |span: &Span| voice::contrast(frames::during(&self.frames, *span)) >= SPEECH_CONTRAST;
        voice::spans(&self.frames).into_iter().filter(has_syllables).map(Span::length).sum::<f64>() >= LEAST_SPEECH
    }
}

fn is_same_sound(a: &[f32], b: &[f32]) -> bool {
    let lagged = |early, late: &[f32], lag| correlation(early, late.get(lag..).unwrap_or_default());
    (0..=LONGEST_LAG).any(|lag| lagged(a, b, lag).max(lagged(b, a, lag)) > SAME_SOUND)
}

/// A track that ends early counts as silent from there.
pub(super) fn correlation(a: &[f32], b: &[f32]) -> f32 {
    let covariance = |a: &[f32], b: &[f32], count: usize| {
        let average = |values: &[f32]| mean(values.iter().copied()) * values.len() as f32 / count as f32;
        let products: f64 = a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum();
        products as f32 / count as f32 - average(a) * average(b)
    };
    let count = a.len().max(b.len());
    covariance(a, b, count) / (covariance(a, a, count) * covariance(b, b, count)).sqrt()
}
