//! The provider `mcp`.

use clipwright_tools::mcp::{McpParams, McpServer};

use super::{Catalogue, Toolset};

pub(super) fn add_to(catalogue: &mut Catalogue) {
    catalogue.tools.add("mcp", |params: McpParams, context| {
        // A program that is trusted could read every user's sessions and files for any one of them.
        let params = if context.catalogue.has_several_users { params.confined_by_default() } else { params };
        let mut toolset = Toolset::default();
        toolset.tools.add_source(McpServer::new(params, context.folder)?).map_err(|error| error.to_string())?;
        Ok(toolset)
    });
}
