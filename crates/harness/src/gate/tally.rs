//! What a turn's report needs besides the calls that the gate keeps, so that the log is not read again for it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::Value;

use super::{Gate, Live};
use crate::masking::Reader;
use crate::{Artifact, CallId, Error, Event, Outcome, Payload, Report, Result, StepReport, TokenUsage, ToolCall};

#[derive(Default)]
pub(super) struct Tally {
    steps: Vec<Step>,
    made: Vec<Artifact>,
    usage: TokenUsage,
    outcome: Option<Outcome>,
}

struct Step {
    id: CallId,
    asked: Timestamp,
    stand: Stand,
    /// Those of a call on a branch. The gate keeps only the trunk's.
    operations: Option<Vec<Value>>,
}

enum Stand {
    Open(Box<ToolCall>),
    Answered(Timestamp),
}

impl Tally {
    /// `usage` is the turn's so far, with that of any replies that a resume discarded.
    pub(super) fn of<'a>(logged: impl IntoIterator<Item = &'a Event>, usage: TokenUsage) -> Self {
        let mut tally = Self::default();
        logged.into_iter().for_each(|event| tally.follow(event));
        Self { usage, ..tally }
    }

    pub(super) fn follow(&mut self, event: &Event) {
        if let Payload::ToolResult { result, .. } = &event.payload {
            self.made.extend_from_slice(&result.artifacts);
        }
        match &event.payload {
            Payload::ToolCall { id, call, branch, .. } => self.steps.push(Step {
                id: *id,
                asked: event.ts,
                stand: Stand::Open(Box::new(call.clone())),
                operations: branch.is_some().then(Vec::new),
            }),
            Payload::ToolResult { id, result } | Payload::ResultReplaced { id, result } => {
                if let Some(step) = self.steps.iter_mut().rfind(|step| step.id == *id) {
                    step.stand = Stand::Answered(event.ts);
                    step.operations.iter_mut().for_each(|operations| operations.clone_from(&result.operations));
                }
            }
            Payload::ModelResponse { reply: Ok(reply), .. } => self.usage += reply.usage,
            Payload::SessionEnded(outcome) => self.outcome = Some(outcome.clone()),
            _ => {}
        }
    }
}

impl Live {
    /// For a turn that has ended. But for its duration, it is the report that the log gives.
    pub(crate) fn into_report(self, gate: &Gate) -> Result<Report> {
        let Tally { steps, mut made, usage, outcome } = self.tally;
        let (session, masks) = (&self.recorder.history.session, &self.recorder.masks);
        let outcome = masks.reveal(Reader::User, outcome.ok_or_else(|| Error::NoSuchSession(session.clone()))?);
        made.iter_mut().for_each(|made| made.path = masks.reveal(Reader::User, std::mem::take(&mut made.path)));
        let finished = std::mem::take(&mut gate.state().finished).into_iter();
        let mut finished: BTreeMap<_, _> = finished.map(|(id, call, result)| (id, (call, result))).collect();
        let report = |Step { id, asked, stand, operations }| {
            let (call, answer) = match stand {
                Stand::Open(call) => (*call, Err(outcome.unfinished(id))),
                Stand::Answered(at) => {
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
