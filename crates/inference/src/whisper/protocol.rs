//! What passes between the parent and a worker that runs Whisper.

use serde::{Deserialize, Serialize};

use super::weights::Converted;

/// The sample rate of the mono, native-endian `f32` samples.
pub const RATE: u32 = 16_000;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub(super) model: Converted,
    pub(super) most_threads: usize,
    /// The child fails if it is to use a GPU and finds none.
    pub(super) on_gpu: bool,
}

/// Each task comes with at most 29 s of samples.
#[derive(Debug, Serialize, Deserialize)]
pub(super) enum Task {
    /// The child answers with an [`Identification`].
    Identify,
    /// The child answers with a list of [`Token`]s.
    Transcribe { language: String, prompt: String },
}

/// Whisper's speech and language detection for a sound, made before it transcribes anything.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Identification {
    /// The probability that nobody speaks.
    pub no_speech: f32,
    /// Each language and its probability, best first.
    pub languages: Vec<(String, f32)>,
}

impl Identification {
    pub fn is_clearly_speech(&self) -> bool {
        // Either sign can do alone: a single word has no clear language, and a voice over music is called no speech.
        let has_strong_sign = self.certainty() > 0.9 || self.no_speech < 0.1;
        self.evidence() > if has_strong_sign { 0.25 } else { 0.6 }
    }

    pub fn may_be_speech(&self) -> bool {
        self.evidence() > 0.15
    }

    /// The evidence of speech, from -1 to 1. `no_speech` is unsteady, but music and noise also have no clear language.
    pub fn evidence(&self) -> f32 {
        self.certainty() - self.no_speech
    }

    pub fn language(&self) -> Option<&str> {
        self.languages.first().map(|(language, _)| language.as_str())
    }

    pub fn certainty(&self) -> f32 {
        self.languages.first().map_or(0.0, |(_, probability)| *probability)
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Token {
    /// The token's text, which may hold part of a character.
    pub bytes: Vec<u8>,
    /// When the token ends, in seconds into the samples.
    pub end: f64,
    pub probability: f32,
}
