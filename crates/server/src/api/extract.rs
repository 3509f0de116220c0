//! The parts of a request that many routes take.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use clipwright_harness::SessionId;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use utoipa::IntoParams;

use super::LARGEST_BODY_BYTES;
use crate::ledger::Idempotency;
use crate::problem::{Problem, Result};
use crate::runs::StreamPosition;
use crate::users::Caller;

const LONGEST_KEY: usize = 255;
const LONGEST_PAGE: usize = 500;

/// A JSON body, whatever its `Content-Type` says. An empty one is `{}`.
pub(super) struct Body<T>(pub(super) T);

/// A JSON body with its `Idempotency-Key`.
pub(super) struct Idempotent<T>(pub(super) T, pub(super) Option<Idempotency>);

pub(super) struct LastEventId(pub(super) Option<(SessionId, StreamPosition)>);

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
#[expect(dead_code, reason = "it only describes the header")]
pub(super) struct KeyHeader {
    /// The same request with the same key is answered by the run that the first began.
    #[param(rename = "Idempotency-Key", nullable = false)]
    key: Option<String>,
}

#[derive(IntoParams)]
#[into_params(parameter_in = Header)]
#[expect(dead_code, reason = "it only describes the header")]
pub(super) struct ResumeHeader {
    /// Goes on with a stream after this frame.
    #[param(rename = "Last-Event-ID", nullable = false)]
    id: Option<String>,
}

#[derive(Deserialize, IntoParams)]
pub(super) struct SessionPath {
    #[param(value_type = String)]
    pub(super) id: SessionId,
}

#[derive(Deserialize, IntoParams)]
pub(super) struct Pagination {
    /// The most items to return: by default 50, and at most 500.
    limit: Option<usize>,
    offset: Option<usize>,
}

impl Pagination {
    pub(super) fn of<T>(&self, items: Vec<T>) -> Vec<T> {
        items.into_iter().skip(self.offset.unwrap_or(0)).take(self.limit.unwrap_or(50).min(LONGEST_PAGE)).collect()
    }
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        parts.extensions.get().cloned().ok_or_else(crate::access::unknown_token)
    }
}

impl<S: Sync> FromRequestParts<S> for LastEventId {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let Some(id) = parts.headers.get("last-event-id").filter(|id| !id.is_empty()) else { return Ok(Self(None)) };
        let position = StreamPosition::parse(&String::from_utf8_lossy(id.as_bytes()));
        Ok(Self(Some(position.ok_or_else(|| Problem::bad_input("Last-Event-ID is not an id that a stream gave"))?)))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        Ok(Self(typed(json_of(request, state).await?)?))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Idempotent<T> {
    type Rejection = Problem;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let key = request.headers().get("idempotency-key").filter(|key| !key.is_empty());
        let key = key.map(|key| key.to_str().ok().filter(|key| key.len() <= LONGEST_KEY).map(str::to_owned));
        let unfit = || Problem::bad_input(format!("an Idempotency-Key is up to {LONGEST_KEY} ASCII characters"));
        let (key, path) = (key.map(|key| key.ok_or_else(unfit)).transpose()?, request.uri().path().to_owned());
        let json = json_of(request, state).await?;
        let idempotency = key.map(|key| {
            let mut sorted = json.clone();
            // How it is answered does not change what is asked.
            sorted.as_object_mut().map(|fields| fields.remove("background"));
            sorted.sort_all_objects();
            let asked = format!("{} {sorted}", path.trim_end_matches("/stream"));
            Idempotency { key, request: blake3::hash(asked.as_bytes()).to_string() }
        });
        Ok(Self(typed(json)?, idempotency))
    }
}

pub(super) async fn bytes_of<S: Send + Sync>(request: Request, state: &S) -> Result<Bytes> {
    Bytes::from_request(request, state).await.map_err(|refusal| match refusal.status() {
        StatusCode::PAYLOAD_TOO_LARGE => {
            Problem::new(refusal.status(), format!("a body holds at most {LARGEST_BODY_BYTES} bytes"))
        }
        status => Problem::new(status, refusal.body_text()),
    })
}

async fn json_of<S: Send + Sync>(request: Request, state: &S) -> Result<Value> {
    let bytes = bytes_of(request, state).await?;
    let json = Some(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)).filter(|json| !json.is_empty());
    let object = serde_json::from_slice(json.unwrap_or(b"{}")).map(Value::Object);
    object.map_err(|error| Problem::bad_input(format!("the body is not a JSON object: {error}")))
}

fn typed<T: DeserializeOwned>(json: Value) -> Result<T> {
    serde_path_to_error::deserialize(json).map_err(Problem::bad_input)
}
