//! All that the server itself says to a host's model.

use std::sync::LazyLock;

use serde::Deserialize;

use super::ServerTool;

pub(super) static WORDING: LazyLock<Wording> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../data/mcp.json")).expect("the wording is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wording {
    pub(super) instructions: String,
    pub(super) session_argument: String,
    pub(super) running_session_argument: String,
    pub(super) request_tool: ServerTool,
    pub(super) wait: ServerTool,
    pub(super) cancel: ServerTool,
    pub(super) still_running: String,
    pub(super) wait_next: String,
    pub(super) earlier: String,
    pub(super) session: String,
    pub(super) files: String,
    pub(super) answer: String,
    pub(super) approve_at_terminal: String,
    pub(super) approve_in_service: String,
    pub(super) callback: String,
    pub(super) needs_approval: String,
    pub(super) began_anew: String,
}
