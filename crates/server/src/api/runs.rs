//! The routes that open a turn.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use clipwright_harness::{SessionId, ToolCall};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use utoipa::ToSchema;

use super::extract::{Idempotent, KeyHeader, LastEventId, ResumeHeader, SessionPath};
use super::sse;
use crate::ledger::Idempotency;
use crate::problem::Result;
use crate::runs::{FrameReader, Precondition, RunCommand, Start, StreamPosition, TurnParams, Until};
use crate::users::Caller;
use crate::views::RunReport;
use crate::{Service, TurnInput};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Message {
    /// What to do.
    input: String,
    /// The ids of uploads, or paths in the folder being served.
    files: Option<Vec<String>>,
    /// A track or a folder of tracks, named like a file.
    music: Option<String>,
    /// Starts this session, or adds to it.
    #[schema(value_type = Option<String>)]
    session_id: Option<SessionId>,
    /// Whom you ask for, such as a customer's id. It scopes memory and caches beneath the token's user, and the session
    /// keeps it. Without it the run recalls no other session's episodes, and stores no preference or fact.
    user: Option<String>,
    /// The session's `last_event_id` as you have read it. If it has since asked something else, 409.
    event_id: Option<String>,
    /// Record the calls that would change something, and do not run them.
    #[serde(default)]
    dry_run: bool,
    /// Approve whatever would ask first. It needs the right `approve`.
    #[serde(default)]
    approve_all: bool,
    /// Answer 202 as soon as the run is accepted.
    #[serde(default)]
    background: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Call {
    tool: String,
    #[serde(default)]
    #[schema(value_type = Object)]
    args: Map<String, Value>,
    /// The end user, as in a run.
    user: Option<String>,
    /// Answer 202 as soon as the run is accepted.
    #[serde(default)]
    background: bool,
}

/// The run is on disk, and goes on whatever becomes of the connection or the process.
#[derive(Serialize, ToSchema)]
pub(super) struct Begun {
    session_id: String,
    status: crate::views::State,
    /// The session's stream.
    events: String,
    /// Send it as `Last-Event-ID` to get the stream from this run's start.
    last_event_id: String,
}

/// Carry out a request.
#[utoipa::path(post, path = "/api/v1/agent/run", tag = "runs", params(KeyHeader), request_body = Message,
    responses((status = 200, body = RunReport), (status = 202, body = Begun)))]
pub(super) async fn run(
    State(service): State<Service>,
    caller: Caller,
    Idempotent(message, key): Idempotent<Message>,
) -> Result<Response> {
    let background = message.background;
    answer(&service, &caller, message.start(RunCommand::Turn, key), background).await
}

/// Carry out a request, and stream its steps.
#[utoipa::path(post, path = "/api/v1/agent/run/stream", tag = "runs", params(KeyHeader, ResumeHeader),
    request_body = Message, responses((status = 200, content_type = "text/event-stream")))]
pub(super) async fn run_streamed(
    State(service): State<Service>,
    caller: Caller,
    resumed: LastEventId,
    message: Result<Idempotent<Message>>,
) -> Result<Response> {
    stream(&service, &caller, resumed, message.map(|Idempotent(message, key)| message.start(RunCommand::Turn, key)))
        .await
}

/// Answer the question that a session waits on, or else add a turn to it.
#[utoipa::path(post, path = "/api/v1/agent/chat", tag = "runs", params(KeyHeader), request_body = Message,
    responses((status = 200, body = RunReport), (status = 202, body = Begun)))]
pub(super) async fn chat(
    State(service): State<Service>,
    caller: Caller,
    Idempotent(message, key): Idempotent<Message>,
) -> Result<Response> {
    let background = message.background;
    answer(&service, &caller, message.start(RunCommand::Say, key), background).await
}

/// Answer a session's question or add a turn to it, and stream the steps.
#[utoipa::path(post, path = "/api/v1/agent/chat/stream", tag = "runs", params(KeyHeader, ResumeHeader),
    request_body = Message, responses((status = 200, content_type = "text/event-stream")))]
pub(super) async fn chat_streamed(
    State(service): State<Service>,
    caller: Caller,
    resumed: LastEventId,
    message: Result<Idempotent<Message>>,
) -> Result<Response> {
    stream(&service, &caller, resumed, message.map(|Idempotent(message, key)| message.start(RunCommand::Say, key)))
        .await
}

/// Run one tool as a turn of its own, as an edit by hand does.
#[utoipa::path(post, path = "/api/v1/agent/sessions/{id}/calls", tag = "runs", params(SessionPath, KeyHeader),
    request_body = Call, responses((status = 200, body = RunReport), (status = 202, body = Begun)))]
pub(super) async fn call(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
    Idempotent(Call { tool, args, user, background }, idempotency): Idempotent<Call>,
) -> Result<Response> {
    let params = TurnParams {
        input: TurnInput::Call(ToolCall { tool, args: args.into() }),
        files: Vec::new(),
        music: None,
        dry_run: false,
    };
    answer(
        &service,
        &caller,
        Start { idempotency, end_user: user, ..Start::new(Some(id), RunCommand::Turn(params)) },
        background,
    )
    .await
}

pub(super) async fn answer(service: &Service, caller: &Caller, start: Start, background: bool) -> Result<Response> {
    let accepted = service.start(caller, start).await?;
    if !background {
        let (report, agent) = (accepted.report().await?, service.agent_of(&caller.account).await?);
        return Ok(Json(RunReport::of(&report, &agent, &service.settings)).into_response());
    }
    let session = &accepted.session;
    let begun = Begun {
        session_id: session.to_string(),
        status: crate::views::State::Running,
        events: service.settings.path_of(&["agent", "sessions", session.as_str(), "events"]),
        last_event_id: StreamPosition::before(accepted.first_seq).id(session),
    };
    let location = [("location", service.settings.path_of(&["agent", "sessions", session.as_str()]))];
    Ok((StatusCode::ACCEPTED, location, Json(begun)).into_response())
}

/// A client that reconnects sends its request again, which must begin nothing.
async fn stream(
    service: &Service,
    caller: &Caller,
    LastEventId(resumed): LastEventId,
    start: Result<Start>,
) -> Result<Response> {
    if let Some((session, position)) = resumed {
        caller.account.masked_history(&session).await?;
        let reader = FrameReader::after(position, Until::FirstEnd, service, caller, &session).resumed();
        return Ok(sse::respond(reader, session));
    }
    let accepted = service.start(caller, start?).await?;
    Ok(sse::respond(accepted.follow(), accepted.session))
}

impl Message {
    fn start(self, work: fn(TurnParams) -> RunCommand, idempotency: Option<Idempotency>) -> Start {
        let Self { input, files, music, session_id, user, event_id, dry_run, approve_all, .. } = self;
        let params = TurnParams { input: TurnInput::Text(input), files: files.unwrap_or_default(), music, dry_run };
        let precondition = Precondition { event_id, approval_hash: None };
        Start { session: session_id, work: work(params), approve_all, idempotency, precondition, end_user: user }
    }
}
