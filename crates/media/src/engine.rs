//! The handle through which all media work is asked for.

use std::path::PathBuf;

use clipwright_inference::vision::Vision;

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
    /// `None` if sight is turned off.
    pub(crate) vision: Option<Vision>,
    pub(crate) encoder: Encoder,
}

impl MediaEngine {
    pub fn new(settings: Settings) -> Self {
        let vision = Some(Vision { worker: settings.speech.worker.clone() });
        Self {
            cache: Cache { folder: settings.analyses },
            speech: settings.speech,
            vision,
            encoder: Encoder::default(),
        }
    }

    /// Without sight, no model of pictures is fetched or run.
    pub fn with_sight(self, is_on: bool) -> Self {
        Self { vision: self.vision.filter(|_| is_on), ..self }
    }

    pub fn encoding_with(self, encoder: Encoder) -> Self {
        Self { encoder, ..self }
    }
}
