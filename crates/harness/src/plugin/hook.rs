//! Hooks watch a run, and as guardrails they judge what passes through it.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Delta, Event, Gate, SessionId};

#[async_trait]
pub trait Hook: Send + Sync {
    /// The stages at which [`Self::review`] is asked. While any hook reviews output or answers, text is not streamed
    /// before its verdict.
    fn stages(&self) -> &[Stage] {
        &[]
    }

    /// Runs in replays too, so like a policy it does no I/O except through the gate.
    async fn review(&self, _subject: Subject<'_>, _gate: &Gate) -> Verdict {
        Verdict::Allow
    }

    /// Called once, before a run's first event, with the events that the session already had. They are masked.
    fn on_earlier_events(&self, _session: &SessionId, _events: &[Event]) {}

    /// Called with each live event once it is on disk.
    fn on_event(&self, _session: &SessionId, _event: &Event) {}

    /// Whether [`Self::on_event`] is shown masked values, as the user is. No hook is shown a key from the environment.
    fn sees_values(&self) -> bool {
        false
    }

    /// Called with a tool's progress. Progress is not logged.
    fn on_progress(&self, _progress: Progress<'_>) {}

    /// Called with the text that a model says to the user, as it comes. Deltas are not logged.
    fn on_delta(&self, _delta: Delta<'_>) {}
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    /// The user's request, and answers to questions.
    Input,
    /// A tool call's arguments, as JSON.
    Call,
    /// A tool's result, before a model sees it.
    Result,
    /// Any text for the user, the answer too.
    Output,
    /// The answer.
    Answer,
    /// The moment when a model says that it is done. Only `redo` has an effect here.
    Completion,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Subject<'a> {
    pub stage: Stage,
    pub text: &'a str,
    /// The tool of a call or a result.
    pub tool: Option<&'a str>,
}

/// The text is the reason, except in a rewrite, where it takes the subject's place.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "verdict", content = "text", rename_all = "snake_case")]
pub enum Verdict {
    Allow,
    /// The warning is logged, and nothing else happens.
    Warn(String),
    Rewrite(String),
    /// Sends an answer back to the model for correction. Where that cannot be done, it blocks.
    Redo(String),
    /// A blocked call or result becomes an error that the model sees. Anything else that is blocked ends the turn.
    Block(String),
}

/// `done` and `total` share a unit.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Progress<'a> {
    /// A short phrase for a person.
    pub stage: &'a str,
    pub done: f64,
    pub total: f64,
}
