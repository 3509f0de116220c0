//! A server with OpenAI's `embeddings`.

use std::time::Duration;

use clipwright_models::{Endpoint, Key};
use serde::Deserialize;
use serde_json::json;

use super::Embedder;
use crate::words::abridged;
use crate::{Error, Result, Watch};

const TEXTS_PER_CALL: usize = 32;
const TRIES: u32 = 3;
const LONGEST_CALL: Duration = Duration::from_secs(60);

pub(super) struct RemoteEmbedder {
    endpoint: Endpoint,
    model: String,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl RemoteEmbedder {
    pub(super) fn new(base_url: String, model: String, api_key_env: Option<String>) -> Result<Self, String> {
        Ok(Self { endpoint: Endpoint::for_embeddings(Some(base_url), api_key_env)?, model })
    }

    fn ask(&self, texts: &[String], key: Option<&Key>, watch: &dyn Watch) -> Result<Vec<Vec<f32>>> {
        let failed = |why: &str| {
            let why = abridged(&key.map_or_else(|| why.to_owned(), |key| key.hide_in(why)), 200);
            Error::Unavailable(format!("{} gave no embeddings ({why}); check `embeddings`", self.endpoint.url))
        };
        let mut tries = 1;
        let body = loop {
            if watch.is_cancelled() {
                return Err(Error::Cancelled);
            }
            match self.post(texts, key).map_err(|error| failed(&error.to_string()))? {
                (200, body) => break body,
                (429 | 500.., _) if tries < TRIES => std::thread::sleep(Duration::from_millis(500) * tries),
                (status, body) => return Err(failed(&format!("HTTP {status}: {body}"))),
            }
            tries += 1;
        };
        let Answer { mut data } = serde_json::from_str(&body).map_err(|error| failed(&error.to_string()))?;
        let is_usable = |item: &Embedding| {
            item.embedding.iter().all(|number| number.is_finite()) && item.embedding.iter().any(|number| *number != 0.0)
        };
        if data.len() != texts.len() || !data.iter().all(is_usable) {
            return Err(failed("there is not a vector for each text"));
        }
        data.sort_by_key(|item| item.index);
        Ok(data.into_iter().map(|item| super::normalised(item.embedding)).collect())
    }

    fn post(&self, texts: &[String], key: Option<&Key>) -> Result<(u16, String), ureq::Error> {
        // A redirect could take the key and the texts to another host.
        let config = clipwright_inference::hub::client().max_redirects(0).timeout_global(Some(LONGEST_CALL));
        let agent = ureq::Agent::from(if self.endpoint.is_loopback() { config.proxy(None) } else { config }.build());
        let mut request = agent.post(self.endpoint.url.as_str()).content_type("application/json");
        if let Some(key) = key {
            request = request.header("authorization", format!("Bearer {}", key.reveal()));
        }
        let mut response = request.send(json!({"model": self.model, "input": texts}).to_string())?;
        Ok((response.status().as_u16(), response.body_mut().read_to_string()?))
    }
}

impl Embedder for RemoteEmbedder {
    fn name(&self) -> String {
        format!("{}#{}", self.endpoint.url, self.model)
    }

    fn embed(&self, texts: &[String], watch: &dyn Watch) -> Result<Vec<Vec<f32>>> {
        let key = self.endpoint.key.as_ref().map_or(Ok(None), |source| source.read()).map_err(Error::Unavailable)?;
        let parts = texts.chunks(TEXTS_PER_CALL).map(|texts| self.ask(texts, key.as_ref(), watch));
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }
}
