//! The reply to an MCP host's call.

use axum::http::StatusCode;
use clipwright_harness::{Agent, ErrorKind, Image, Report, SessionId, Status, ToolError, ToolResult, fill};
use serde_json::{Value, json};

use super::wording::WORDING;
use crate::Service;
use crate::problem::Problem;
use crate::views::{Published, WaitingFor};

/// Some hosts show their model only the text and some only the data, so each says all that it needs.
#[derive(Clone)]
pub(super) struct Reply {
    pub(super) paragraphs: Vec<String>,
    pub(super) data: Value,
    pub(super) images: Vec<Image>,
    pub(super) is_error: bool,
}

impl Reply {
    /// The reply for a finished turn. It shows no step's result: one of a turn that was cut short may not have passed
    /// the guardrails.
    pub(super) fn of_turn(report: &Report, agent: &Agent, service: &Service) -> Self {
        let (session, waiting_for) = (&report.session_id, WaitingFor::in_report(report));
        let is_error = !matches!(report.status, Status::Completed | Status::Waiting);
        let error = is_error.then(|| ToolError::new(report.error_kind.unwrap_or(ErrorKind::Failed), &report.output));
        let artifacts = match service.is_private {
            true => json!(report.artifacts),
            false => {
                report.artifacts.iter().map(|made| json!(Published::of(made, session, &service.settings))).collect()
            }
        };
        let data = json!({
            "session_id": session,
            "status": report.status,
            "waiting_for": waiting_for,
            "content": report.output,
            "error": error,
            "artifacts": artifacts,
        });
        let files = report.artifacts.iter().map(|made| made.path.display().to_string());
        let files: Vec<_> = files.filter(|file| !report.output.contains(file)).collect();
        let files = (!files.is_empty()).then(|| fill(&WORDING.files, &[("files", &files.join("\n"))]));
        let paragraphs = [Some(report.output.clone()), files, Some(fill(&WORDING.session, &[("session", session)]))];
        let mut reply = Self { paragraphs: paragraphs.into_iter().flatten().collect(), data, images: vec![], is_error };
        let url = service.settings.url_of(&["agent", "sessions", session.as_str(), "approve"]);
        let next = waiting_for.map(|waiting_for| match waiting_for {
            WaitingFor::Answer => &WORDING.answer,
            WaitingFor::Approval if service.is_private => &WORDING.approve_at_terminal,
            WaitingFor::Approval => &WORDING.approve_in_service,
            WaitingFor::Callback => &WORDING.callback,
        });
        if let Some(next) = next {
            let tool = &service.host.mcp_profile(agent).request_tool.name;
            reply.note(fill(next, &[("tool", tool), ("session", session), ("url", &url)]));
        }
        reply
    }

    pub(super) fn still_running(session: &SessionId, stage: &str) -> Self {
        let content = fill(&WORDING.still_running, &[("stage", &stage)]);
        let data =
            json!({"session_id": session, "status": "running", "content": content, "error": null, "artifacts": []});
        let paragraphs = vec![content, fill(&WORDING.session, &[("session", session)])];
        let mut reply = Self { paragraphs, data, images: Vec::new(), is_error: false };
        reply.note(fill(&WORDING.wait_next, &[("wait", &WORDING.wait.name), ("cancel", &WORDING.cancel.name)]));
        reply
    }

    /// Adds the outcomes of earlier calls, whose results the host has not had.
    pub(super) fn after(mut self, earlier: Vec<Self>) -> Self {
        let told = earlier.iter().map(|reply| fill(&WORDING.earlier, &[("result", &reply.paragraphs.join("\n"))]));
        self.paragraphs.extend(told);
        if !earlier.is_empty() {
            self.data["earlier"] = earlier.into_iter().map(|reply| reply.data).collect();
        }
        self
    }

    /// Adds the tool's result, for a turn that was one call.
    pub(super) fn with_result_of(mut self, report: &Report) -> Self {
        if let Some(result) = result_of(report) {
            let shown = ToolResult { content: report.output.clone(), data: result.data.clone(), ..Default::default() };
            // A result with images has its data as text already.
            if result.images.is_empty() {
                self.paragraphs[0] = shown.text();
            }
            self.images = result.images.clone();
            self.data["data"] = shown.data;
        }
        self
    }

    pub(super) fn note(&mut self, note: String) {
        self.data["note"] = note.as_str().into();
        self.paragraphs.push(note);
    }
}

impl From<Problem> for Reply {
    fn from(problem: Problem) -> Self {
        let kind = match StatusCode::from_u16(problem.status).unwrap_or_default() {
            StatusCode::FORBIDDEN => ErrorKind::Denied,
            StatusCode::CONFLICT | StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
                ErrorKind::Transient
            }
            status if status.is_client_error() => ErrorKind::BadInput,
            _ => ErrorKind::Failed,
        };
        let error = ToolError::new(kind, &problem.detail);
        let data = json!({"status": Status::Failed, "content": problem.detail, "error": error, "artifacts": []});
        Self { paragraphs: vec![problem.detail], data, images: Vec::new(), is_error: true }
    }
}

/// The tool's result in a turn which was one call, if it completed.
pub(super) fn result_of(report: &Report) -> Option<&ToolResult> {
    report.steps.last().filter(|_| report.status == Status::Completed)?.result.as_ref()
}
