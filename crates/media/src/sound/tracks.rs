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

pub(super) fn choose(media: &Media, job: &Job) -> Result<Vec<u32>> {
    let mut media = media.clone();
    media.sounds.retain(|track| track.role != Role::OtherLanguage);
    if let [only] = &media.sounds[..] {
        return Ok(vec![only.index]);
    }
    let tracks = measure_each(&media, job)?;
    let roles: Vec<_> = media.sounds.iter().map(|track| track.role).collect();
    let roles = &roles;
    let all = |role: Role| tracks.iter().enumerate().filter(move |(number, _)| roles[*number] == role);
    let mut chosen = with_distinct_speech(all(Role::Main));
    // Screen recorders call the microphone's track a commentary too, and then it is the only voice.
    if chosen.is_empty() {
        chosen = with_distinct_speech(all(Role::Commentary));
    }
    if chosen.is_empty() {
        chosen.extend(loudest(all(Role::Main)));
    }
    Ok(chosen.into_iter().map(|track| media.sounds[track].index).collect())
}

pub(super) fn with_distinct_speech<'a>(tracks: impl Iterator<Item = (usize, &'a Measurement)>) -> Vec<usize> {
    without_copies(tracks.filter(|(_, track)| track.has_speech()))
}

/// Of equals, the first.
pub(super) fn loudest<'a>(tracks: impl Iterator<Item = (usize, &'a Measurement)>) -> Option<usize> {
    let loudness = |track: &Measurement| track.loudness.unwrap_or(f64::MIN);
    tracks.min_by(|(_, a), (_, b)| loudness(b).total_cmp(&loudness(a))).map(|(number, _)| number)
}

pub(super) fn distinct(media: &Media, job: &Job) -> Result<Vec<usize>> {
    Ok(without_copies(measure_each(media, job)?.iter().enumerate()))
}

fn measure_each(media: &Media, job: &Job) -> Result<Vec<Measurement>> {
    media.sounds.iter().map(|track| frames::measure(media, &[track.index], job)).collect()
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
