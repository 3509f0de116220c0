//! What is wrong with the description of a composite tool, a sub-agent or a team.

use serde_json::json;

use crate::plugin::routine::MOST_NESTING;
use crate::{Effect, Registry, ToolCall};

const LONGEST_TOOL_NAME: usize = 64;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{}: {message}", path.join("."))]
pub struct Flaw {
    /// The keys and indices that lead to it.
    pub path: Vec<String>,
    pub message: String,
}

impl Flaw {
    pub(super) fn at(path: &[&str], message: impl ToString) -> Self {
        Self { path: path.iter().map(|key| (*key).to_owned()).collect(), message: message.to_string() }
    }

    pub(super) fn under(mut self, path: &[&str]) -> Self {
        self.path.splice(..0, path.iter().map(|key| (*key).to_owned()));
        self
    }
}

/// Letters, digits, `_` and `-`, which every provider takes.
pub(super) fn is_plain_name(name: &str) -> bool {
    (1..=LONGEST_TOOL_NAME).contains(&name.len())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter))
}

pub(super) fn check_name(key: &str, name: &str) -> Result<(), Flaw> {
    let rule = format!("use 1 to {LONGEST_TOOL_NAME} letters, digits, '_' and '-'");
    if is_plain_name(name) { Ok(()) } else { Err(Flaw::at(&[key], format!("{name:?} cannot be a name; {rule}"))) }
}

/// A part is listed before what it is a part of, so there can be no cycle.
pub(super) fn check_part(name: &str, tools: &Registry) -> Result<(), String> {
    let may_come = tools.spec(name).is_err() && tools.may_have(name);
    if !may_come && !tools.specs().any(|spec| spec.name == name) {
        let nearest = crate::nearest(name, tools.specs().map(|spec| spec.name.as_str()));
        let hint = nearest.map(|known| format!("; the nearest is {known}")).unwrap_or_default();
        return Err(format!("no tool named {name} is listed before this{hint}"));
    }
    if tools.depth(name) >= MOST_NESTING {
        return Err(format!("tools would lie more than {MOST_NESTING} deep within one another; flatten {name}"));
    }
    Ok(())
}

pub(super) fn check_parts(key: &str, names: &[String], tools: &Registry) -> Result<(), Flaw> {
    let check = |(index, name): (usize, &String)| {
        check_part(name, tools).map_err(|why| Flaw::at(&[key, &index.to_string()], why))
    };
    names.iter().enumerate().try_for_each(check)
}

/// A tool that a source has yet to list may do anything.
pub(super) fn effect_of(call: &ToolCall, tools: &Registry) -> Effect {
    tools.spec(&call.tool).map_or(Effect::External, |_| tools.effect(call))
}

/// The strongest effect of these tools.
pub(super) fn strongest(names: &[String], tools: &Registry) -> Effect {
    let effects = names.iter().map(|name| effect_of(&ToolCall { tool: name.clone(), args: json!({}) }, tools));
    effects.max().unwrap_or(Effect::Reads)
}
