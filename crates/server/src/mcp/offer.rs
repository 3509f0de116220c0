//! Which tools a host is offered, and how they are described to it.

use clipwright_harness::{Agent, Effect, Permission, ToolCall, ToolSpec, schema_of};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::wording::WORDING;
use super::{Profile, ServerTool};

pub(super) const SESSION: &str = "session_id";
/// The session argument's name for a tool that has a `session_id` of its own.
const OTHER_SESSION: &str = "clipwright_session_id";

/// The arguments of the tool that takes a whole request, besides the session.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(description = "")]
pub(super) struct WholeRequest {
    /// What to do, or the answer to the question that the session has asked.
    pub(super) request: String,
    /// The files and folders to work on. A follow-up needs none.
    #[serde(default)]
    pub(super) files: Vec<String>,
    /// A track, or a folder of tracks to choose from.
    pub(super) music: Option<String>,
}

/// The whole request comes first, and the tools for a call that is still running last. Left out are the tools that a host could never call, since they ask first.
pub(super) fn offered(agent: &Agent, profile: &Profile) -> Vec<(ToolSpec, Effect)> {
    let effect_of = |spec: &ToolSpec| agent.tools.effect(&ToolCall { tool: spec.name.clone(), args: json!({}) });
    let ServerTool { name, description } = profile.request_tool;
    let mut whole =
        ToolSpec { name: name.clone(), description: description.clone(), parameters: schema_of::<WholeRequest>() };
    let most = agent.tools.specs().map(effect_of).fold(Effect::Repeatable, Effect::max);
    let is_taken = |tool: &String| [name, &WORDING.wait.name, &WORDING.cancel.name].contains(&tool);
    let is_allowed = |spec: &&ToolSpec| {
        !is_taken(&spec.name) && agent.permissions.of(&spec.name, effect_of(spec)) == Permission::Allow
    };
    let mut own: Vec<_> = agent.tools.specs().filter(is_allowed).map(|spec| (spec.clone(), effect_of(spec))).collect();
    own.iter_mut().for_each(|(spec, _)| withhold(spec, profile.hidden_arguments));
    if !profile.takes_music {
        withhold(&mut whole, &["music"]);
    }
    let turns = [(whole, most)].into_iter().chain(own).map(|(spec, effect)| (with_session(spec), effect));
    turns
        .chain([
            (for_running_call(&WORDING.wait), Effect::Reads),
            (for_running_call(&WORDING.cancel), Effect::Repeatable),
        ])
        .collect()
}

fn for_running_call(ServerTool { name, description }: &ServerTool) -> ToolSpec {
    let session = json!({"type": "string", "description": WORDING.running_session_argument});
    let parameters = json!({"type": "object", "properties": {SESSION: session}, "required": [SESSION]});
    ToolSpec { name: name.clone(), description: description.clone(), parameters }
}

pub(super) fn session_argument(spec: &ToolSpec) -> &'static str {
    if spec.parameters["properties"].get(SESSION).is_some() { OTHER_SESSION } else { SESSION }
}

fn withhold(spec: &mut ToolSpec, arguments: &[&str]) {
    if let Some(properties) = spec.parameters.get_mut("properties").and_then(Value::as_object_mut) {
        properties.retain(|name, _| !arguments.contains(&name.as_str()));
    }
}

fn with_session(mut spec: ToolSpec) -> ToolSpec {
    let (argument, mut schema) = (session_argument(&spec), spec.parameters.as_object().cloned().unwrap_or_default());
    let mut properties = spec.parameters["properties"].as_object().cloned().unwrap_or_default();
    properties.insert(argument.to_owned(), json!({"type": "string", "description": WORDING.session_argument}));
    schema.extend([("type".to_owned(), "object".into()), ("properties".to_owned(), properties.into())]);
    spec.parameters = schema.into();
    spec
}
