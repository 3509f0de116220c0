//! What a front end shows when a turn ends.

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::Value;

use crate::history::Exchange;
use crate::store::Store;
use crate::{
    Approval, Artifact, ErrorKind, History, Outcome, SessionId, Status, TokenUsage, ToolCall, ToolResult, Turn,
    Unfinished,
};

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
    /// What that yes or no is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval: Option<Box<Approval>>,
}

#[derive(Debug, Clone, Serialize)]
pub struct StepReport {
    pub tool: String,
    pub args: Value,
    /// The result's summary; `None` if the turn ended first.
    pub observation: Option<String>,
    pub error: Option<ErrorKind>,
    /// What became of a call without a result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unfinished: Option<Unfinished>,
    #[serde(skip)]
    pub result: Option<ToolResult>,
    pub duration_ms: Option<i128>,
}

impl Report {
    pub(crate) fn handed_over(session_id: SessionId) -> Self {
        Self {
            session_id,
            status: Status::Paused,
            output: "handed over".to_owned(),
            artifacts: Vec::new(),
            steps: Vec::new(),
            token_usage: TokenUsage::default(),
            tool_calls: 0,
            duration_ms: 0,
            error_kind: None,
            asks_approval: false,
            callback_due: None,
            approval: None,
        }
    }
}

impl Store {
    /// The turn's report; `None` if it has not ended. Files in the session's own folder are not listed.
    pub fn report_of(&self, history: &History, turn: &Turn) -> Option<Report> {
        let outcome = turn.outcome()?.clone();
        let steps = turn.exchanges().into_iter().map(|Exchange { id, call, asked, answer, .. }| {
            let answer = answer.map(|(event, result)| (result.clone(), event.ts.duration_since(asked.ts)));
            StepReport::new(call.clone(), answer.ok_or_else(|| turn.unfinished(id)))
        });
        let made = turn.artifacts().cloned().collect();
        let totals = history.totals(turn.opening.turn);
        let report = self.report_on(&history.session, outcome, steps.collect(), made, totals.token_usage);
        Some(Report { duration_ms: totals.time_at_work.as_millis(), ..report })
    }

    /// Builds the report. The caller fills in the duration.
    pub(crate) fn report_on(
        &self,
        session: &SessionId,
        outcome: Outcome,
        steps: Vec<StepReport>,
        mut made: Vec<Artifact>,
        token_usage: TokenUsage,
    ) -> Report {
        let private = self.folder_path(session);
        made.retain(|artifact| !artifact.path.starts_with(&private));
        Report {
            session_id: session.clone(),
            status: outcome.status,
            output: outcome.output,
            artifacts: made,
            tool_calls: steps.len(),
            steps,
            token_usage,
            duration_ms: 0,
            callback_due: outcome.callback_due,
            asks_approval: outcome.asks_approval,
            approval: outcome.approval,
            error_kind: outcome.failure.map(|failure| failure.kind),
        }
    }
}

impl StepReport {
    pub(crate) fn new(
        ToolCall { tool, args }: ToolCall,
        answer: Result<(ToolResult, SignedDuration), Unfinished>,
    ) -> Self {
        let unfinished = answer.as_ref().err().copied();
        let (result, took) = answer.ok().unzip();
        let unknown = (unfinished == Some(Unfinished::OutcomeUnknown)).then_some(ErrorKind::OutcomeUnknown);
        Self {
            tool,
            args,
            observation: result.as_ref().map(|result| result.content.clone()),
            error: result.as_ref().and_then(|result| Some(result.error.as_ref()?.kind)).or(unknown),
            unfinished,
            result,
            duration_ms: took.map(|took| took.as_millis()),
        }
    }
}
