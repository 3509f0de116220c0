//! Tools that are known only by asking for them.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use crate::{Effect, Tool, ToolSpec};

/// Offers tools that may change, such as another program's. The gate logs its list whenever that is a new one, and a
/// replay asks it for none.
#[async_trait]
pub trait ToolSource: Send + Sync {
    /// The source's name, which is unique within the agent.
    fn name(&self) -> &str;

    /// Lists the tools, as each turn begins. It must end by itself; the error is one line on why there is no list.
    async fn list(&self) -> Result<Vec<ListedTool>, String>;

    /// Lists the tools again after each tool result, so it should be quick where nothing can have changed.
    async fn list_again(&self) -> Result<Vec<ListedTool>, String> {
        self.list().await
    }

    /// Touches nothing outside. `listed` may be from an earlier process and another config; `None` leaves it out.
    fn tool(&self, listed: &ListedTool) -> Option<Arc<dyn Tool>>;

    /// Whether some list could bring a tool of this name.
    fn may_offer(&self, _tool: &str) -> bool {
        true
    }
}

/// A tool as its source was told of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedTool {
    #[serde(flatten)]
    pub spec: ToolSpec,
    /// The effect that the server claims for the tool. Only [`Tool::effect`] counts.
    pub claimed_effect: Effect,
}
