//! Finds the part of a run that a call belongs to. The log does not say, so calls are matched with what asked for them.

use clipwright_harness::policy::{Plan, Step};
use clipwright_harness::{Payload, Role, ToolCall};
use serde::Deserialize;
use serde_json::Value;

use crate::span::{EXECUTE_STEP, PLAN, SUMMARIZE};

/// The threads of `react_loop`, of `plan_execute`'s answer, and of compaction.
pub(super) const MAIN: &str = "main";
const REPLY: &str = "reply";
const COMPACTION: &str = "summary";

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Phase {
    Plan,
    /// The plan's step with this id.
    Step(String),
    /// One reply in this thread, and the calls that it asks for.
    Round(String),
    /// A call that neither a plan nor a model asked for, by its `seq`.
    Standalone(u64),
}

#[derive(Default)]
pub(super) struct PhaseTracker {
    has_plan: bool,
    steps: Vec<PlannedStep>,
    /// The calls that models have asked for, and that have yet to be made.
    requested: Vec<(ToolCall, Phase)>,
}

struct PlannedStep {
    step: Step,
    /// The `seq` of its call, unless that failed.
    called: Option<u64>,
}

impl Phase {
    pub(super) fn reply() -> Self {
        Self::Round(REPLY.to_owned())
    }

    pub(super) fn is_compaction(&self) -> bool {
        matches!(self, Self::Round(thread) if thread.rsplit('/').next() == Some(COMPACTION))
    }

    pub(super) fn span_name(&self) -> &'static str {
        match self {
            Self::Plan => PLAN,
            Self::Round(thread) if thread == REPLY || self.is_compaction() => SUMMARIZE,
            Self::Step(_) | Self::Round(_) | Self::Standalone(_) => EXECUTE_STEP,
        }
    }
}

impl PhaseTracker {
    pub(super) fn of_request(&self, role: Role, thread: &str, latest: Option<&Phase>) -> Phase {
        let step = thread.strip_prefix("step ").or(thread.strip_prefix("critic "));
        match (step, role) {
            (Some(step), _) => Phase::Step(step.to_owned()),
            (None, Role::Plan) if thread == "plan" || !self.has_plan => Phase::Plan,
            // A guardrail's model judges what has just happened.
            (None, Role::Judge) if thread == "judge" => latest.cloned().unwrap_or(Phase::Plan),
            (None, _) => Phase::Round(thread.to_owned()),
        }
    }

    /// References and guardrails change arguments, so of those that name the tool, the likest is taken. `within`
    /// is the place of a tool that is making calls of its own.
    pub(super) fn of_call(&mut self, call: &ToolCall, seq: u64, within: Option<&Phase>) -> Phase {
        let requested = self.requested.iter().enumerate().filter(|(_, (asked, _))| asked.tool == call.tool);
        if let Some((index, _)) = requested.min_by_key(|(_, (asked, _))| asked.args != call.args) {
            return self.requested.remove(index).1;
        }
        if let Some(phase_key) = within {
            return phase_key.clone();
        }
        let likeness = |step: &Step| {
            let own = step.tool.clone().map(|tool| ToolCall { tool, args: step.args.clone().into() });
            let written = own.into_iter().chain(step.fallback.clone()).filter(|own| own.tool == call.tool);
            written.map(|own| shared_arguments(&own.args, &call.args)).max()
        };
        let open = self.steps.iter_mut().filter(|planned| planned.called.is_none());
        let alike = open.filter_map(|planned| Some((likeness(&planned.step)?, planned)));
        alike.min_by_key(|(likeness, _)| std::cmp::Reverse(*likeness)).map_or(Phase::Standalone(seq), |(_, planned)| {
            planned.called = Some(seq);
            Phase::Step(planned.step.id.clone())
        })
    }

    pub(super) fn note_answer(&mut self, phase_key: &Phase, answer: &Payload) {
        match (answer, phase_key) {
            (Payload::ModelResponse { reply: Ok(reply), .. }, _) if !reply.said.calls.is_empty() => {
                self.requested.retain(|(_, earlier)| earlier != phase_key);
                let calls = reply.said.calls.iter().filter(|call| call.unusable.is_none());
                let calls = calls.map(|call| ToolCall { tool: call.tool.clone(), args: call.args.clone() });
                self.requested.extend(calls.map(|call| (call, phase_key.clone())));
            }
            // The step may be tried again, or fall back.
            (Payload::ToolResult { result, .. }, Phase::Step(id)) if result.error.is_some() => {
                self.steps
                    .iter_mut()
                    .filter(|planned| planned.step.id == *id)
                    .for_each(|planned| planned.called = None);
            }
            _ => {}
        }
    }

    /// A new plan does not repeat the steps that are done.
    pub(super) fn follow_plan(&mut self, plan: &Value) {
        let called = |step: &Step| self.steps.iter().find(|earlier| earlier.step == *step)?.called;
        let steps = Plan::deserialize(plan).unwrap_or_default().steps;
        self.steps = steps.into_iter().map(|step| PlannedStep { called: called(&step), step }).collect();
        self.has_plan = true;
    }

    pub(super) fn discard_from(&mut self, seq: u64) {
        self.steps.iter_mut().for_each(|planned| planned.called = planned.called.filter(|called| *called < seq));
    }
}

fn shared_arguments(written: &Value, made: &Value) -> usize {
    written.as_object().into_iter().flatten().filter(|(name, value)| made.get(name) == Some(value)).count()
}
