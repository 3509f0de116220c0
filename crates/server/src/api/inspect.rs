//! The routes that show a log whole. They need the right `inspect`, and leave masked values masked.

use axum::Json;
use axum::extract::Path;
use clipwright_harness::store::Record;
use clipwright_harness::travel::{SentRequest, Snapshot};
use clipwright_harness::{History, SessionId};
use clipwright_telemetry::Span;
use serde::Deserialize;
use utoipa::IntoParams;

use super::extract::SessionPath;
use crate::problem::Result;
use crate::users::{Caller, Right};

#[derive(Deserialize, IntoParams)]
pub(super) struct EventPath {
    #[param(value_type = String)]
    id: SessionId,
    seq: u64,
}

/// Every event, as the log has it.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/log", tag = "inspect", params(SessionPath),
    responses((status = 200, body = Vec<Value>)))]
pub(super) async fn log(caller: Caller, Path(SessionPath { id }): Path<SessionPath>) -> Result<Json<Vec<Record>>> {
    look(&caller, &id, |history| history.events.iter().map(|event| Record::whole(&history.session, event)).collect())
        .await
}

/// The spans that telemetry makes of the session.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/spans", tag = "inspect", params(SessionPath),
    responses((status = 200, body = Vec<Value>)))]
pub(super) async fn spans(caller: Caller, Path(SessionPath { id }): Path<SessionPath>) -> Result<Json<Vec<Span>>> {
    look(&caller, &id, |history| Ok(clipwright_telemetry::spans_of(history))).await
}

/// The exact request that a model was sent at this event, or last before it.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/requests/{seq}", tag = "inspect", params(EventPath),
    responses((status = 200, body = Value)))]
pub(super) async fn request(caller: Caller, Path(EventPath { id, seq }): Path<EventPath>) -> Result<Json<SentRequest>> {
    look(&caller, &id, move |history| history.request_at(seq)).await
}

/// How the session stood at this event.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/states/{seq}", tag = "inspect", params(EventPath),
    responses((status = 200, body = Value)))]
pub(super) async fn state(caller: Caller, Path(EventPath { id, seq }): Path<EventPath>) -> Result<Json<Snapshot>> {
    look(&caller, &id, move |history| history.state_at(seq)).await
}

async fn look<T: Send + 'static>(
    caller: &Caller,
    session: &SessionId,
    at: impl FnOnce(&History) -> clipwright_harness::Result<T> + Send + 'static,
) -> Result<Json<T>> {
    caller.needs(Right::Inspect)?;
    let history = caller.account.masked_history(session).await?;
    Ok(Json(tokio::task::spawn_blocking(move || at(&history)).await??))
}
