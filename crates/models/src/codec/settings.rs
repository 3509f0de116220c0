//! The fields of a request that come from the config.

use serde_json::{Map, Value, json};

use crate::ModelParams;
use crate::profile::{Profile, Protocol};

/// Asks Responses for reasoning in a form that can be sent back.
pub const ENCRYPTED_REASONING: &str = "reasoning.encrypted_content";
/// Marks the place of the user's value in a profile's fragment.
const PLACEHOLDER: &str = "$";
/// Fields of Chat Completions, as profiles and `extra_body` give them, and their places in Responses.
const MOVED_IN_RESPONSES: [(&str, &[&str]); 4] = [
    ("max_tokens", &["max_output_tokens"]),
    ("max_completion_tokens", &["max_output_tokens"]),
    ("reasoning_effort", &["reasoning", "effort"]),
    ("verbosity", &["text", "verbosity"]),
];

pub fn of(profile: &Profile, protocol: Protocol, params: &ModelParams) -> Result<Map<String, Value>, String> {
    let share_of_window = u32::try_from(params.window / 7).unwrap_or(u32::MAX);
    // The limit covers the reasoning too, and must exceed its budget.
    let required_limit = profile
        .required_output_limit
        .map(|limit| limit.min(share_of_window).saturating_add(params.thinking_budget.unwrap_or(0)));
    let basics = json!({
        "model": params.model,
        "stream": true,
        "stream_options": (protocol == Protocol::Chat).then(|| json!({"include_usage": true})),
        "store": (protocol == Protocol::Responses).then_some(false),
        "include": (protocol == Protocol::Responses).then_some([ENCRYPTED_REASONING]),
        "temperature": params.temperature,
        "top_p": params.top_p,
        output_limit_field(profile, protocol): params.max_output_tokens.map(u32::from).or(required_limit),
    });
    let mut settings = Map::new();
    merge(&mut settings, &basics);
    for (part_of_name, fragment) in &profile.model_settings {
        if params.model.to_lowercase().contains(part_of_name) {
            merge(&mut settings, fragment);
        }
    }

    let thinking = &profile.thinking;
    let switch = if params.thinking == Some(false) { &thinking.disabled } else { &thinking.enabled };
    for (param, value, fragment) in [
        ("thinking", json!(params.thinking), switch),
        ("reasoning_effort", json!(params.reasoning_effort), &thinking.effort),
        ("thinking_budget", json!(params.thinking_budget), &thinking.budget),
    ] {
        if !value.is_null() {
            let unknown =
                || format!("provider {} has no `{param}`; set the server's own field in `extra_body`", profile.name);
            merge(&mut settings, &filled(fragment.as_ref().ok_or_else(unknown)?, &value));
        }
    }
    merge(&mut settings, &Value::Object(params.extra_body.clone()));
    if protocol == Protocol::Responses {
        move_to_responses(&mut settings);
    }
    Ok(settings)
}

pub fn output_limit_field(profile: &Profile, protocol: Protocol) -> &str {
    match protocol {
        Protocol::Responses => "max_output_tokens",
        Protocol::Chat | Protocol::Anthropic => profile.output_limit_field.as_deref().unwrap_or("max_tokens"),
    }
}

fn move_to_responses(settings: &mut Map<String, Value>) {
    for (field, path) in MOVED_IN_RESPONSES {
        if let Some(value) = settings.shift_remove(field) {
            merge(settings, &path.iter().rev().fold(value, |inner, name| json!({*name: inner})));
        }
    }
}

fn filled(fragment: &Value, value: &Value) -> Value {
    match fragment {
        Value::Object(fields) => fields.iter().map(|(name, field)| (name.clone(), filled(field, value))).collect(),
        _ if fragment == PLACEHOLDER => value.clone(),
        _ => fragment.clone(),
    }
}

/// Objects merge, `null` removes, and anything else replaces.
pub fn merge(target: &mut Map<String, Value>, patch: &Value) {
    for (name, value) in patch.as_object().into_iter().flatten() {
        match (target.get_mut(name), value) {
            (_, Value::Null) => drop(target.shift_remove(name)),
            (Some(Value::Object(inner)), Value::Object(_)) => merge(inner, value),
            _ => drop(target.insert(name.clone(), value.clone())),
        }
    }
}
