//! A tool that is a chain or a graph of other tools.

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::executor::{run_steps, took_effect};
use super::flaw::{check_listed, check_name, check_part, effect_of};
use super::references::{INPUT, filled, paths_in};
use super::{Criterion, Effort, Execution, Flaw, Plan, Results, Step, StepFailure};
use crate::masking::Maskable;
use crate::{Effect, ErrorKind, Failure, Gate, Outcome, Registry, Routine, ToolCall, ToolError, ToolResult, ToolSpec};

/// A tool made of those that are listed before it.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CompositeParams {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments. By default it takes none.
    #[serde(default)]
    pub parameters: Option<Map<String, Value>>,
    pub steps: Vec<CompositeStep>,
    /// Its data, with references as in `args`. By default that of the last step.
    #[serde(default)]
    pub result: Option<Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CompositeStep {
    /// By default the tool's name.
    #[serde(default)]
    pub id: Option<String>,
    pub tool: String,
    /// `${input.NAME}` stands for an argument, and `${ID.KEY.0}` for a part of an earlier step's data.
    #[serde(default)]
    pub args: Map<String, Value>,
    /// The earlier steps that it waits for, besides those that it refers to. By default the one before it.
    #[serde(default)]
    pub needs: Option<Vec<String>>,
    /// What must be true of its result.
    #[serde(default)]
    pub success: Vec<Criterion>,
    /// If it fails, it is skipped.
    #[serde(default)]
    pub optional: bool,
}

pub struct Composite {
    spec: ToolSpec,
    plan: Plan,
    result: Option<Value>,
    effect: Effect,
    depth: usize,
}

impl Composite {
    pub fn new(params: CompositeParams, tools: &Registry) -> Result<Self, Flaw> {
        let CompositeParams { name, description, parameters, steps, result } = params;
        check_name("name", &name)?;
        let mut parameters = parameters.unwrap_or_default();
        parameters.entry("properties").or_insert(json!({}));
        if *parameters.entry("type").or_insert(json!("object")) != "object" {
            return Err(Flaw::at(&["parameters", "type"], "a tool's arguments are an object"));
        }
        let spec = ToolSpec { name, description, parameters: parameters.into() };
        spec.check_schema().map_err(|error| Flaw::at(&["parameters"], error))?;

        let mut composite = Self { spec, plan: Plan::default(), result, effect: Effect::Reads, depth: 1 };
        for (index, step) in steps.into_iter().enumerate() {
            composite.add(step, tools).map_err(|flaw| flaw.under(&["steps", &index.to_string()]))?;
        }
        if composite.plan.steps.is_empty() {
            return Err(Flaw::at(&["steps"], "there must be at least one"));
        }
        composite.sources_of(&json!(composite.result)).map_err(|why| Flaw::at(&["result"], why))?;
        Ok(composite)
    }

    fn add(&mut self, written: CompositeStep, tools: &Registry) -> Result<(), Flaw> {
        let CompositeStep { id, tool, args, needs, success, optional } = written;
        check_part(&tool, tools).map_err(|why| Flaw::at(&["tool"], why))?;
        let id = id.unwrap_or_else(|| tool.clone());
        check_name("id", &id)?;
        if id == INPUT || self.has_step(&id) {
            return Err(Flaw::at(&["id"], format!("the id {id} is taken; give this step another")));
        }
        let mut needs =
            needs.unwrap_or_else(|| self.plan.steps.last().map(|step| step.id.clone()).into_iter().collect());
        if let Some(unknown) = needs.iter().find(|need| !self.has_step(need)) {
            return Err(Flaw::at(&["needs"], format!("no earlier step has the id {unknown}")));
        }
        for (name, value) in &args {
            needs.extend(self.sources_of(value).map_err(|why| Flaw::at(&["args", name], why))?);
        }
        let call = ToolCall { tool, args: args.clone().into() };
        check_arguments(&call, tools)?;
        self.effect = self.effect.max(effect_of(&call, tools));
        self.depth = self.depth.max(tools.depth(&call.tool) + 1);
        self.plan.steps.push(Step { id, tool: Some(call.tool), args, needs, success, optional, ..Step::default() });
        Ok(())
    }

    fn has_step(&self, id: &str) -> bool {
        self.plan.steps.iter().any(|step| step.id == id)
    }

    /// The steps that a template refers to.
    fn sources_of(&self, template: &Value) -> Result<Vec<String>, String> {
        let source = |path: Vec<String>| match (path[0].as_str(), path.get(1)) {
            (INPUT, Some(name)) if self.spec.parameters["properties"].get(name).is_none() => {
                Err(format!("`parameters` has no property named {name}"))
            }
            (step, _) if step == INPUT || self.has_step(step) => Ok(step.to_owned()),
            (step, _) => Err(format!("no earlier step has the id {step}; write $${{ for a plain ${{")),
        };
        paths_in(template).into_iter().map(source).collect()
    }

    /// The composite's error for a failed step. Once a part has changed the world, the whole must not simply be tried
    /// again.
    fn failure(&self, StepFailure { step, outcome }: StepFailure, results: &Results, gate: &Gate) -> ToolError {
        let is_external = |step: &&Step| step.call().is_some_and(|call| gate.tools().effect(&call) == Effect::External);
        let succeeded = |step: &&Step| results.get(&step.id).is_some_and(|result| !result.simulated);
        let mut done: Vec<_> =
            self.plan.steps.iter().filter(is_external).filter(succeeded).map(|step| &*step.id).collect();
        let blamed = outcome.failure.and_then(|failure| failure.call);
        let has_acted = gate.with_finished(|finished| {
            finished.iter().any(|(id, call, result)| Some(*id) == blamed && took_effect(call, result, gate))
        });
        done.extend(has_acted.then_some(step.as_str()));
        let message = format!("{} failed at step {step}: {}", self.spec.name, outcome.output);
        if done.is_empty() {
            return ToolError::new(outcome.failure.map_or(ErrorKind::Failed, |failure| failure.kind), message);
        }
        ToolError::new(ErrorKind::OutcomeUnknown, format!("{message}; what {} did stands", done.join(" and ")))
    }
}

#[async_trait]
impl Routine for Composite {
    fn spec(&self) -> ToolSpec {
        self.spec.clone()
    }

    fn effect(&self) -> Effect {
        self.effect
    }

    fn depth(&self) -> usize {
        self.depth
    }

    async fn run(&self, args: Value, gate: &Gate) -> ToolResult {
        let needed = self.plan.steps.iter().filter(|step| !step.optional).flat_map(|step| &step.tool);
        if let Err(unknown) = check_listed(needed, gate.tools()) {
            return unknown.into();
        }
        let mut execution = Execution::default();
        execution.results.insert(INPUT.to_owned(), ToolResult { data: args, ..ToolResult::default() });
        execution.ended.push(Step { id: INPUT.to_owned(), ..Step::default() });
        let fill = |template: &Value, results: &Results| filled(&masked(template, gate), results);
        let fill_args = |args: &Value, results: &Results| match fill(args, results) {
            Ok(args) => (args, None),
            Err(missing) => (masked(args, gate), Some(missing)),
        };
        if let Err(failure) = run_steps(&self.plan, &mut execution, Effort::default(), &fill_args, gate).await {
            return self.failure(failure, &execution.results, gate).into();
        }
        let results: Vec<_> = self.plan.steps.iter().filter_map(|step| execution.results.get(&step.id)).collect();
        if results.iter().any(|result| result.simulated) {
            return ToolResult::simulated();
        }
        let last = results.last().map(|last| (*last).clone()).unwrap_or_default();
        let summaries: Vec<_> = results.iter().map(|result| result.content.as_str()).collect();
        let content = (summaries.join(" ") + &execution.skips()).replace('\n', " ");
        match self.result.as_ref().map_or(Ok(last.data), |template| fill(template, &execution.results)) {
            Ok(data) => ToolResult { content, data, images: last.images, ..ToolResult::default() },
            Err(missing) => {
                let outcome = Outcome::failed(missing, Failure::of(ErrorKind::Failed));
                self.failure(StepFailure { step: "result".to_owned(), outcome }, &execution.results, gate).into()
            }
        }
    }
}

/// A part of a plugin's params, as the logged config has it.
pub(super) fn masked(params: &Value, gate: &Gate) -> Value {
    let mut params = params.clone();
    params.rewrite(&mut |text: &mut String| *text = gate.masked_params(text));
    params
}

/// Checks a step's arguments as far as they are known before the call.
fn check_arguments(call: &ToolCall, tools: &Registry) -> Result<(), Flaw> {
    let Ok(ToolSpec { name: tool, parameters: schema, .. }) = tools.spec(&call.tool) else { return Ok(()) };
    if paths_in(&call.args).is_empty() && !call.holds_placeholder() {
        return tools.checked(call).map(drop).map_err(|error| Flaw::at(&["args"], error));
    }
    let mut given = call.args.as_object().into_iter().flat_map(Map::keys);
    if let Some(name) =
        given.find(|name| schema["additionalProperties"] == false && schema["properties"].get(name).is_none())
    {
        return Err(Flaw::at(&["args", name], format!("{tool} takes no argument named {name}")));
    }
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let lacking = required.find(|name| call.args.get(name).is_none());
    lacking.map_or(Ok(()), |name| Err(Flaw::at(&["args"], format!("{tool} needs the argument {name}"))))
}
