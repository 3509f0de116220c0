//! `plan_execute`: plan, do, check, and act on what the check finds.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::executor::{effects, listed, whole_request};
use super::react::{AgentLoop, Ending};
use super::recap::{summarised, with_context};
use super::round::ToolScope;
use super::{Effort, Execution, Plan, React, Step, StepFailure, execute};
use crate::context::Budget;
use crate::text::prompt;
use crate::{ErrorKind, Failure, Gate, Message, Outcome, Policy, Role};

const MOST_QUESTIONS: usize = 3;
/// How many earlier turns the planner is told of.
const RECENT_TURNS: usize = 6;
const SHOWN_CHARACTERS: usize = 24_000;

/// A model writes a plan, whose steps are run and checked, and then sums up.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PlanExecute {
    pub on_failure: OnFailure,
    /// With `retry`: how often a step is tried again. A step with an `external` tool never is.
    pub max_retries: u32,
    /// With `replan` or `ask`: how often the rest is planned anew.
    pub max_replans: u32,
    /// The most replies that a model may give within one step.
    pub max_rounds: u32,
    /// Plan mode: act only once the user approves the plan.
    pub plan_first: bool,
}

/// What follows when a step fails. Whatever is chosen, what was done is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OnFailure {
    Retry,
    Replan,
    Ask,
    Fail,
}

#[derive(Deserialize, JsonSchema)]
struct Proposal {
    /// For the user, if the goal is unclear.
    #[serde(default)]
    question: Option<String>,
    steps: Option<Vec<Step>>,
}

impl Default for PlanExecute {
    fn default() -> Self {
        Self {
            on_failure: OnFailure::Replan,
            max_retries: 2,
            max_replans: 2,
            max_rounds: React::default().max_rounds,
            plan_first: false,
        }
    }
}

#[async_trait]
impl Policy for PlanExecute {
    async fn run(&self, gate: &Gate) -> Outcome {
        let mut execution = Execution::default();
        let outcome = match self.carry_out(&mut execution, gate).await {
            Ok(reply) => Outcome::completed(reply),
            Err(ended) if execution.results.is_empty() => ended,
            Err(ended) => {
                let done: Vec<_> = execution.results.keys().map(String::as_str).collect();
                Outcome { output: format!("{}\nDone and kept: {}.", ended.output, done.join(", ")), ..ended }
            }
        };
        Outcome { output: outcome.output + &execution.skips(), ..outcome }
    }
}

impl PlanExecute {
    async fn carry_out(&self, execution: &mut Execution, gate: &Gate) -> Result<String, Outcome> {
        let request = with_context(&gate.request().text, gate.request());
        let tools: Vec<_> = gate.tools().specs().map(|spec| serde_json::json!(spec).to_string()).collect();
        let earlier = gate.earlier_turns();
        let mut messages: Vec<_> = summarised(&earlier[earlier.len().saturating_sub(RECENT_TURNS)..]).collect();
        messages.push(Message::user(prompt("plan.request", &[("text", &request), ("tools", &tools.join("\n"))])));
        let retries = if self.on_failure == OnFailure::Retry { self.max_retries } else { 0 };
        let mut replans = 0..self.max_replans;
        loop {
            let plan = self.plan(&mut messages, execution, gate).await?;
            let Err(failure) = execute(&plan, execution, Effort { retries, rounds: self.max_rounds }, gate).await
            else {
                break;
            };
            let StepFailure { step, outcome } = &failure;
            let mut failed = Outcome { output: format!("step {step} failed: {}", outcome.output), ..outcome.clone() };
            // The arguments were the model's, so they are no fault of the user's.
            failed
                .failure
                .iter_mut()
                .filter(|blame| blame.kind == ErrorKind::BadInput)
                .for_each(|blame| blame.kind = ErrorKind::Failed);
            let advice = match self.on_failure {
                _ if failure.is_over_budget() => return Err(failed),
                OnFailure::Replan if replans.next().is_some() => String::new(),
                OnFailure::Ask if replans.next().is_some() => {
                    let answer = gate
                        .ask(&format!(
                            "Step {step} failed: {}\nHow should I go on? (say how, or \"stop\")",
                            outcome.output
                        ))
                        .await;
                    if ["stop", "no", "停", "停止", "算了"].contains(&answer.trim().to_lowercase().as_str()) {
                        return Err(failed);
                    }
                    prompt("plan.advice", &[("answer", &answer)])
                }
                _ => return Err(failed),
            };
            let done = listed(
                &execution.results,
                Budget::of(Role::Plan, gate).characters(SHOWN_CHARACTERS) / (self.max_replans as usize + 1),
            );
            messages.push(Message::user(prompt(
                "plan.again",
                &[
                    ("step", &step),
                    ("why", &outcome.output),
                    ("done", &done),
                    ("effects", &effects(gate)),
                    ("advice", &advice),
                ],
            )));
        }
        let done = listed(&execution.results, Budget::of(Role::Summarise, gate).characters(SHOWN_CHARACTERS))
            + &execution.skips();
        let task = prompt("plan.summary", &[("text", &whole_request(gate)), ("done", &done)]);
        AgentLoop::new(gate, Role::Summarise, "reply".to_owned(), self.max_rounds)
            .run(task, ToolScope::Nothing, Ending::Answer)
            .await
    }

    /// A valid plan, after any questions and, in plan mode, the user's approval.
    async fn plan(&self, messages: &mut Vec<Message>, execution: &Execution, gate: &Gate) -> Result<Plan, Outcome> {
        let accept =
            |Proposal { question, steps }| match question.filter(|question: &String| !question.trim().is_empty()) {
                Some(question) => Ok(Err(question)),
                None => {
                    let plan = Plan { steps: steps.ok_or("it has neither \"steps\" nor a \"question\"")? };
                    plan.validate(gate.tools(), &execution.ended).map(|()| Ok(plan))
                }
            };
        let mut questions = 0..MOST_QUESTIONS;
        loop {
            let said = match gate.fill_in((Role::Plan, "plan", gate.system_prompt()), messages, accept).await? {
                Err(question) if questions.next().is_some() => gate.ask(&question).await,
                Err(_) => {
                    return Err(Outcome::failed(
                        "the goal is still unclear; ask again in other words",
                        Failure::of(ErrorKind::Failed),
                    ));
                }
                Ok(plan) => {
                    gate.note("plan", &plan);
                    let question = format!("{plan}\nCarry out this plan? (yes, or say what to change)");
                    match if self.plan_first { gate.approve(&question).await } else { Ok(()) } {
                        Ok(()) => return Ok(plan),
                        Err(answer) => prompt("plan.not_approved", &[("answer", &answer)]),
                    }
                }
            };
            messages.push(Message::user(said));
        }
    }
}
