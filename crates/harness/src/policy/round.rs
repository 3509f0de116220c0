//! One round of a model's tool calls: run, observed, and added to the conversation.

use async_trait::async_trait;
use futures_util::future::join_all;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::on_demand::{LOAD_TOOLS, LoadTools};
use crate::context::results::{Observation, ReadResult, shrink, stored_id};
use crate::context::{Budget, Conversation};
use crate::registry::coerce;
use crate::text::prompt;
use crate::{
    Effect, ErrorKind, Gate, Image, Message, RequestedCall, Role, ToolCall, ToolError, ToolResult, ToolSpec, schema_of,
};

const READ_RESULT: &str = "read_result";
pub(super) const ASK_USER: &str = "ask_user";
/// The tools that every model has besides the agent's.
pub(crate) const OWN_TOOLS: [&str; 2] = [READ_RESULT, ASK_USER];

/// Which of the agent's tools a model may use.
#[derive(Clone, Copy)]
pub(super) enum ToolScope<'a> {
    All,
    Reading,
    Named(&'a [String]),
    /// The tools for a sub-agent, or one of a team.
    Delegated {
        tools: &'a [String],
        may_ask: bool,
        policy_tools: Option<&'a dyn PolicyTools>,
    },
    /// No tools, not even the harness's own.
    Nothing,
}

/// Tools that the policy carries out itself, on a state of its own. Their calls are logged like any other.
#[async_trait]
pub(super) trait PolicyTools: Sync {
    fn specs(&self) -> Vec<ToolSpec>;

    fn serves(&self, tool: &str) -> bool;

    async fn serve(&self, call: &ToolCall) -> ToolResult;

    /// What the model is to be told before its next reply.
    fn pending_notice(&self) -> Option<String>;

    /// Whether the model is to be asked no more.
    fn is_closed(&self) -> bool;
}

#[derive(Deserialize, JsonSchema)]
struct AskUser {
    question: String,
}

impl<'a> ToolScope<'a> {
    pub(super) fn specs(self, gate: &Gate) -> Vec<ToolSpec> {
        let is_offered =
            |spec: &&ToolSpec| self.allows(&ToolCall { tool: spec.name.clone(), args: serde_json::json!({}) }, gate);
        let own = |name: &str, parameters| ToolSpec {
            name: name.to_owned(),
            description: prompt(&format!("tool.{name}"), &[]),
            parameters,
        };
        let own = [own(READ_RESULT, schema_of::<ReadResult>()), own(ASK_USER, schema_of::<AskUser>())];
        let own = own.into_iter().filter(|spec| spec.name != ASK_USER || self.may_ask());
        let own = self.policy_tools().into_iter().flat_map(PolicyTools::specs).chain(own);
        gate.tools().specs().filter(is_offered).cloned().chain(own).filter(|_| !matches!(self, Self::Nothing)).collect()
    }

    pub(super) fn policy_tools(self) -> Option<&'a dyn PolicyTools> {
        if let Self::Delegated { policy_tools, .. } = self { policy_tools } else { None }
    }

    pub(super) fn is_over(self, gate: &Gate) -> bool {
        gate.is_stopped() || self.policy_tools().is_some_and(PolicyTools::is_closed)
    }

    fn may_ask(self) -> bool {
        !matches!(self, Self::Delegated { may_ask: false, .. })
    }

    fn allows(self, call: &ToolCall, gate: &Gate) -> bool {
        match self {
            Self::All => true,
            Self::Nothing => false,
            Self::Reading => gate.tools().effect(call) == Effect::Reads,
            Self::Named(names) | Self::Delegated { tools: names, .. } => names.contains(&call.tool),
        }
    }
}

/// Adds the results in the order of the calls, and returns a hash of the calls with their results.
pub(super) async fn run(
    calls: &[RequestedCall],
    scope: ToolScope<'_>,
    conversation: &mut Conversation<'_>,
    gate: &Gate,
) -> blake3::Hash {
    let (mut observations, mut images, budget) = (Vec::new(), Vec::new(), conversation.budget);
    // What follows a question or a call to a policy's own tool may depend on it, so it waits.
    let is_alone = |call: &RequestedCall| {
        call.tool == ASK_USER || scope.policy_tools().is_some_and(|policy_tools| policy_tools.serves(&call.tool))
    };
    for batch in calls.chunk_by(|a, b| !is_alone(a) && !is_alone(b)) {
        for (observation, shown) in join_all(batch.iter().map(|call| observe(call, scope, budget, gate))).await {
            observations.push(observation);
            images.extend(shown);
        }
    }
    let mut hasher = blake3::Hasher::new();
    for (call, observation) in calls.iter().zip(&observations) {
        let mut args = call.args.clone();
        args.sort_all_objects();
        // An error is no progress, whatever request id or time stamp it carries.
        let outcome = if observation.is_error { "" } else { &observation.text };
        hasher.update(format!("{}\0{args}\0", call.tool).as_bytes()).update(outcome.as_bytes());
        if call.tool == ASK_USER && !observation.is_error {
            conversation.remember(&observation.text);
        }
    }
    shrink(&mut observations, budget);
    for (call, Observation { text, is_error, .. }) in calls.iter().zip(observations) {
        conversation.push(Message::Tool { id: call.id.clone(), text, is_error });
    }
    if !images.is_empty() && gate.model_info(Role::Act).is_some_and(|info| info.takes_images) {
        conversation.push(Message::User { text: prompt("result.images", &[]), images });
    }
    hasher.finalize()
}

async fn observe(
    requested: &RequestedCall,
    scope: ToolScope<'_>,
    budget: Budget,
    gate: &Gate,
) -> (Observation, Vec<Image>) {
    let unusable = |why: &dyn std::fmt::Display| Observation::error(prompt("result.unusable", &[("why", why)]));
    let call = ToolCall { tool: requested.tool.clone(), args: requested.args.clone() };
    let own = match (&requested.unusable, call.tool.as_str()) {
        (Some(why), _) => unusable(why),
        (None, READ_RESULT) => match arguments::<ReadResult>(&call.args) {
            Ok(read) => read.page(gate, budget),
            Err(why) => unusable(&why),
        },
        (None, ASK_USER) if scope.may_ask() => match arguments::<AskUser>(&call.args) {
            Ok(AskUser { question }) => {
                Observation { text: gate.ask(&question).await, is_error: false, stored_as: None }
            }
            Err(why) => unusable(&why),
        },
        (None, LOAD_TOOLS) if gate.tools().spec(LOAD_TOOLS).is_err() => match arguments::<LoadTools>(&call.args) {
            Ok(load) => match load.answer(&scope.specs(gate)) {
                Ok(text) => Observation { text, is_error: false, stored_as: None },
                Err(why) => Observation::error(why),
            },
            Err(why) => unusable(&why),
        },
        (None, tool) => {
            let answered =
                if let Some(policy_tools) = scope.policy_tools().filter(|policy_tools| policy_tools.serves(tool)) {
                    let mut command = call.clone();
                    let spec = policy_tools.specs().into_iter().find(|spec| spec.name == tool);
                    spec.inspect(|spec| coerce(&mut command.args, &spec.parameters));
                    gate.settle(call.clone(), policy_tools.serve(&command).await).await
                } else if scope.allows(&call, gate) {
                    gate.call(call.clone()).await
                } else {
                    let refusal = not_offered(tool, &scope.specs(gate));
                    gate.settle(call.clone(), ToolError::new(ErrorKind::Denied, refusal).into()).await
                };
            let (result, stored_as) = (answered.value, Some(stored_id(gate.turn_number(), answered.id)));
            return (Observation { text: result.text(), is_error: result.error.is_some(), stored_as }, result.images);
        }
    };
    (own, Vec::new())
}

pub(super) fn not_offered(tool: &str, offered: &[ToolSpec]) -> String {
    let names: Vec<_> = offered.iter().map(|spec| spec.name.as_str()).collect();
    prompt("result.not_offered", &[("tool", &tool), ("tools", &names.join(", "))])
}

pub(super) fn arguments<T: DeserializeOwned + JsonSchema>(args: &serde_json::Value) -> serde_json::Result<T> {
    let mut args = args.clone();
    coerce(&mut args, &schema_of::<T>());
    T::deserialize(args)
}
