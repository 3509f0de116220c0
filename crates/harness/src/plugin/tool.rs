//! Tools, their calls and their results.

use std::path::PathBuf;
use std::time::Duration;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Image, Routine, ToolContext};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

/// A tool that reads like a function. Every one is a [`Tool`].
#[async_trait]
pub trait TypedTool: Send + Sync {
    const NAME: &'static str;
    const EFFECT: Effect = Effect::External;
    const TIMEOUT: Option<Duration> = Some(DEFAULT_TIMEOUT);
    /// See [`Tool::is_listed`].
    const IS_LISTED: bool = true;
    /// See [`Tool::is_on_demand`].
    const IS_ON_DEMAND: bool = false;
    /// The arguments. This type's doc comment describes the tool, and those of its fields describe the arguments.
    type Args: DeserializeOwned + JsonSchema + Send;
    type Data: Serialize;

    async fn run(&self, args: Self::Args, context: ToolContext) -> Result<Output<Self::Data>, ToolError>;
}

/// A tool whose arguments and results are plain JSON.
#[async_trait]
pub trait Tool: Send + Sync {
    fn spec(&self) -> ToolSpec;

    fn effect(&self, _args: &Value) -> Effect {
        Effect::External
    }

    /// How long a call may take. Then its future is dropped, which must end whatever it started.
    fn timeout(&self) -> Option<Duration> {
        Some(DEFAULT_TIMEOUT)
    }

    /// Whether it keeps something outside the log for each branch, such as a copy of a folder. Then only the gate calls
    /// it, with a [`BranchCall`](crate::BranchCall), and no model is told of it.
    fn keeps_branches(&self) -> bool {
        false
    }

    /// Whether models and users are told of it. One that is not serves a policy's own code.
    fn is_listed(&self) -> bool {
        !self.keeps_branches()
    }

    /// Whether it is seldom needed. Among many such, a model is told only its name until it asks for more.
    fn is_on_demand(&self) -> bool {
        false
    }

    /// What a call would do that its arguments do not show, for the person who is to approve it. It changes nothing, and
    /// the turn stands still meanwhile.
    fn preview(&self, _args: &Value, _context: ToolContext) -> Option<String> {
        None
    }

    /// What the gate runs in place of [`Self::call`]; see [`Registry::add_routine`](crate::Registry::add_routine).
    fn routine(&self) -> Option<&dyn Routine> {
        None
    }

    /// `args` fit the schema in [`Self::spec`].
    async fn call(&self, args: Value, context: ToolContext) -> ToolResult;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub parameters: Value,
}

/// What a call does to the world. This one declaration decides concurrency, approval and what a resume may repeat.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// Changes nothing but caches. Runs beside other such calls.
    Reads,
    /// Changes only the session, or publishes this turn's output whole. Runs alone, and again after a crash.
    Repeatable,
    /// Anything else. Runs alone, needs approval, and is never run twice.
    External,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ToolCall {
    pub tool: String,
    pub args: Value,
}

/// What a [`TypedTool`] returns.
#[derive(Debug, Clone)]
pub struct Output<Data> {
    pub content: String,
    pub data: Data,
    pub operations: Vec<Value>,
    pub artifacts: Vec<Artifact>,
    pub images: Vec<Image>,
}

/// The one envelope that every call ends in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    /// A short summary.
    pub content: String,
    pub data: Value,
    pub error: Option<ToolError>,
    /// Changes to the session's state. Later calls see all of them, in log order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub operations: Vec<Value>,
    /// Files that the call made. If one has gone, a resume makes a repeatable call again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub artifacts: Vec<Artifact>,
    /// Images for a model that takes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub images: Vec<Image>,
    /// The call belongs to a dry run, and was only recorded.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub simulated: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Artifact {
    pub kind: String,
    pub path: PathBuf,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ToolError {
    pub kind: ErrorKind,
    /// One line: the cause and the remedy.
    pub message: String,
}

/// The kind of a tool's failure, named for what the caller does next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    /// Call with other arguments or files.
    BadInput,
    /// The call had no effect, and the same one may work in a moment. The gate tries it again.
    Transient,
    /// Supply what the machine lacks, then make the same call.
    Unavailable,
    /// Do not call again: a hook or the user said no.
    Denied,
    /// Find out by other means whether an `external` call took effect.
    OutcomeUnknown,
    /// Resume with a higher limit.
    OverBudget,
    Failed,
}

impl<Data> Output<Data> {
    pub fn new(content: impl Into<String>, data: Data) -> Self {
        Self { content: content.into(), data, operations: Vec::new(), artifacts: Vec::new(), images: Vec::new() }
    }
}

impl ToolSpec {
    /// The doc comment of `Args` describes the tool, and those of its fields the parameters.
    pub fn of<Args: JsonSchema>(name: &str) -> Self {
        let mut parameters = schema_of::<Args>();
        let description = parameters.as_object_mut().and_then(|schema| schema.shift_remove("description"));
        let description = description.as_ref().and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
        Self { name: name.to_owned(), description, parameters }
    }

    /// A registry does this only when the tool is first called.
    pub fn check_schema(&self) -> crate::Result<()> {
        let unfit = |error| crate::Error::BadInput(format!("{} has a bad schema: {error}", self.name));
        jsonschema::validator_for(&self.parameters).map(drop).map_err(unfit)
    }
}

impl ToolError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    pub fn failed(message: impl ToString) -> Self {
        Self::new(ErrorKind::Failed, message.to_string())
    }
}

impl ToolResult {
    /// The result as text, as a model reads it.
    pub fn text(&self) -> String {
        match &self.data {
            Value::Null => self.content.clone(),
            // Joined, and so of just its size: a conversation keeps it for long.
            Value::String(text) => [self.content.as_str(), text].join("\n"),
            data => [self.content.as_str(), &data.to_string()].join("\n"),
        }
    }

    /// The content and the data of a text that [`Self::text`] made.
    pub(crate) fn parts_of(text: &str) -> (&str, Value) {
        let structured = text.rsplit_once('\n').filter(|(_, last)| last.starts_with(['{', '[']));
        let structured = structured.and_then(|(content, data)| Some((content, serde_json::from_str(data).ok()?)));
        structured
            .or(text.split_once('\n').map(|(content, data)| (content, data.into())))
            .unwrap_or((text, Value::Null))
    }
}

/// The JSON Schema of `T` in one piece, since not every model follows references.
pub fn schema_of<T: JsonSchema>() -> Value {
    let settings = schemars::generate::SchemaSettings::default().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    schema.to_value()
}

impl From<ToolError> for ToolResult {
    fn from(error: ToolError) -> Self {
        Self { content: error.message.clone(), error: Some(error), ..Self::default() }
    }
}

#[async_trait]
impl<T: TypedTool> Tool for T {
    fn spec(&self) -> ToolSpec {
        ToolSpec::of::<T::Args>(T::NAME)
    }

    fn effect(&self, _args: &Value) -> Effect {
        T::EFFECT
    }

    fn timeout(&self) -> Option<Duration> {
        T::TIMEOUT
    }

    fn is_listed(&self) -> bool {
        T::IS_LISTED
    }

    fn is_on_demand(&self) -> bool {
        T::IS_ON_DEMAND
    }

    async fn call(&self, args: Value, context: ToolContext) -> ToolResult {
        let attempt = async {
            let args = serde_json::from_value(args).map_err(|error| ToolError::bad_input(error.to_string()))?;
            let Output { content, data, operations, artifacts, images } = self.run(args, context).await?;
            let data = serde_json::to_value(data).map_err(ToolError::failed)?;
            Ok::<_, ToolError>(ToolResult {
                content,
                data,
                error: None,
                operations,
                artifacts,
                images,
                simulated: false,
            })
        };
        attempt.await.unwrap_or_else(ToolResult::from)
    }
}
