//! The routes that give a session's media.

use std::path::Path as FilePath;

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, Query, Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use clipwright_harness::SessionId;
use jiff::{SignedDuration, Timestamp};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;
use tower_http::services::ServeFile;
use utoipa::{IntoParams, ToSchema};

use super::extract::SessionPath;
use crate::Service;
use crate::access::Claim;
use crate::problem::{Problem, Result};
use crate::users::Caller;

const TICKET_LIFETIME: SignedDuration = SignedDuration::from_hours(4);
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
const READ_BUFFER_BYTES: usize = 256 << 10;
/// A page asks for many frames at once, and each is a decoder's process.
static DECODERS: Semaphore = Semaphore::const_new(2);

#[derive(Serialize, ToSchema)]
pub(super) struct Ticket {
    ticket: String,
    #[schema(value_type = String)]
    expires_at: Timestamp,
}

#[derive(Deserialize, IntoParams)]
pub(super) struct ArtifactPath {
    #[param(value_type = String)]
    id: SessionId,
    name: String,
}

#[derive(Deserialize, IntoParams)]
pub(super) struct FrameQuery {
    /// The source's index among the timeline's sources.
    source: usize,
    /// Seconds into the source.
    at: f64,
}

/// A stand-in for the token, for one session's artifacts and frames: add it to their URLs as `?ticket=`.
#[utoipa::path(post, path = "/api/v1/agent/sessions/{id}/ticket", tag = "files", params(SessionPath),
    responses((status = 200, body = Ticket)))]
pub(super) async fn ticket(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
) -> Result<Json<Ticket>> {
    caller.account.masked_history(&id).await?;
    let until = Timestamp::now() + TICKET_LIFETIME;
    let ticket = service.signer.sign(&Claim::Ticket { grant: caller.grant.id, session: id, until });
    Ok(Json(Ticket { ticket, expires_at: until }))
}

/// A file that the session published. `Range` is honoured.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/artifacts/{name}", tag = "files", params(ArtifactPath),
    responses((status = 200, content_type = "*/*"), (status = 206, content_type = "*/*")))]
pub(super) async fn artifact(
    caller: Caller,
    Path(ArtifactPath { id, name }): Path<ArtifactPath>,
    request: Request,
) -> Result<Response> {
    let turns = caller.account.history(&id).await?.turns();
    let made = turns.iter().flat_map(|turn| turn.artifacts()).map(|made| &made.path);
    let path = made.filter(|path| path.file_name().is_some_and(|own| own == name.as_str())).last();
    match path {
        Some(path) if caller.account.has_here(path).await? => send(path, request).await,
        _ => Err(Problem::not_found(format!("session {id} has no file named {name:?}"))),
    }
}

/// A thumbnail of one of the timeline's sources.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/frame", tag = "files", params(SessionPath, FrameQuery),
    responses((status = 200, content_type = "image/jpeg")))]
pub(super) async fn frame(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
    Query(FrameQuery { source, at }): Query<FrameQuery>,
) -> Result<Response> {
    let decoder = DECODERS.acquire().await.map_err(Problem::internal)?;
    let history = caller.account.history(&id).await?;
    service.fetch_sources(&caller.account, &history).await?;
    let picture = tokio::task::spawn_blocking(move || {
        let _decoder = decoder;
        service.host.frame(&caller.account.home, &history, source, at)
    });
    Ok(([(CONTENT_TYPE, "image/jpeg"), (CACHE_CONTROL, "private, max-age=3600")], picture.await??).into_response())
}

/// Serves a file. Whatever the file holds, a browser will not run it as a page of ours.
pub(super) async fn send(path: &FilePath, request: Request) -> Result<Response> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let disposition = format!("attachment; filename*=UTF-8''{}", utf8_percent_encode(&name, ESCAPED));
    let file = ServeFile::new(path).with_buf_chunk_size(READ_BUFFER_BYTES).try_call(request).await?.map(Body::new);
    Ok(([(CONTENT_DISPOSITION, disposition.as_str()), (CONTENT_SECURITY_POLICY, "sandbox")], file).into_response())
}
