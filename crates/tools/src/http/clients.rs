//! HTTP clients, built when first needed and then reused.

use std::time::Duration;

use clipwright_harness::{ErrorKind, ToolError};
use reqwest::Client;
use tokio::sync::OnceCell;
use url::{Host, Url};

use crate::{AllowList, off_thread, unavailable};

const LONGEST_CONNECT: Duration = Duration::from_secs(10);
/// Idle connections are kept for less time than servers keep a connection. If one closed it as we wrote, an outcome
/// would be unknown for nothing.
const LONGEST_IDLE: Duration = Duration::from_secs(1);
/// Each idle connection costs over 30 KB, and after a burst of calls there would be one for every run that has gone on
/// to its model.
const MOST_IDLE_CONNECTIONS: usize = 64;

/// HTTP clients that follow no redirect, try nothing twice, and use no proxy for loopback.
#[derive(Debug)]
pub struct Clients {
    connect_timeout: Duration,
    allowed: Option<AllowList>,
    plain_loopback: OnceCell<Client>,
    secure_loopback: OnceCell<Client>,
    remote: OnceCell<Client>,
}

impl Clients {
    pub fn new(call_timeout: Duration) -> Self {
        Self {
            // Failing to connect says that nothing happened; the call's own time-out cannot.
            connect_timeout: LONGEST_CONNECT.min(call_timeout / 2),
            allowed: None,
            plain_loopback: OnceCell::new(),
            secure_loopback: OnceCell::new(),
            remote: OnceCell::new(),
        }
    }

    /// Restricts the clients to an allow-list. They then use no proxy at all, since a proxy would resolve names out of
    /// the list's sight.
    pub fn within(self, allowed: Option<AllowList>) -> Self {
        Self { allowed, ..self }
    }

    pub async fn for_url(&self, url: &Url) -> Result<&Client, ToolError> {
        let refusal = |why| ToolError::new(ErrorKind::Denied, why);
        self.allowed.iter().try_for_each(|allowed| allowed.check(url)).map_err(refusal)?;
        let builder = || {
            // Fails only if the program has already chosen a provider, which then serves.
            #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs no C++ compiler or CMake")]
            let _ = rustls::crypto::ring::default_provider().install_default();
            let builder = match self.allowed.clone() {
                Some(allowed) => Client::builder().no_proxy().dns_resolver(allowed),
                None => Client::builder(),
            };
            builder
                .user_agent(concat!("clipwright/", env!("CARGO_PKG_VERSION")))
                .redirect(reqwest::redirect::Policy::none())
                .retry(reqwest::retry::never())
                .connect_timeout(self.connect_timeout)
                .pool_idle_timeout(LONGEST_IDLE)
                .pool_max_idle_per_host(MOST_IDLE_CONNECTIONS)
        };
        let build = |builder: reqwest::ClientBuilder| {
            off_thread(|| builder.build().map_err(|error| unavailable(format!("no HTTP client: {}", cause_of(&error)))))
        };
        match (is_loopback(url), url.scheme()) {
            // Loading the platform's certificates would cost more than hundreds of local calls.
            (true, "http") => {
                self.plain_loopback.get_or_try_init(|| build(builder().no_proxy().tls_certs_only([]))).await
            }
            (true, _) => self.secure_loopback.get_or_try_init(|| build(builder().no_proxy())).await,
            (false, _) => self.remote.get_or_try_init(|| build(builder())).await,
        }
    }
}

/// The innermost error: the outer ones say only that a request failed.
pub fn cause_of(error: &(dyn std::error::Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), cause_of)
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}
