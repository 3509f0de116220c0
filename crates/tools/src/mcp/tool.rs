//! One of a server's tools.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use clipwright_harness::{Effect, ErrorKind, Tool, ToolContext, ToolError, ToolResult, ToolSpec, async_trait};
use rmcp::model::CallToolRequestParams;
use serde_json::Value;
use tokio::time::timeout;

use super::fault::Fault;
use super::manager::ConnectionManager;
use super::results;
use crate::safety::{AllowedPaths, check_arguments};
use crate::{off_thread, unavailable};

/// The tool keeps its own time-outs, which tell a call that was sent from one that was not. The gate's comes after them.
const MARGIN: Duration = Duration::from_secs(2);

pub(super) struct McpTool {
    pub(super) manager: Arc<ConnectionManager>,
    /// The server's own name for the tool.
    pub(super) own_name: String,
    pub(super) spec: ToolSpec,
    pub(super) effect: Effect,
}

impl McpTool {
    /// A program is given each path as it was checked. A server elsewhere gets the arguments as they came.
    async fn checked(&self, args: Value, context: ToolContext) -> Result<Value, ToolError> {
        let manager = Arc::clone(&self.manager);
        let Some(safety) = manager.params.safety.clone().filter(|safety| safety.has_checked_arguments()) else {
            return Ok(args);
        };
        off_thread(move || {
            let allowed_paths = AllowedPaths::new(&safety, &manager.base, &context);
            let resolved =
                check_arguments(&args, &safety, &allowed_paths, &manager.domains, &context.request().folder)?;
            Ok(if manager.params.url.is_none() { resolved } else { args })
        })
        .await
    }

    async fn attempt(&self, args: Value, context: ToolContext) -> Result<ToolResult, ToolError> {
        let args = self.checked(args, context).await?;
        let (params, server) = (&self.manager.params, &self.manager.params.name);
        let unreachable = |why: String| unavailable(format!("the server {server} cannot be reached: {why}"));
        let connection = self.manager.connection().await.map_err(unreachable)?;
        let request = CallToolRequestParams::new(self.own_name.clone())
            .with_arguments(args.as_object().cloned().unwrap_or_default());
        // Dropping the request tells the server to stop.
        let answer = timeout(params.timeout.0, Box::pin(connection.client.call_tool(request))).await;
        // Word of a change that the call made may come after its result.
        connection.is_stale.store(true, Ordering::Relaxed);
        let fault = match answer {
            Ok(Ok(result)) => match results::read(result, params.most_result_bytes(), &connection.secrets) {
                Some(result) => return Ok(result),
                None => Fault::TooLarge,
            },
            Ok(Err(error)) => error.into(),
            // A slow call is no reason to end the server. If it hangs, the next listing finds that out.
            Err(_) => return Err(self.lost(&format!("the server {server} did not answer within {}", params.timeout))),
        };
        connection.is_broken.fetch_or(matches!(fault, Fault::Unsent(_) | Fault::Lost(_)), Ordering::Relaxed);
        let why = connection.explain(&fault).await;
        Err(match fault {
            Fault::Unsent(_) => unreachable(why),
            Fault::Lost(_) => self.lost(&format!("the server {server} was lost during the call ({why})")),
            Fault::Refused(_) => ToolError::bad_input(why),
            Fault::Failed(_) => ToolError::failed(why),
            Fault::TooLarge => ToolError::failed(format!(
                "{} ran, but its result is over {} and was dropped; ask for less, or raise `max_result_size`",
                self.spec.name, params.max_result_size
            )),
        })
    }

    /// Once the server may have acted on an `external` call, no error may invite a second one.
    fn lost(&self, why: &str) -> ToolError {
        match self.effect {
            Effect::External => ToolError::new(
                ErrorKind::OutcomeUnknown,
                format!("outcome unknown: {why}, and {} is not run twice", self.spec.name),
            ),
            Effect::Reads | Effect::Repeatable => ToolError::new(ErrorKind::Transient, why),
        }
    }
}

#[async_trait]
impl Tool for McpTool {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn effect(&self, _args: &Value) -> Effect {
        self.effect
    }

    fn timeout(&self) -> Option<Duration> {
        let params = &self.manager.params;
        Some(params.start_timeout.0.saturating_add(params.timeout.0).saturating_add(MARGIN))
    }

    async fn call(&self, args: Value, context: ToolContext) -> ToolResult {
        self.attempt(args, context).await.unwrap_or_else(ToolResult::from)
    }
}
