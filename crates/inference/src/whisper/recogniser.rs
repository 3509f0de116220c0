//! The parent's end of a worker that runs Whisper.

use std::path::Path;

use clipwright_jobs::{Job, Result, cores};

use super::protocol::{Identification, RATE, Setup, Task, Token};
use super::weights::{Converted, Model};
use crate::worker::{self, Worker};

/// A child with one model loaded. Dropping it kills the child.
pub struct Recogniser(Worker);

/// Recognisers that another thread may use while their own waits.
pub struct SendRecognisers<'a>(pub &'a mut [Recogniser]);

#[expect(unsafe_code, reason = "a child is kept to its thread only because it dies with it")]
// SAFETY: the borrow ends before the thread that started them can.
unsafe impl Send for SendRecognisers<'_> {}

impl Recogniser {
    /// Starts from one to `most` children, which share the cores. Fetches the model if need be. A build with a GPU back
    /// end takes the processor if its GPU fails a trial.
    pub fn start(worker: &Path, model: &Model, most: usize, job: &Job) -> Result<Vec<Self>> {
        worker::require(worker, "Whisper")?;
        let converted = model.obtain(job)?;
        if let Some(Ok(recogniser)) = is_built_for_gpu().then(|| Self::on_gpu(worker, converted.clone(), job)) {
            return Ok(vec![recogniser]);
        }
        let count = most.clamp(1, cores());
        let setup = |index| Setup { model: converted.clone(), most_threads: (cores() + index) / count, on_gpu: false };
        (0..count).map(|index| Self::spawn(worker, setup(index), job)).collect()
    }

    /// Fails unless the GPU gets through a second of silence.
    pub fn on_gpu(worker: &Path, model: Converted, job: &Job) -> Result<Self> {
        let mut recogniser = Self::spawn(worker, Setup { model, most_threads: cores(), on_gpu: true }, job)?;
        recogniser.identify(&vec![0.0; RATE as usize])?;
        Ok(recogniser)
    }

    pub fn identify(&mut self, samples: &[f32]) -> Result<Identification> {
        self.0.ask(&Task::Identify, bytemuck::cast_slice(samples))
    }

    /// Whisper carries on from `prompt` as if it had just been said.
    pub fn transcribe(&mut self, samples: &[f32], language: &str, prompt: &str) -> Result<Vec<Token>> {
        let prompt = prompt.trim_end().replace('\0', "");
        self.0.ask(&Task::Transcribe { language: language.to_owned(), prompt }, bytemuck::cast_slice(samples))
    }

    fn spawn(program: &Path, setup: Setup, job: &Job) -> Result<Self> {
        let (weights, on_gpu) = (setup.model.path.clone(), setup.on_gpu);
        Worker::start(program, "Whisper", &weights, on_gpu, &worker::Setup::Whisper(setup), job).map(Self)
    }
}

pub fn is_built_for_gpu() -> bool {
    whisper_rs::WhisperContextParameters::default().use_gpu
}

/// Whether Whisper can transcribe the language with this ISO 639-1 code.
pub fn knows_language(code: &str) -> bool {
    !code.contains('\0') && whisper_rs::get_lang_id(code).is_some()
}
