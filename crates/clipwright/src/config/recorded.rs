//! What the gate must be told of a config in order to record a run: where its keys are, and how its models sample.

use serde_json::Value;

use super::Plugin;

/// The params of a model that shape its reply.
const SAMPLING: [&str; 8] = [
    "temperature",
    "top_p",
    "max_output_tokens",
    "thinking",
    "reasoning_effort",
    "thinking_budget",
    "structured_output",
    "extra_body",
];
/// A variable that a command is passed may as well be a path or a locale, so only these count as keys.
const SECRET_NAME_PARTS: [&str; 5] = ["KEY", "TOKEN", "SECRET", "PASS", "AUTH"];

/// The model's sampling settings, or null if it leaves them all to the provider.
pub(super) fn sampling_of(model: &Plugin) -> Value {
    let set =
        model.params.iter().flatten().filter(|(name, value)| SAMPLING.contains(&name.as_str()) && !value.is_null());
    let set: serde_json::Map<_, _> = set.map(|(name, value)| (name.clone(), value.clone())).collect();
    if set.is_empty() { Value::Null } else { set.into() }
}

/// The environment variables that any part of the config reads a key from.
pub(super) fn key_variables(config: &Value) -> Vec<String> {
    let headers = config["secret_headers"].as_object().into_iter().flat_map(|headers| headers.values());
    let named = headers.map(|source| source.get("env").unwrap_or(source)).chain([&config["api_key_env"]]);
    let passed = config["env"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let passed = passed.filter(|name| SECRET_NAME_PARTS.iter().any(|word| name.to_uppercase().contains(word)));
    let deeper: Vec<_> = match config {
        Value::Array(items) => items.iter().flat_map(key_variables).collect(),
        Value::Object(fields) => fields.values().flat_map(key_variables).collect(),
        _ => Vec::new(),
    };
    named.filter_map(Value::as_str).chain(passed).map(str::to_owned).chain(deeper).collect()
}
