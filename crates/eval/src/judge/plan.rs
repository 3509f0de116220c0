//! A model's opinion of a plan.

use std::path::Path;
use std::sync::Arc;

use clipwright_harness::store::Store;
use clipwright_harness::{
    Agent, CancellationToken, Controls, Gate, Message, Model, Outcome, Policy, Registry, Request,
};
use clipwright_harness::{Role, SessionId, async_trait};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Reply;

pub struct PlanJudge(pub Arc<dyn Model>);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PlanScore {
    /// One sentence.
    pub reason: String,
    /// From 1 to 5.
    pub grade: u8,
}

/// Grading runs as a policy, so it is logged and a malformed reply is sent back for repair.
struct Grading;

impl PlanJudge {
    /// Grades the turn's plan. `None` if nothing was planned or called. The last of `requests` is the turn's.
    pub(crate) async fn grade(
        &self,
        requests: &[&str],
        reply: &Reply,
        home: &Path,
        cancel: &CancellationToken,
    ) -> Option<Result<PlanScore, String>> {
        let calls: Vec<_> = reply.steps.iter().map(|step| json!({"tool": step.tool, "args": step.args})).collect();
        let written = reply.logged.as_ref().and_then(|logged| logged.plan.clone());
        let plan = written.or((!calls.is_empty()).then(|| calls.into()))?;
        let (request, earlier) = requests.split_last()?;
        let text = json!({"earlier_requests": earlier, "request": request, "plan": plan}).to_string();
        let mut agent = Agent::new(Arc::new(Grading), Registry::default(), Store::on_disk(home));
        agent.models.insert(Role::Judge, Arc::clone(&self.0));
        let controls = Controls { cancel: cancel.clone(), ..Controls::default() };
        let report = agent.run(&SessionId::random(), Request::new(text), controls).await;
        Some(
            report
                .map_err(|error| error.to_string())
                .and_then(|report| serde_json::from_str(&report.output).or(Err(report.output))),
        )
    }
}

#[async_trait]
impl Policy for Grading {
    async fn run(&self, gate: &Gate) -> Outcome {
        let asked = (Role::Judge, "plan", include_str!("../../data/plan-judge.txt"));
        let accept = |score: PlanScore| match score.grade {
            1..=5 => Ok(Outcome::completed(json!(score).to_string())),
            _ => Err("the grade must be from 1 to 5".to_owned()),
        };
        gate.fill_in(asked, &mut vec![Message::user(&gate.request().text)], accept).await.unwrap_or_else(|end| end)
    }
}
