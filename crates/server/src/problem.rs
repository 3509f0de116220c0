//! Errors as RFC 9457 has them.

use std::time::Duration;

use axum::http::header::{self, CONTENT_LENGTH, CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use clipwright_harness::Error;
use serde::Serialize;
use utoipa::ToSchema;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";
/// The `Retry-After` for a client that was turned away.
pub(crate) const RETRY_AFTER: Duration = Duration::from_secs(10);
const LONGEST_REJECTION_BYTES: usize = 4096;

pub(crate) type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, Clone, Serialize, ToSchema)]
pub(crate) struct Problem {
    /// Always `about:blank`: the status says what kind it is.
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    pub(crate) status: u16,
    /// The cause and the remedy.
    pub(crate) detail: String,
    #[serde(skip)]
    retry_after: Option<Duration>,
}

impl Problem {
    pub(crate) fn new(status: StatusCode, detail: impl ToString) -> Self {
        let title = status.canonical_reason().unwrap_or_default();
        Self { kind: "about:blank", title, status: status.as_u16(), detail: detail.to_string(), retry_after: None }
    }

    pub(crate) fn bad_input(detail: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, detail)
    }

    pub(crate) fn forbidden(detail: impl ToString) -> Self {
        Self::new(StatusCode::FORBIDDEN, detail)
    }

    pub(crate) fn not_found(detail: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, detail)
    }

    pub(crate) fn conflict(detail: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, detail)
    }

    pub(crate) fn too_many(detail: impl ToString, wait: Duration) -> Self {
        Self::new(StatusCode::TOO_MANY_REQUESTS, detail).after(wait)
    }

    pub(crate) fn unavailable(detail: impl ToString) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, detail).after(RETRY_AFTER)
    }

    /// A 500. The cause may name the machine's paths, so it goes only to the operator's log.
    pub(crate) fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!("{cause}");
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the service failed; its log has the cause")
    }

    pub(crate) fn after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }
}

/// Gives the framework's own refusals, which are plain text or empty, the same form.
pub(crate) async fn from_rejection(response: Response) -> Response {
    let is_plain = response.headers().get(CONTENT_TYPE).is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
    let is_empty_range = response.status() == StatusCode::RANGE_NOT_SATISFIABLE;
    if response.status().as_u16() < 400 || !(is_plain || is_empty_range) {
        return response;
    }
    let (mut head, body) = response.into_parts();
    let text = axum::body::to_bytes(body, LONGEST_REJECTION_BYTES).await.unwrap_or_default();
    let reason = head.status.canonical_reason().unwrap_or_default();
    let detail = if text.is_empty() { reason.to_lowercase().into() } else { String::from_utf8_lossy(&text) };
    let (own, body) = Problem::new(head.status, detail).into_response().into_parts();
    head.headers.remove(CONTENT_LENGTH);
    head.headers.extend(own.headers);
    Response::from_parts(head, body)
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let mut response = (status, [(CONTENT_TYPE, MEDIA_TYPE)], serde_json::json!(self).to_string()).into_response();
        let headers = response.headers_mut();
        headers.extend(
            self.retry_after.map(|wait| (header::RETRY_AFTER, (wait.as_secs_f64().ceil() as u64).max(1).into())),
        );
        headers.extend(
            (status == StatusCode::UNAUTHORIZED).then(|| (WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
        );
        response
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        match error {
            Error::BadInput(_) => Self::bad_input(error),
            Error::NoSuchSession(_) => Self::not_found(error),
            Error::Busy(_) | Error::Damaged { .. } => Self::conflict(error),
            Error::Unavailable(cause) => {
                tracing::error!("{cause}");
                Self::unavailable("a store that the service needs cannot be had; try again later")
            }
            Error::DiskFull(_) => Self::new(StatusCode::INSUFFICIENT_STORAGE, "the service's disk is full"),
            Error::Io { .. } | Error::Encoding(_) => Self::internal(error),
        }
    }
}

impl From<std::io::Error> for Problem {
    fn from(source: std::io::Error) -> Self {
        match source.kind() {
            std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded => Error::DiskFull("".into()).into(),
            _ => Self::internal(source),
        }
    }
}

impl From<tokio::task::JoinError> for Problem {
    fn from(crash: tokio::task::JoinError) -> Self {
        Self::internal(crash)
    }
}
