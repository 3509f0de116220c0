//! The `model:` value of an agent file. It is logged, so nothing that holds a key gets past reading it.

use std::num::NonZeroU32;
use std::time::Duration;

use clipwright_harness::Period;
use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::{endpoint, key};

/// A language model and how to reach it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelConfig {
    /// Whose API it is; `compatible` is any other server that speaks Chat Completions.
    #[schemars(extend("enum" = crate::providers()))]
    pub provider: String,
    pub params: ModelParams,
}

/// Which model, where, and how to call it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["model"]))]
pub struct ModelParams {
    /// The provider's name for the model.
    pub model: String,
    /// Such as `http://127.0.0.1:8000/v1`. By default the provider's own address.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "url_without_key")]
    pub base_url: Option<String>,
    /// The environment variable that holds the key. By default the vendor's, for its own host or loopback only.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "variable_name")]
    pub api_key_env: Option<String>,
    /// Which of OpenAI's APIs to speak. By default `responses` at OpenAI's own host, and elsewhere `chat` until the
    /// server asks for the other.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api: Option<Api>,
    /// Higher is more varied. By default the provider decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    /// The share of probability to sample from, 0 to 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_p: Option<f64>,
    /// The most tokens in one reply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_output_tokens: Option<NonZeroU32>,
    /// Tokens of input and output together.
    pub window: u64,
    /// Whether the model takes images. By default true for openai, anthropic and gemini.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<bool>,
    /// Turns reasoning on or off. By default the provider decides.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking: Option<bool>,
    /// How hard to reason, in the provider's words, such as `low` or `high`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_effort: Option<String>,
    /// The most tokens to reason with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinking_budget: Option<u32>,
    /// How a reply is held to a schema. By default the best way that the provider is known to have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured_output: Option<StructuredOutput>,
    /// Merged into each request, object by object; `null` removes a field.
    #[serde(skip_serializing_if = "Map::is_empty", deserialize_with = "body_without_key")]
    pub extra_body: Map<String, Value>,
    /// Without prices no cost is reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prices: Option<Prices>,
    /// How long the server may send nothing at all.
    pub idle_timeout: Period,
    /// How long the server may send nothing but keep-alives.
    pub queue_timeout: Period,
    pub retry: RetryParams,
    /// Spaces requests evenly, retries included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests_per_minute: Option<NonZeroU32>,
    pub breaker: BreakerParams,
    /// Answers a repeated request from disk.
    pub cache: bool,
    /// Asked when this model fails for any reason but a full context.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<Box<ModelConfig>>,
}

/// One of OpenAI's two APIs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Api {
    /// Chat Completions.
    Chat,
    /// Responses.
    Responses,
}

/// How a reply is held to a JSON Schema.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StructuredOutput {
    /// The server takes the schema and shows it to the model.
    JsonSchema,
    /// The server enforces the schema without showing it to the model, so it goes in the prompt too.
    Grammar,
    /// The server enforces JSON; the schema goes in the prompt.
    JsonObject,
    /// The schema goes in the prompt only.
    #[default]
    Prompt,
}

/// Per million tokens, in any one currency.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    /// Input read from the provider's prompt cache. By default `input`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_input: Option<f64>,
    /// Input written to the provider's prompt cache. By default `input`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
}

/// For rate limits, overloads, time-outs and broken streams.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RetryParams {
    /// Tries in all, the first included.
    pub attempts: u32,
    /// The first wait, which then doubles.
    pub first_delay: Period,
    /// The longest wait. A provider that asks for a longer one is given up on.
    pub max_delay: Period,
}

/// Stops calling a model that is down.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BreakerParams {
    /// Calls in a row that must fail, each after its retries.
    pub failures: u32,
    /// How long calls then fail at once, before one is let through.
    pub cooldown: Period,
}

impl Default for ModelParams {
    fn default() -> Self {
        Self {
            model: String::new(),
            base_url: None,
            api_key_env: None,
            api: None,
            temperature: None,
            top_p: None,
            max_output_tokens: None,
            window: 128_000,
            images: None,
            thinking: None,
            reasoning_effort: None,
            thinking_budget: None,
            structured_output: None,
            extra_body: Map::new(),
            prices: None,
            // Hidden reasoning, and reading a long prompt on a CPU, are silent for minutes.
            idle_timeout: Period::seconds(5 * 60),
            // DeepSeek queues a request for up to ten minutes.
            queue_timeout: Period::seconds(11 * 60),
            retry: RetryParams::default(),
            requests_per_minute: None,
            breaker: BreakerParams::default(),
            cache: false,
            fallback: None,
        }
    }
}

impl Default for RetryParams {
    fn default() -> Self {
        Self { attempts: 5, first_delay: Period(Duration::from_millis(500)), max_delay: Period::seconds(60) }
    }
}

impl Default for BreakerParams {
    fn default() -> Self {
        Self { failures: 3, cooldown: Period::seconds(30) }
    }
}

impl ModelParams {
    pub(crate) fn check(&self) -> Result<(), String> {
        let prices = self.prices.iter().flat_map(|all| {
            [Some(all.input), Some(all.output), all.cached_input, all.cache_write].into_iter().flatten()
        });
        let is_amount = |number: f64| number.is_finite() && number >= 0.0;
        let needs = [
            (!self.model.trim().is_empty(), "`model` must name a model, as the provider spells it"),
            (self.temperature.is_none_or(is_amount), "`temperature` must be 0 or more"),
            (self.top_p.is_none_or(|share| (0.0..=1.0).contains(&share)), "`top_p` must be from 0 to 1"),
            (self.window > 0, "`window` must be 1 or more"),
            (prices.into_iter().all(is_amount), "`prices` must be 0 or more"),
            (!self.idle_timeout.0.is_zero(), "`idle_timeout` must be longer than 0s"),
            (!self.queue_timeout.0.is_zero(), "`queue_timeout` must be longer than 0s"),
            (self.retry.attempts > 0, "`retry.attempts` counts the first try, so it must be 1 or more"),
            (self.breaker.failures > 0, "`breaker.failures` must be 1 or more"),
        ];
        match needs.into_iter().find(|(met, _)| !met) {
            Some((_, need)) => Err(need.into()),
            None => check_extra_body(&self.extra_body),
        }
    }
}

fn check_extra_body(body: &Map<String, Value>) -> Result<(), String> {
    for field in body.keys() {
        match field.to_lowercase().replace(['_', '-'], "").as_str() {
            "apikey" | "xapikey" | "authorization" => return Err(format!("`extra_body` holds a key; {}", key::ADVICE)),
            "messages" | "system" | "tools" | "input" | "instructions" => {
                return Err(format!("the agent sets `{field}`; take it out of `extra_body`"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn url_without_key<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let url = Option::<String>::deserialize(deserializer)?;
    url.as_deref().map(endpoint::parse_url).transpose().map_err(D::Error::custom)?;
    Ok(url)
}

fn variable_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let name = Option::<String>::deserialize(deserializer)?;
    name.as_deref().map(key::check_variable_name).transpose().map_err(D::Error::custom)?;
    Ok(name)
}

fn body_without_key<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Map<String, Value>, D::Error> {
    let body = Map::deserialize(deserializer)?;
    check_extra_body(&body).map_err(D::Error::custom)?;
    Ok(body)
}
