//! The handle through which all media work is asked for.

use std::path::PathBuf;

use crate::cache::Cache;
use crate::render::Encoder;
use crate::speech::SpeechSettings;

/// Where a [`MediaEngine`] keeps things and which models it uses.
#[derive(Debug, Clone)]
pub struct Settings {
    /// Where analyses are cached.
    pub analyses: PathBuf,
    pub speech: SpeechSettings,
}

/// Analyses footage, remembering each result by content. Its methods stand in the module of their subject.
#[derive(Debug, Clone)]
pub struct MediaEngine {
    pub(crate) cache: Cache,
    pub(crate) speech: SpeechSettings,
    pub(crate) encoder: Encoder,
}

impl MediaEngine {
    pub fn new(settings: Settings) -> Self {
        Self { cache: Cache { folder: settings.analyses }, speech: settings.speech, encoder: Encoder::default() }
    }

    pub fn encoding_with(self, encoder: Encoder) -> Self {
        Self { encoder, ..self }
    }
}
