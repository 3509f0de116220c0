//! The one place through which a policy reaches anything that can differ between two runs.
//!
//! Asking for an effect records it and waits. The `driver` then hands out answers one at a time, from the log while it
//! has them and live after that, and lets the policy run until it is stuck again. So parallel work replays.

mod admission;
mod amendments;
mod approvals;
mod branching;
mod budget;
mod callbacks;
mod driver;
mod earlier;
mod journal;
mod listing;
mod live;
mod models;
mod questions;
mod recall;
mod recheck;
mod report_builder;
mod review;
mod routines;
mod running;
mod scope;
mod state;
mod thread;
mod values;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use futures_channel::oneshot;
use serde::Serialize;
use serde_json::Value;

use crate::{Agent, CallId, Error, ErrorKind, Masks, Outcome, Payload, Registry, Request, ToolCall};
use crate::{ToolError, ToolResult, Turn};
pub(crate) use amendments::Amendments;
pub(crate) use driver::drive;
pub(crate) use earlier::EarlierTurns;
use journal::{Journal, Recorded};
pub(crate) use journal::{Mode, ReplayMismatch};
use listing::ToolListSnapshot;
pub(crate) use live::LiveRun;
pub use models::Prompt;
pub(crate) use running::Breaker;
use scope::CallScope;
use state::{EffectRequest, OpenEffect, State};
pub(crate) use thread::{Thread, Transcript};

/// A policy's view of its turn.
#[derive(Clone)]
pub struct Gate {
    agent: Arc<Agent>,
    earlier: Arc<EarlierTurns>,
    /// The tools that the turn began with, which lead to the later ones.
    tool_list: Arc<ToolListSnapshot>,
    /// The session's masked values. A replay has none.
    masks: Option<Masks>,
    number: u32,
    request: Arc<Request>,
    /// The request as the guardrails left it.
    reviewed: Arc<OnceLock<Request>>,
    state: Arc<Mutex<State>>,
    scope: CallScope,
}

/// The answer to an effect, with the id by which a [`Failure`](crate::Failure) can blame it.
#[derive(Debug, Clone, PartialEq)]
pub struct Answered<T> {
    pub id: CallId,
    pub value: T,
}

/// Why the policy is dropped before its end.
#[derive(Debug)]
pub(crate) enum Stop {
    /// The turn ends like this.
    Halt(Outcome),
    Diverged(Box<ReplayMismatch>),
    /// A resume found that the policy no longer does what the log holds, and starts over without that part.
    Rewound,
    /// A replay reached the end of an unfinished turn.
    LogEnded,
    Broken(Error),
}

impl Gate {
    pub fn request(&self) -> &Request {
        self.reviewed.get().unwrap_or(&self.request)
    }

    pub fn earlier_turns(&self) -> &[Turn] {
        &self.earlier.turns
    }

    /// The agent's current tools. Those that come from a source may change after any tool result.
    pub fn tools(&self) -> &Registry {
        &self.tool_list.latest().tools
    }

    pub fn system_prompt(&self) -> &str {
        self.scope.system_prompt.as_deref().unwrap_or(&self.agent.system_prompt)
    }

    /// Logs a piece of the policy's state, such as its plan, for later turns and for people to read.
    pub fn note(&self, name: &str, state: &impl Serialize) {
        self.state().note(name, serde_json::to_value(state).unwrap_or_default());
    }

    /// What was last noted under this name, in this turn or an earlier one.
    pub fn noted(&self, name: &str) -> Option<Value> {
        let now = self.state().notes.get(name).cloned();
        now.or_else(|| self.earlier.notes.get(name).cloned())
    }

    /// Looks at the calls of this turn that have ended, in the order in which they did.
    pub fn with_finished<T>(&self, look: impl FnOnce(&[(CallId, ToolCall, ToolResult)]) -> T) -> T {
        look(&self.state().finished)
    }

    /// Calls a tool. Calls that wait together start in the order asked: those that only read side by side, any other
    /// alone.
    pub async fn call(&self, call: ToolCall) -> Answered<ToolResult> {
        let (tool, effect) = (call.tool.clone(), self.tools().effect(&call));
        if self.tools().branch_tools().contains(&tool) {
            let refusal =
                ToolError::new(ErrorKind::Denied, format!("only a team opens and adopts branches with {tool}"));
            return self.settle(call, refusal.into()).await;
        }
        let _place = self.scope.wait_in_queue(effect, self.tools().depth(&tool) > 0).await;
        let Answered { id, value } = match self.review_call(call).await {
            Ok(call) => self.call_unless(call, None).await,
            // Its arguments are what was blocked, so they are not repeated.
            Err(reason) => {
                let call = ToolCall { tool, args: serde_json::json!({}) };
                return self.settle(call, ToolError::new(ErrorKind::Denied, reason).into()).await;
            }
        };
        let Some(result) = self.review_result(&tool, &value).await else { return Answered { id, value } };
        let mut state = self.state();
        state.record(Payload::ResultReplaced { id, result: result.clone() });
        let counted = counted_on(self.branch(), &result);
        state.finished.iter_mut().filter(|(made, ..)| *made == id).for_each(|(.., kept)| *kept = counted.clone());
        Answered { id, value: result }
    }

    /// From now on, an `external` call that has already succeeded or been refused gives that result again.
    pub fn forbid_repeats(&self) {
        let mut state = self.state();
        state.unrepeatable = state.finished.len();
    }

    /// Records a call with this result, and does not run it.
    pub async fn settle(&self, call: ToolCall, result: ToolResult) -> Answered<ToolResult> {
        self.call_unless(call, Some(result)).await
    }

    /// Ends the turn like this, from wherever it is.
    pub async fn end<T>(&self, outcome: Outcome) -> T {
        self.halt(Stop::Halt(outcome)).await
    }

    /// Whether the request itself is still before the guardrails.
    pub(crate) fn is_opening(&self) -> bool {
        self.reviewed.get().is_none()
    }

    pub(crate) fn turn_number(&self) -> u32 {
        self.number
    }

    pub(crate) fn memory(&self) -> &dyn crate::Memory {
        self.agent.memory.as_ref()
    }

    async fn call_unless(&self, call: ToolCall, settled: Option<ToolResult>) -> Answered<ToolResult> {
        let effect = self.tools().effect(&call);
        let too_strong = || {
            let why = format!("{} would do more than the tool or member that calls it may", call.tool);
            ToolError::new(ErrorKind::Denied, why).into()
        };
        let settled = settled.or_else(|| (effect > self.scope.max_effect).then(too_strong));
        let answer = self.request_effect(|_, id| {
            let asked = Payload::ToolCall { id, call: call.clone(), effect, branch: self.scope.branch.clone() };
            (asked, EffectRequest::Tool { call: call.clone(), effect, settled })
        });
        match answer.await {
            Payload::ToolResult { id, result } => Answered { id, value: result },
            Payload::CallEntered { id } => self.run_routine(id, call).await,
            other => self.unexpected_answer(&other).await,
        }
    }

    /// Records what `describe` gives and waits for its answer: for ever, if the turn stops first.
    async fn request_effect(&self, describe: impl FnOnce(&mut State, CallId) -> (Payload, EffectRequest)) -> Payload {
        if self.state().is_sealed {
            return std::future::pending().await;
        }
        let (answer, answered) = oneshot::channel();
        {
            let mut state = self.state();
            let id = CallId(state.asked);
            state.asked += 1;
            let (payload, want) = describe(&mut state, id);
            if let Some(Recorded { seq, differs }) = state.record(payload) {
                if let EffectRequest::Model(prepared) = &want {
                    state.threads.entry(prepared.thread.clone()).or_default().is_unlogged |= differs;
                }
                let open = OpenEffect { want, scope: self.scope.clone(), seq, is_running: false, answer };
                state.open.insert(id, Box::new(open));
            }
        }
        match answered.await {
            Ok(payload) => payload,
            Err(oneshot::Canceled) => std::future::pending().await,
        }
    }

    /// Ends the turn from within the policy's future.
    async fn halt<T>(&self, stop: Stop) -> T {
        if !self.state().is_sealed {
            self.state().stop.get_or_insert(stop);
        }
        std::future::pending().await
    }

    async fn unexpected_answer<T>(&self, answer: &Payload) -> T {
        self.halt(Stop::Broken(Error::BadInput(format!("the log answers an effect with the wrong kind: {answer:?}"))))
            .await
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A result as the turn as a whole sees it: a branch's operations are not yet the session's.
fn counted_on(branch: Option<&str>, result: &ToolResult) -> ToolResult {
    let operations = if branch.is_some() { Vec::new() } else { result.operations.clone() };
    ToolResult { operations, ..result.clone() }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Broken(error)
    }
}
