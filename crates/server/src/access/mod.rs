//! Lets a request in, or not.

mod signer;

use axum::extract::{Query, RawPathParams, Request, State};
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use jiff::Timestamp;
use serde::Deserialize;
use url::{Host, Url};

use crate::problem::{Problem, Result};
use crate::users::Caller;
use crate::{Service, Settings};
pub(crate) use signer::{Claim, TokenSigner, random_text};

/// The header by which a client says that it serves the token's user alone.
const PERSONAL: &str = "clipwright-personal";

#[derive(Deserialize)]
pub(crate) struct TicketQuery {
    ticket: Option<String>,
}

/// Keeps other sites out: one that points its name at this machine, and one that sends requests from its own page.
pub(crate) async fn check_site(State(service): State<Service>, request: Request, next: Next) -> Result<Response> {
    let headers = request.headers();
    let header = |name| headers.get(name).map(|value: &HeaderValue| value.to_str().unwrap_or_default());
    let host = header(HOST).or(request.uri().authority().map(|authority| authority.as_str())).unwrap_or_default();
    if !is_own_host(host, &service.settings) {
        return Err(Problem::forbidden(format!("the service does not answer to the name {host:?}; see --host")));
    }
    if let Some(origin) = header(ORIGIN).filter(|origin| !is_own_origin(origin, host, &service.settings)) {
        return Err(Problem::forbidden(format!("pages of {origin:?} may not use the service")));
    }
    let mut response = next.run(request).await;
    for (name, value) in
        [(X_CONTENT_TYPE_OPTIONS, "nosniff"), (REFERRER_POLICY, "no-referrer"), (CACHE_CONTROL, "no-store")]
    {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    Ok(response)
}

/// Checks the bearer token, and puts the [`Caller`] into the request's extensions.
pub(crate) async fn need_token(State(service): State<Service>, mut request: Request, next: Next) -> Result<Response> {
    let token = bearer(request.headers()).ok_or_else(unknown_token)?;
    service.catch_up().await?;
    let caller = service.users.holder_of(token).ok_or_else(unknown_token)?;
    let is_personal = request.headers().get(PERSONAL).is_some_and(|value| value == "true");
    request.extensions_mut().insert(Caller { is_personal, ..caller });
    Ok(next.run(request).await)
}

/// Like [`need_token`], but also takes a ticket, for a session's media, which a page's `<video>` and `<img>` fetch
/// without any header.
pub(crate) async fn need_token_or_ticket(
    State(service): State<Service>,
    path: RawPathParams,
    Query(TicketQuery { ticket }): Query<TicketQuery>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let Some(ticket) = ticket else { return need_token(State(service), request, next).await };
    let caller: Option<Caller> = match service.signer.verify(&ticket) {
        Some(Claim::Ticket { grant, session, until })
            if Timestamp::now() < until && path.iter().any(|named| named == ("id", session.as_str())) =>
        {
            service.catch_up().await?;
            service.users.with_grant(&grant)
        }
        _ => None,
    };
    let stale =
        || Problem::new(StatusCode::UNAUTHORIZED, "the ticket is not good for this session now; ask for another");
    request.extensions_mut().insert(caller.ok_or_else(stale)?);
    Ok(next.run(request).await)
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

pub(crate) fn unknown_token() -> Problem {
    Problem::new(StatusCode::UNAUTHORIZED, "send a valid token as `Authorization: Bearer TOKEN`")
}

/// An address is no name that another site could point here.
fn is_own_host(host: &str, settings: &Settings) -> bool {
    let Ok(url) = Url::parse(&format!("http://{host}")) else { return false };
    let mut names =
        settings.hosts.iter().map(String::as_str).chain(settings.public_url.host_str()).chain(["localhost"]);
    match url.host() {
        Some(Host::Domain(name)) => names.any(|own| own.eq_ignore_ascii_case(name)),
        address => address.is_some(),
    }
}

fn is_own_origin(origin: &str, host: &str, settings: &Settings) -> bool {
    let authority = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
    authority.is_some_and(|authority| authority.eq_ignore_ascii_case(host))
        || origin == settings.public_url.origin().ascii_serialization()
}
