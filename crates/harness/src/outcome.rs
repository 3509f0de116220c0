//! How a turn ends.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{CallId, ErrorKind};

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
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Completed,
    Failed,
    /// For an answer, an approval or a callback.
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

    pub(crate) fn of(status: Status, output: impl Into<String>) -> Self {
        Self { status, output: output.into(), failure: None, asks_approval: false, callback_due: None }
    }
}

impl Failure {
    /// One that no call is to blame for.
    pub fn of(kind: ErrorKind) -> Self {
        Self { kind, call: None }
    }
}

impl Status {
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
