//! A command tool as an agent file describes it.

use clipwright_harness::{Effect, Period};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::launch::ALWAYS_SET;
use crate::secrets::is_variable_name;
use crate::{Safety, declaration};

/// A tool that runs a program, with its arguments as JSON on standard input. Standard output is the result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandParams {
    /// What the model calls it: up to 64 ASCII letters, digits, `_` or `-`.
    pub name: String,
    /// Tells the model what it does and when to use it.
    #[serde(default)]
    pub description: String,
    /// The JSON Schema of its arguments.
    #[serde(default = "declaration::any_object")]
    pub parameters: Value,
    /// The program and its fixed arguments, one an item; no shell reads them. It starts in the agent file's folder.
    pub command: Vec<String>,
    /// What a call does to the world.
    #[serde(default = "declaration::default_effect")]
    pub effect: Effect,
    /// How long a call may take.
    #[serde(default = "declaration::default_timeout")]
    pub timeout: Period,
    /// The names of environment variables to pass on. Their values are removed from the output.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
    /// What the program may reach and use.
    #[serde(default)]
    pub safety: Safety,
}

impl CommandParams {
    pub(super) fn check(&self) -> Result<(), String> {
        if self.command.first().is_none_or(String::is_empty) {
            return Err("`command` must name a program, as in [python3, tool.py]".to_owned());
        }
        if !self.env.iter().all(|name| is_variable_name(name)) {
            return Err("`env` takes the names of environment variables, not their values".to_owned());
        }
        if let Some(name) = self.env.iter().find(|name| ALWAYS_SET.contains(&name.as_str())) {
            return Err(format!("{name} is set by Clipwright; remove it from `env`"));
        }
        self.safety.check_for_program()?;
        self.safety.check(&self.parameters)
    }
}
