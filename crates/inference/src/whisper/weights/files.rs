//! Whisper's files on Hugging Face.

use clipwright_jobs::{Error, Job, Result};
use clipwright_messages::{Message, message};

use super::checkpoint::{CONFIG, Files, GENERATION, VOCABULARY, WEIGHTS};
use crate::fetching;
use crate::hub::Repository;

pub(super) fn gather(name: &str, repository: &Repository, job: &Job) -> Result<Files> {
    let fetch = |file: &str, job: &Job| fetching::fetch(repository, file, name, job, &|why| unavailable(name, why));
    let (config, vocabulary) = (fetch(CONFIG, &job.quiet())?, fetch(VOCABULARY, &job.quiet())?);
    // Word times are better with it, but weights at hand should not wait for the network.
    let generation = match fetch(GENERATION, &job.quiet()) {
        Err(Error::Unavailable(_)) if repository.local(WEIGHTS).is_some() => config.with_file_name(GENERATION),
        fetched => fetched?,
    };
    Ok(Files { config, generation, vocabulary, weights: fetch(WEIGHTS, job)? })
}

pub(super) fn unavailable(name: &str, reason: Message) -> Error {
    Error::Unavailable(message!("media.whisper.cannot_download", name, reason))
}
