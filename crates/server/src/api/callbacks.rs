//! The route at which a tool hands in a result that it did not have at once.

use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use clipwright_harness::{ToolError, ToolResult};
use serde::Deserialize;
use serde_json::Value;
use utoipa::IntoParams;

use super::extract::bytes_of;
use crate::Service;
use crate::access::{Claim, bearer, unknown_token};
use crate::cluster::Signal;
use crate::problem::{Problem, Result};

#[derive(Deserialize, IntoParams)]
pub(super) struct CallbackQuery {
    /// The call failed, and the body says why.
    #[serde(default)]
    failed: bool,
}

/// The body is the call's result, as JSON or text. The bearer token is the call's `X-Clipwright-Callback-Token`.
#[utoipa::path(post, path = "/api/v1/callbacks", tag = "tools", params(CallbackQuery), request_body = Value,
    responses((status = 202)))]
pub(super) async fn hand_in(
    State(service): State<Service>,
    Query(CallbackQuery { failed }): Query<CallbackQuery>,
    request: Request,
) -> Result<StatusCode> {
    let token = bearer(request.headers()).unwrap_or_default().to_owned();
    let Some(Claim::Callback { user, session, key }) = service.signer.verify(&token) else {
        return Err(unknown_token());
    };
    let text = String::from_utf8_lossy(&bytes_of(request, &()).await?).replace(&token, "[secret]");
    let result = match failed {
        true => ToolError::failed(format!("the tool called back with a failure: {text}")).into(),
        false => {
            let data = serde_json::from_str(&text).unwrap_or(Value::String(text));
            ToolResult { content: "Called back.".to_owned(), data, ..ToolResult::default() }
        }
    };
    if !service.ledger.add_callback(&user, &session, &key, &result).await? {
        return Err(Problem::new(StatusCode::GONE, "the call's session has been removed"));
    }
    match &service.cluster {
        Some(cluster) => cluster.coordinator.signal(&user, &session, Signal::Callback).await,
        None => service.called_back.notify_one(),
    }
    Ok(StatusCode::ACCEPTED)
}
