#![allow(clippy::unwrap_used, reason = "in a test's helper too, a panic is the report")]

mod config;
mod llama_server;
mod server;
mod transport;

use std::sync::{Arc, Mutex};

use clipwright_harness::{Delta, Message, Model, ModelError, ModelReply, ModelRequest};
use clipwright_models::ModelConfig;
use serde_json::{Value, json};

fn config(provider: &str, params: Value) -> Result<ModelConfig, String> {
    serde_json::from_value(json!({"provider": provider, "params": params})).map_err(|error| error.to_string())
}

/// For a model called `m`.
fn model(provider: &str, url: &str, mut params: Value) -> Arc<dyn Model> {
    (params["model"], params["base_url"]) = (json!("m"), json!(url));
    clipwright_models::build(&config(provider, params).unwrap(), "unused".as_ref()).unwrap()
}

fn asking(messages: &[Message]) -> ModelRequest<'_> {
    ModelRequest { messages, ..ModelRequest::default() }
}

/// The outcome, and the text deltas with `!` for a reset.
async fn complete(model: &dyn Model, request: ModelRequest<'_>) -> (Result<ModelReply, ModelError>, Vec<String>) {
    let seen = Mutex::new(Vec::new());
    let on_delta = |delta: Delta<'_>| match delta {
        Delta::Text(text) => seen.lock().unwrap().push(text.to_owned()),
        Delta::Reset => seen.lock().unwrap().push("!".into()),
        Delta::Reasoning(_) => {}
    };
    let outcome = model.complete(request, &on_delta).await;
    (outcome, seen.into_inner().unwrap())
}
