//! Orders tracks by how well they suit a mood and a length.

use std::path::PathBuf;

use clipwright_messages::message;
use clipwright_timeline::Mood;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::excerpt::Excerpt;
use super::measure::Measurements;
use super::{Mode, SkipReason, fit};
use crate::{Error, Input, Job, Media, MediaEngine, Result};

const CACHE_KIND: &str = "music2";
const STEADY_PULSE: f64 = 0.5;
const SHORTEST_SECONDS: f64 = 1.0;

/// A piece of music, as it would be played under a cut. Times are seconds in the file.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Track {
    pub path: PathBuf,
    pub duration: f64,
    /// Beats a minute from `start` on. Only a guess where `pulse` is low.
    pub bpm: f64,
    /// From 0 to 1: how clear and steady the beat is over the cut.
    pub pulse: f64,
    /// From 0 to 1: how busy, bright and full it sounds, at any volume.
    pub energy: f64,
    /// The same for each of the first bars from `start` on.
    pub energies: Vec<f64>,
    pub mode: Mode,
    /// Where to start playing: on a beat, past any faint opening, where the level holds.
    pub start: f64,
    /// Where the audible music ends, a whole number of beats after `start`, so that the two can be looped.
    pub end: f64,
    /// From 0 to 1: the fit to the mood and the length.
    pub score: f64,
}

/// The outcome of [`MediaEngine::rank_music`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Ranking {
    /// The usable tracks, best first. There is at least one.
    pub tracks: Vec<Track>,
    pub skipped: Vec<(PathBuf, SkipReason)>,
}

impl Track {
    /// Whether `start + k * 60 / bpm` are beats that cuts can land on.
    pub fn has_steady_beat(&self) -> bool {
        self.pulse >= STEADY_PULSE
    }
}

impl MediaEngine {
    /// Ranks by sound alone for a cut of `seconds`. Equal scores keep the order of `files`.
    pub fn rank_music(&self, files: &[Input], mood: Mood, seconds: f64, job: &Job) -> Result<Ranking> {
        if !(seconds.is_finite() && seconds > 0.0) {
            return Err(Error::BadInput(message!("media.music.bad_length", seconds)));
        }
        let report = |done: usize| job.report(message!("stage.measuring_music"), done as f64, files.len() as f64);
        let mut ranking = Ranking { tracks: Vec::new(), skipped: Vec::new() };
        for (done, input) in files.iter().enumerate() {
            job.check_cancelled()?;
            report(done);
            match self.track(input, mood, seconds, job)? {
                Ok(track) => ranking.tracks.push(track),
                Err(reason) => ranking.skipped.push((input.path.clone(), reason)),
            }
        }
        report(files.len());
        if ranking.tracks.is_empty() {
            return Err(nothing_usable(&ranking.skipped));
        }
        ranking.tracks.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(ranking)
    }

    /// The outer error ends the ranking, and the inner one only skips this file.
    fn track(&self, input: &Input, mood: Mood, seconds: f64, job: &Job) -> Result<Result<Track, SkipReason>> {
        let media = match self.open(input, job) {
            Err(Error::BadInput(refusal)) => return Ok(Err(SkipReason::of_refusal(&refusal))),
            opened => opened?,
        };
        let Some(sound) = media.sounds.first() else { return Ok(Err(SkipReason::NoSound)) };
        let Some(measured) = self.measure_music(&media, sound.index, job)? else {
            return Ok(Err(SkipReason::Undecodable));
        };
        let Some(audible) = measured.audible else { return Ok(Err(SkipReason::Silent)) };
        if audible.length() < SHORTEST_SECONDS {
            return Ok(Err(SkipReason::TooShort));
        }
        let excerpt = Excerpt::choose(&measured, audible, seconds);
        let hundredths = |value: f32| (f64::from(value) * 100.0).round() / 100.0;
        Ok(Ok(Track {
            path: input.path.clone(),
            duration: media.duration,
            bpm: 60.0 / excerpt.beat,
            pulse: hundredths(excerpt.pulse),
            energy: hundredths(excerpt.energy),
            energies: excerpt.energies(&measured, seconds).map(hundredths).collect(),
            mode: if measured.majorness >= 0.5 { Mode::Major } else { Mode::Minor },
            start: excerpt.start,
            end: excerpt.end,
            score: f64::from(fit::score(mood, seconds, &excerpt, measured.majorness)),
        }))
    }

    /// `None` if the sound cannot be decoded.
    fn measure_music(&self, media: &Media, stream: u32, job: &Job) -> Result<Option<Measurements>> {
        if let Some(cached) = self.cache.get(CACHE_KIND, &media.input.digest) {
            return Ok(Some(cached));
        }
        let measured = match Measurements::of(media, stream, job) {
            Err(Error::Failed(_)) => return Ok(None),
            measured => measured?,
        };
        self.cache.put(CACHE_KIND, &media.input.digest, &measured)?;
        Ok(Some(measured))
    }
}

fn nothing_usable(skipped: &[(PathBuf, SkipReason)]) -> Error {
    Error::BadInput(match skipped {
        [] => message!("media.music.none_given"),
        [(path, reason)] => message!("media.music.unusable", path, reason = reason.message()),
        [(path, reason), ..] => {
            message!("media.music.none_usable", count = skipped.len(), path, reason = reason.message())
        }
    })
}
