//! Streamable HTTP at `/mcp`.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use axum::Router;
use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::response::IntoResponse;
use axum::routing::any;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};

use super::{Connection, Dispatcher};
use crate::Service;
use crate::api::LARGEST_BODY_BYTES;
use crate::users::Caller;

type Endpoint = StreamableHttpService<Connection, LocalSessionManager>;
/// A token's id, and [`Caller::is_personal`].
type Key = (String, bool);

/// Each token has an endpoint of its own, so an `Mcp-Session-Id` means nothing with any other token.
struct Endpoints {
    service: Service,
    by_grant: Mutex<BTreeMap<Key, (Arc<Dispatcher>, Endpoint)>>,
}

pub(crate) fn router(service: &Service) -> Router<Service> {
    let endpoints = Arc::new(Endpoints { service: service.clone(), by_grant: Mutex::default() });
    let serve = move |caller: Caller, request: Request| {
        let endpoint = endpoints.of(caller);
        async move {
            let is_delete = request.method() == Method::DELETE;
            let response = endpoint.handle(request).await.into_response();
            // The official Python client takes a 202 to its DELETE for a failure.
            match response.status() {
                StatusCode::ACCEPTED if is_delete => StatusCode::NO_CONTENT.into_response(),
                _ => response,
            }
        }
    };
    Router::new().route("/mcp", any(serve))
}

impl Endpoints {
    fn of(&self, caller: Caller) -> Endpoint {
        let mut by_grant = self.by_grant.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (caller.grant.id.clone(), caller.is_personal);
        if let Some((_, endpoint)) = by_grant.get(&key) {
            return endpoint.clone();
        }
        let withdrawn = by_grant.extract_if(.., |(grant, _), _| self.service.users.with_grant(grant).is_none());
        withdrawn.for_each(|(_, (dispatcher, _))| dispatcher.closed.cancel());
        let dispatcher = Arc::new(Dispatcher::new(&self.service, caller));
        // The service has checked Host and Origin by its own settings.
        let mut config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .disable_allowed_origins()
            .with_max_request_body_bytes(LARGEST_BODY_BYTES)
            .with_cancellation_token(dispatcher.closed.child_token());
        // A handshake is remembered by one process, and the host's next request may reach another.
        config.legacy_session_mode = self.service.cluster.is_none();
        let shared = Arc::clone(&dispatcher);
        let endpoint = Endpoint::new(move || Ok(Connection::at(&shared)), Arc::default(), config);
        by_grant.insert(key, (dispatcher, endpoint.clone()));
        endpoint
    }
}
