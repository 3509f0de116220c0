//! The providers of the general-purpose tools.

use clipwright_tools::{CommandTool, FetchTool, Function, HttpTool, calculator, clock, sqlite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{PluginRegistry, Toolset};

/// The `calculator` tool.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CalculatorParams {}

pub(super) fn add_to(tools: &mut PluginRegistry<Toolset>) {
    tools.add("http", |params, context| Toolset::of(HttpTool::new(params)?.based_in(context.folder)));
    tools.add("command", |params, context| Toolset::of(CommandTool::new(params, context.folder)?));
    tools.add("calculator", |_: CalculatorParams, _| Toolset::of(calculator()));
    tools.add("clock", |params, _| Toolset::of(clock(params)));
    tools.add("fetch", |params, context| Toolset::of(FetchTool::new(params, context.folder)?));
    tools.add("sqlite", |params, context| sqlite(params, context.folder).and_then(several));
    #[cfg(unix)]
    tools.add("workspace", |params, context| {
        clipwright_tools::workspace(params, context.folder, context.catalogue.shared_home()).and_then(several)
    });
}

fn several(tools: Vec<Function>) -> Result<Toolset, String> {
    let mut toolset = Toolset::default();
    tools.into_iter().try_for_each(|tool| toolset.tools.add(tool)).map_err(|error| error.to_string())?;
    Ok(toolset)
}
