//! All that the server itself says to a host's model.

use std::sync::LazyLock;

use serde::Deserialize;

pub(super) static WORDING: LazyLock<Wording> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../data/mcp.json")).expect("the wording is valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wording {
    pub(super) instructions: String,
    pub(super) session_argument: String,
    pub(super) video: RequestTool,
    pub(super) neutral: RequestTool,
    pub(super) session: String,
    pub(super) files: String,
    pub(super) answer: String,
    pub(super) approve_at_terminal: String,
    pub(super) approve_in_service: String,
    pub(super) callback: String,
    pub(super) needs_approval: String,
    pub(super) began_anew: String,
    pub(super) sheet: String,
    pub(super) no_sheet: String,
}

/// The tool that takes a whole request.
#[derive(Deserialize)]
pub(super) struct RequestTool {
    pub(super) name: String,
    pub(super) description: String,
}
