//! The tools that a team has besides the agent's.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::TeamParams;
use super::board::{Change, NewTask};
use crate::policy::composite::masked;
use crate::text::prompt;
use crate::{Gate, ToolSpec, schema_of};

pub(super) const COMMON_TOOLS: [&str; 5] = ["task_create", "task_get", "task_list", "task_update", "send_message"];
pub(super) const LEAD_TOOLS: [&str; 4] = ["spawn_member", "stop_member", "hand_in", "disband"];

#[derive(Deserialize)]
#[serde(tag = "tool", content = "args", rename_all = "snake_case")]
pub(super) enum TeamCommand {
    TaskCreate(NewTask),
    TaskGet(TaskId),
    TaskList(Nothing),
    TaskUpdate(Change),
    SendMessage(SendMessageArgs),
    SpawnMember(Spawn),
    StopMember(StopMemberArgs),
    HandIn(HandIn),
    Disband(Disband),
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TaskId {
    pub(super) id: usize,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Nothing {}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SendMessageArgs {
    /// A member's name, or `lead`.
    pub(super) to: String,
    pub(super) text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Spawn {
    /// A new name, of lower-case letters, digits, `_` and `-`.
    pub(super) name: String,
    pub(super) role: String,
    /// What it is to do. It knows the user's request, and nothing else of this conversation.
    pub(super) instructions: String,
    /// The member whose work it starts from. By default it starts from the session's state.
    pub(super) from: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct StopMemberArgs {
    pub(super) name: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct HandIn {
    pub(super) result: Value,
    /// The members whose work is kept. That of all others is dropped.
    #[serde(default)]
    pub(super) adopt: Vec<String>,
    #[schemars(skip)]
    pub(super) deliver: Option<Map<String, Value>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Disband {
    /// The members whose work is kept. That of all others is dropped.
    #[serde(default)]
    pub(super) adopt: Vec<String>,
}

pub(super) fn common_specs() -> Vec<ToolSpec> {
    let nothing = json!({"type": "object", "properties": {}});
    let schemas =
        [schema_of::<NewTask>(), schema_of::<TaskId>(), nothing, schema_of::<Change>(), schema_of::<SendMessageArgs>()];
    COMMON_TOOLS.into_iter().zip(schemas).map(spec).collect()
}

pub(super) fn lead_specs(team: &TeamParams, gate: &Gate) -> Vec<ToolSpec> {
    let (mut spawn, mut hand_in) = (schema_of::<Spawn>(), schema_of::<HandIn>());
    spawn["properties"]["role"]["enum"] = team.roles.keys().cloned().collect();
    hand_in["properties"]["result"] = masked(&team.result_schema(), gate);
    if let Some(tool) = team.deliver.as_ref().and_then(|name| gate.tools().spec(name).ok()) {
        let mut arguments = tool.parameters.clone();
        arguments["description"] = prompt("team.deliver", &[("tool", &tool.name)]).into();
        hand_in["properties"]["deliver"] = arguments;
    }
    let own = LEAD_TOOLS.into_iter().zip([spawn, schema_of::<StopMemberArgs>(), hand_in, schema_of::<Disband>()]);
    common_specs().into_iter().chain(own.map(spec)).collect()
}

fn spec((name, parameters): (&str, Value)) -> ToolSpec {
    ToolSpec { name: name.to_owned(), description: prompt(&format!("tool.{name}"), &[]), parameters }
}
