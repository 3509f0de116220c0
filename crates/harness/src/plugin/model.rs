//! Language models, and the conversation as every provider's codec sees it.

use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::text::tokens_in;
use crate::{Requester, ToolSpec};

/// A language model. It is reached through the gate, which records both request and reply. A call is cancelled by
/// dropping it.
#[async_trait]
pub trait Model: Send + Sync {
    fn info(&self) -> ModelInfo;

    /// `on_delta` sees the reply as it arrives.
    async fn complete(&self, request: ModelRequest<'_>, on_delta: OnDelta<'_>) -> Result<ModelReply, ModelError>;
}

/// What a model is asked to do. An agent may have a model for each; the one that acts stands in for the others.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Plan,
    Act,
    Summarise,
    Judge,
}

pub type OnDelta<'a> = &'a (dyn Fn(Delta<'_>) + Send + Sync);

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelInfo {
    /// The model's name, as `provider:name`.
    pub name: String,
    /// Tokens of input and output together.
    pub window: u64,
    pub takes_images: bool,
    /// The cost of one token of input, and of one of output; zero if unknown.
    pub prices: [f64; 2],
}

/// The history is always valid: every call has its result next, and ids are unique and not empty.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct ModelRequest<'a> {
    /// The system prompt, which may be empty.
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolSpec],
    /// A JSON Schema that the reply's text must fit.
    pub schema: Option<&'a Value>,
    /// The most output tokens that the budget has left, once that is few enough to matter.
    pub output_limit: Option<u64>,
    /// Whom the call is for. A cache may use it; it is never sent to the provider. `None` outside a session.
    pub requester: Option<&'a Requester>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Image>,
    },
    Assistant(Said),
    Tool {
        /// The [`RequestedCall::id`] that it answers.
        id: String,
        text: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    /// The MIME type, such as `image/jpeg`.
    pub media_type: String,
    pub base64: String,
}

/// What a model said in one reply.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Said {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<RequestedCall>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning: Option<Opaque>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RequestedCall {
    /// The call's id. In a reply it is as the provider sent it, and may be empty or repeated. The harness repairs it
    /// for the history.
    pub id: String,
    pub tool: String,
    /// The arguments: always an object, and an empty one if the call is `unusable`.
    pub args: Value,
    /// Why the call must not run: it was cut off, or its arguments were no JSON object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unusable: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub extra: Option<Opaque>,
}

/// Reasoning or a signature, which goes back untouched to the model that made it, and to no other.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Opaque {
    /// The [`ModelInfo::name`] of the model that made it.
    pub model: String,
    pub value: Value,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ModelReply {
    #[serde(flatten)]
    pub said: Said,
    pub finish: Finish,
    /// The tokens used; all zero if the provider reported none.
    pub usage: TokenUsage,
    /// The [`ModelInfo::name`] of the model that answered, which may be a fallback.
    pub model: String,
}

/// Whether there are calls to run is told by [`Said::calls`], never by this.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    #[default]
    Stop,
    /// The output limit cut it off.
    Length,
    /// The provider wants the same history sent again with this reply on its end.
    Pause,
    /// The model or the provider's filter refused.
    Refusal,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TokenUsage {
    /// All input tokens, cached or not.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of the input that was read from the provider's cache.
    pub cached_tokens: u64,
    /// The cost in the currency of the configured prices; `None` without prices.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Delta<'a> {
    Text(&'a str),
    Reasoning(&'a str),
    /// The call is being tried again; forget what came so far.
    Reset,
}

/// A failed model call, with variants named for what the caller does next. No message holds a key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ModelError {
    /// Send less. `window` is the limit in tokens, if the provider named it.
    #[error("{message}")]
    ContextFull { message: String, window: Option<u64> },
    /// Try again later: a rate limit, an overload, a broken connection or stream.
    #[error("{message}")]
    Retry { message: String, after: Option<Duration> },
    /// Someone must pay first.
    #[error("{message}")]
    QuotaGone { message: String },
    /// Someone must change the key, the model's name or the request first.
    #[error("{message}")]
    Rejected { message: String },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }

    pub fn assistant(text: impl Into<String>) -> Self {
        Self::Assistant(Said { text: text.into(), ..Said::default() })
    }

    /// An estimate.
    pub(crate) fn tokens(&self) -> u64 {
        const FRAMING: u64 = 8;
        const IMAGE: u64 = 1600;
        FRAMING
            + match self {
                Self::User { text, images } => tokens_in(text) + IMAGE * images.len() as u64,
                Self::Tool { text, .. } => tokens_in(text),
                Self::Assistant(said) => tokens_in(&serde_json::to_string(said).unwrap_or_default()),
            }
    }
}

impl TokenUsage {
    pub fn total(self) -> u64 {
        self.input_tokens + self.output_tokens
    }
}

impl std::ops::AddAssign for TokenUsage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens += more.input_tokens;
        self.output_tokens += more.output_tokens;
        self.cached_tokens += more.cached_tokens;
        self.cost = [self.cost, more.cost].into_iter().flatten().reduce(|sum, cost| sum + cost);
    }
}
