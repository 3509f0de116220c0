//! The confined child in which a model runs. It reads only its weights, and cannot open a socket.
//!
//! The parent sends a line of JSON that says what to load. Each request is then a line of JSON followed by raw bytes, and
//! each answer a line of JSON.

mod child;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use clipwright_jobs::{Error, Job, Process, Result};
use clipwright_messages::message;
use clipwright_sandbox::Confined;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{vision, whisper};
pub use child::serve_worker;
pub(crate) use child::{WorkerResult, answer_each};

/// The argument by which a program knows that it was started as the worker.
const ARGUMENT: &str = "speech-worker";

#[derive(Serialize, Deserialize)]
pub(crate) enum Setup {
    Whisper(whisper::Setup),
    Vision(vision::Setup),
}

/// The child's line on standard error when it cannot start. The parent puts it into the user's language.
#[derive(Serialize, Deserialize)]
pub(crate) enum SetupFailure {
    NoGpu,
    CannotLoad(PathBuf),
}

#[derive(Serialize, Deserialize)]
struct Request<Task> {
    task: Task,
    /// How many bytes follow.
    bytes: usize,
}

/// A child with one model loaded. Dropping it kills the child.
pub(crate) struct Worker {
    name: &'static str,
    process: BufReader<Process>,
    setup_failure: mpsc::Receiver<SetupFailure>,
}

/// Call it before fetching a model that could not be run.
pub(crate) fn require(program: &Path, name: &str) -> Result<()> {
    if program.is_file() { Ok(()) } else { Err(Error::Unavailable(message!("media.model.no_worker", name))) }
}

impl Worker {
    pub(crate) fn start(
        program: &Path,
        name: &'static str,
        weights: &Path,
        on_gpu: bool,
        setup: &Setup,
        job: &Job,
    ) -> Result<Self> {
        let mut command = Confined::new(program);
        command.args([ARGUMENT]).reads(weights);
        if on_gpu {
            command.uses_graphics();
        }
        let (sender, setup_failure) = mpsc::channel();
        let take_failure =
            move |line: &str| serde_json::from_str(line).is_ok_and(|failure| sender.send(failure).is_ok());
        let process = BufReader::new(Process::start(name, command, None, job, take_failure)?);
        let mut worker = Self { name, process, setup_failure };
        worker.send(setup)?;
        Ok(worker)
    }

    pub(crate) fn ask<T: DeserializeOwned>(&mut self, task: &impl Serialize, bytes: &[u8]) -> Result<T> {
        self.exchange(task, bytes).map_err(|error| match (error, self.setup_failure.try_recv()) {
            (Error::Failed(_), Ok(SetupFailure::NoGpu)) => Error::Failed(message!("media.whisper.no_gpu")),
            (Error::Failed(_), Ok(SetupFailure::CannotLoad(path))) => {
                Error::Failed(message!("media.model.cannot_load", path = &path))
            }
            (error, _) => error,
        })
    }

    fn exchange<T: DeserializeOwned>(&mut self, task: &impl Serialize, bytes: &[u8]) -> Result<T> {
        self.send(&Request { task, bytes: bytes.len() })?;
        self.process.get_mut().feed(bytes)?;
        let mut line = String::new();
        let answer = self.process.read_line(&mut line).and_then(|_| Ok(serde_json::from_str(&line)?));
        answer.or_else(|error| {
            self.process.get_mut().finish()?;
            Err(Error::Failed(message!("media.model.no_answer", name = self.name, error = error.to_string())))
        })
    }

    fn send(&mut self, message: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(message).map_err(|error| {
            Error::Failed(message!("media.model.cannot_ask", name = self.name, error = error.to_string()))
        })?;
        self.process.get_mut().feed((line + "\n").as_bytes())
    }
}
