//! A plan: tool calls in a directed acyclic graph, each with what must be true of its result.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::{Registry, ToolCall};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub steps: Vec<Step>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Step {
    pub id: String,
    /// What the step is for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub goal: String,
    /// The one tool to call. Without it, a model works towards the goal with `tools`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool: Option<String>,
    /// The tool's arguments.
    #[serde(default)]
    pub args: Map<String, Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<String>,
    /// The steps that must have ended well first.
    #[serde(default)]
    pub needs: Vec<String>,
    pub success: Vec<Criterion>,
    /// If it fails, it is skipped and the plan goes on.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// Tried if the step fails.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback: Option<ToolCall>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Criterion {
    /// What must be true, in words.
    pub goal: String,
    /// A JSON pointer into the result's data.
    #[serde(default)]
    pub pointer: String,
    /// Without one, a critic judges the goal.
    #[serde(default)]
    pub test: Option<Test>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Test {
    /// The call gave no error.
    Succeeds,
    /// A list, text or object with something in it.
    NotEmpty,
    Equals(Value),
    Above(f64),
    AtMost(f64),
    /// The text, or the data as JSON, holds this.
    Contains(String),
}

/// Stands for a part of an earlier step's `data`. If that part is missing, the step fails.
pub fn output_of(step: &str, pointer: &str) -> Value {
    json!({"$step": step, "$pointer": pointer})
}

impl Step {
    pub fn new(id: &str, tool: &str, args: Value) -> Self {
        let args = args.as_object().cloned().unwrap_or_default();
        Self { id: id.to_owned(), tool: Some(tool.to_owned()), args, ..Self::default() }
    }

    #[must_use]
    pub fn after<'a>(mut self, needs: impl IntoIterator<Item = &'a str>) -> Self {
        self.needs.extend(needs.into_iter().map(str::to_owned));
        self
    }

    #[must_use]
    pub fn succeeds_if(mut self, goal: impl Into<String>, pointer: &str, test: Test) -> Self {
        self.success.push(Criterion { goal: goal.into(), pointer: pointer.to_owned(), test: Some(test) });
        self
    }

    /// The step's own call, if it has one, and then its fallback, as the plan writes them.
    fn calls(&self) -> impl Iterator<Item = ToolCall> {
        self.call().into_iter().chain(self.fallback.clone())
    }

    pub(super) fn call(&self) -> Option<ToolCall> {
        Some(ToolCall { tool: self.tool.clone()?, args: Value::Object(self.args.clone()) })
    }
}

/// `value` with each [`output_of`] replaced by what `look_up` gives for its step and pointer.
pub(super) fn resolved(value: &Value, look_up: &mut impl FnMut(&str, &str) -> Value) -> Value {
    match (value, value["$step"].as_str()) {
        (_, Some(step)) => look_up(step, value["$pointer"].as_str().unwrap_or_default()),
        (Value::Object(map), _) => map.iter().map(|(key, item)| (key.clone(), resolved(item, look_up))).collect(),
        (Value::Array(items), _) => items.iter().map(|item| resolved(item, look_up)).collect(),
        (plain, _) => plain.clone(),
    }
}

impl Test {
    pub fn holds(&self, found: Option<&Value>) -> bool {
        match (self, found) {
            (Self::Succeeds, _) => true,
            (Self::Equals(wanted), Some(found)) => {
                wanted == found || wanted.as_f64().is_some_and(|n| found.as_f64() == Some(n))
            }
            (Self::Above(floor), Some(found)) => found.as_f64().is_some_and(|number| number > *floor),
            (Self::AtMost(max_effect), Some(found)) => found.as_f64().is_some_and(|number| number <= *max_effect),
            (Self::NotEmpty, Some(Value::Array(items))) => !items.is_empty(),
            (Self::NotEmpty, Some(Value::Object(map))) => !map.is_empty(),
            (Self::NotEmpty, Some(Value::String(text))) => !text.is_empty(),
            (Self::NotEmpty, Some(other)) => !other.is_null(),
            (Self::Contains(part), Some(Value::String(text))) => text.contains(part),
            (Self::Contains(part), Some(found)) => found.to_string().contains(part),
            (_, None) => false,
        }
    }
}

impl Plan {
    /// The first thing wrong with the plan, if anything is. Its steps may need those that have `ended`.
    pub fn validate(&self, tools: &Registry, ended: &[Step]) -> Result<(), String> {
        let mut ids = BTreeSet::new();
        for step in &self.steps {
            let id = &step.id;
            if !ids.insert(id) {
                return Err(format!("two steps are named {id}"));
            }
            let does_the_same = |old: &Step| old.call() == step.call() && (old.tool.is_some() || old.goal == step.goal);
            if ended.iter().any(|old| old.id == *id && !does_the_same(old)) {
                return Err(format!("an earlier step was named {id}; give this one a new id"));
            }
            for tool in step.calls().map(|call| call.tool).chain(step.tools.clone()) {
                tools.spec(&tool).map_err(|error| format!("step {id}: {error}"))?;
            }
            if step.tool.is_none() && step.goal.trim().is_empty() {
                return Err(format!("step {id} has neither a tool nor a goal"));
            }
            if step.success.is_empty() {
                return Err(format!("step {id} has no success criterion"));
            }
            let mut used = Vec::new();
            for call in step.calls() {
                resolved(&call.args, &mut |other, _| (used.push(other.to_owned()), Value::Null).1);
            }
            if let Some(used) = used.iter().find(|used| !step.needs.contains(used)) {
                return Err(format!("step {id} uses the output of {used}, but does not list it in needs"));
            }
        }
        let mut needs = self.steps.iter().flat_map(|step| &step.needs);
        if let Some(unknown) = needs.find(|need| !ids.contains(need) && ended.iter().all(|step| step.id != **need)) {
            return Err(format!("there is no step named {unknown}"));
        }
        let is_free = |step: &&Step, waiting: &BTreeSet<&String>| {
            waiting.contains(&step.id) && !step.needs.iter().any(|need| waiting.contains(need))
        };
        while let Some(step) = self.steps.iter().find(|step| is_free(step, &ids)) {
            ids.remove(&step.id);
        }
        ids.first().map_or(Ok(()), |id| Err(format!("step {id} waits on a cycle")))
    }
}

/// A few lines a step, for a person.
impl std::fmt::Display for Plan {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for step in &self.steps {
            let said = step.args.iter().filter(|(_, value)| !value.is_null() && **value != json!([]));
            let args: Vec<_> = said.map(|(name, value)| format!("{name}: {value}")).collect();
            let work = match &step.tool {
                Some(tool) => format!("{tool}({})", args.join(", ")),
                None => format!("{} [{}]", step.goal, step.tools.join(", ")),
            };
            writeln!(formatter, "{}{}: {work}", step.id, if step.optional { " (optional)" } else { "" })?;
            if !step.needs.is_empty() {
                writeln!(formatter, "  after: {}", step.needs.join(", "))?;
            }
            if let Some(fallback) = &step.fallback {
                writeln!(formatter, "  else: {} {}", fallback.tool, fallback.args)?;
            }
            let goals: Vec<_> = step.success.iter().map(|criterion| criterion.goal.as_str()).collect();
            writeln!(formatter, "  succeeds if: {}", goals.join("; "))?;
        }
        Ok(())
    }
}
