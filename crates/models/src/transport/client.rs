//! The HTTP client, and what its errors mean.

use std::error::Error;
use std::time::Duration;

use reqwest::Client;
use reqwest::redirect::Policy;

use crate::endpoint::Endpoint;
use crate::fault::{Fault, FaultKind};

pub const CHECK_CERTIFICATES: &str = "check `base_url` and the system's certificates (SSL_CERT_FILE names others)";

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// A server that is not there gains nothing from a back-off, and the caller wants to move on.
const RECONNECT_TIMEOUT: Duration = Duration::from_millis(400);
/// Each idle connection costs over 30 KB, and after a burst of calls there would be one for every run that has gone on
/// to a tool.
const MOST_IDLE_CONNECTIONS: usize = 64;

pub fn build(endpoint: &Endpoint) -> Result<Client, String> {
    // It fails if the program has chosen a provider already, and that one then serves.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs no C++ compiler or CMake")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let mut builder = Client::builder()
        .user_agent(concat!("clipwright/", env!("CARGO_PKG_VERSION")))
        // A redirect would take the conversation, and perhaps the key, to a host that the user never named.
        .redirect(Policy::none())
        .connect_timeout(CONNECT_TIMEOUT)
        .pool_max_idle_per_host(MOST_IDLE_CONNECTIONS)
        .tcp_nodelay(true);
    if endpoint.is_loopback() {
        builder = builder.no_proxy();
        if endpoint.url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
    }
    builder.build().map_err(|error| format!("cannot set up HTTPS: {}", root_cause(&error)))
}

pub fn fault(error: &reqwest::Error, endpoint: &Endpoint) -> Fault {
    let (origin, cause) = (endpoint.url.origin().ascii_serialization(), root_cause(error));
    if !error.is_connect() {
        Fault::transient(format!("the connection to {origin} broke: {cause}"))
    } else if cause.contains("certificate") {
        Fault::new(FaultKind::Rejected, format!("cannot trust {origin}: {cause}"), CHECK_CERTIFICATES)
    } else {
        let remedy = if endpoint.is_loopback() { "start the server" } else { "check the network" };
        let (cause, remedy) =
            (format!("cannot connect to {origin}: {cause}"), format!("{remedy}, or correct `base_url`"));
        Fault { after: Some(RECONNECT_TIMEOUT), ..Fault::new(FaultKind::Retry, cause, remedy) }
    }
}

fn root_cause(mut error: &dyn Error) -> String {
    while let Some(source) = error.source() {
        error = source;
    }
    error.to_string()
}
