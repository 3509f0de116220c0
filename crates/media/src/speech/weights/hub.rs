//! Whisper's files on Hugging Face.

use std::fmt::Display;
use std::path::PathBuf;

use clipwright_hub::{Repository, Watch};

use super::checkpoint::{CONFIG, Files, GENERATION, VOCABULARY, WEIGHTS};
use crate::{Error, Job, Result};

/// Files that are not on this machine yet go into `downloads`.
pub(super) fn repository(name: &str, downloads: PathBuf) -> Repository {
    Repository::new(&format!("openai/{name}"), downloads)
}

pub(super) fn gather(name: &str, repository: &Repository, job: &Job) -> Result<Files> {
    let fetch = |file: &str, job: &Job| repository.fetch(file, job).map_err(failure(name));
    let (config, vocabulary) = (fetch(CONFIG, &job.quiet())?, fetch(VOCABULARY, &job.quiet())?);
    // Word times are better with it, but weights at hand should not wait for the network.
    let generation = match fetch(GENERATION, &job.quiet()) {
        Err(Error::Unavailable(_)) if repository.local(WEIGHTS).is_some() => config.with_file_name(GENERATION),
        fetched => fetched?,
    };
    Ok(Files { config, generation, vocabulary, weights: fetch(WEIGHTS, job)? })
}

pub(super) fn unavailable(name: &str, why: impl Display) -> Error {
    Error::unavailable(format!(
        "cannot download {name} ({why}); check the connection, set HF_ENDPOINT to a mirror, \
         or name a folder with --whisper-model"
    ))
}

pub(super) fn failure(name: &str) -> impl Fn(clipwright_hub::Error) -> Error {
    move |error| match error {
        clipwright_hub::Error::Io { path, source } => Error::at(&path)(source),
        clipwright_hub::Error::Cancelled => Error::Cancelled,
        other => unavailable(name, other),
    }
}

impl Watch for Job {
    fn is_cancelled(&self) -> bool {
        self.check_cancelled().is_err()
    }

    fn report(&self, stage: &str, done: f64, total: f64) {
        Self::report(self, stage, done, total);
    }
}
