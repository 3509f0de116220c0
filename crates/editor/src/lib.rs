//! Video editing for an agent: the one crate that knows both the harness and the media.
//!
//! [`Job`] makes a request of a user's words and files. [`Editing`] reads it as commands and plans them, and [`tools`]
//! are those commands, which change the session's timeline.

mod advice;
mod clarify;
mod classify_request;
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
mod questions;
mod reading;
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
pub use context::{Services, request_model};
use edit_request::Session;
pub use edit_request::{EditRequest, is_follow_up, log_of};
pub use job::{Job, Within};
pub use overview::{Overview, rendered_video, thumbnail};
use reading::Reader;
pub use request::fit_intents;

/// The templates of the `workflow` policy for video.
#[derive(Debug, Clone, Copy, Default)]
pub struct Editing;

impl Editing {
    /// Reads a first request outside of any session. It blocks, and may download a model. The error is a question.
    pub fn read_alone(self, request: &Request) -> Result<EditRequest, String> {
        let session = Session::new(request, &[]);
        let mut reader = Reader::new(&session);
        let classify = |text: &str| classify_request::with_model(text, &()).map_err(|it| it.message);
        let parsed = reader.read_with(classify);
        reader.finish(&parsed)
    }
}

#[async_trait]
impl Templates for Editing {
    type Brief = EditRequest;

    fn brief(&self, request: &Request, answers: &[String], earlier: &[Turn]) -> Result<EditRequest, String> {
        let session = Session::new(request, earlier);
        session.settle(&Reader::new(&session).read(answers), None)
    }

    async fn read(&self, answers: &[String], gate: &Gate) -> Result<EditRequest, String> {
        let session = Session::new(gate.request(), gate.earlier_turns());
        let mut reader = Reader::new(&session);
        let parsed = reader.read_through(answers, gate).await;
        reader.finish(&parsed)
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
