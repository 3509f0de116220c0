//! Tools that a model is told of only by name until it loads them, since every schema is paid for in every call.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::json;

use crate::text::prompt;
use crate::{Message, Registry, ToolSpec};

pub(super) const LOAD_TOOLS: &str = "load_tools";
/// Fewer than this cost less than the round that would load one.
const LEAST_WITHHELD: usize = 8;

/// The tools that a conversation has loaded, or has called without that.
#[derive(Default)]
pub(super) struct Loaded(BTreeSet<String>);

impl Loaded {
    /// Whether any is new.
    pub(super) fn extend(&mut self, messages: &[Message], tools: &Registry) -> bool {
        let calls =
            messages.iter().flat_map(|it| if let Message::Assistant(said) = it { &said.calls[..] } else { &[] });
        let names = calls.flat_map(|call| match call.tool.as_str() {
            LOAD_TOOLS => super::round::arguments::<LoadTools>(&call.args).map(|it| it.names).unwrap_or_default(),
            _ => vec![call.tool.clone()],
        });
        let before = self.0.len();
        self.0.extend(names.filter(|name| tools.is_on_demand(name)));
        self.0.len() > before
    }

    /// `specs` with `load_tools` in place of those that are on demand and not loaded.
    pub(super) fn offer(&self, mut specs: Vec<ToolSpec>, tools: &Registry) -> Vec<ToolSpec> {
        let is_withheld = |spec: &ToolSpec| tools.is_on_demand(&spec.name) && !self.0.contains(&spec.name);
        if specs.iter().filter(|spec| is_withheld(spec)).count() < LEAST_WITHHELD || tools.spec(LOAD_TOOLS).is_ok() {
            return specs;
        }
        let names: Vec<_> = specs.extract_if(.., |spec| is_withheld(spec)).map(|spec| spec.name).collect();
        let names = json!({"type": "array", "items": {"type": "string", "enum": names}});
        let parameters = json!({"type": "object", "properties": {"names": names}, "required": ["names"]});
        specs.push(ToolSpec { name: LOAD_TOOLS.to_owned(), description: prompt("tool.load_tools", &[]), parameters });
        specs
    }
}

#[derive(Deserialize, schemars::JsonSchema)]
pub(super) struct LoadTools {
    names: Vec<String>,
}

impl LoadTools {
    /// `allowed` are all that the model may call.
    pub(super) fn answer(&self, allowed: &[ToolSpec]) -> Result<String, String> {
        match self.names.iter().find(|name| allowed.iter().all(|spec| spec.name != **name)) {
            Some(tool) => Err(super::round::not_offered(tool, allowed)),
            None => Ok(prompt("result.loaded", &[("tools", &self.names.join(", "))])),
        }
    }
}
