//! What is wrong with the description of a composite tool, a sub-agent or a team.

use serde_json::json;

use crate::plugin::routine::MOST_NESTING;
use crate::{Effect, ErrorKind, Registry, ToolCall, ToolError};

const LONGEST_TOOL_NAME: usize = 64;
const SHORTEST_NAME_TO_MISTYPE: usize = 5;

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

/// Whether a name has only letters, digits, `_` and `-`, which every provider takes.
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
    if let Some(meant) = likely_intended(name, tools).filter(|_| may_come && !is_promised(name, tools)) {
        return Err(format!(
            "no tool named {name} is listed before this; the nearest is {meant}. If it is a server's, name it in that \
             server's `tools`"
        ));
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

/// Checks, once a turn runs, the names that were accepted only because a source might bring any. One that is missing
/// while a source gives no list may well be right.
pub(super) fn check_listed<'a>(names: impl IntoIterator<Item = &'a String>, tools: &Registry) -> Result<(), ToolError> {
    let mut faults =
        names.into_iter().filter(|name| !is_promised(name, tools)).filter_map(|name| tools.spec(name).err());
    faults
        .find(|fault| fault.kind == ErrorKind::BadInput)
        .map_or(Ok(()), |fault| Err(ToolError::failed(format!("{fault}; mend the agent file"))))
}

/// Whether a source was told of this very name. One that would offer a name with a space in it goes by the start alone.
fn is_promised(name: &str, tools: &Registry) -> bool {
    tools.sources().any(|source| source.may_offer(name) && !source.may_offer(&format!("{name} ")))
}

/// The known tool that this is one slip of the hand away from. Short names differ by that much on purpose.
fn likely_intended<'a>(name: &str, tools: &'a Registry) -> Option<&'a str> {
    let mut known = tools.specs().map(|spec| spec.name.as_str());
    known.find(|known| known.len() >= SHORTEST_NAME_TO_MISTYPE && strsim::osa_distance(name, known) == 1)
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
