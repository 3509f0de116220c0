//! Orders tracks by how well they suit a mood and a length.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::measure::Measurements;
use super::stretch::Stretch;
use super::{Mode, Mood, fit};
use crate::{Error, Input, Job, MediaEngine, Result};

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
    pub mode: Mode,
    /// Where to start playing: on a beat, past any faint opening, where the level holds.
    pub start: f64,
    /// Where the audible music ends, a whole number of beats after `start`, so that the two can be looped.
    pub end: f64,
    /// From 0 to 1: the fit to the mood and the length.
    pub score: f64,
}

/// The outcome of [`MediaEngine::rank_music`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Ranking {
    /// Best first; never empty.
    pub tracks: Vec<Track>,
    /// Each with a phrase that follows the file's name, such as "is silent".
    pub skipped: Vec<(PathBuf, String)>,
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
            return Err(Error::bad_input(format!("music cannot last {seconds} seconds; give a length above zero")));
        }
        let report = |done: usize| job.report("Measuring music", done as f64, files.len() as f64);
        let mut ranking = Ranking { tracks: Vec::new(), skipped: Vec::new() };
        for (done, input) in files.iter().enumerate() {
            job.check_cancelled()?;
            report(done);
            match self.track(input, mood, seconds, job) {
                Ok(track) => ranking.tracks.push(track),
                Err(Error::BadInput(why)) => {
                    let why = why.to_string();
                    let why = why.strip_prefix(&format!("{} ", input.path.display())).unwrap_or(&why);
                    // The remedy after the semicolon is for a file named alone.
                    ranking.skipped.push((input.path.clone(), why.split(';').next().unwrap_or(why).to_owned()));
                }
                Err(other) => return Err(other),
            }
        }
        report(files.len());
        if ranking.tracks.is_empty() {
            return Err(nothing_usable(&ranking.skipped));
        }
        ranking.tracks.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(ranking)
    }

    fn track(&self, input: &Input, mood: Mood, seconds: f64, job: &Job) -> Result<Track> {
        let refuse = |why: &str| Error::bad_input(why.to_owned());
        let media = self.open(input, job)?;
        let sound = media.sounds.first().ok_or_else(|| refuse("has no sound"))?;
        let measured: Measurements = self.cache.get_or_compute("music2", &input.digest, || {
            Measurements::of(&media, sound.index, job).map_err(|error| match error {
                Error::Failed(_) => refuse("cannot be decoded"),
                other => other,
            })
        })?;
        let audible = measured.audible.ok_or_else(|| refuse("is silent"))?;
        if audible.length() < SHORTEST_SECONDS {
            return Err(refuse("has under a second of sound"));
        }
        let stretch = Stretch::choose(&measured, audible, seconds);
        let hundredths = |value: f32| (f64::from(value) * 100.0).round() / 100.0;
        Ok(Track {
            path: input.path.clone(),
            duration: media.duration,
            bpm: 60.0 / stretch.beat,
            pulse: hundredths(stretch.pulse),
            energy: hundredths(stretch.energy),
            mode: if measured.majorness >= 0.5 { Mode::Major } else { Mode::Minor },
            start: stretch.start,
            end: stretch.end,
            score: f64::from(fit::score(mood, seconds, &stretch, measured.majorness)),
        })
    }
}

fn nothing_usable(skipped: &[(PathBuf, String)]) -> Error {
    let cause = match skipped {
        [] => "no music files were given".to_owned(),
        [(path, why)] => format!("{} {why}", path.display()),
        [(path, why), ..] => format!("none of the {} music files is usable ({} {why})", skipped.len(), path.display()),
    };
    Error::bad_input(format!("{cause}; name other music, or none to have some composed"))
}
