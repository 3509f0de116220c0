//! The routes that stop a run, go on with it, or branch off it.

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, State};
use axum::response::Response;
use clipwright_harness::Status;
use serde::Deserialize;
use tokio::time::timeout;
use utoipa::ToSchema;

use super::extract::{Idempotent, KeyHeader, SessionPath};
use super::runs::{Begun, answer};
use crate::Service;
use crate::cluster::Stop;
use crate::problem::{Problem, Result};
use crate::runs::{Precondition, RunCommand, Start};
use crate::users::Caller;
use crate::views::{RunReport, SessionSummary};

/// A run that takes longer to stop is reported as still running.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Resumption {
    /// The answer to the question that the session waits on.
    answer: Option<String>,
    /// The `approval.hash` that the answer is meant for. If another call waits, or none, 409.
    approval_hash: Option<String>,
    #[serde(default)]
    approve_all: bool,
    #[serde(default)]
    background: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Decision {
    approved: bool,
    /// The reason given to the model if the call is not approved.
    reason: Option<String>,
    /// The `approval.hash` of the call or plan that you decide on. If another waits, or none, 409.
    approval_hash: Option<String>,
    /// In place of `approval_hash`, the id of the `done` frame that asked, or the session's `last_event_id`. If the
    /// session has moved on, 409.
    event_id: Option<String>,
    #[serde(default)]
    background: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Branching {
    /// The `seq` of the last event to keep.
    at: u64,
    /// Another request to go on with.
    input: Option<String>,
    #[serde(default)]
    approve_all: bool,
    #[serde(default)]
    background: bool,
}

/// Stop a run between steps. A render is left, and made again by `resume`.
#[utoipa::path(post, path = "/api/v1/agent/sessions/{id}/pause", tag = "control", params(SessionPath),
    responses((status = 200, body = SessionSummary)))]
pub(super) async fn pause(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
) -> Result<Json<SessionSummary>> {
    if !service.stop(&caller.account, &id, Stop::Pause).await? {
        caller.account.masked_history(&id).await?;
        return Err(Problem::conflict(format!("session {id} is not at work")));
    }
    let _ = timeout(LONGEST_WAIT, service.wait_until_idle(&caller.account, &id)).await;
    service.summary_of(&caller.account, &id).await.map(Json)
}

/// Stop a run at once, or end a turn that waits or is paused.
#[utoipa::path(post, path = "/api/v1/agent/sessions/{id}/cancel", tag = "control", params(SessionPath),
    responses((status = 200, body = SessionSummary)))]
pub(super) async fn cancel(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
) -> Result<Json<SessionSummary>> {
    let (account, mut is_open) = (&caller.account, true);
    if service.stop(account, &id, Stop::Cancel).await? {
        // It may have come to a wait by itself just then.
        is_open = timeout(LONGEST_WAIT, service.wait_until_idle(account, &id)).await.is_ok()
            && (account.last_report(&account.history(&id).await?))
                .is_some_and(|report| matches!(report.status, Status::Waiting | Status::Paused));
    }
    if is_open {
        service.start(&caller, Start::new(Some(id.clone()), RunCommand::Cancel)).await?.report().await?;
    }
    service.summary_of(&caller.account, &id).await.map(Json)
}

/// Go on with a turn that was paused, cancelled, failed or asked a question.
#[utoipa::path(post, path = "/api/v1/agent/sessions/{id}/resume", tag = "control", params(SessionPath, KeyHeader),
    request_body = Resumption, responses((status = 200, body = RunReport), (status = 202, body = Begun)))]
pub(super) async fn resume(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
    Idempotent(asked, idempotency): Idempotent<Resumption>,
) -> Result<Response> {
    let Resumption { answer: text, approval_hash, approve_all, background } = asked;
    let (work, precondition) = (RunCommand::Resume { answer: text }, Precondition { event_id: None, approval_hash });
    answer(
        &service,
        &caller,
        Start { approve_all, idempotency, precondition, ..Start::new(Some(id), work) },
        background,
    )
    .await
}

/// Decide on the call or plan that a session waits with. It needs the right `approve`.
#[utoipa::path(post, path = "/api/v1/agent/sessions/{id}/approve", tag = "control", params(SessionPath, KeyHeader),
    request_body = Decision, responses((status = 200, body = RunReport), (status = 202, body = Begun)))]
pub(super) async fn approve(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
    Idempotent(Decision { approved, reason, approval_hash, event_id, background }, idempotency): Idempotent<Decision>,
) -> Result<Response> {
    let (work, precondition) =
        (RunCommand::Decide { is_approved: approved, reason }, Precondition { event_id, approval_hash });
    answer(&service, &caller, Start { idempotency, precondition, ..Start::new(Some(id), work) }, background).await
}

/// Go on from any event in a new session. The first stays as it is.
#[utoipa::path(post, path = "/api/v1/agent/sessions/{id}/fork", tag = "control", params(SessionPath, KeyHeader),
    request_body = Branching, responses((status = 200, body = RunReport), (status = 202, body = Begun)))]
pub(super) async fn fork(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
    Idempotent(Branching { at, input, approve_all, background }, idempotency): Idempotent<Branching>,
) -> Result<Response> {
    let work = RunCommand::Fork { parent: id, at, input: input.filter(|input| !input.trim().is_empty()) };
    answer(&service, &caller, Start { approve_all, idempotency, ..Start::new(None, work) }, background).await
}
