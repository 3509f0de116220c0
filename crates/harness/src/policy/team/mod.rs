//! `team`: a lead shares the work out among members, who work side by side, each on a branch of its own.
//!
//! All of them are futures of the one policy, so they share the turn's log, budget and permissions.

mod board;
mod commands;
mod lead;
mod members;
mod policy_tools;
mod shared;

use std::collections::BTreeMap;

use async_trait::async_trait;
use futures_channel::mpsc::{self, UnboundedSender};
use futures_util::future::join;
use futures_util::{FutureExt, StreamExt};
use jsonschema::Validator;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::flaw::{check_name, check_part, check_parts};
use super::{Flaw, React};
use crate::text::prompt;
use crate::{Gate, Outcome, Policy, Registry};
use members::NewMember;
use shared::SharedState;

const LEAD: &str = "lead";
const MOST_MEMBERS: usize = 64;

/// A lead shares the work out among members, who work side by side, and adopts what they made.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeamParams {
    /// For the lead, after the agent's own.
    pub system_prompt: String,
    /// The kinds of member that the lead can spawn. By default the video team, or without the video tools one role with
    /// every tool.
    pub roles: BTreeMap<String, TeamRole>,
    /// The lead has none of the agent's tools, and only directs.
    pub coordinator: bool,
    /// The JSON Schema of what the lead hands in, which is the turn's output. By default a text.
    pub result: Option<Map<String, Value>>,
    /// A tool that is called on the adopted work as it is handed in, such as `export_video`.
    pub deliver: Option<String>,
    /// At one time, besides the lead.
    #[schemars(range(min = 1, max = MOST_MEMBERS))]
    pub max_members: usize,
    /// The most replies of the lead, and of each member.
    pub max_rounds: u32,
    /// Plan mode: the lead only looks and proposes a plan, and spawns nobody until the user approves it.
    pub plan_first: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TeamRole {
    /// Tells the lead what the role is for.
    pub description: String,
    /// After the agent's own.
    pub system_prompt: String,
    /// By default all of the agent's.
    pub tools: Option<Vec<String>>,
    /// The tools that it does not have.
    pub except: Vec<String>,
}

pub struct Team {
    params: TeamParams,
    form: Validator,
}

/// A team in one turn.
struct TeamRun<'a> {
    params: &'a TeamParams,
    form: &'a Validator,
    gate: &'a Gate,
    shared: SharedState,
    new_members: UnboundedSender<NewMember>,
}

impl Team {
    pub fn new(mut params: TeamParams, tools: &Registry) -> Result<Self, Flaw> {
        if params.roles.is_empty() {
            let worker = TeamRole { description: prompt("team.worker", &[]), ..TeamRole::default() };
            params.roles.insert("worker".to_owned(), worker);
        }
        for (name, role) in &params.roles {
            check_name(name, name).map_err(|flaw| flaw.under(&["roles"]))?;
            check_parts("tools", role.tools.as_deref().unwrap_or_default(), tools)
                .and(check_parts("except", &role.except, tools))
                .map_err(|flaw| flaw.under(&["roles", name]))?;
        }
        params
            .deliver
            .iter()
            .try_for_each(|tool| check_part(tool, tools))
            .map_err(|why| Flaw::at(&["deliver"], why))?;
        if let Some(name) =
            commands::COMMON_TOOLS.iter().chain(&commands::LEAD_TOOLS).find(|name| tools.spec(name).is_ok())
        {
            return Err(Flaw::at(&[], format!("a team has a tool of its own named {name}; rename the agent's")));
        }
        if !(1..=MOST_MEMBERS).contains(&params.max_members) {
            return Err(Flaw::at(&["max_members"], format!("it must be from 1 to {MOST_MEMBERS}")));
        }
        let unfit = |error| Flaw::at(&["result"], format!("it is no JSON Schema: {error}"));
        Ok(Self { form: jsonschema::validator_for(&params.result_schema()).map_err(unfit)?, params })
    }
}

#[async_trait]
impl Policy for Team {
    async fn run(&self, gate: &Gate) -> Outcome {
        let (new_members, arrivals) = mpsc::unbounded();
        let team_run =
            TeamRun { params: &self.params, form: &self.form, gate, shared: SharedState::default(), new_members };
        let lead = async {
            let (Ok(outcome) | Err(outcome)) = team_run.lead().await;
            team_run.shared.stop_members(|_| true).await;
            team_run.new_members.close_channel();
            // If a member's model failed first, a resume goes on from there.
            team_run.shared.look(|team_state| team_state.outcome.clone()).unwrap_or(outcome)
        };
        let members = arrivals.for_each_concurrent(None, |new_member| team_run.run_member(new_member)).boxed();
        join(lead, members).await.0
    }
}

impl Default for TeamParams {
    fn default() -> Self {
        Self {
            system_prompt: String::new(),
            roles: BTreeMap::new(),
            coordinator: true,
            result: None,
            deliver: None,
            max_members: 8,
            max_rounds: React::default().max_rounds,
            plan_first: false,
        }
    }
}

impl TeamParams {
    fn result_schema(&self) -> Value {
        let text = || json!({"type": "string", "minLength": 1, "description": prompt("team.result", &[])});
        self.result.clone().map_or_else(text, Value::Object)
    }
}

impl TeamRole {
    fn tools_among(&self, tools: &Registry) -> Vec<String> {
        let has =
            |name: &&String| self.tools.as_ref().is_none_or(|own| own.contains(name)) && !self.except.contains(name);
        tools.specs().map(|spec| &spec.name).filter(has).cloned().collect()
    }
}
