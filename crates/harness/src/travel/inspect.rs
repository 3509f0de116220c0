//! What a model was sent, and how a session stood, at any event.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;

use crate::branches::trunk_after;
use crate::gate::Thread;
use crate::masking::Maskable;
use crate::{Artifact, CallId, Error, Header, History, Message, Outcome, Payload, Request, Result, Role, TokenUsage};
use crate::{ToolCall, ToolResult, Turn};

/// A request whole, as the gate handed it to the model.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct SentRequest {
    pub seq: u64,
    /// The request's position among the turn's effects.
    pub id: CallId,
    pub thread: String,
    #[serde(rename = "model_role")]
    pub role: Role,
    #[serde(flatten)]
    pub header: Header,
    pub messages: Vec<Message>,
    pub fingerprint: String,
}

/// The folds over a session's events up to one of them.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Snapshot {
    pub seq: u64,
    pub turn: u32,
    pub request: Option<Request>,
    /// How the turn ended; `None` while it runs.
    pub outcome: Option<Outcome>,
    /// The latest of each thing that a policy noted, such as the brief, the plan and the route.
    pub notes: BTreeMap<String, Value>,
    /// The turn's calls, each with its result if that has come.
    pub calls: Vec<(ToolCall, Option<ToolResult>)>,
    /// The tokens that the turn has used.
    pub token_usage: TokenUsage,
    /// The session's changes to its state, such as the edits that make its timeline.
    pub operations: Vec<Value>,
    pub artifacts: Vec<Artifact>,
    /// The messages of each thread's last request.
    pub conversations: BTreeMap<String, Vec<Message>>,
    pub config: Value,
}

/// A request in which a thread first holds some text, or first no longer does.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TextOccurrence {
    pub seq: u64,
    pub thread: String,
    pub is_present: bool,
}

impl History {
    /// The request that event `seq` is, or else the last one before it.
    pub fn request_at(&self, seq: u64) -> Result<SentRequest> {
        let mut then = self.until(seq)?;
        let last = then.events.iter().rposition(|event| matches!(event.payload, Payload::ModelRequest { .. }));
        let request = last.and_then(|last| then.events.drain(last..).next());
        let sent = request.and_then(|request| SentRequest::after(&then.turns(), request.seq, &request.payload));
        sent.ok_or_else(|| Error::BadInput(format!("session {} asks no model up to event {seq}", self.session)))
    }

    pub fn state_at(&self, seq: u64) -> Result<Snapshot> {
        let then = self.until(seq)?;
        let turns = then.turns();
        let (last, earlier) = turns.split_last().map_or((None, &[][..]), |(last, earlier)| (Some(last), earlier));
        let number = last.map_or(0, |turn| turn.opening.turn);
        let notes = turns.iter().flat_map(|turn| &turn.events).filter_map(|event| match &event.payload {
            Payload::PolicyStateChanged { name, state } => Some((name.clone(), state.clone())),
            _ => None,
        });
        // The tools of a turn that still runs see all of its operations so far.
        let (running, ended) =
            (last.filter(|turn| turn.outcome().is_none()), last.filter(|turn| turn.outcome().is_some()));
        let so_far = running.into_iter().flat_map(|turn| trunk_after(&turn.events));
        let calls = last.into_iter().flat_map(Turn::exchanges);
        Ok(Snapshot {
            seq,
            turn: number,
            request: last.map(|turn| turn.request.clone()),
            outcome: last.and_then(Turn::outcome).cloned(),
            notes: notes.collect(),
            calls: calls.map(|made| (made.call.clone(), made.answer.map(|(_, result)| result.clone()))).collect(),
            token_usage: then.totals(number).token_usage,
            operations: earlier.iter().chain(ended).flat_map(Turn::operations).chain(so_far).cloned().collect(),
            artifacts: turns.iter().flat_map(Turn::artifacts).cloned().collect(),
            conversations: Thread::all_in(&turns)
                .into_iter()
                .map(|(name, thread)| (name, thread.sent.to_vec()))
                .collect(),
            config: self.config_at(seq).cloned().unwrap_or_default(),
        })
    }

    /// The requests at which a model began and ceased to see `text`.
    pub fn occurrences(&self, text: &str) -> Vec<TextOccurrence> {
        let (mut is_in_thread, mut occurrences) = (BTreeMap::<String, bool>::new(), Vec::new());
        for event in self.turns().into_iter().flat_map(|turn| turn.events) {
            let Payload::ModelRequest { thread, header, added, .. } = &event.payload else { continue };
            let was_present = is_in_thread.get(thread) == Some(&true);
            let mut is_present = was_present && header.is_none();
            header.iter().for_each(|header| header.visit(|part| is_present |= part.contains(text)));
            added.visit(|part| is_present |= part.contains(text));
            // An argument may be a number, which is no text.
            is_present |= added.iter().any(|message| {
                matches!(message, Message::Assistant(said) if said.calls.iter().any(|call| call.args.to_string().contains(text)))
            });
            if is_present != was_present {
                is_in_thread.insert(thread.clone(), is_present);
                occurrences.push(TextOccurrence { seq: event.seq, thread: thread.clone(), is_present });
            }
        }
        occurrences
    }
}

impl SentRequest {
    /// Rebuilds the request; `None` if the payload is no request, or the one that began its epoch is lost.
    pub(super) fn after(turns: &[Turn], seq: u64, request: &Payload) -> Option<Self> {
        let Payload::ModelRequest { id, role, thread: name, .. } = request else { return None };
        let mut thread = Thread::all_in(turns).remove(name).unwrap_or_default();
        thread.follow(request);
        Some(Self {
            seq,
            id: *id,
            thread: name.clone(),
            role: *role,
            header: Header::clone(thread.header.as_ref()?),
            messages: thread.sent.to_vec(),
            fingerprint: thread.fingerprint,
        })
    }
}
