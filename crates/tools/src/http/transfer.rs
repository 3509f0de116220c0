//! One request and its whole reply, from the server or from a cassette.

use clipwright_harness::{ErrorKind, ToolError};
use url::Url;

use super::{HttpTool, cause_of, origin};
use crate::safety::BlockedAddress;
use crate::{Cassette, MOST_OUTPUT_BYTES, Request, Response};

pub(super) type Reply = Response<Vec<u8>>;

/// Among a reply's extensions: why its body is not whole.
#[derive(Clone)]
pub(super) struct TruncatedBody(pub(super) ToolError);

impl HttpTool {
    pub(super) async fn transfer(
        &self,
        url: &Url,
        request: Request<Vec<u8>>,
        cassette: &Cassette,
    ) -> Result<Reply, ToolError> {
        let send = |request| async move {
            let reply = self.send_live(url, request).await?;
            match reply.extensions().get() {
                // Played back, half a body would pass for a whole one.
                Some(TruncatedBody(fault)) if cassette.mode().is_some() => Err(fault.clone()),
                _ => Ok(reply),
            }
        };
        cassette.exchange(request, send).await
    }

    async fn send_live(&self, url: &Url, request: Request<Vec<u8>>) -> Result<Reply, ToolError> {
        let (head, body) = request.into_parts();
        let request = self.clients.for_url(url).await?.request(head.method, url.clone()).headers(head.headers);
        let sent = if body.is_empty() { request } else { request.body(body) }.send().await;
        let mut response = sent.map_err(|error| unsent(url, &error).unwrap_or_else(|| self.broken(url, &error)))?;
        let (status, mut reply) = (response.status(), Reply::default());
        *reply.status_mut() = status;
        *reply.headers_mut() = std::mem::take(response.headers_mut());
        let fault = loop {
            match response.chunk().await {
                Ok(None) => return Ok(reply),
                Ok(Some(chunk)) if reply.body().len() + chunk.len() <= MOST_OUTPUT_BYTES => {
                    reply.body_mut().extend_from_slice(&chunk);
                }
                Ok(Some(_)) => {
                    break ToolError::failed(format!(
                        "{status}, but the reply is over {} MiB",
                        MOST_OUTPUT_BYTES >> 20
                    ));
                }
                Err(error) => break self.broken(url, &error),
            }
        };
        reply.extensions_mut().insert(TruncatedBody(fault));
        Ok(reply)
    }

    fn broken(&self, url: &Url, error: &reqwest::Error) -> ToolError {
        let message = format!("the connection to {} broke: {}", origin(url), cause_of(error));
        self.after_post(ToolError::new(ErrorKind::Transient, message))
    }
}

/// The error, if it shows that the request never left.
pub(crate) fn unsent(url: &Url, error: &reqwest::Error) -> Option<ToolError> {
    if let Some(inside) = BlockedAddress::behind(error) {
        return Some(ToolError::new(ErrorKind::Denied, inside.to_string()));
    }
    let message = format!("no connection to {}: {}", origin(url), cause_of(error));
    error.is_connect().then(|| ToolError::new(ErrorKind::Transient, message))
}
