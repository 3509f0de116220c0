//! The tools of an MCP server, over stdio or streamable HTTP.

mod child;
mod connection;
mod fault;
mod manager;
mod params;
mod remote;
mod results;
mod tool;

use std::path::Path;
use std::sync::Arc;

use clipwright_harness::{ListedTool, Tool, ToolSource, ToolSpec, async_trait};

use manager::ConnectionManager;
pub use params::McpParams;
use tool::McpTool;

/// An MCP server as a tool source. Nothing is started or sent until it is asked for its list or a tool is called.
pub struct McpServer(Arc<ConnectionManager>);

impl McpServer {
    /// A program starts in `base`, and so does a relative path to it.
    pub fn new(params: McpParams, base: &Path) -> Result<Self, String> {
        params.check()?;
        // The parent of a bare file name is the empty path.
        let base = if base.as_os_str().is_empty() { Path::new(".") } else { base };
        Ok(Self(Arc::new(ConnectionManager::new(params, base)?)))
    }
}

#[async_trait]
impl ToolSource for McpServer {
    fn name(&self) -> &str {
        &self.0.params.name
    }

    async fn list(&self) -> Result<Vec<ListedTool>, String> {
        self.0.list().await
    }

    async fn list_again(&self) -> Result<Vec<ListedTool>, String> {
        self.0.list_again().await
    }

    fn tool(&self, listed: &ListedTool) -> Option<Arc<dyn Tool>> {
        let (params, own_name) = (&self.0.params, &listed.spec.name);
        let tool = McpTool {
            manager: Arc::clone(&self.0),
            own_name: own_name.clone(),
            spec: ToolSpec { name: params.name_for(own_name), ..listed.spec.clone() },
            effect: params.effect_of(listed),
        };
        params.takes(own_name).then(|| Arc::new(tool) as _)
    }

    fn may_offer(&self, tool: &str) -> bool {
        let params = &self.0.params;
        let is_among = |names: &Vec<String>| names.iter().any(|name| params.name_for(name) == tool);
        params.tools.as_ref().map_or(tool.starts_with(&params.prefix), is_among)
    }
}
