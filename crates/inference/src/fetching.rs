//! Downloads as a job does them: with its progress, and with errors in the user's language.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use clipwright_jobs::{Error, Job, Result};
use clipwright_messages::{Message, message};

use crate::hub::{self, Repository, Watch};

/// Makes the error for a download that failed for this reason. Each kind of model has its own remedy.
pub(crate) type Explain<'a> = &'a dyn Fn(Message) -> Error;

pub(crate) fn models_folder() -> Result<PathBuf> {
    hub::models_folder().ok_or_else(|| Error::Unavailable(message!("media.model.no_cache_folder")))
}

/// Waits while another run fetches or converts the model `name`.
pub(crate) fn lock(path: &Path, name: &str, job: &Job, explain: Explain<'_>) -> Result<File> {
    path.parent().map_or(Ok(()), |folder| fs::create_dir_all(folder).map_err(Error::at(folder)))?;
    hub::lock(path, name, &LockWait { name, job }).map_err(failure(explain))
}

pub(crate) fn fetch(
    repository: &Repository,
    file: &str,
    name: &str,
    job: &Job,
    explain: Explain<'_>,
) -> Result<PathBuf> {
    repository.fetch(file, &Download { name, job }).map_err(failure(explain))
}

/// `write` is given a partial file. That has a fixed name, so that the next try replaces what a killed one left.
pub(crate) fn write_whole(path: &Path, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let partial = path.with_extension("partial");
    let written = write(&partial).and_then(|()| fs::rename(&partial, path).map_err(Error::at(path)));
    written.inspect_err(|_| _ = fs::remove_file(&partial))
}

fn failure(explain: Explain<'_>) -> impl Fn(hub::Error) -> Error {
    move |error| match error {
        hub::Error::Io { path, source } => Error::at(&path)(source),
        hub::Error::Cancelled => Error::Cancelled,
        hub::Error::WrongFile => explain(message!("media.model.wrong_download")),
        other => explain(Message::verbatim(other.to_string())),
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
