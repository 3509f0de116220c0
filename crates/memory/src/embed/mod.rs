//! Turns texts into vectors whose nearness is that of their meanings.

mod ensemble;
mod local;
mod remote;

use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Result, Stored, Watch};

pub trait Embedder: Send + Sync {
    /// The model's name, which differs for models whose vectors cannot be compared.
    fn name(&self) -> String;

    /// A vector of length 1 for each text. It blocks, and the first call may download a model.
    fn embed(&self, texts: &[String], watch: &dyn Watch) -> Result<Vec<Vec<f32>>>;

    /// Like [`Self::embed`], for asking how alike two sentences are, and not which passage answers a question. These
    /// vectors are compared only with each other.
    fn embed_sentences(&self, texts: &[String], watch: &dyn Watch) -> Result<Vec<Vec<f32>>> {
        self.embed(texts, watch)
    }

    /// The models that it runs on this machine, and what is stored of each. It downloads nothing.
    fn local_models(&self) -> Vec<(String, Stored)> {
        Vec::new()
    }
}

/// The model that compares meanings. By default two multilingual ones on this machine.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct EmbeddingParams {
    /// A BERT or XLM-RoBERTa sentence model on Hugging Face or in a folder; with `base_url`, the server's name for one.
    pub model: Option<String>,
    /// A server with OpenAI's `embeddings`, such as `http://127.0.0.1:11434/v1`. It is sent all that is searched.
    pub base_url: Option<String>,
    /// The environment variable that holds the key. By default OpenAI's, for its own host or loopback only.
    pub api_key_env: Option<String>,
}

impl EmbeddingParams {
    /// Touches nothing outside. A model's folder is looked for from `folder`.
    pub fn build(self, folder: &Path) -> Result<Arc<dyn Embedder>, String> {
        let model = self.model.filter(|model| !model.trim().is_empty());
        let built: Result<Arc<dyn Embedder>, String> = match (self.base_url, model) {
            (Some(url), Some(model)) => {
                remote::RemoteEmbedder::new(url, model, self.api_key_env).map(|it| Arc::new(it) as _)
            }
            (Some(_), None) => Err("`base_url` needs a `model`, such as text-embedding-3-small".to_owned()),
            (None, _) if self.api_key_env.is_some() => Err("`api_key_env` needs a `base_url`".to_owned()),
            (None, Some(name)) => Ok(Arc::new(local::LocalEmbedder { folder: Some(folder.join(&name)), name })),
            (None, None) => Ok(Arc::new(ensemble::Ensemble::default())),
        };
        built.map_err(|problem| format!("in `embeddings`: {problem}"))
    }
}

/// The cosine of two vectors of length 1.
#[inline]
pub fn similarity(left: &[f32], right: &[f32]) -> f32 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}

fn normalised(mut vector: Vec<f32>) -> Vec<f32> {
    let length = similarity(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|number| *number /= length);
    vector
}
