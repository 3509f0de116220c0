//! A server at a URL.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::ToolError;
use reqwest::header::{HeaderName, HeaderValue};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::common::client_side_sse::FixedInterval;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;

use super::McpParams;
use crate::Clients;
use crate::secrets::{Secrets, with_bare_credentials};

/// A stream that breaks is taken up again only briefly, so that a dead server is soon known as one.
const STREAM_RETRIES: usize = 2;
const STREAM_RETRY_DELAY: Duration = Duration::from_millis(500);

/// The transport, with the secrets that it sends. It follows no redirect, so they go nowhere else.
pub(super) async fn transport(
    url: &str,
    params: &McpParams,
    most_bytes: usize,
) -> Result<(StreamableHttpClientTransport<reqwest::Client>, Arc<Secrets>), ToolError> {
    let (mut headers, mut values) = (HashMap::<HeaderName, HeaderValue>::new(), Vec::new());
    for (name, value) in &params.headers {
        headers.insert(name.parse().map_err(ToolError::failed)?, value.parse().map_err(ToolError::failed)?);
    }
    for (name, source) in &params.secret_headers {
        let (header, value) = source.read()?;
        headers.insert(name.parse().map_err(ToolError::failed)?, header);
        values.push(value);
    }
    let mut retries = FixedInterval::default();
    (retries.max_times, retries.duration) = (Some(STREAM_RETRIES), STREAM_RETRY_DELAY);
    let mut config = StreamableHttpClientTransportConfig::with_uri(url)
        .custom_headers(headers)
        .max_sse_event_size(most_bytes)
        .max_json_response_size(most_bytes);
    config.retry_config = Arc::new(retries);
    let clients = Clients::new(params.start_timeout.0);
    let client = clients.for_url(&url.parse().map_err(ToolError::failed)?).await?.clone();
    let secrets = Secrets::new(with_bare_credentials(&values));
    Ok((StreamableHttpClientTransport::with_client(client, config), Arc::new(secrets)))
}
