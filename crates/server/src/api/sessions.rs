//! The routes that read and remove sessions.

use axum::Json;
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::extract::{LastEventId, Pagination, ResumeHeader, SessionPath};
use super::sse;
use crate::Service;
use crate::problem::{Problem, Result};
use crate::runs::{FrameReader, StreamPosition, Until};
use crate::service::run_blocking;
use crate::users::Caller;
use crate::views::{SessionSummary, SessionView};

#[derive(Deserialize, IntoParams)]
pub(super) struct EventsQuery {
    /// Stay open for later runs. Otherwise the stream ends when no run is active.
    #[serde(default)]
    follow: bool,
}

#[derive(Deserialize, IntoParams)]
pub(super) struct RemoveQuery {
    /// Remove its uploads and outputs too, but for those that another session uses.
    #[serde(default)]
    files: bool,
}

/// Your sessions, the latest first.
#[utoipa::path(get, path = "/api/v1/agent/sessions", operation_id = "list_sessions", tag = "sessions", params(Pagination),
    responses((status = 200, body = Vec<SessionSummary>)))]
pub(super) async fn list(
    State(service): State<Service>,
    caller: Caller,
    Query(page): Query<Pagination>,
) -> Result<Json<Vec<SessionSummary>>> {
    let (store, mut summaries) = (caller.account.store.clone(), Vec::new());
    for session in page.of(run_blocking(async move { store.logs.list().await }).await??) {
        // It may have been removed since.
        summaries.extend(service.summary_of(&caller.account, &session).await.ok());
    }
    Ok(Json(summaries))
}

/// A session, turn by turn.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}", operation_id = "show_session", tag = "sessions",
    params(SessionPath), responses((status = 200, body = SessionView)))]
pub(super) async fn show(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
) -> Result<Json<SessionView>> {
    service.view_of(&caller.account, &id).await.map(Json)
}

/// Remove a session and what was derived from it. Its uploads and outputs stay, unless you ask otherwise.
#[utoipa::path(delete, path = "/api/v1/agent/sessions/{id}", operation_id = "remove_session", tag = "sessions",
    params(SessionPath, RemoveQuery), responses((status = 204)))]
pub(super) async fn remove(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
    Query(RemoveQuery { files }): Query<RemoveQuery>,
) -> Result<StatusCode> {
    tokio::spawn(async move { service.remove_session(&caller.account, &id, files).await }).await??;
    Ok(StatusCode::NO_CONTENT)
}

/// A session's steps as a stream, from its start or from `Last-Event-ID`.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/events", tag = "sessions",
    params(SessionPath, EventsQuery, ResumeHeader), responses((status = 200, content_type = "text/event-stream")))]
pub(super) async fn events(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
    Query(EventsQuery { follow }): Query<EventsQuery>,
    LastEventId(resumed): LastEventId,
) -> Result<Response> {
    caller.account.masked_history(&id).await?;
    let after = |position| {
        FrameReader::after(position, if follow { Until::Shutdown } else { Until::Idle }, &service, &caller, &id)
    };
    let reader = match resumed {
        None => after(StreamPosition::default()),
        Some((session, position)) if session == id => after(position).resumed(),
        Some(_) => return Err(Problem::bad_input("Last-Event-ID is from another session's stream")),
    };
    Ok(sse::respond(reader, id))
}

/// The session's edit as it stands: its clips with their reasons, and its words and subtitles. `null` if it has none.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/timeline", tag = "sessions", params(SessionPath),
    responses((status = 200, body = Value)))]
pub(super) async fn timeline(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
) -> Result<Json<Option<Value>>> {
    let history = caller.account.history(&id).await?;
    Ok(Json(tokio::task::spawn_blocking(move || service.host.timeline(&history)).await??))
}
