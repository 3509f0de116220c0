//! The provider `mcp`.

use clipwright_tools::mcp::McpServer;

use super::{Catalogue, Toolset};

pub(super) fn add_to(catalogue: &mut Catalogue) {
    catalogue.tools.add("mcp", |params, site| {
        let mut toolset = Toolset::default();
        toolset.tools.add_source(McpServer::new(params, site.folder)?).map_err(|error| error.to_string())?;
        Ok(toolset)
    });
}
