//! Carries out a plan through the gate, and checks each step.

use std::collections::BTreeMap;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::plan::resolved;
use super::react::{AgentLoop, Ending};
use super::recap::with_context;
use super::round::ToolScope;
use super::{Plan, Step, Test};
use crate::context::Budget;
use crate::text::{abridged, prompt};
use crate::{Answered, CallId, Effect, ErrorKind, Failure, Gate, Message, Outcome, Role, ToolCall, ToolResult};

/// How much of a result a critic or a later step is shown.
const SHOWN_CHARACTERS: usize = 8000;

/// The results of the steps that succeeded, by step id.
pub type Results = BTreeMap<String, ToolResult>;

/// Puts earlier results into a step's arguments, as far as it can, and says what is missing.
type Fill<'a> = &'a (dyn Fn(&Value, &Results) -> (Value, Option<String>) + Sync);

/// How far a plan has come.
#[derive(Debug, Clone, Default)]
pub struct Execution {
    pub results: Results,
    /// The optional steps that failed.
    pub skipped: Vec<StepFailure>,
    /// The steps behind both.
    pub ended: Vec<Step>,
}

/// How hard each step is tried.
#[derive(Debug, Clone, Copy, Default)]
pub struct Effort {
    /// How often a step that failed is run again, if that is harmless.
    pub retries: u32,
    /// The most replies that a model may give in a step that has a goal.
    pub rounds: u32,
}

#[derive(Debug, Clone, PartialEq)]
pub struct StepFailure {
    pub step: String,
    /// How the turn ends if nothing is done about it.
    pub outcome: Outcome,
}

#[derive(Deserialize, JsonSchema)]
struct Critique {
    /// One sentence.
    reason: String,
    passed: bool,
}

/// Runs each step of a valid plan once its needs are met, side by side where they allow. After a failure the steps
/// that are running end, and no more begin.
pub async fn execute(plan: &Plan, execution: &mut Execution, effort: Effort, gate: &Gate) -> Result<(), StepFailure> {
    gate.forbid_repeats();
    run_steps(plan, execution, effort, &with_outputs, gate).await
}

/// Like [`execute`], for steps that refer to earlier results in another way, and may do again what the turn has done
/// before.
pub(super) async fn run_steps(
    plan: &Plan,
    execution: &mut Execution,
    effort: Effort,
    fill: Fill<'_>,
    gate: &Gate,
) -> Result<(), StepFailure> {
    let mut waiting: Vec<_> = plan.steps.iter().filter(|step| !execution.has_ended(&step.id)).collect();
    let (mut running, mut failure) = (FuturesUnordered::new(), None);
    loop {
        let is_ready = |step: &mut &Step| failure.is_none() && step.needs.iter().all(|need| execution.has_ended(need));
        for step in waiting.extract_if(.., is_ready) {
            let inputs = execution.results.iter().filter(|(id, _)| step.needs.contains(id));
            let inputs: Results = inputs.map(|(id, result)| (id.clone(), result.clone())).collect();
            running.push(async move { (step, Attempt { step, inputs, effort, fill, gate }.with_recovery().await) });
        }
        let Some((step, ended)) = running.next().await else { return failure.map_or(Ok(()), Err) };
        match ended.map_err(|outcome| StepFailure { step: step.id.clone(), outcome }) {
            Ok(result) => {
                execution.results.insert(step.id.clone(), result);
                execution.ended.push(step.clone());
            }
            Err(skipped) if step.optional && !skipped.is_over_budget() => {
                execution.ended.push(step.clone());
                gate.note("skipped", &(&skipped.step, &skipped.outcome.output));
                execution.skipped.push(skipped);
            }
            Err(failed) => failure = failure.or(Some(failed)),
        }
    }
}

impl StepFailure {
    /// Whether the step hit a limit, so that only a resume with a higher one helps.
    pub fn is_over_budget(&self) -> bool {
        self.outcome.failure.is_some_and(|failure| failure.kind == ErrorKind::OverBudget)
    }
}

impl Execution {
    /// A line for each skipped step, to go after a reply.
    pub fn skips(&self) -> String {
        self.skipped.iter().map(|skipped| format!("\nSkipped {}: {}", skipped.step, skipped.outcome.output)).collect()
    }

    fn has_ended(&self, step: &str) -> bool {
        self.ended.iter().any(|ended| ended.id == step)
    }
}

/// The turn's `external` calls that took effect or may have, as a model is shown them.
pub(super) fn effects(gate: &Gate) -> String {
    let calls = gate.with_finished(|finished| {
        let made = finished.iter().filter(|(_, call, result)| took_effect(call, result, gate));
        made.map(|(_, call, _)| format!("- {} {}", call.tool, abridged(&call.args.to_string(), 200)))
            .collect::<Vec<_>>()
    });
    if calls.is_empty() { "none".to_owned() } else { calls.join("\n") }
}

/// The request, with its files and what the user has answered since.
pub(super) fn whole_request(gate: &Gate) -> String {
    [with_context(&gate.request().text, gate.request())]
        .into_iter()
        .chain(gate.answers())
        .collect::<Vec<_>>()
        .join("\n")
}

pub(super) fn took_effect(call: &ToolCall, result: &ToolResult, gate: &Gate) -> bool {
    gate.tools().effect(call) == Effect::External
        && result.error.as_ref().is_none_or(|error| error.kind == ErrorKind::OutcomeUnknown)
}

/// The results as a model is shown them, in about `characters` in all.
pub(super) fn listed(results: &Results, characters: usize) -> String {
    let line = |(id, result): (&String, &ToolResult)| {
        format!("- {id}: {}", abridged(&result.text(), characters / results.len()))
    };
    if results.is_empty() { "none".to_owned() } else { results.iter().map(line).collect::<Vec<_>>().join("\n") }
}

fn with_outputs(args: &Value, inputs: &Results) -> (Value, Option<String>) {
    let mut missing = None;
    let args = resolved(args, &mut |step, pointer| {
        let found = inputs.get(step).and_then(|result| result.data.pointer(pointer)).cloned();
        missing = missing.take().or(found.is_none().then(|| format!("step {step} gave nothing at \"{pointer}\"")));
        found.unwrap_or_default()
    });
    (args, missing)
}

struct Attempt<'a> {
    step: &'a Step,
    inputs: Results,
    effort: Effort,
    fill: Fill<'a>,
    gate: &'a Gate,
}

impl Attempt<'_> {
    async fn with_recovery(self) -> Result<ToolResult, Outcome> {
        let tools = self.step.tools.iter().map(|tool| ToolCall { tool: tool.clone(), args: json!({}) });
        let is_harmless =
            self.step.call().into_iter().chain(tools).all(|call| self.gate.tools().effect(&call) != Effect::External);
        let earlier_calls = self.gate.with_finished(<[_]>::len);
        let mut ended = self.run(self.step.call()).await;
        for _ in (0..self.effort.retries).filter(|_| is_harmless) {
            if ended.is_err() {
                ended = self.run(self.step.call()).await;
            }
        }
        // The fallback would do again what has been, or may have been, done.
        let is_own =
            |call: &ToolCall| self.step.tool.as_ref() == Some(&call.tool) || self.step.tools.contains(&call.tool);
        let has_acted = self.gate.with_finished(|finished| {
            finished[earlier_calls..]
                .iter()
                .any(|(_, call, result)| is_own(call) && took_effect(call, result, self.gate))
        });
        match (ended, &self.step.fallback) {
            (Err(_), Some(fallback)) if !has_acted => self.run(Some(fallback.clone())).await,
            (ended, _) => ended,
        }
    }

    async fn run(&self, call: Option<ToolCall>) -> Result<ToolResult, Outcome> {
        let (result, blamed) = match call {
            Some(call) => self.call(call).await?,
            None => (self.delegate().await?, None),
        };
        let fail = |message: String, kind| Outcome::failed(message, Failure { kind, call: blamed });
        if let Some(error) = &result.error {
            return Err(fail(error.message.clone(), error.kind));
        }
        for criterion in self.step.success.iter().filter(|_| !result.simulated) {
            let fault = match &criterion.test {
                Some(test) => {
                    (!self.holds(test, result.data.pointer(&criterion.pointer))).then(|| result.content.clone())
                }
                None => self.critique(&criterion.goal, &result).await?,
            };
            if let Some(fault) = fault {
                let name = self.step.tool.as_ref().unwrap_or(&self.step.id);
                return Err(fail(format!("{name} missed its goal ({}): {fault}", criterion.goal), ErrorKind::Failed));
            }
        }
        Ok(result)
    }

    fn holds(&self, test: &Test, found: Option<&Value>) -> bool {
        let holds = |both: &Value| Test::deserialize(&both[0]).is_ok_and(|test| test.holds(found.map(|_| &both[1])));
        self.gate.holds_of_values(&json!([test, found]), holds)
    }

    async fn call(&self, written: ToolCall) -> Result<(ToolResult, Option<CallId>), Outcome> {
        let (args, missing) = (self.fill)(&written.args, &self.inputs);
        let call = ToolCall { args, ..written };
        let Answered { id, value } = match missing {
            _ if self.inputs.values().any(|input| input.simulated) => {
                self.gate.settle(call, ToolResult::simulated()).await
            }
            Some(missing) => return Err(Outcome::failed(missing, Failure::of(ErrorKind::Failed))),
            None => self.gate.call(call).await,
        };
        Ok((value, Some(id)))
    }

    async fn delegate(&self) -> Result<ToolResult, Outcome> {
        let criteria: Vec<_> = self.step.success.iter().map(|criterion| criterion.goal.as_str()).collect();
        let request = whole_request(self.gate);
        let inputs = listed(&self.inputs, Budget::of(Role::Act, self.gate).characters(SHOWN_CHARACTERS));
        let task = prompt(
            "step.task",
            &[
                ("text", &request),
                ("goal", &self.step.goal),
                ("criteria", &criteria.join("; ")),
                ("inputs", &inputs),
                ("effects", &effects(self.gate)),
            ],
        );
        let mut talk = AgentLoop::new(self.gate, Role::Act, format!("step {}", self.step.id), self.effort.rounds);
        talk.conversation.remember(&task);
        let report = talk.run(task, ToolScope::Named(&self.step.tools), Ending::Report).await?;
        Ok(ToolResult { content: "Done.".to_owned(), data: report.into(), ..ToolResult::default() })
    }

    /// What is wrong with the result, if the critic finds anything.
    async fn critique(&self, goal: &str, result: &ToolResult) -> Result<Option<String>, Outcome> {
        let asked = prompt(
            "critic.request",
            &[
                ("goal", &goal),
                ("result", &abridged(&result.text(), Budget::of(Role::Judge, self.gate).characters(SHOWN_CHARACTERS))),
            ],
        );
        let (thread, system) = (format!("critic {}", self.step.id), prompt("critic.system", &[]));
        let verdict = |critique: Critique| Ok((!critique.passed).then_some(critique.reason));
        self.gate.fill_in((Role::Judge, &thread, &system), &mut vec![Message::user(asked)], verdict).await
    }
}
