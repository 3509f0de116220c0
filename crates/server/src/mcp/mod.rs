//! The agent for any MCP host: each of its tools, and whole requests. Every call is a turn of the service.

mod calls;
mod dispatcher;
mod handler;
mod http;
mod offer;
mod profile;
mod progress;
mod reply;
mod running;
mod wording;

use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Error, Result};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::Service;
use dispatcher::Dispatcher;
use handler::Connection;
pub(crate) use http::router;
pub use profile::{Preview, Profile, ServerTool};

/// How long calls get to finish once the input has closed. Hosts wait about two seconds before they send a signal.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(1);
const PIPE_BYTES: usize = 64 << 10;

/// Serves the owner until standard input closes. Calls that are still active are then cancelled.
pub async fn serve_stdio(service: &Service) -> Result<()> {
    let dispatcher = Arc::new(Dispatcher::new(service, crate::users::Caller { is_personal: true, ..service.owner() }));
    // The input goes through a pipe of our own, which is how its end is seen at once.
    let ((input, mut pipe), closed) = (tokio::io::duplex(PIPE_BYTES), dispatcher.closed.clone());
    tokio::spawn(async move {
        let _ = tokio::io::copy(&mut tokio::io::stdin(), &mut pipe).await;
        drop(pipe);
        tokio::time::sleep(SHUTDOWN_GRACE).await;
        closed.cancel();
    });
    match Connection::at(&dispatcher).serve((input, tokio::io::stdout())).await {
        Ok(running) => drop(running.waiting().await),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(error) => return Err(Error::BadInput(format!("the input is not that of an MCP host: {error}"))),
    }
    dispatcher.closed.cancel();
    service.drain().await;
    Ok(())
}
