//! What a turn's report needs besides the calls that the gate keeps, so that the log is not read again for it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use super::{Gate, LiveRun};
use crate::masking::Reader;
use crate::{Artifact, CallId, Error, Event, Outcome, Payload, Report, Result, StepReport, TokenUsage, ToolCall};

#[derive(Default)]
pub(super) struct ReportBuilder {
    steps: Vec<Step>,
    made: Vec<Artifact>,
    usage: TokenUsage,
    outcome: Option<Outcome>,
}

struct Step {
    id: CallId,
    asked: Timestamp,
    step_state: StepState,
    /// The operations of a call on a branch. The gate keeps only the trunk's.
    operations: Option<Vec<Value>>,
}

enum StepState {
    Open(Box<ToolCall>),
    Answered(Timestamp),
}

impl ReportBuilder {
    /// `usage` is the turn's so far, with that of any replies that a resume discarded.
    pub(super) fn of<'a>(logged: impl IntoIterator<Item = &'a Event>, usage: TokenUsage) -> Self {
        let mut report_builder = Self::default();
        logged.into_iter().for_each(|event| report_builder.follow(event));
        Self { usage, ..report_builder }
    }

    pub(super) fn follow(&mut self, event: &Event) {
        if let Payload::ToolResult { result, .. } = &event.payload {
            self.made.extend_from_slice(&result.artifacts);
        }
        match &event.payload {
            Payload::ToolCall { id, call, branch, .. } => self.steps.push(Step {
                id: *id,
                asked: event.ts,
                step_state: StepState::Open(Box::new(call.clone())),
                operations: branch.is_some().then(Vec::new),
            }),
            Payload::ToolResult { id, result } | Payload::ResultReplaced { id, result } => {
                if let Some(step) = self.steps.iter_mut().rfind(|step| step.id == *id) {
                    step.step_state = StepState::Answered(event.ts);
                    step.operations.iter_mut().for_each(|operations| operations.clone_from(&result.operations));
                }
            }
            Payload::ModelResponse { reply: Ok(reply), .. } => self.usage += reply.usage,
            Payload::SessionEnded(outcome) => self.outcome = Some(outcome.clone()),
            _ => {}
        }
    }
}

impl LiveRun {
    /// The report of a turn that has ended. Apart from its duration, it equals the report built from the log.
    pub(crate) fn into_report(self, gate: &Gate) -> Result<Report> {
        let ReportBuilder { steps, mut made, usage, outcome } = self.report_builder;
        let (session, masks) = (&self.recorder.history.session, &self.recorder.masks);
        let outcome = masks.reveal(Reader::User, outcome.ok_or_else(|| Error::NoSuchSession(session.clone()))?);
        made.iter_mut().for_each(|made| made.path = masks.reveal(Reader::User, std::mem::take(&mut made.path)));
        let finished = std::mem::take(&mut gate.state().finished).into_iter();
        let mut finished: BTreeMap<_, _> = finished.map(|(id, call, result)| (id, (call, result))).collect();
        let report = |Step { id, asked, step_state, operations }| {
            let (call, answer) = match step_state {
                StepState::Open(call) => (*call, Err(outcome.unfinished(id))),
                StepState::Answered(at) => {
                    let (call, mut result) = finished.remove(&id)?;
                    result.operations = operations.unwrap_or(result.operations);
                    (call, Ok((masks.reveal(Reader::User, result), at.duration_since(asked))))
                }
            };
            Some(StepReport::new(masks.reveal(Reader::User, call), answer))
        };
        let steps = steps.into_iter().filter_map(report).collect();
        Ok(gate.agent.store.report_on(session, outcome, steps, made, usage))
    }
}
