//! An agent's tools, by name, with their arguments checked before they run.

mod coercion;
mod sources;

use std::sync::{Arc, OnceLock};

use jsonschema::Validator;

use crate::gate::Breaker;
use crate::plugin::routine::RoutineTool;
use crate::{Effect, Error, Result, Routine, Tool, ToolCall, ToolError, ToolSpec};
pub use coercion::coerce;

/// How the refusal of a call's arguments begins.
pub(crate) const BAD_ARGUMENTS: &str = "bad arguments for";

#[derive(Clone, Default)]
pub struct Registry {
    entries: Vec<Arc<Entry>>,
    sources: Vec<sources::Source>,
}

struct Entry {
    spec: ToolSpec,
    tool: Arc<dyn Tool>,
    /// The validator is compiled on first use: most runs call few of their tools.
    validator: OnceLock<Result<Validator, String>>,
    breaker: Arc<Breaker>,
}

impl Registry {
    pub fn add(&mut self, tool: impl Tool + 'static) -> Result<()> {
        let (spec, tool) = (tool.spec(), Arc::new(tool));
        self.insert(Arc::new(Entry { spec, tool, validator: OnceLock::new(), breaker: Arc::default() }))
    }

    pub fn add_routine(&mut self, routine: impl Routine + 'static) -> Result<()> {
        self.add(RoutineTool(Box::new(routine)))
    }

    pub fn extend(&mut self, more: Self) -> Result<()> {
        more.sources.into_iter().try_for_each(|source| self.insert_source(source))?;
        more.entries.into_iter().try_for_each(|entry| self.insert(entry))
    }

    fn insert(&mut self, entry: Arc<Entry>) -> Result<()> {
        let name = entry.spec.name.as_str();
        if self.tool(name).is_some() || crate::policy::OWN_TOOLS.contains(&name) {
            return Err(Error::BadInput(format!("two tools are named {name}")));
        }
        self.entries.push(entry);
        Ok(())
    }

    /// The tools that a model can call, in the order in which they were added.
    pub fn specs(&self) -> impl Iterator<Item = &ToolSpec> {
        self.entries.iter().filter(|entry| entry.tool.is_listed()).map(|entry| &entry.spec)
    }

    pub fn spec(&self, name: &str) -> Result<&ToolSpec, ToolError> {
        Ok(&self.entry(name)?.spec)
    }

    /// A call to an unknown tool does nothing, so it only reads.
    pub fn effect(&self, call: &ToolCall) -> Effect {
        self.entry(&call.tool).map_or(Effect::Reads, |entry| entry.tool.effect(&self.coerced(call.clone()).args))
    }

    /// The call as its tool gets it. Lists, numbers and the like that came as strings are read by the tool's schema.
    pub fn coerced(&self, mut call: ToolCall) -> ToolCall {
        if let Some(entry) = self.entries.iter().find(|entry| entry.spec.name == call.tool) {
            coerce(&mut call.args, &entry.spec.parameters);
        }
        call
    }

    /// The same tools, as a model is told of them after `change`. Their arguments are checked as before.
    pub(crate) fn described(&self, mut change: impl FnMut(&mut ToolSpec)) -> Self {
        let describe = |entry: &Arc<Entry>| {
            let mut spec = entry.spec.clone();
            change(&mut spec);
            let (tool, breaker) = (Arc::clone(&entry.tool), Arc::clone(&entry.breaker));
            Arc::new(Entry { spec, tool, validator: entry.validator.clone(), breaker })
        };
        Self { entries: self.entries.iter().map(describe).collect(), sources: self.sources.clone() }
    }

    pub(crate) fn tool(&self, name: &str) -> Option<Arc<dyn Tool>> {
        self.entries.iter().find(|entry| entry.spec.name == name).map(|entry| Arc::clone(&entry.tool))
    }

    pub(crate) fn branch_tools(&self) -> Vec<String> {
        self.entries.iter().filter(|entry| entry.tool.keeps_branches()).map(|entry| entry.spec.name.clone()).collect()
    }

    pub(crate) fn is_on_demand(&self, name: &str) -> bool {
        self.tool(name).is_some_and(|tool| tool.is_on_demand())
    }

    /// See [`Routine::depth`].
    pub(crate) fn depth(&self, name: &str) -> usize {
        self.tool(name).and_then(|tool| tool.routine().map(Routine::depth)).unwrap_or(0)
    }

    /// Whether the tool may take as long as it needs.
    pub(crate) fn is_untimed(&self, name: &str) -> bool {
        self.entry(name).is_ok_and(|entry| entry.tool.timeout().is_none())
    }

    /// The tool to run, if there is one and the arguments fit its schema.
    pub(crate) fn checked(&self, call: &ToolCall) -> Result<(Arc<dyn Tool>, Arc<Breaker>), ToolError> {
        let (entry, name) = (self.entry(&call.tool)?, &call.tool);
        let compile = || jsonschema::validator_for(&entry.tool.spec().parameters).map_err(|error| error.to_string());
        let validator = entry.validator.get_or_init(compile).as_ref();
        let validator = validator.map_err(|error| ToolError::failed(format!("{name} has a bad schema: {error}")))?;
        let args = self.coerced(call.clone()).args;
        let faults: Vec<_> = validator
            .iter_errors(&args)
            .map(|error| match error.instance_path().as_str().trim_start_matches('/') {
                "" => error.to_string(),
                argument => format!("{argument}: {error}"),
            })
            .collect();
        if faults.is_empty() {
            return Ok((Arc::clone(&entry.tool), Arc::clone(&entry.breaker)));
        }
        let properties = entry.spec.parameters["properties"].as_object();
        let known: Vec<_> = properties.into_iter().flat_map(|map| map.keys().map(String::as_str)).collect();
        Err(ToolError::bad_input(format!(
            "{BAD_ARGUMENTS} {name}: {}; it takes {}",
            faults.join("; "),
            known.join(", ")
        )))
    }

    fn entry(&self, name: &str) -> Result<&Arc<Entry>, ToolError> {
        self.entries.iter().find(|entry| entry.spec.name == name).ok_or_else(|| {
            if let Some(error) = self.source_error(name) {
                return error;
            }
            let nearest = crate::nearest(name, self.specs().map(|spec| spec.name.as_str()));
            let hint = nearest.map(|known| format!("; the nearest is {known}")).unwrap_or_default();
            ToolError::bad_input(format!("there is no tool named {name}{hint}"))
        })
    }
}
