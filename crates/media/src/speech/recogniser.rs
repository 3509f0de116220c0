//! The parent's end of the Whisper child.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::sync::mpsc;

use clipwright_messages::message;
use clipwright_sandbox::Confined;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::protocol::{Identification, RATE, Request, Setup, SetupFailure, Task, Token};
use super::weights::{Converted, Model};
use crate::process::Process;
use crate::{Error, Job, Result};

/// More threads than this spend their time waiting for each other.
const MOST_THREADS: usize = 8;

/// A child with one model loaded. Dropping it kills the child.
pub(super) struct Recogniser {
    process: BufReader<Process>,
    setup_failure: mpsc::Receiver<SetupFailure>,
}

/// Recognisers that another thread may use while their own waits.
pub(super) struct SendRecognisers<'a>(pub(super) &'a mut [Recogniser]);

#[expect(unsafe_code, reason = "a child is kept to its thread only because it dies with it")]
// SAFETY: the borrow ends before the thread that started them can.
unsafe impl Send for SendRecognisers<'_> {}

impl Recogniser {
    /// Starts from one to `most` children, which share the cores. Fetches the model if need be. A build with a GPU back
    /// end takes the processor if its GPU fails a trial.
    pub(super) fn start(worker: &Path, model: &Model, most: usize, job: &Job) -> Result<Vec<Self>> {
        if !worker.is_file() {
            return Err(Error::Unavailable(message!("media.whisper.no_worker")));
        }
        let converted = model.obtain(job)?;
        if let Some(Ok(recogniser)) = is_built_for_gpu().then(|| Self::on_gpu(worker, converted.clone(), job)) {
            return Ok(vec![recogniser]);
        }
        let count = most.clamp(1, cores());
        let setup = |index| Setup { model: converted.clone(), most_threads: (cores() + index) / count, on_gpu: false };
        (0..count).map(|index| Self::spawn(worker, &setup(index), job)).collect()
    }

    /// Fails unless the GPU gets through a second of silence.
    pub(super) fn on_gpu(worker: &Path, model: Converted, job: &Job) -> Result<Self> {
        let mut recogniser = Self::spawn(worker, &Setup { model, most_threads: cores(), on_gpu: true }, job)?;
        recogniser.identify(&vec![0.0; RATE as usize])?;
        Ok(recogniser)
    }

    pub(super) fn identify(&mut self, samples: &[f32]) -> Result<Identification> {
        self.ask(Task::Identify, samples)
    }

    /// Whisper carries on from `prompt` as if it had just been said.
    pub(super) fn transcribe(&mut self, samples: &[f32], language: &str, prompt: &str) -> Result<Vec<Token>> {
        let prompt = prompt.trim_end().replace('\0', "");
        self.ask(Task::Transcribe { language: language.to_owned(), prompt }, samples)
    }

    fn spawn(worker: &Path, setup: &Setup, job: &Job) -> Result<Self> {
        let mut command = Confined::new(worker);
        command.args(["speech-worker"]).reads(&setup.model.path);
        if setup.on_gpu {
            command.uses_graphics();
        }
        let (sender, setup_failure) = mpsc::channel();
        let take_failure =
            move |line: &str| serde_json::from_str(line).is_ok_and(|failure| sender.send(failure).is_ok());
        let process = BufReader::new(Process::start("Whisper", command, None, job, take_failure)?);
        let mut recogniser = Self { process, setup_failure };
        recogniser.send(setup)?;
        Ok(recogniser)
    }

    fn ask<T: DeserializeOwned>(&mut self, task: Task, samples: &[f32]) -> Result<T> {
        self.exchange(task, samples).map_err(|error| match (error, self.setup_failure.try_recv()) {
            (Error::Failed(_), Ok(SetupFailure::NoGpu)) => Error::Failed(message!("media.whisper.no_gpu")),
            (Error::Failed(_), Ok(SetupFailure::CannotLoad(path))) => {
                Error::Failed(message!("media.whisper.cannot_load", path = &path))
            }
            (error, _) => error,
        })
    }

    fn exchange<T: DeserializeOwned>(&mut self, task: Task, samples: &[f32]) -> Result<T> {
        self.send(&Request { task, samples: samples.len() })?;
        self.process.get_mut().feed(bytemuck::cast_slice(samples))?;
        let mut line = String::new();
        let answer = self.process.read_line(&mut line).and_then(|_| Ok(serde_json::from_str(&line)?));
        answer.or_else(|error| {
            self.process.get_mut().finish()?;
            Err(Error::Failed(message!("media.whisper.no_answer", error = error.to_string())))
        })
    }

    fn send(&mut self, message: &impl Serialize) -> Result<()> {
        let line = serde_json::to_string(message)
            .map_err(|error| Error::Failed(message!("media.whisper.cannot_ask", error = error.to_string())))?;
        self.process.get_mut().feed((line + "\n").as_bytes())
    }
}

pub(super) fn is_built_for_gpu() -> bool {
    whisper_rs::WhisperContextParameters::default().use_gpu
}

/// The child cannot see the container's CPU quota, and threads that wait for a core spin.
fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS)
}
