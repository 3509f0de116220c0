//! Model providers: streaming Chat Completions, Responses and Anthropic Messages behind the harness's [`Model`].
//!
//! A codec turns a request into bytes and bytes into a reply, and does no I/O. The transport moves those bytes.
//! Wrappers add retries, a rate limit, a circuit breaker, a cache and a fallback. What sets one provider apart from
//! the next is data, in `data/`.
//!
//! ```
//! let config: clipwright_models::ModelConfig = "ollama:qwen3:8b".parse()?;
//! let model = clipwright_models::build(&config, "cache".as_ref())?;
//! assert_eq!(model.info().name, "ollama:qwen3:8b");
//! # Ok::<(), String>(())
//! ```

mod codec;
mod config;
mod endpoint;
mod fault;
mod flag;
mod key;
mod profile;
mod transport;
mod wrappers;

use std::path::Path;
use std::sync::Arc;

use clipwright_harness::Model;

pub use crate::config::{Api, BreakerParams, ModelConfig, ModelParams, Prices, RetryParams, StructuredOutput};
pub use crate::endpoint::Endpoint;
pub use crate::key::{Key, KeySource};
use crate::profile::Profile;
use crate::transport::HttpModel;
pub use crate::wrappers::forget_replies;
use crate::wrappers::{Breaker, Cached, Fallback, RateLimited, Retrying};

/// The values that [`ModelConfig::provider`] may have.
pub fn providers() -> Vec<&'static str> {
    Profile::all().iter().map(|profile| profile.name.as_str()).collect()
}

/// The environment variables that the model and its fallbacks read keys from.
pub fn key_variables(config: &ModelConfig) -> Vec<String> {
    let mut variables = Vec::new();
    for config in std::iter::successors(Some(config), |config| config.params.fallback.as_deref()) {
        let profile = Profile::named(&config.provider);
        let endpoint = profile.and_then(|profile| Endpoint::new(profile, profile.protocol, &config.params));
        let variable = endpoint.ok().and_then(|endpoint| endpoint.key).map(|key| key.variable);
        variables.extend(variable.filter(|variable| !variables.contains(variable)));
    }
    variables
}

/// Touches neither network nor disk and reads no key, so a session replays without them.
pub fn build(config: &ModelConfig, cache_folder: &Path) -> Result<Arc<dyn Model>, String> {
    let params = &config.params;
    let profile = Profile::named(&config.provider)?;
    params.check()?;
    let http = HttpModel::new(profile, params)?;
    let identity = http.identity();

    let mut model: Arc<dyn Model> = Arc::new(http);
    if let Some(per_minute) = params.requests_per_minute {
        model = Arc::new(RateLimited::new(model, per_minute));
    }
    model = Arc::new(Retrying::new(model, params.retry));
    model = Arc::new(Breaker::new(model, params.breaker));
    if params.cache {
        model = Arc::new(Cached::new(model, identity, cache_folder));
    }
    if let Some(fallback) = &params.fallback {
        let fallback = build(fallback, cache_folder).map_err(|problem| format!("in `fallback`: {problem}"))?;
        model = Arc::new(Fallback::new(model, fallback));
    }
    Ok(model)
}
