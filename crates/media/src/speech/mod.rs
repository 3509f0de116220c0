//! Speech recognition with Whisper, which runs in a confined child, or with a server that the user named.
//!
//! Voice activity is cut into utterances, and a cheap model says of each whether it is speech and in what language.
//! Those of one language are packed into Whisper's windows, and the words that come back are fitted to the voice.

mod contour;
mod dead_air;
mod endpoint;
mod lexicon;
mod phrases;
mod reader;
mod screening;
mod transcription;
mod utterances;
mod window;
mod word_edges;
mod words;

use std::path::PathBuf;

use clipwright_inference::hub::Stored;
pub use clipwright_inference::serve_worker;
pub use clipwright_inference::whisper::knows_language;
use clipwright_inference::whisper::{self, Model, Recogniser};
use clipwright_messages::message;
use clipwright_timeline::{Phrase, Span};

pub use self::endpoint::{Credentials, Endpoint};
use self::transcription::Transcription;
use crate::{Error, Job, Media, MediaEngine, Result};

const CACHE_KIND: &str = "transcript4";

/// Which Whisper models to use, and where they run.
#[derive(Debug, Clone, Default)]
pub struct SpeechSettings {
    /// Started as `<worker> speech-worker`, it must call [`serve_worker`].
    pub worker: PathBuf,
    /// A size such as `medium`, or a folder with the files of an `openai/whisper-*` model. It serves
    /// every [`AsrQuality`].
    pub model: Option<String>,
    /// A server takes the place of every local model.
    pub endpoint: Option<Endpoint>,
}

/// What a transcript is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
pub enum AsrQuality {
    /// Choosing moments: the meaning, the language and where sentences end.
    Rough,
    /// Tightening: as rough, but with the hesitations and false starts that Whisper would tidy away.
    Verbatim,
    /// Text that viewers read.
    Fine,
}

impl SpeechSettings {
    fn model_for(&self, quality: AsrQuality) -> Result<Model> {
        match (&self.model, quality) {
            (Some(name), _) => Model::named(name),
            (None, AsrQuality::Rough | AsrQuality::Verbatim) => Ok(Model::quick()),
            (None, AsrQuality::Fine) => Ok(Model::accurate()),
        }
    }
}

impl Media {
    /// Sets the ISO 639-1 code of the language to transcribe in. With `None`, each utterance's language is detected.
    pub fn set_spoken_language(&mut self, code: Option<String>) {
        self.routing.language = code;
    }

    fn spoken_language(&self) -> Option<&str> {
        self.routing.language.as_deref()
    }
}

impl MediaEngine {
    /// What is said `within` these parts of the file, in order. Without voice activity there, no model is touched.
    pub fn transcribe(&self, media: &Media, within: &[Span], quality: AsrQuality, job: &Job) -> Result<Vec<Phrase>> {
        let whole = Span::new(0.0, media.duration);
        let within = Span::merged(within.iter().filter_map(|span| span.intersection(whole)), 0.0);
        if let Some(endpoint) = &self.speech.endpoint {
            let analysis = self.analyze_audio(media, job)?;
            return endpoint
                .transcribe(Transcription { media, analysis: &analysis, within: &within, quality, job }, &self.cache);
        }
        let (screener, transcriber) = (self.speech.model_for(AsrQuality::Rough)?, self.speech.model_for(quality)?);
        let analysis = self.analyze_audio(media, job)?;
        let all = Transcription { media, analysis: &analysis, within: &within, quality, job };
        // Each passage is cached by its voice, so another cut of the same sentences is not transcribed again.
        let key = |passage: &[Span]| {
            let voice = Transcription { within: passage, ..all }.voice();
            (media.sound_key(), voice, screener.id(), transcriber.id(), quality, media.spoken_language())
        };
        let passages = within.chunk_by(|earlier, later| later.start - earlier.end <= transcription::SLIGHT_CUT);
        let (mut phrases, mut missing) = (Vec::<Phrase>::new(), Vec::new());
        for passage in passages {
            match self.cache.get::<Vec<Phrase>>(CACHE_KIND, &key(passage)) {
                Some(known) => phrases.extend(known),
                None => missing.push(passage),
            }
        }
        let found =
            Transcription { within: &missing.concat(), ..all }.run(&self.speech.worker, &screener, &transcriber)?;
        let mut rest = &found[..];
        for passage in missing {
            let end = passage[passage.len() - 1].end + transcription::SLIGHT_CUT / 2.0;
            let own;
            (own, rest) = rest.split_at(rest.partition_point(|phrase| phrase.span.middle() < end));
            self.cache.put(CACHE_KIND, &key(passage), &own)?;
        }
        phrases.extend(found);
        phrases.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        Ok(phrases)
    }

    /// Tries Whisper on the GPU. Returns `None` in a build without a GPU back end, and until the rough model is on
    /// disk.
    pub(crate) fn try_gpu(&self) -> Option<Result<String>> {
        let model = self.speech.model_for(AsrQuality::Rough).ok().filter(|_| whisper::is_built_for_gpu())?;
        let tried = Recogniser::on_gpu(&self.speech.worker, model.on_disk()?, &Job::unwatched());
        let unused = |error: Error| Error::Unavailable(message!("media.whisper.gpu_unused", reason = error.message()));
        Some(tried.map(|_| "works".to_owned()).map_err(unused))
    }

    /// The models in use, and what this machine has of each.
    pub fn speech_models(&self) -> Vec<(String, Stored)> {
        let describe = |quality| match self.speech.model_for(quality) {
            Ok(model) => (model.name(), model.stored()),
            Err(error) => (self.speech.model.clone().unwrap_or_default(), Stored::Unusable(error.to_string())),
        };
        let mut models = vec![describe(AsrQuality::Rough), describe(AsrQuality::Fine)];
        models.dedup();
        models
    }
}
