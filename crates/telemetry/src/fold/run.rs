//! The open spans of one run: a turn from its request, or from a resume, until it stops.

use clipwright_harness::{Event, Outcome, Payload, Status, TokenUsage};
use serde_json::json;

use super::call::Call;
use super::phase_tracker::{MAIN, Phase};
use super::{INTERRUPTED, content};
use crate::span::{EventTime, OPERATION, STATUS, STEP, SUMMARIZE, Span, THREAD};

const RESUMED: &str = "clipwright.resumed";

pub(super) struct Run {
    pub(super) span: Span,
    /// The calls that are under way.
    pub(super) calls: Vec<Call>,
    /// The run's children. No event ends one, so each lasts until its latest call, and is emitted once no more can
    /// come.
    phases: Vec<(Phase, Span)>,
    usage: TokenUsage,
    captures_content: bool,
}

impl Run {
    pub(super) fn new(trace_id: &str, opening: &Event, captures_content: bool) -> Self {
        Self::of(Span::run(trace_id, opening.turn, opening.into()), captures_content)
    }

    pub(super) fn resumed(trace_id: &str, resume: &Event, captures_content: bool) -> Self {
        let mut run = Self::new(trace_id, resume, captures_content);
        run.span.set(RESUMED, true);
        run
    }

    /// Whether the run has logged nothing but its request or its resume.
    pub(super) fn has_not_started(&self) -> bool {
        self.span.last_seq == self.span.first_seq
    }

    /// An unbegun run, without the time for which it waited.
    pub(super) fn begun_at(self, resume: &Event) -> Self {
        Self::of(Span { start: resume.ts, end: resume.ts, ..self.span }, self.captures_content)
    }

    pub(super) fn latest_phase(&self) -> Option<&Phase> {
        self.phases.iter().max_by_key(|(_, span)| span.last_seq).map(|(phase_key, _)| phase_key)
    }

    pub(super) fn begin(&mut self, call: Call) {
        self.phase(&call.phase_key, call.asked, call.began).extend_to(call.began);
        self.calls.push(call);
    }

    /// Rules read a request and plan with no call, so that work began with the event before.
    pub(super) fn note_planning(&mut self, at: EventTime) {
        self.phase(&Phase::Plan, at.seq, self.latest()).extend_to(at);
    }

    /// The call that the event answers, and its span.
    pub(super) fn answer(&mut self, event: &Event) -> Option<(Call, Span)> {
        let (id, at, captures_content) = (event.payload.answers()?, EventTime::from(event), self.captures_content);
        let call = self.calls.remove(self.calls.iter().position(|call| call.id == id)?);
        self.calls.iter_mut().filter(|later| later.waits_for(&call)).for_each(|later| later.began.ts = at.ts);
        let phase = self.phase(&call.phase_key, call.asked, call.began);
        let mut span = call.span(phase, at);
        Call::describe_answer(&mut span, &event.payload, captures_content);
        phase.extend_to(at);
        phase.is_error = span.is_error;
        if let Payload::ModelResponse { reply: Ok(reply), .. } = &event.payload {
            if reply.said.calls.is_empty() && matches!(&call.phase_key, Phase::Round(thread) if thread == MAIN) {
                SUMMARIZE.clone_into(&mut phase.name);
            }
            self.usage += reply.usage;
        }
        Some((Call { answered: Some(at.seq), ..call }, span))
    }

    /// Ends the phases that are over. One with a call under way stays open.
    pub(super) fn end_phases(&mut self, is_over: impl Fn(&Phase) -> bool) -> Vec<Span> {
        let is_busy = |phase_key: &Phase| self.calls.iter().any(|call| call.phase_key == *phase_key);
        self.phases
            .extract_if(.., |(phase_key, _)| is_over(phase_key) && !is_busy(phase_key))
            .map(|(_, span)| span)
            .collect()
    }

    pub(super) fn conclude(&mut self, outcome: &Outcome, at: EventTime) {
        let has_summed_up =
            self.phases.iter().any(|(phase_key, span)| span.name == SUMMARIZE && !phase_key.is_compaction());
        if outcome.status == Status::Completed && !has_summed_up {
            self.phase(&Phase::reply(), at.seq, self.latest()).extend_to(at);
        }
        self.span.extend_to(at);
        let output = Some(outcome.output.as_str()).filter(|_| self.captures_content);
        match outcome.status {
            Status::Failed => self.span.fail(outcome.failure.map_or(json!("failed"), |why| json!(why.kind)), output),
            _ => self.span.set(content::OUTPUT, output.map(content::of_reply)),
        }
    }

    /// The calls that had no answer go to `settled`.
    pub(super) fn end(mut self, status: &str, settled: &mut Vec<Call>) -> Vec<Span> {
        let (at, mut ended) = (self.latest(), Vec::new());
        for call in std::mem::take(&mut self.calls) {
            let phase = self.phase(&call.phase_key, call.asked, call.began);
            let mut span = call.span(phase, at);
            phase.extend_to(at);
            phase.set(STATUS, status);
            span.set(STATUS, status);
            ended.push(span);
            settled.push(call);
        }
        self.span.set(OPERATION, "invoke_agent");
        self.span.set(STATUS, status);
        self.span.set_usage(self.usage);
        if status == INTERRUPTED {
            self.span.fail(INTERRUPTED, None);
        }
        ended.into_iter().chain(self.phases.into_iter().map(|(_, span)| span)).chain([self.span]).collect()
    }

    fn of(span: Span, captures_content: bool) -> Self {
        Self { span, calls: Vec::new(), phases: Vec::new(), usage: TokenUsage::default(), captures_content }
    }

    pub(super) fn latest(&self) -> EventTime {
        EventTime { seq: self.span.last_seq, ts: self.span.end }
    }

    /// The phase's span, which is opened if need be.
    fn phase(&mut self, phase_key: &Phase, cause: u64, at: EventTime) -> &mut Span {
        let index = self.phases.iter().position(|(open, _)| open == phase_key).unwrap_or_else(|| {
            let mut span = self.span.child(phase_key.span_name(), cause, at);
            match phase_key {
                Phase::Step(step) => span.set(STEP, step.as_str()),
                Phase::Round(thread) => span.set(THREAD, thread.as_str()),
                Phase::Plan | Phase::Standalone(_) => {}
            }
            self.phases.push((phase_key.clone(), span));
            self.phases.len() - 1
        });
        &mut self.phases[index].1
    }
}
