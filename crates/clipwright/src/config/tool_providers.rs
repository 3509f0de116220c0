//! The tools that belong to no trade, one line each.

use clipwright_tools::{CommandTool, FetchTool, Function, HttpTool, calculator, clock, sqlite};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Shelf, Toolset};

/// The `calculator` tool.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CalculatorParams {}

pub(super) fn add_to(tools: &mut Shelf<Toolset>) {
    tools.add("http", |params, site| Toolset::of(HttpTool::new(params)?.based_in(site.folder)));
    tools.add("command", |params, site| Toolset::of(CommandTool::new(params, site.folder)?));
    tools.add("calculator", |_: CalculatorParams, _| Toolset::of(calculator()));
    tools.add("clock", |params, _| Toolset::of(clock(params)));
    tools.add("fetch", |params, site| Toolset::of(FetchTool::new(params, site.folder)?));
    tools.add("sqlite", |params, site| sqlite(params, site.folder).and_then(several));
    #[cfg(unix)]
    tools.add("workspace", |params, site| {
        clipwright_tools::workspace(params, site.folder, site.catalogue.shared_home()).and_then(several)
    });
}

fn several(tools: Vec<Function>) -> Result<Toolset, String> {
    let mut toolset = Toolset::default();
    tools.into_iter().try_for_each(|tool| toolset.tools.add(tool)).map_err(|error| error.to_string())?;
    Ok(toolset)
}
