//! The agent's tools for any MCP host.

use crate::Service;

pub async fn serve_stdio(service: &Service) -> clipwright_harness::Result<()> {
    let _ = service.owner();
    Err(clipwright_harness::Error::BadInput("not built yet".to_owned()))
}

pub(crate) fn router(_service: &Service) -> axum::Router<Service> {
    axum::Router::new()
}
