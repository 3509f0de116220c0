//! The video agent.
//!
//! ```no_run
//! use clipwright::video::Job;
//! use clipwright::{Catalogue, Config, Controls, SessionId};
//!
//! # async fn cut() -> Result<(), Box<dyn std::error::Error>> {
//! let agent = Catalogue::new("/srv/clipwright".into()).build(&Config::video())?;
//! let job = Job { folder: std::env::current_dir()?, footage: vec!["vlog.mp4".into()], ..Job::default() };
//! let request = job.request("a 30-second highlight with subtitles")?;
//! println!("{}", agent.run(&SessionId::random(), request, Controls::default()).await?.output);
//! # Ok(())
//! # }
//! ```

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

pub use clipwright_editor::{Editing, Job, Within};
use clipwright_editor::{ExportReminder, Services, system_prompt};
use clipwright_harness::policy::Workflow;
pub use clipwright_media::doctor::{Finding, Health};
pub use clipwright_media::render::Encoder;
pub use clipwright_media::speech::serve_worker;
use clipwright_media::speech::{Credentials, Endpoint, SpeechSettings};
use clipwright_media::{MediaEngine, Settings};
use clipwright_memory::EmbeddingParams;
use clipwright_models::KeySource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::config::long_term::{KNOWLEDGE, MEMORY};
use crate::{AgentConfig, BuildContext, Catalogue, Config, Plugin, Toolset};

/// The name of the video tools' provider.
pub const PROVIDER: &str = "video";

/// The video editing tools.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct VideoParams {
    /// A Whisper size such as `medium`, or a folder with a model's files.
    whisper_model: Option<String>,
    /// A server to recognise speech in place of Whisper on this machine. It is sent the sound wherever there is a voice.
    #[serde(skip_serializing_if = "Option::is_none")]
    transcription: Option<TranscriptionParams>,
    /// What encodes the picture: x264 by default. Any other is tried before each render.
    #[serde(skip_serializing_if = "Option::is_none")]
    encoder: Option<Encoder>,
    /// The model that finds a topic in what is said.
    #[serde(skip_serializing_if = "Option::is_none")]
    embeddings: Option<EmbeddingParams>,
    /// False fetches and runs no model of pictures. Moments are then chosen by motion and sound, and nothing can be searched
    /// for.
    #[serde(skip_serializing_if = "Option::is_none")]
    sight: Option<bool>,
}

/// A server with OpenAI's `audio/transcriptions`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct TranscriptionParams {
    /// Such as `http://127.0.0.1:8000/v1`.
    base_url: String,
    /// The server's name for a model that gives times (`verbose_json`).
    model: String,
    /// The environment variable that holds the key. By default OpenAI's, for its own host or loopback only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    api_key_env: Option<String>,
}

#[derive(Debug)]
struct KeyVariable(KeySource);

impl Config {
    /// The agent that runs when no file names another.
    pub fn video() -> Self {
        let tools = [PROVIDER, MEMORY, KNOWLEDGE].map(Plugin::named).into();
        Self::of(AgentConfig {
            name: "clipwright".to_owned(),
            system_prompt: system_prompt(),
            tools,
            ..AgentConfig::default()
        })
    }
}

impl Catalogue {
    /// What this machine has and lacks for editing with this agent's models and encoder.
    pub fn diagnose(&self, config: &Config) -> Vec<Finding> {
        let video = config.agent.tools.iter().find(|tools| tools.provider == PROVIDER);
        let params = video.and_then(|video| serde_json::from_value(serde_json::json!(video.params)).ok());
        let VideoParams { whisper_model, encoder, embeddings, sight, .. } = params.unwrap_or_default();
        let folder = config.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let engine = self.engine(whisper_model, None, folder).with_sight(sight != Some(false));
        let mut findings = engine.encoding_with(encoder.unwrap_or_default()).diagnose();
        let embedders = [
            embeddings.unwrap_or_default().build(folder).ok(),
            self.memory(config).ok().map(|memory| memory.index.embedder),
            self.knowledge(config).ok().map(|knowledge| knowledge.index.embedder),
        ];
        let distinct: BTreeMap<_, _> = embedders.into_iter().flatten().map(|it| (it.name(), it)).collect();
        for (name, stored) in distinct.values().flat_map(|embedder| embedder.local_models()) {
            findings.push(Finding::of_model(&name, stored));
        }
        findings
    }

    pub(crate) fn engine(
        &self,
        whisper_model: Option<String>,
        endpoint: Option<Endpoint>,
        folder: &Path,
    ) -> MediaEngine {
        let in_folder = |model: String| {
            Some(folder.join(&model)).filter(|path| path.is_dir()).map_or(model, |path| path.display().to_string())
        };
        let worker = self.speech_worker.clone().or_else(|| which::which("clipwright").ok()).unwrap_or_default();
        let speech = SpeechSettings { worker, model: whisper_model.map(in_folder), endpoint };
        MediaEngine::new(Settings { analyses: self.home.join("analyses"), speech })
    }
}

impl TranscriptionParams {
    fn endpoint(self) -> Result<Endpoint, String> {
        let place = clipwright_models::Endpoint::for_transcription(Some(self.base_url), self.api_key_env)
            .map_err(|problem| format!("in `transcription`: {problem}"))?;
        if self.model.trim().is_empty() {
            return Err("in `transcription`: `model` is empty; name one as the server spells it".to_owned());
        }
        Ok(Endpoint {
            url: place.url.to_string(),
            model: self.model,
            is_loopback: place.is_loopback(),
            credentials: place.key.map(|source| Arc::new(KeyVariable(source)) as Arc<dyn Credentials>),
        })
    }
}

impl Credentials for KeyVariable {
    fn key(&self) -> Result<Option<String>, String> {
        Ok(self.0.read()?.map(|key| key.reveal().to_owned()))
    }

    fn hide_in(&self, message: &str) -> String {
        self.0.read().ok().flatten().map_or_else(|| message.to_owned(), |key| key.hide_in(message))
    }
}

/// The cues of a subtitle file, for [`Knowledge::add`](crate::memory::Knowledge::add).
pub fn read_transcript(text: &str) -> Result<Vec<(f64, String)>, String> {
    Ok(clipwright_editor::read_cues(text)
        .map_err(|why| why.to_string())?
        .into_iter()
        .map(|cue| (cue.span.start, cue.lines.join("\n")))
        .collect())
}

pub(crate) fn toolset(params: VideoParams, context: &BuildContext<'_>) -> Result<Toolset, String> {
    // A Whisper model is also a flag, which overrides the file and must then keep the sound on this machine.
    let endpoint =
        params.transcription.map(TranscriptionParams::endpoint).transpose()?.filter(|_| params.whisper_model.is_none());
    let embedder = params.embeddings.unwrap_or_default().build(context.folder)?;
    let engine = context
        .catalogue
        .engine(params.whisper_model, endpoint, context.folder)
        .with_sight(params.sight != Some(false));
    let services = Services::new(engine.encoding_with(params.encoder.unwrap_or_default()), embedder);
    let tools = clipwright_editor::tools(&services).map_err(|error| error.to_string())?;
    let workflow = Arc::new(Workflow(Editing));
    Ok(Toolset {
        tools,
        hooks: vec![Arc::new(ExportReminder)],
        workflow: Some((workflow.clone(), workflow)),
        ..Toolset::default()
    })
}
