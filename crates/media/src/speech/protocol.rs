//! What passes between the parent and the Whisper child: lines of JSON, each request followed by its samples.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::weights::Converted;

/// The sample rate of the mono, native-endian `f32` samples.
pub(super) const RATE: u32 = 16_000;

/// The first line to the child.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Setup {
    pub(super) model: Converted,
    pub(super) most_threads: usize,
    /// The child fails if it is to use a GPU and finds none.
    pub(super) on_gpu: bool,
}

/// The child's line on standard error when it cannot start. The parent puts it into the user's language.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum SetupFailure {
    NoGpu,
    CannotLoad(PathBuf),
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Request {
    pub(super) task: Task,
    /// How many samples follow; at most 29 s of them.
    pub(super) samples: usize,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Task {
    /// The child answers with an [`Identification`].
    Identify,
    /// The child answers with a list of [`Token`]s.
    Transcribe { language: String, prompt: String },
}

/// Whisper's speech and language detection for a sound, made before it transcribes anything.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Identification {
    /// The probability that nobody speaks.
    pub(super) no_speech: f32,
    /// Each language and its probability, best first.
    pub(super) languages: Vec<(String, f32)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Token {
    /// The token's text, which may hold part of a character.
    pub(super) bytes: Vec<u8>,
    /// When the token ends, in seconds into the samples.
    pub(super) end: f64,
    pub(super) probability: f32,
}
