//! A tool made of a blocking function. Its argument struct's doc comments are its schema.

use std::sync::Arc;
use std::time::{Duration, Instant};

use clipwright_harness::{Effect, Tool, ToolContext, ToolError, ToolResult, ToolSpec, async_trait, schema_of};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::off_thread;

/// A tool stops itself at its limit and says why. The gate's time-out comes this much later, for one that cannot.
pub(crate) const GRACE: Duration = Duration::from_secs(10);

pub(crate) struct Function {
    pub(crate) spec: ToolSpec,
    effect: Effect,
    limit: Duration,
    run: Arc<Run>,
}

type Run = dyn Fn(Value, &Call) -> Result<ToolResult, ToolError> + Send + Sync;

/// One call, with the time that it has.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) context: ToolContext,
    pub(crate) limit: Duration,
    started: Instant,
}

impl Function {
    pub(crate) fn new<Args: DeserializeOwned + JsonSchema>(
        name: &str,
        effect: Effect,
        limit: Duration,
        run: impl Fn(Args, &Call) -> Result<ToolResult, ToolError> + Send + Sync + 'static,
    ) -> Self {
        let run = Arc::new(move |args, call: &Call| run(parsed(args)?, call));
        Self { spec: spec_of::<Args>(name), effect, limit, run }
    }
}

#[async_trait]
impl Tool for Function {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn effect(&self, _args: &Value) -> Effect {
        self.effect
    }

    fn timeout(&self) -> Option<Duration> {
        Some(self.limit.saturating_add(GRACE))
    }

    async fn call(&self, args: Value, context: ToolContext) -> ToolResult {
        let (run, call) = (Arc::clone(&self.run), Call::new(context, self.limit));
        off_thread(move || run(args, &call)).await.unwrap_or_else(ToolResult::from)
    }
}

impl Call {
    pub(crate) fn new(context: ToolContext, limit: Duration) -> Self {
        Self { context, limit, started: Instant::now() }
    }

    pub(crate) fn must_stop(&self) -> bool {
        self.context.is_cancelled() || self.started.elapsed() > self.limit
    }
}

pub(crate) fn spec_of<Args: JsonSchema>(name: &str) -> ToolSpec {
    let mut parameters = schema_of::<Args>();
    let description = parameters.as_object_mut().and_then(|schema| schema.shift_remove("description"));
    let description = description.as_ref().and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
    ToolSpec { name: name.to_owned(), description, parameters }
}

pub(crate) fn parsed<Args: DeserializeOwned>(args: Value) -> Result<Args, ToolError> {
    serde_json::from_value(args).map_err(|error| ToolError::bad_input(error.to_string()))
}

pub(crate) fn answer(content: impl Into<String>, data: impl Into<Value>) -> ToolResult {
    ToolResult { content: content.into(), data: data.into(), ..ToolResult::default() }
}
