//! `workflow`: request, then brief, then plan, then reply. It needs no model, and uses one where there is one.

use async_trait::async_trait;
use serde::Serialize;
use serde_json::Value;

use super::{Effort, Execution, Plan, Results, Step, Template, execute};
use crate::{ErrorKind, Failure, Gate, Outcome, Policy, Request, Role, ToolError, ToolResult, Turn};

pub(crate) const BRIEF: &str = "brief";

/// A domain's knowledge. What takes no gate is a pure function.
#[async_trait]
pub trait Templates: Send + Sync {
    type Brief: Serialize + Clone + Send + Sync;

    /// Reads the request by rules, or returns a question for the user. `answers` are those to the questions so far, and
    /// `earlier` the turns before it.
    fn brief(&self, request: &Request, answers: &[String], earlier: &[Turn]) -> Result<Self::Brief, String>;

    /// As [`Self::brief`], for a domain whose reading also calls tools, such as a classifier on this machine.
    async fn read(&self, answers: &[String], gate: &Gate) -> Result<Self::Brief, String> {
        self.brief(gate.request(), answers, gate.earlier_turns())
    }

    /// Reads the request with a model at hand, which it need not call.
    async fn fill(&self, _gate: &Gate) -> Filled<Self::Brief> {
        Filled::NoFit
    }

    /// Settles with the user what only a look at their files can tell. No step has run yet.
    async fn clarify(&self, brief: Self::Brief, _gate: &Gate) -> Self::Brief {
        brief
    }

    /// Lets a model that has just answered improve on the brief.
    async fn refine(&self, brief: Self::Brief, _gate: &Gate) -> Self::Brief {
        brief
    }

    /// The error says what the user must change.
    fn plan(&self, brief: &Self::Brief) -> Result<Plan, String>;

    /// The data of a step that has a goal and no tool: a model's or the user's part in the plan. All steps before it
    /// have ended.
    async fn think(
        &self,
        _brief: &Self::Brief,
        step: &Step,
        _results: &Results,
        _gate: &Gate,
    ) -> Result<Value, Outcome> {
        Err(Outcome::failed(format!("the template cannot do its step {}", step.id), Failure::of(ErrorKind::Failed)))
    }

    /// `model_fault` says why the agent's model had no part in the work.
    fn reply(&self, brief: &Self::Brief, results: &Results, model_fault: Option<&str>) -> Result<String, ToolError>;
}

#[derive(Debug, Clone, PartialEq)]
pub enum Filled<Brief> {
    Brief(Brief),
    /// The request asks for something that a brief cannot hold.
    NoFit,
    /// The model did not answer, or not usably.
    Fault(Outcome),
}

pub struct Workflow<T>(pub T);

#[async_trait]
impl<T: Templates> Policy for Workflow<T> {
    async fn run(&self, gate: &Gate) -> Outcome {
        let filled = self.fill(gate).await;
        self.serve(filled, gate).await
    }
}

#[async_trait]
impl<T: Templates> Template for Workflow<T> {
    async fn attempt(&self, gate: &Gate) -> Option<Outcome> {
        let filled = self.fill(gate).await;
        let fits = match &filled {
            Filled::Brief(_) => true,
            // No other policy can work without the model, so the rules' question is the best that can be had.
            Filled::Fault(outcome) if outcome.failure.is_some_and(|failure| failure.kind == ErrorKind::Unavailable) => {
                true
            }
            Filled::NoFit | Filled::Fault(_) => self.0.brief(gate.request(), &[], gate.earlier_turns()).is_ok(),
        };
        if fits { Some(self.serve(filled, gate).await) } else { None }
    }
}

impl<T: Templates> Workflow<T> {
    async fn fill(&self, gate: &Gate) -> Filled<T::Brief> {
        match gate.model_info(Role::Plan) {
            Some(_) => self.0.fill(gate).await,
            None => Filled::NoFit,
        }
    }

    async fn serve(&self, filled: Filled<T::Brief>, gate: &Gate) -> Outcome {
        let refused = |message: String, kind| Outcome::failed(message, Failure::of(kind));
        let model_fault = match &filled {
            Filled::Fault(outcome) => Some(outcome.output.clone()),
            Filled::Brief(_) | Filled::NoFit => None,
        };
        let mut brief = match filled {
            Filled::Brief(brief) => brief,
            Filled::NoFit | Filled::Fault(_) => self.by_rules(model_fault.as_deref(), gate).await,
        };
        if !gate.request().dry_run {
            brief = self.0.clarify(brief, gate).await;
        }
        if gate.model_info(Role::Plan).is_some() && model_fault.is_none() && !gate.request().dry_run {
            brief = self.0.refine(brief, gate).await;
        }
        let mut execution = Execution::default();
        let plan = match self.0.plan(&brief) {
            Ok(plan) => plan,
            Err(message) => return refused(message, ErrorKind::BadInput),
        };
        if let Err(fault) = plan.validate(gate.tools(), &[]) {
            return refused(format!("the template's plan is invalid: {fault}"), ErrorKind::BadInput);
        }
        gate.note(BRIEF, &brief);
        gate.note("plan", &plan);
        match self.carry_out(&brief, &plan, &mut execution, gate).await {
            Err(outcome) => outcome,
            Ok(()) if gate.request().dry_run => Outcome::completed(""),
            Ok(()) => match self.0.reply(&brief, &execution.results, model_fault.as_deref()) {
                Ok(reply) => Outcome::completed(reply + &execution.skips()),
                Err(error) => refused(error.message, error.kind),
            },
        }
    }

    async fn carry_out(
        &self,
        brief: &T::Brief,
        plan: &Plan,
        execution: &mut Execution,
        gate: &Gate,
    ) -> Result<(), Outcome> {
        for stage in plan.steps.split_inclusive(|step| step.tool.is_none()) {
            let calls = Plan { steps: stage.iter().filter(|step| step.tool.is_some()).cloned().collect() };
            execute(&calls, execution, Effort::default(), gate).await.map_err(|failure| failure.outcome)?;
            if let Some(step) = stage.last().filter(|step| step.tool.is_none()) {
                let result = match gate.request().dry_run {
                    true => ToolResult::simulated(),
                    false => ToolResult {
                        data: self.0.think(brief, step, &execution.results, gate).await?,
                        ..ToolResult::default()
                    },
                };
                execution.results.insert(step.id.clone(), result);
                execution.ended.push(step.clone());
            }
        }
        Ok(())
    }

    async fn by_rules(&self, model_fault: Option<&str>, gate: &Gate) -> T::Brief {
        // A guess must not overrule a model that has found no fit.
        let (may_guess, mut answers) = (model_fault.is_some() || gate.model_info(Role::Plan).is_none(), Vec::new());
        loop {
            let by_rules = || self.0.brief(gate.request(), &answers, gate.earlier_turns());
            let question = match gate.logged_question().filter(|_| by_rules().is_err()) {
                Some(logged) => logged,
                None => match if may_guess { self.0.read(&answers, gate).await } else { by_rules() } {
                    Ok(brief) => return brief,
                    Err(question) => question + &model_fault.map(|fault| format!("\n({fault})")).unwrap_or_default(),
                },
            };
            answers.push(gate.ask(&question).await);
        }
    }
}
