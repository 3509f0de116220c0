//! A tool that gives a task to a model with a context of its own.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Flaw;
use super::flaw::{check_listed, check_name, check_parts, strongest};
use super::react::{AgentLoop, Ending};
use super::recap::with_context;
use super::round::ToolScope;
use crate::text::prompt;
use crate::{Effect, ErrorKind, Gate, Outcome, Registry, Role, Routine, ToolError, ToolResult, ToolSpec, schema_of};

/// A model works on a task in a context of its own, and only its conclusion comes back.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SubAgentParams {
    pub name: String,
    /// Tells the calling model what to use it for.
    pub description: String,
    #[serde(default)]
    pub system_prompt: String,
    /// All that it may use, of the tools that are listed before it.
    #[serde(default)]
    pub tools: Vec<String>,
    /// The most replies that it may give to one task.
    #[serde(default = "default_rounds")]
    pub max_rounds: u32,
}

pub struct SubAgent {
    params: SubAgentParams,
    effect: Effect,
    depth: usize,
}

#[derive(JsonSchema)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "only its schema is used")]
struct Args {
    /// What to do and what to report, with all that must be known for it: it sees nothing of this conversation.
    task: String,
}

impl SubAgent {
    pub fn new(params: SubAgentParams, tools: &Registry) -> Result<Self, Flaw> {
        check_name("name", &params.name)?;
        check_parts("tools", &params.tools, tools)?;
        let depth = params.tools.iter().map(|name| tools.depth(name)).max().unwrap_or(0) + 1;
        Ok(Self { effect: strongest(&params.tools, tools), depth, params })
    }
}

#[async_trait]
impl Routine for SubAgent {
    fn spec(&self) -> ToolSpec {
        let SubAgentParams { name, description, .. } = self.params.clone();
        ToolSpec { name, description, parameters: schema_of::<Args>() }
    }

    fn effect(&self) -> Effect {
        self.effect
    }

    fn depth(&self) -> usize {
        self.depth
    }

    async fn run(&self, args: Value, gate: &Gate) -> ToolResult {
        let SubAgentParams { name, system_prompt, tools, max_rounds, .. } = &self.params;
        if let Err(unknown) = check_listed(tools, gate.tools()) {
            return unknown.into();
        }
        let system = prompt("sub_agent.system", &[("own", &gate.masked_params(system_prompt))]);
        let gate = gate.clone().with_system_prompt(system.trim_start());
        let task = with_context(args["task"].as_str().unwrap_or_default(), gate.request());
        let mut talk = AgentLoop::new(&gate, Role::Act, "task".to_owned(), *max_rounds);
        talk.conversation.remember(&task);
        match talk.run(task, ToolScope::Delegated { tools, may_ask: false, policy_tools: None }, Ending::Report).await {
            _ if gate.is_stopped() => ToolError::new(ErrorKind::Denied, format!("{name} was stopped")).into(),
            Ok(conclusion) => {
                ToolResult { content: format!("{name} concludes:"), data: conclusion.into(), ..ToolResult::default() }
            }
            Err(outcome) if is_model_down(&outcome) => gate.end(outcome).await,
            Err(outcome) => ToolError::failed(format!("{name} came to no conclusion: {}", outcome.output)).into(),
        }
    }
}

/// Whether the sub-agent's model is down, and so the caller's too. The turn then ends, so that a resume goes on from
/// the request that failed.
pub(super) fn is_model_down(outcome: &Outcome) -> bool {
    outcome.failure.is_some_and(|failure| failure.kind == ErrorKind::Unavailable)
}

fn default_rounds() -> u32 {
    20
}
