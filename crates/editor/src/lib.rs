//! Video editing for an agent: the one crate that knows both the harness and the media.
//!
//! [`Job`] makes a request of a user's words and files. [`Editing`] reads it as commands and plans them, and [`tools`]
//! are those commands, which change the session's timeline.

mod advice;
mod clarify;
mod commands;
mod context;
mod defaults;
mod edit_request;
mod inputs;
mod job;
mod language;
mod limits;
mod overview;
mod plan;
mod preferences;
mod reply;
mod request;
mod sight;
mod target;
mod translate;

use clipwright_harness::policy::{Filled, Plan, Results, Step, Templates};
use clipwright_harness::{Gate, Outcome, Request, ToolError, Turn, async_trait};

pub use advice::{ExportReminder, system_prompt};
pub use clipwright_timeline::subtitles::read_cues;
pub use commands::{is_hand_edit, tools};
pub use context::Services;
pub use edit_request::{EditRequest, is_follow_up, log_of};
pub use job::{Job, Within};
pub use overview::{Overview, rendered_video, thumbnail};

/// The templates of the `workflow` policy for video.
#[derive(Debug, Clone, Copy, Default)]
pub struct Editing;

#[async_trait]
impl Templates for Editing {
    type Brief = EditRequest;

    fn brief(&self, request: &Request, answers: &[String], earlier: &[Turn]) -> Result<EditRequest, String> {
        edit_request::Session::new(request, earlier).read(answers)
    }

    async fn fill(&self, gate: &Gate) -> Filled<EditRequest> {
        advice::read_request(gate).await
    }

    async fn clarify(&self, request: EditRequest, gate: &Gate) -> EditRequest {
        clarify::absent_subjects(request, gate).await
    }

    async fn refine(&self, request: EditRequest, gate: &Gate) -> EditRequest {
        advice::rank_moments(request, gate).await
    }

    fn plan(&self, request: &EditRequest) -> Result<Plan, String> {
        request.refusal.clone().map_or_else(|| Ok(plan::of(&request.commands)), Err)
    }

    async fn think(
        &self,
        request: &EditRequest,
        _: &Step,
        results: &Results,
        gate: &Gate,
    ) -> Result<serde_json::Value, Outcome> {
        advice::translations(request, results, gate).await
    }

    fn reply(&self, request: &EditRequest, results: &Results, model_fault: Option<&str>) -> Result<String, ToolError> {
        reply::write(request, results, model_fault).map_err(ToolError::failed)
    }
}
