//! The tools that belong to no trade, one line each.

use clipwright_tools::{CommandTool, HttpTool};

use super::{Shelf, Toolset};

pub(super) fn add_to(tools: &mut Shelf<Toolset>) {
    tools.add("http", |params, site| Toolset::of(HttpTool::new(params)?.based_in(site.folder)));
    tools.add("command", |params, site| Toolset::of(CommandTool::new(params, site.folder)?));
}
