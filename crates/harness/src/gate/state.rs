//! What the gate knows of its turn so far.

use std::collections::{BTreeMap, BTreeSet};

use futures_channel::oneshot;
use serde_json::Value;

use super::journal::{Journal, Recorded};
use super::{CallScope, Stop, Thread, models};
use crate::branches::Branches;
use crate::history::Started;
use crate::{CallId, Effect, ErrorKind, Outcome, Payload, ToolCall, ToolError, ToolResult};

pub(super) struct State {
    pub(super) journal: Journal,
    pub(super) asked: u32,
    /// The unanswered effects. They are boxed, since a map makes room for eleven at once and most turns have one.
    pub(super) open: BTreeMap<CallId, Box<OpenEffect>>,
    pub(super) threads: BTreeMap<String, Thread>,
    /// The operations made in this turn.
    pub(super) operations: Branches<Value>,
    /// The calls that have ended in this turn, in log order, as the guardrails left them. Only the trunk's keep their
    /// operations.
    pub(super) finished: Vec<(CallId, ToolCall, ToolResult)>,
    /// How many of `finished` came before [`Gate::forbid_repeats`].
    pub(super) unrepeatable: usize,
    pub(super) answers: Vec<String>,
    pub(super) notes: BTreeMap<String, Value>,
    /// `external` calls that an earlier process started in this turn. Each answers one equal call of this process.
    pub(super) already_started: Vec<Started>,
    /// The calls to routines that have begun and not ended.
    pub(super) entered: BTreeMap<CallId, Effect>,
    /// The branches on which a call that does more than read has succeeded.
    pub(super) written_branches: BTreeSet<String>,
    /// How often [`Gate::decided_by_size`](super::Gate::decided_by_size) has been called.
    pub(super) size_decisions: usize,
    /// The last answer that the guardrails passed.
    pub(super) passed: Option<String>,
    pub(super) stop: Option<Stop>,
    /// A plugin is looking at real values, so nothing that it asks for may be logged.
    pub(super) is_sealed: bool,
}

/// An effect that the policy has not had the answer to.
pub(super) struct OpenEffect {
    pub(super) want: EffectRequest,
    pub(super) scope: CallScope,
    pub(super) seq: u64,
    pub(super) is_running: bool,
    pub(super) answer: oneshot::Sender<Payload>,
}

#[expect(clippy::large_enum_variant, reason = "few are open at once, and most are tool calls")]
pub(super) enum EffectRequest {
    /// `settled` is the result of a call that must not run.
    Tool {
        call: ToolCall,
        effect: Effect,
        settled: Option<ToolResult>,
    },
    Model(models::PreparedRequest),
    Memory(Value),
    Answer {
        question: String,
        is_approval: bool,
    },
}

impl State {
    /// Records an event. Returns `None` once the turn has to stop.
    pub(super) fn record(&mut self, payload: Payload) -> Option<Recorded> {
        if self.stop.is_some() {
            return None;
        }
        self.journal.record(payload).map_err(|stop| self.stop = Some(stop)).ok()
    }

    pub(super) fn note(&mut self, name: &str, state: Value) {
        if self.is_sealed {
            return;
        }
        self.notes.insert(name.to_owned(), state.clone());
        self.record(Payload::PolicyStateChanged { name: name.to_owned(), state });
    }

    /// The earlier result of an `external` call that must not be made again, whoever asks.
    pub(super) fn not_to_repeat(&self, call: &ToolCall, effect: Effect) -> Option<ToolResult> {
        let stands = |(index, (_, made, result)): &(usize, &(CallId, ToolCall, ToolResult))| {
            let kind = result.error.as_ref().map(|error| error.kind);
            let is_settled = *index < self.unrepeatable && matches!(kind, None | Some(ErrorKind::Denied));
            made == call && (is_settled || kind == Some(ErrorKind::OutcomeUnknown))
        };
        let (_, (.., result)) = self.finished.iter().enumerate().filter(|_| effect == Effect::External).find(stands)?;
        Some(ToolResult { operations: Vec::new(), ..result.clone() })
    }

    /// Adds to the turn's end which calls it cuts off. Only a live turn knows, so a replay takes that from the log.
    pub(super) fn with_cut_off_calls(&self, mut outcome: Outcome) -> Outcome {
        if let Some(Payload::SessionEnded(logged)) = self.journal.unreplayed.front().map(|event| &event.payload) {
            return Outcome {
                outcome_unknown: logged.outcome_unknown.clone(),
                stopped: logged.stopped.clone(),
                ..outcome
            };
        }
        let is_final = !outcome.status.is_suspended();
        let mut cut_off = if is_final { self.entered.clone() } else { BTreeMap::new() };
        for (id, open) in &self.open {
            let EffectRequest::Tool { call, effect, .. } = &open.want else { continue };
            let is_this = |started: &&Started| (started.id, &started.call) == (*id, call) && started.result.is_none();
            match self.already_started.iter().find(is_this) {
                Some(_) if is_final => cut_off.insert(*id, Effect::External),
                None if open.is_running => cut_off.insert(*id, *effect),
                _ => None,
            };
        }
        (outcome.outcome_unknown, outcome.stopped) = cut_off.keys().partition(|id| cut_off[*id] == Effect::External);
        outcome
    }

    pub(super) fn take_already_started(&mut self, call: &ToolCall) -> Option<ToolResult> {
        let index = self.already_started.iter().position(|started| started.call == *call)?;
        let unknown = format!("outcome unknown: {} was interrupted, and is not run twice", call.tool);
        Some(
            self.already_started
                .remove(index)
                .result
                .unwrap_or(ToolError::new(ErrorKind::OutcomeUnknown, unknown).into()),
        )
    }
}
