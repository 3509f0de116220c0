//! What a front end shows when a turn ends.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::store::Store;
use crate::{Artifact, ErrorKind, History, SessionId, Status, TokenUsage, ToolResult, Turn};

#[derive(Debug, Clone, Serialize)]
pub struct Report {
    pub session_id: SessionId,
    pub status: Status,
    pub output: String,
    /// The files that the turn published.
    pub artifacts: Vec<Artifact>,
    pub steps: Vec<StepReport>,
    pub token_usage: TokenUsage,
    pub tool_calls: usize,
    pub duration_ms: u128,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_kind: Option<ErrorKind>,
    /// The turn waits for a yes or a no.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub asks_approval: bool,
    /// The turn waits for a tool to call back, until then at the latest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callback_due: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize)]
pub struct StepReport {
    pub tool: String,
    pub args: Value,
    /// The result's summary; `None` if the turn ended first.
    pub observation: Option<String>,
    pub error: Option<ErrorKind>,
    #[serde(skip)]
    pub result: Option<ToolResult>,
    pub duration_ms: Option<i128>,
}

impl Store {
    /// `None` if the turn has not ended. Files in the session's own folder are not listed.
    pub fn report_of(&self, history: &History, turn: &Turn) -> Option<Report> {
        let private = self.folder_path(&history.session);
        let outcome = turn.outcome()?.clone();
        let steps: Vec<_> = (turn.exchanges().into_iter())
            .map(|exchange| StepReport {
                tool: exchange.call.tool.clone(),
                args: exchange.call.args.clone(),
                observation: exchange.answer.map(|(_, result)| result.content.clone()),
                error: exchange.answer.and_then(|(_, result)| Some(result.error.as_ref()?.kind)),
                result: exchange.answer.map(|(_, result)| result.clone()),
                duration_ms: exchange.answer.map(|(event, _)| event.ts.duration_since(exchange.asked.ts).as_millis()),
            })
            .collect();
        let made = turn.results().flat_map(|result| &result.artifacts);
        Some(Report {
            session_id: history.session.clone(),
            status: outcome.status,
            output: outcome.output,
            artifacts: made.filter(|artifact| !artifact.path.starts_with(&private)).cloned().collect(),
            tool_calls: steps.len(),
            steps,
            token_usage: history.token_usage(turn.opening.turn),
            duration_ms: history.time_at_work(turn.opening.turn).as_millis(),
            callback_due: outcome.callback_due,
            asks_approval: outcome.asks_approval,
            error_kind: outcome.failure.map(|failure| failure.kind),
        })
    }
}
