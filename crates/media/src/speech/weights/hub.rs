//! Whisper's files on Hugging Face.

use std::fs::File;
use std::path::{Path, PathBuf};

use clipwright_hub::{Repository, Watch};
use clipwright_messages::{Argument, Message, message};

use super::checkpoint::{CONFIG, Files, GENERATION, VOCABULARY, WEIGHTS};
use crate::{Error, Job, Result};

/// Files that are not on this machine yet go into `downloads`.
pub(super) fn repository(name: &str, downloads: PathBuf) -> Repository {
    Repository::new(&format!("openai/{name}"), downloads)
}

pub(super) fn gather(name: &str, repository: &Repository, job: &Job) -> Result<Files> {
    let fetch = |file: &str, job: &Job| repository.fetch(file, &Download { name, job }).map_err(failure(name));
    let (config, vocabulary) = (fetch(CONFIG, &job.quiet())?, fetch(VOCABULARY, &job.quiet())?);
    // Word times are better with it, but weights at hand should not wait for the network.
    let generation = match fetch(GENERATION, &job.quiet()) {
        Err(Error::Unavailable(_)) if repository.local(WEIGHTS).is_some() => config.with_file_name(GENERATION),
        fetched => fetched?,
    };
    Ok(Files { config, generation, vocabulary, weights: fetch(WEIGHTS, job)? })
}

pub(super) fn unavailable(name: &str, reason: impl Into<Argument>) -> Error {
    Error::Unavailable(message!("media.whisper.cannot_download", name, reason))
}

/// Waits while another run fetches or converts the model `name`.
pub(super) fn lock(path: &Path, name: &str, job: &Job) -> Result<File> {
    clipwright_hub::lock(path, name, &LockWait { name, job }).map_err(failure(name))
}

fn failure(name: &str) -> impl Fn(clipwright_hub::Error) -> Error {
    move |error| match error {
        clipwright_hub::Error::Io { path, source } => Error::at(&path)(source),
        clipwright_hub::Error::Cancelled => Error::Cancelled,
        other => unavailable(name, other.to_string()),
    }
}

/// Shows a download's progress. The hub names its stage in English only, so the stage is made here.
struct Download<'a> {
    name: &'a str,
    job: &'a Job,
}

/// Shows the wait for another run's download.
struct LockWait<'a> {
    name: &'a str,
    job: &'a Job,
}

impl Watch for Download<'_> {
    fn is_cancelled(&self) -> bool {
        self.job.is_cancelled()
    }

    fn report(&self, _stage: &str, done: f64, total: f64) {
        // When the server gives no length, the hub keeps the total one byte ahead.
        let stage = if total == done + 1.0 {
            message!("stage.downloading", name = self.name)
        } else {
            message!("stage.downloading_megabytes", name = self.name, megabytes = format!("{:.0}", total / 1e6))
        };
        self.job.report(stage, done, total);
    }
}

impl Watch for LockWait<'_> {
    fn is_cancelled(&self) -> bool {
        self.job.is_cancelled()
    }

    fn report(&self, _stage: &str, done: f64, total: f64) {
        self.job.report(message!("stage.waiting_for_download", name = self.name), done, total);
    }
}

/// For other crates' models, such as the sentence embedder's. Their stages stay in that crate's words.
impl Watch for Job {
    fn is_cancelled(&self) -> bool {
        self.check_cancelled().is_err()
    }

    fn report(&self, stage: &str, done: f64, total: f64) {
        Self::report(self, Message::verbatim(stage), done, total);
    }
}
