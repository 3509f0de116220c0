//! How a turn ends.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Approval, CallId, ErrorKind};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub status: Status,
    /// The reply, the question, or what went wrong.
    pub output: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// The turn waits for a yes or a no.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub asks_approval: bool,
    /// The turn waits for a tool to call back, until then at the latest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub callback_due: Option<Timestamp>,
    /// What that yes or no is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approval: Option<Box<Approval>>,
    /// The calls that the turn's end cut off, and that may have taken effect.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outcome_unknown: Vec<CallId>,
    /// The other calls that it cut off. They only read or can be repeated, so nothing of them counts.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stopped: Vec<CallId>,
}

/// What became of a call that has no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Unfinished {
    /// The tool got it, and it may have taken effect.
    OutcomeUnknown,
    /// The tool got it, but it only reads or can be repeated, so nothing of it counts.
    Stopped,
    /// The tool never got it.
    NotRun,
    /// It goes on when the turn does.
    Waiting,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Completed,
    Failed,
    /// The turn waits for an answer, an approval or a callback.
    Waiting,
    Cancelled,
    Paused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: ErrorKind,
    /// The tool or model call whose result ended the turn. Resuming tries it again.
    pub call: Option<CallId>,
}

impl Outcome {
    pub fn completed(reply: impl Into<String>) -> Self {
        Self::of(Status::Completed, reply)
    }

    pub fn failed(message: impl Into<String>, failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::of(Status::Failed, message) }
    }

    /// What the turn waits for a person to answer.
    pub fn question(&self) -> Option<&str> {
        (self.status == Status::Waiting && self.callback_due.is_none()).then_some(&self.output)
    }

    /// What became of a call of this turn that has no result.
    pub fn unfinished(&self, call: CallId) -> Unfinished {
        if self.outcome_unknown.contains(&call) {
            Unfinished::OutcomeUnknown
        } else if self.stopped.contains(&call) {
            Unfinished::Stopped
        } else if self.status.is_suspended() {
            Unfinished::Waiting
        } else {
            Unfinished::NotRun
        }
    }

    pub(crate) fn of(status: Status, output: impl Into<String>) -> Self {
        Self {
            status,
            output: output.into(),
            failure: None,
            asks_approval: false,
            callback_due: None,
            approval: None,
            outcome_unknown: Vec::new(),
            stopped: Vec::new(),
        }
    }
}

impl Failure {
    /// A failure that no call is to blame for.
    pub fn of(kind: ErrorKind) -> Self {
        Self { kind, call: None }
    }
}

impl Status {
    /// Whether the turn is expected to go on.
    pub(crate) fn is_suspended(self) -> bool {
        matches!(self, Self::Waiting | Self::Paused)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Waiting => "waiting",
            Self::Cancelled => "cancelled",
            Self::Paused => "paused",
        }
    }
}
