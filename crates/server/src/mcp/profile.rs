//! What a [`Host`](crate::Host) decides about its agent's MCP interface.

use clipwright_harness::ToolCall;
use serde::Deserialize;

use super::wording::WORDING;

/// How an agent's tools are listed. The default suits any agent.
pub struct Profile {
    /// The tool that takes a whole request in words.
    pub request_tool: &'static ServerTool,
    /// Whether that tool has the argument `music`.
    pub takes_music: bool,
    /// Arguments that are left out of the schemas of the agent's own tools.
    pub hidden_arguments: &'static [&'static str],
}

/// A tool that the MCP server adds to the agent's own.
#[derive(Deserialize)]
pub struct ServerTool {
    pub name: String,
    pub description: String,
}

/// A tool call whose images are attached to the reply to a whole request.
pub struct Preview {
    pub call: ToolCall,
    /// Tells the client's model what the images show.
    pub caption: String,
    /// The note sent if the call fails, with `{why}` standing for the cause.
    pub failure_note: String,
}

impl Default for Profile {
    fn default() -> Self {
        Self { request_tool: &WORDING.request_tool, takes_music: false, hidden_arguments: &[] }
    }
}
