//! The one fold from events to spans, live and for a stored session alike.

mod call;
mod content;
mod phase_tracker;
mod run;

use std::collections::{BTreeSet, HashMap};

use clipwright_harness::{Event, History, Payload, SessionId};
use serde_json::Value;

use crate::span::{EventTime, OPERATION, Span};
use call::{Call, Callee};
pub(crate) use content::cut;
use phase_tracker::{Phase, PhaseTracker};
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
    /// The model of each thread, since only the first request of an epoch names its model.
    models: HashMap<String, String>,
    /// The tools that sources have listed.
    pub(crate) listed: BTreeSet<String>,
    /// The trace id of the open turn, or the last.
    pub(crate) trace_id: String,
    phase_tracker: PhaseTracker,
    /// The turn's calls that are not under way. A resume may take them up again, and logs no new request for that.
    settled: Vec<Call>,
    /// The last three for each earlier turn, which can be resumed once the later ones are undone.
    earlier_states: Vec<(String, PhaseTracker, Vec<Call>)>,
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
            listed: BTreeSet::new(),
            trace_id: String::new(),
            phase_tracker: PhaseTracker::default(),
            settled: Vec::new(),
            earlier_states: Vec::new(),
            run: None,
        }
    }

    /// Folds earlier events without emitting spans, since another run emitted those.
    pub(crate) fn catch_up(&mut self, events: &[Event]) {
        let mut undone = Vec::new();
        let opening = events.iter().rposition(|event| {
            if let Payload::TurnUndone { turn } = event.payload {
                undone.push(turn);
            }
            matches!(event.payload, Payload::UserMessage(_)) && !undone.contains(&event.turn)
        });
        let (earlier_turns, last_turn) = events.split_at(opening.unwrap_or(0));
        earlier_turns.iter().for_each(|event| self.remember(&event.payload));
        last_turn.iter().for_each(|event| drop(self.take(event)));
        self.interrupt();
    }

    /// Ends a run that will log no more. One that has done nothing stays, for whichever process resumes it to emit.
    pub(crate) fn interrupt(&mut self) -> Vec<Span> {
        if self.run.as_ref().is_some_and(Run::has_not_started) { Vec::new() } else { self.cut_short(INTERRUPTED) }
    }

    /// Frees earlier turns' state, for a fold that ends with its run, once that is past the point where it could go
    /// back.
    pub(crate) fn forget_past(&mut self) {
        (self.settled, self.earlier_states) = Default::default();
    }

    /// Returns the spans that the event ends.
    pub(crate) fn take(&mut self, event: &Event) -> Vec<Span> {
        self.remember(&event.payload);
        match &event.payload {
            Payload::UserMessage(request) => {
                let ended = self.cut_short(INTERRUPTED);
                let earlier = std::mem::replace(&mut self.trace_id, Span::trace_of(&self.session, event.into()));
                self.earlier_states.push((
                    earlier,
                    std::mem::take(&mut self.phase_tracker),
                    std::mem::take(&mut self.settled),
                ));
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
            Payload::TurnUndone { .. } => {
                let ended = self.cut_short(INTERRUPTED);
                (self.trace_id, self.phase_tracker, self.settled) = self.earlier_states.pop().unwrap_or_default();
                ended
            }
            Payload::ConfigChanged { .. } => Vec::new(),
            _ => self.work(event),
        }
    }

    /// Ends the run, if there is one, and all that is open in it.
    fn cut_short(&mut self, status: &str) -> Vec<Span> {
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
            Payload::ToolsListed { tools: Ok(tools), .. } => {
                self.listed.extend(tools.iter().map(|tool| tool.spec.name.clone()));
            }
            _ => {}
        }
    }

    fn resume(&mut self, event: &Event, discarded_from: u64) -> Vec<Span> {
        // A run that has done nothing goes on as itself: it was handed over, or finds that the log no longer fits.
        let (mut run, ended) = match self.run.take_if(|run| run.has_not_started()) {
            Some(mut run) => {
                self.settled.append(&mut run.calls);
                (run.begun_at(event), Vec::new())
            }
            None => (Run::resumed(&self.trace_id, event, self.captures_content), self.cut_short(INTERRUPTED)),
        };
        let at = run.latest();
        self.phase_tracker.discard_from(discarded_from);
        self.settled.retain(|call| call.asked < discarded_from);
        let is_unanswered = |call: &mut Call| call.answered.is_none_or(|seq| seq >= discarded_from);
        self.settled
            .extract_if(.., is_unanswered)
            .for_each(|call| run.begin(Call { answered: None, began: at, ..call }));
        self.run = Some(run);
        ended
    }

    fn work(&mut self, event: &Event) -> Vec<Span> {
        let (Some(run), at) = (&mut self.run, EventTime::from(event)) else { return Vec::new() };
        let mut ended = Vec::new();
        match &event.payload {
            Payload::ModelRequest { id, role, thread, added, .. } => {
                let phase_key = self.phase_tracker.of_request(*role, thread, run.latest_phase());
                ended = run.end_phases(|open| matches!(open, Phase::Round(own) if own == thread));
                let model = self.models.get(thread).cloned().unwrap_or_default();
                let callee = Callee::Model { model, role: *role, thread: thread.clone() };
                run.begin(Call::new(
                    *id,
                    callee,
                    phase_key,
                    at,
                    self.captures_content.then(|| content::of_messages(added)),
                ));
            }
            Payload::ToolCall { id, call, effect, .. } => {
                let callee = Callee::Tool { name: call.tool.clone(), effect: *effect };
                let arguments = self.captures_content.then(|| content::of_arguments(call));
                let within = run.calls.iter().rfind(|outer| outer.is_entered).map(|outer| &outer.phase_key);
                let phase_key = self.phase_tracker.of_call(call, at.seq, within);
                run.begin(Call::new(*id, callee, phase_key, at, arguments));
            }
            Payload::CallEntered { id } => run.calls.iter_mut().for_each(|call| call.is_entered |= call.id == *id),
            Payload::ModelResponse { .. } | Payload::ToolResult { .. } => {
                if let Some((call, span)) = run.answer(event) {
                    self.phase_tracker.note_answer(&call.phase_key, &event.payload);
                    self.settled.push(call);
                    ended.push(span);
                }
            }
            Payload::PolicyStateChanged { name, state } if name == "plan" && state["steps"].is_array() => {
                run.note_planning(at);
                self.phase_tracker.follow_plan(state);
                ended = run.end_phases(|open| matches!(open, Phase::Plan | Phase::Step(_)));
            }
            Payload::PolicyStateChanged { name, .. } if name == "brief" || name == "route" => run.note_planning(at),
            _ => {}
        }
        run.span.extend_to(at);
        ended
    }
}
