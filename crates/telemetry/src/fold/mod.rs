//! The one fold from events to spans, live and for a stored session alike.

mod call;
mod content;
mod places;
mod run;

use std::collections::HashMap;

use clipwright_harness::{Event, History, Payload, SessionId};
use serde_json::Value;

use crate::span::{Moment, OPERATION, Span};
use call::{Call, Callee};
use places::{Place, Places};
use run::Run;

/// The status of a run whose process died, or that was dropped.
pub(crate) const INTERRUPTED: &str = "interrupted";

/// The spans of all turns, each after its parent. They hold no content but the names of steps, threads and tools.
pub fn spans_of(history: &History) -> Vec<Span> {
    let mut fold = Fold::new(history.session.clone(), false);
    let mut spans: Vec<_> = history.events.iter().flat_map(|event| fold.take(event)).collect();
    spans.extend(fold.cut_short("unfinished"));
    let depth = |span: &Span| (span.parent_id.is_some(), span.attributes.contains_key(OPERATION));
    spans.sort_by_key(|span| (span.first_seq, depth(span)));
    spans
}

pub(crate) struct Fold {
    session: SessionId,
    captures_content: bool,
    agent_name: Value,
    policy: Value,
    /// By thread, since only the first request of an epoch names its model.
    models: HashMap<String, String>,
    /// That of the open turn, or the last.
    pub(crate) trace_id: String,
    places: Places,
    /// The turn's calls that are not under way. A resume may take them up again, and logs no new request for that.
    settled: Vec<Call>,
    run: Option<Run>,
}

impl Fold {
    pub(crate) fn new(session: SessionId, captures_content: bool) -> Self {
        Self {
            session,
            captures_content,
            agent_name: Value::Null,
            policy: Value::Null,
            models: HashMap::new(),
            trace_id: String::new(),
            places: Places::default(),
            settled: Vec::new(),
            run: None,
        }
    }

    /// Learns what happened before, whose spans were another run's to tell.
    pub(crate) fn catch_up(&mut self, events: &[Event]) {
        let opening = events.iter().rposition(|event| matches!(event.payload, Payload::UserMessage(_)));
        let (earlier_turns, last_turn) = events.split_at(opening.unwrap_or(0));
        earlier_turns.iter().for_each(|event| self.remember(&event.payload));
        last_turn.iter().for_each(|event| drop(self.take(event)));
        self.cut_short(INTERRUPTED);
    }

    /// Returns the spans that the event ends.
    pub(crate) fn take(&mut self, event: &Event) -> Vec<Span> {
        self.remember(&event.payload);
        match &event.payload {
            Payload::UserMessage(request) => {
                let ended = self.cut_short(INTERRUPTED);
                self.trace_id = Span::trace_of(&self.session, event.into());
                (self.places, self.settled) = Default::default();
                let mut run = Run::new(&self.trace_id, event, self.captures_content);
                run.span.set("clipwright.dry_run", request.dry_run.then_some(true));
                run.span.set(content::INPUT, self.captures_content.then(|| content::of_request(request)));
                self.run = Some(run);
                ended
            }
            Payload::SessionResumed { discarded_from, .. } => self.resume(event, *discarded_from),
            Payload::SessionForked(_) => self.cut_short("forked"),
            Payload::SessionEnded(outcome) => {
                self.run.iter_mut().for_each(|run| run.conclude(outcome, event.into()));
                self.cut_short(outcome.status.name())
            }
            Payload::ConfigChanged { .. } | Payload::TurnUndone { .. } => Vec::new(),
            _ => self.work(event),
        }
    }

    /// Ends the run, if there is one, and all that is open in it.
    pub(crate) fn cut_short(&mut self, status: &str) -> Vec<Span> {
        let Some(mut run) = self.run.take() else { return Vec::new() };
        run.span.set("gen_ai.conversation.id", self.session.as_str());
        run.span.set("gen_ai.agent.name", self.agent_name.clone());
        run.span.set("clipwright.policy", self.policy.clone());
        run.end(status, &mut self.settled)
    }

    fn remember(&mut self, payload: &Payload) {
        match payload {
            Payload::SessionStarted { config, .. } | Payload::ConfigChanged { config, .. } => {
                self.agent_name = config["agent"]["name"].clone();
                self.policy = config["agent"]["policy"]["provider"].clone();
            }
            Payload::ModelRequest { thread, header: Some(header), .. } => {
                self.models.insert(thread.clone(), header.model.clone());
            }
            _ => {}
        }
    }

    fn resume(&mut self, event: &Event, discarded_from: u64) -> Vec<Span> {
        // A resume that finds the log no longer fitting discards more of it, and is still the same run.
        let (at, ended) = match self.run.take_if(|run| run.has_only_resumed()) {
            Some(mut run) => {
                let at = Moment { seq: run.span.first_seq, ts: run.span.start };
                self.settled.append(&mut run.calls);
                (at, Vec::new())
            }
            None => (event.into(), self.cut_short(INTERRUPTED)),
        };
        self.places.discard_from(discarded_from);
        self.settled.retain(|call| call.asked < discarded_from);
        let mut run = Run::resumed(&self.trace_id, event.turn, at, self.captures_content);
        let is_unanswered = |call: &mut Call| call.answered.is_none_or(|seq| seq >= discarded_from);
        self.settled
            .extract_if(.., is_unanswered)
            .for_each(|call| run.begin(Call { answered: None, began: at, ..call }));
        self.run = Some(run);
        ended
    }

    fn work(&mut self, event: &Event) -> Vec<Span> {
        let (Some(run), at) = (&mut self.run, Moment::from(event)) else { return Vec::new() };
        let mut ended = Vec::new();
        match &event.payload {
            Payload::ModelRequest { id, role, thread, added, .. } => {
                let place = self.places.of_request(*role, thread, run.latest_place());
                ended = run.end_phases(|open| matches!(open, Place::Round(own) if own == thread));
                let model = self.models.get(thread).cloned().unwrap_or_default();
                let callee = Callee::Model { model, role: *role, thread: thread.clone() };
                run.begin(Call::new(
                    *id,
                    callee,
                    place,
                    at,
                    self.captures_content.then(|| content::of_messages(added)),
                ));
            }
            Payload::ToolCall { id, call, effect, .. } => {
                let callee = Callee::Tool { name: call.tool.clone(), effect: *effect };
                let arguments = self.captures_content.then(|| content::of_arguments(call));
                let within = run.calls.iter().rfind(|outer| outer.is_entered).map(|outer| &outer.place);
                let place = self.places.of_call(call, at.seq, within);
                run.begin(Call::new(*id, callee, place, at, arguments));
            }
            Payload::CallEntered { id } => run.calls.iter_mut().for_each(|call| call.is_entered |= call.id == *id),
            Payload::ModelResponse { .. } | Payload::ToolResult { .. } => {
                if let Some((call, span)) = run.answer(event) {
                    self.places.note_answer(&call.place, &event.payload);
                    self.settled.push(call);
                    ended.push(span);
                }
            }
            Payload::PolicyStateChanged { name, state } if name == "plan" && state["steps"].is_array() => {
                run.note_planning(at);
                self.places.follow_plan(state);
                ended = run.end_phases(|open| matches!(open, Place::Plan | Place::Step(_)));
            }
            Payload::PolicyStateChanged { name, .. } if name == "brief" || name == "route" => run.note_planning(at),
            _ => {}
        }
        run.span.extend_to(at);
        ended
    }
}
