//! What a turn takes over from those before it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::{CallScope, Gate, Journal, Mode, State, Thread, ToolListSnapshot};
use crate::branches::Branches;
use crate::history::Started;
use crate::listings::Listings;
use crate::text::prompt;
use crate::{Agent, Masks, Payload, Turn};

/// The state left by earlier turns. It grows turn by turn, so that replaying a session takes time in proportion to its
/// log.
#[derive(Clone, Default)]
pub(crate) struct EarlierTurns {
    pub(super) turns: Vec<Turn>,
    pub(super) threads: BTreeMap<String, Thread>,
    pub(super) operations: Vec<Value>,
    /// For each turn, how many operations the session had once it was over.
    pub(super) turn_ends: Vec<usize>,
    /// The latest note of each name.
    pub(super) notes: BTreeMap<String, Value>,
    pub(super) listings: Listings,
}

impl EarlierTurns {
    pub(crate) fn of(turns: Vec<Turn>) -> Self {
        let mut earlier = Self { threads: Thread::all_in(&turns), ..Self::default() };
        turns.into_iter().for_each(|turn| earlier.push(turn));
        earlier
    }

    /// Adds a finished turn. The caller updates the threads.
    fn push(&mut self, turn: Turn) {
        self.operations.extend(turn.operations().cloned());
        self.turn_ends.push(self.operations.len());
        for event in &turn.events {
            self.listings.follow(&event.payload);
            if let Payload::PolicyStateChanged { name, state } = &event.payload {
                self.notes.insert(name.clone(), state.clone());
            }
        }
        self.turns.push(turn);
    }
}

impl Gate {
    pub(crate) fn open(agent: &Agent, mut earlier: EarlierTurns, turn: Turn, mode: Mode, masks: Option<Masks>) -> Self {
        let (number, request) = (turn.opening.turn, turn.request.clone());
        let state = State {
            journal: Journal::new(turn, mode),
            asked: 0,
            open: BTreeMap::new(),
            threads: std::mem::take(&mut earlier.threads),
            operations: Branches::default(),
            finished: Vec::new(),
            unrepeatable: 0,
            answers: Vec::new(),
            notes: BTreeMap::new(),
            already_started: Vec::new(),
            entered: BTreeMap::new(),
            written_branches: BTreeSet::new(),
            size_decisions: 0,
            passed: None,
            stop: None,
            is_sealed: false,
        };
        Self {
            agent: Arc::new(agent.clone()),
            tool_list: Arc::new(ToolListSnapshot::of(agent.tools.with(&earlier.listings, masks.as_ref()))),
            earlier: Arc::new(earlier),
            masks,
            number,
            request: Arc::new(request),
            reviewed: Arc::default(),
            state: Arc::new(Mutex::new(state)),
            scope: CallScope::default(),
        }
    }

    /// The past of the next turn, once this one has been replayed.
    pub(crate) fn close(self, turn: Turn) -> EarlierTurns {
        let is_as_logged = turn.outcome().is_some() && !self.state().journal.has_differed;
        let threads = std::mem::take(&mut self.state().threads);
        let mut earlier = Arc::unwrap_or_clone(self.earlier);
        earlier.push(turn);
        earlier.threads = if is_as_logged { threads } else { Thread::all_in(&earlier.turns) };
        earlier
    }

    /// The note that tells a model which `external` calls a resume or a fork left behind, so that it does not repeat
    /// them. It is given once.
    pub(crate) fn discarded_effects(&self) -> Option<String> {
        const NOTE: &str = "already done";
        let state = &mut *self.state();
        let line = |Started { call, result, .. }: &Started| {
            let ending = result
                .as_ref()
                .map_or("outcome unknown", |result| if result.error.is_some() { "failed" } else { "succeeded" });
            format!("\n- {} {} ({ending})", call.tool, call.args)
        };
        let is_changed =
            state.journal.is_live() && !state.notes.contains_key(NOTE) && !state.already_started.is_empty();
        let calls = state
            .journal
            .upcoming_note(NOTE)
            .or_else(|| is_changed.then(|| state.already_started.iter().map(line).collect::<String>().into()))?;
        state.note(NOTE, calls.clone());
        Some(prompt("already_done", &[("calls", &calls.as_str()?)]))
    }
}
