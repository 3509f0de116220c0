//! A session's events, and the turns that they fold into.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::branches::trunk_after;
use crate::event::Deferral;
use crate::store::Damage;
use crate::{
    Artifact, CallId, Effect, Error, Event, Forked, Outcome, Payload, Request, Result, SessionId, Stage, ToolCall,
    ToolResult, Totals, Unfinished, Verdict,
};

#[derive(Debug, Clone)]
pub struct History {
    pub session: SessionId,
    /// Every logged event, including those that a resume discarded.
    pub events: Vec<Event>,
    pub damage: Vec<Damage>,
}

/// One request and the events that still count of what followed.
#[derive(Debug, Clone)]
pub struct Turn {
    pub request: Request,
    /// The event that holds the request.
    pub opening: Event,
    pub events: Vec<Event>,
    /// The calls of which the log says that they began: `external` and deferred ones, and routines.
    started: BTreeSet<CallId>,
}

/// A tool call of a turn, with its result if one came.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Exchange<'a> {
    pub(crate) id: CallId,
    pub(crate) call: &'a ToolCall,
    pub(crate) effect: Effect,
    pub(crate) asked: &'a Event,
    pub(crate) answer: Option<(&'a Event, &'a ToolResult)>,
}

/// A call that really began and must not begin again: it is `external`, or its result is to be sent later.
#[derive(Debug, Clone)]
pub(crate) struct Started {
    pub(crate) id: CallId,
    pub(crate) call: ToolCall,
    pub(crate) result: Option<ToolResult>,
    pub(crate) deferral: Option<Deferral>,
}

impl History {
    /// The session's turns, without those that were undone.
    pub fn turns(&self) -> Vec<Turn> {
        Self::fold(&self.events)
    }

    /// The config that the session has now.
    pub fn config(&self) -> Option<&Value> {
        Self::config_in(&self.events).map(|(_, config)| config)
    }

    /// The config that the session had at event `seq`. A request's or a resume's own is logged just after it.
    pub fn config_at(&self, seq: u64) -> Option<&Value> {
        Self::config_in(&self.events[..self.events.partition_point(|event| event.seq <= seq.saturating_add(1))])
            .map(|(_, config)| config)
    }

    /// The session as it was once event `seq` had been logged.
    pub fn until(&self, seq: u64) -> Result<Self> {
        let last = self.events.last().map_or(0, |event| event.seq);
        if seq > last {
            return Err(Error::BadInput(format!("session {} has no event {seq}; its last is {last}", self.session)));
        }
        let events = self.events.iter().take_while(|event| event.seq <= seq).cloned().collect();
        Ok(Self { session: self.session.clone(), events, damage: self.damage.clone() })
    }

    /// Where the session came from, if it is a fork or a rerun, with the `seq` of the event that says so.
    pub fn forked(&self) -> Option<(u64, &Forked)> {
        self.events.iter().rev().find_map(|event| match &event.payload {
            Payload::SessionForked(forked) => Some((event.seq, forked)),
            _ => None,
        })
    }

    /// The totals of every event of this turn, including those that a resume discarded.
    pub fn totals(&self, turn: u32) -> Totals {
        let mut totals = Totals::default();
        self.events.iter().filter(|event| event.turn == turn).for_each(|event| totals.follow(event));
        totals
    }

    pub(crate) fn next_turn(&self) -> u32 {
        self.events.iter().map(|event| event.turn).max().unwrap_or(0) + 1
    }

    pub(crate) fn config_in(events: &[Event]) -> Option<(u64, &Value)> {
        events.iter().rev().find_map(|event| match &event.payload {
            Payload::SessionStarted { config, .. } | Payload::ConfigChanged { config, .. } => Some((event.seq, config)),
            _ => None,
        })
    }

    pub(crate) fn fold<'a>(events: impl IntoIterator<Item = &'a Event>) -> Vec<Turn> {
        let mut turns: Vec<Turn> = Vec::new();
        for event in events {
            if let Some(turn) = turns.last_mut() {
                turn.follow_starts(&event.payload);
            }
            match (&event.payload, turns.last_mut()) {
                (Payload::UserMessage(request), _) => {
                    turns.push(Turn {
                        request: request.clone(),
                        opening: event.clone(),
                        events: Vec::new(),
                        started: BTreeSet::new(),
                    });
                }
                (Payload::SessionResumed { discarded_from, .. }, Some(turn)) => {
                    turn.events.retain(|earlier| earlier.seq < *discarded_from);
                }
                (Payload::TurnUndone { turn }, _) => turns.retain(|earlier| earlier.opening.turn != *turn),
                // The gate's own bookkeeping, which no policy sees.
                (
                    Payload::EffectStarted { .. }
                    | Payload::CallDeferred { .. }
                    | Payload::ApprovalDecided { .. }
                    | Payload::ConfigChanged { .. }
                    | Payload::SessionForked(_),
                    _,
                ) => {}
                (_, Some(turn)) => turn.events.push(event.clone()),
                (_, None) => {}
            }
        }
        turns
    }

    pub(crate) fn check_whole(&self) -> Result<()> {
        self.damage
            .first()
            .map_or(Ok(()), |damage| Err(Error::Damaged { session: self.session.clone(), damage: damage.to_string() }))
    }

    /// The calls that really started in this turn, discarded or not, with the results that came.
    pub(crate) fn effects_started(&self, turn: u32) -> Vec<Started> {
        let mut started = Vec::new();
        let mut unanswered = BTreeMap::new();
        // A callback goes to the session that made the call, never to its fork.
        let first_own = self.forked().map_or(0, |(seq, _)| seq);
        for event in self.events.iter().filter(|event| event.turn == turn) {
            match &event.payload {
                Payload::EffectStarted { id, call } => {
                    unanswered.insert(*id, started.len());
                    started.push(Started { id: *id, call: call.clone(), result: None, deferral: None });
                }
                Payload::CallDeferred { id, call, deferral } if event.seq >= first_own => {
                    let index = *unanswered.entry(*id).or_insert(started.len());
                    started.extend((index == started.len()).then(|| Started {
                        id: *id,
                        call: call.clone(),
                        result: None,
                        deferral: None,
                    }));
                    started[index].deferral = Some(deferral.clone());
                }
                Payload::ToolResult { id, result } => {
                    if let Some(index) = unanswered.remove(id) {
                        started[index].result = Some(result.clone());
                    }
                }
                // The process that ran them is gone, and their ids may now name other calls.
                Payload::SessionResumed { .. } => unanswered.clear(),
                _ => {}
            }
        }
        started
    }
}

impl Turn {
    /// How the turn ended; `None` while it runs, or if its process died.
    pub fn outcome(&self) -> Option<&Outcome> {
        match &self.events.last()?.payload {
            Payload::SessionEnded(outcome) => Some(outcome),
            _ => None,
        }
    }

    /// The request's text as the guardrails left it; `None` if they blocked it.
    pub fn text(&self) -> Option<&str> {
        let verdicts = self.events.iter().take_while(|event| !matches!(event.payload, Payload::QuestionAsked { .. }));
        verdicts.into_iter().try_fold(self.request.text.as_str(), |text, event| match &event.payload {
            Payload::GuardrailFired { stage: Stage::Input, verdict: Verdict::Rewrite(text) } => Some(text.as_str()),
            Payload::GuardrailFired { stage: Stage::Input, verdict: Verdict::Block(_) | Verdict::Redo(_) } => None,
            _ => Some(text),
        })
    }

    /// The latest state that the policy noted under this name.
    pub fn noted(&self, wanted: &str) -> Option<&Value> {
        self.events.iter().rev().find_map(|event| match &event.payload {
            Payload::PolicyStateChanged { name, state } if name == wanted => Some(state),
            _ => None,
        })
    }

    /// The turn's tool results, in the order in which they came.
    pub fn results(&self) -> impl Iterator<Item = &ToolResult> {
        self.events.iter().filter_map(|event| match &event.payload {
            Payload::ToolResult { result, .. } => Some(result),
            _ => None,
        })
    }

    /// The files that its tools made, published or not.
    pub fn artifacts(&self) -> impl Iterator<Item = &Artifact> {
        self.results().flat_map(|result| &result.artifacts)
    }

    /// What the turn leaves of its changes to the session's state. A brief is served whole or not at all, and a branch
    /// counts once it is adopted.
    pub fn operations(&self) -> impl Iterator<Item = &Value> {
        let stands = self.is_completed() || self.noted(crate::policy::BRIEF).is_none();
        trunk_after(&self.events).into_iter().filter(move |_| stands)
    }

    pub fn is_completed(&self) -> bool {
        self.outcome().is_some_and(|outcome| outcome.status == crate::Status::Completed)
    }

    /// What became of a call that has no result. Unlike [`Outcome::unfinished`], it also knows of a turn whose process
    /// died.
    pub fn unfinished(&self, call: CallId) -> Unfinished {
        match self.outcome().map(|outcome| outcome.unfinished(call)) {
            Some(Unfinished::NotRun) | None if self.started.contains(&call) => Unfinished::OutcomeUnknown,
            Some(unfinished) => unfinished,
            None if self.exchanges().iter().any(|it| it.id == call && it.effect == Effect::External) => {
                Unfinished::NotRun
            }
            None => Unfinished::Stopped,
        }
    }

    /// Like [`Self::unfinished`], once a later turn has begun and nothing waits any more.
    pub(crate) fn abandoned(&self, call: CallId) -> Unfinished {
        match self.unfinished(call) {
            Unfinished::Waiting if self.started.contains(&call) => Unfinished::OutcomeUnknown,
            Unfinished::Waiting => Unfinished::NotRun,
            ended => ended,
        }
    }

    fn follow_starts(&mut self, payload: &Payload) {
        match payload {
            Payload::EffectStarted { id, .. } | Payload::CallDeferred { id, .. } | Payload::CallEntered { id } => {
                self.started.insert(*id);
            }
            // After a resume that discards events, an id may name another call.
            Payload::ToolCall { id, .. } => {
                self.started.remove(id);
            }
            _ => {}
        }
    }

    /// The turn's tool calls with their results, in the order in which they were requested.
    pub(crate) fn exchanges(&self) -> Vec<Exchange<'_>> {
        let mut exchanges: Vec<Exchange<'_>> = Vec::new();
        for event in &self.events {
            match &event.payload {
                Payload::ToolCall { id, call, effect, .. } => {
                    exchanges.push(Exchange { id: *id, call, effect: *effect, asked: event, answer: None });
                }
                Payload::ToolResult { id, result } | Payload::ResultReplaced { id, result } => {
                    if let Some(exchange) = exchanges.iter_mut().rev().find(|exchange| exchange.id == *id) {
                        exchange.answer = Some((event, result));
                    }
                }
                _ => {}
            }
        }
        exchanges
    }
}
