//! The plugins that come with Clipwright, one line each.

use std::path::PathBuf;
use std::sync::Arc;

use clipwright_harness::Policy;
use clipwright_harness::context::{SlidingWindow, SummaryCompress};
use clipwright_harness::guardrails::{AnswerCheck, ContentGuardrail, JudgeGuardrail, ToolAllowlist};
use clipwright_harness::policy::{PlanExecute, React, Route, Router};
use clipwright_models::ModelConfig;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::caches::RESPONSES;
use super::fault::Fault;
use super::{BuildContext, Catalogue, Plugin, PluginRegistry};

const DEFAULT_CACHE_LIMIT_BYTES: u64 = 1_000_000_000;
pub(super) const NO_MODEL: &str = "this needs a model; name one with --model or in the agent file";

/// Rules or a model fill a brief, and a template makes the plan.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WorkflowParams {}

/// A route if one matches, a template if one fits, and otherwise `react_loop` or, for a long request, `plan_execute`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct RouterParams {
    routes: Vec<RouteParams>,
    react_loop: React,
    plan_execute: PlanExecute,
    /// Plan mode, for both. No template is used then.
    plan_first: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct RouteParams {
    /// A regular expression that is looked for in the request.
    pattern: String,
    policy: Plugin,
}

impl Catalogue {
    /// `home` is absolute.
    pub fn new(home: PathBuf) -> Self {
        let mut catalogue = Self {
            home,
            shared_home: None,
            has_several_users: false,
            speech_worker: None,
            cache_limit_bytes: DEFAULT_CACHE_LIMIT_BYTES,
            #[cfg(feature = "cluster")]
            database: None,
            policies: PluginRegistry::default(),
            models: PluginRegistry::default(),
            memories: PluginRegistry::default(),
            tools: PluginRegistry::default(),
            hooks: PluginRegistry::default(),
        };
        let Self { policies, models, memories, tools, hooks, .. } = &mut catalogue;

        policies.add("workflow", workflow);
        policies.add("react_loop", |policy: React, context| with_model(context, Arc::new(policy)));
        policies.add("plan_execute", |policy: PlanExecute, context| with_model(context, Arc::new(policy)));
        policies.add_nesting("router", router);

        for provider in clipwright_models::providers() {
            let config = |params| ModelConfig { provider: provider.to_owned(), params };
            models.add(provider, move |params, context| {
                clipwright_models::build(&config(params), &context.catalogue.shared_home().join(RESPONSES))
            });
        }

        memories.add("summary_compress", |memory: SummaryCompress, _| Ok(Arc::new(memory)));
        memories.add("sliding_window", |memory: SlidingWindow, _| Ok(Arc::new(memory)));

        super::tool_providers::add_to(tools);
        #[cfg(feature = "video")]
        tools.add(crate::video::PROVIDER, crate::video::toolset);

        hooks.add("content_guardrail", |params, _| Ok(Arc::new(ContentGuardrail::new(params)?)));
        hooks.add("tool_allowlist", |hook: ToolAllowlist, context| Ok(Arc::new(hook.checked(&context.toolset.tools)?)));
        hooks.add("answer_check", |hook: AnswerCheck, _| Ok(Arc::new(hook.checked()?)));
        hooks.add("judge_guardrail", |hook: JudgeGuardrail, context| with_model(context, Arc::new(hook)));
        super::mcp::add_to(&mut catalogue);
        super::teams::add_to(&mut catalogue);
        #[cfg(feature = "memory")]
        super::long_term::add_to(&mut catalogue);
        catalogue
    }
}

fn with_model<T: ?Sized>(context: &BuildContext<'_>, plugin: Arc<T>) -> Result<Arc<T>, String> {
    if context.has_model { Ok(plugin) } else { Err(NO_MODEL.to_owned()) }
}

fn workflow(_: WorkflowParams, context: &BuildContext<'_>) -> Result<Arc<dyn Policy>, String> {
    let none = "`workflow` needs the video tools; any other agent needs a model and another policy";
    context.toolset.workflow.as_ref().map(|(policy, _)| Arc::clone(policy)).ok_or_else(|| none.to_owned())
}

fn router(params: RouterParams, context: &BuildContext<'_>) -> Result<Arc<dyn Policy>, Fault> {
    let RouterParams { routes, react_loop: mut simple, plan_execute: mut long, plan_first } = params;
    simple.plan_first |= plan_first;
    long.plan_first |= plan_first;
    let route = |(index, RouteParams { pattern, mut policy }): (usize, RouteParams)| {
        let index = index.to_string();
        let no_pattern = |_| Fault::under(["routes", &index, "pattern"])(Fault::new("it is no regular expression"));
        if plan_first {
            policy.set("plan_first", true);
        }
        let policy = context
            .catalogue
            .policies
            .build(&mut policy, context)
            .map_err(Fault::under(["routes", &index, "policy"]))?;
        Ok(Route { pattern: Regex::new(&pattern).map_err(no_pattern)?, policy })
    };
    let routes = routes.into_iter().enumerate().map(route).collect::<Result<_, Fault>>()?;
    let template = context.toolset.workflow.as_ref().filter(|_| !plan_first).map(|(_, template)| Arc::clone(template));
    with_model::<dyn Policy>(context, Arc::new(Router { routes, template, simple, long })).map_err(Fault::new)
}
