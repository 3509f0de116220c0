//! A tool made of a function. Its argument struct's doc comments are its schema.

use std::sync::Arc;
use std::time::{Duration, Instant};

use clipwright_harness::{Effect, Tool, ToolContext, ToolError, ToolResult, ToolSpec, async_trait};
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::off_thread;

/// A tool stops itself at its limit and says why. The gate's time-out comes this much later, for one that cannot.
const GRACE: Duration = Duration::from_secs(10);

/// One of the ready-made tools.
pub struct Function {
    pub(crate) spec: ToolSpec,
    effect: fn(&Value) -> Effect,
    limit: Duration,
    pub(crate) keeps_branches: bool,
    pub(crate) preview: Option<Box<Preview>>,
    run: Box<Run>,
}

type Preview = dyn Fn(&Value, &Call) -> Option<String> + Send + Sync;
type Run = dyn Fn(Value, Call) -> BoxFuture<'static, Result<ToolResult, ToolError>> + Send + Sync;

/// One call, with the time that it has.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) context: ToolContext,
    pub(crate) limit: Duration,
    started: Instant,
}

impl Function {
    /// `run` may block. The tool only reads, until `effect` is set.
    pub(crate) fn new<Args: DeserializeOwned + JsonSchema + Send + 'static>(
        name: &str,
        limit: Duration,
        run: impl Fn(Args, &Call) -> Result<ToolResult, ToolError> + Send + Sync + 'static,
    ) -> Self {
        let run = Arc::new(run);
        Self::awaiting(name, limit, move |args, call| {
            let run = Arc::clone(&run);
            off_thread(move || run(args, &call))
        })
    }

    pub(crate) fn awaiting<Args: DeserializeOwned + JsonSchema + Send + 'static, Running>(
        name: &str,
        limit: Duration,
        run: impl Fn(Args, Call) -> Running + Send + Sync + 'static,
    ) -> Self
    where
        Running: Future<Output = Result<ToolResult, ToolError>> + Send + 'static,
    {
        let run: Box<Run> = Box::new(move |args, call| {
            let running = parsed(args).map(|args| run(args, call));
            Box::pin(async { running?.await })
        });
        Self {
            spec: ToolSpec::of::<Args>(name),
            effect: |_| Effect::Reads,
            limit,
            keeps_branches: false,
            preview: None,
            run,
        }
    }

    pub(crate) fn with_effect(self, effect: fn(&Value) -> Effect) -> Self {
        Self { effect, ..self }
    }
}

#[async_trait]
impl Tool for Function {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn effect(&self, args: &Value) -> Effect {
        (self.effect)(args)
    }

    fn timeout(&self) -> Option<Duration> {
        Some(self.limit.saturating_add(GRACE))
    }

    fn keeps_branches(&self) -> bool {
        self.keeps_branches
    }

    fn preview(&self, args: &Value, context: ToolContext) -> Option<String> {
        self.preview.as_ref()?(args, &Call { context, limit: self.limit, started: Instant::now() })
    }

    async fn call(&self, args: Value, context: ToolContext) -> ToolResult {
        let call = Call { context, limit: self.limit, started: Instant::now() };
        (self.run)(args, call).await.unwrap_or_else(ToolResult::from)
    }
}

impl Call {
    /// The same call with another time limit, counted from the call's start.
    pub(crate) fn within(self, limit: Duration) -> Self {
        Self { limit, ..self }
    }

    pub(crate) fn must_stop(&self) -> bool {
        self.context.is_cancelled() || self.started.elapsed() > self.limit
    }
}

pub(crate) fn parsed<Args: DeserializeOwned>(args: Value) -> Result<Args, ToolError> {
    serde_json::from_value(args).map_err(|error| ToolError::bad_input(error.to_string()))
}

pub(crate) fn answer(content: impl Into<String>, data: impl Into<Value>) -> ToolResult {
    ToolResult { content: content.into(), data: data.into(), ..ToolResult::default() }
}
