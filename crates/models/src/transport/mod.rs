//! One attempt at a call, over HTTP.

mod client;
mod retry_after;

use std::sync::OnceLock;
use std::time::Duration;

use async_trait::async_trait;
use clipwright_harness::{Model, ModelError, ModelInfo, ModelReply, ModelRequest, OnDelta, Period};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{Body, Client, RequestBuilder, Response};
use tokio::time::{Instant, timeout};

use crate::ModelParams;
use crate::codec::{Codec, Reader};
use crate::endpoint::Endpoint;
use crate::fault::{Fault, FaultKind};
use crate::key::{Key, KeySource};
use crate::profile::{Profile, Protocol};

const MAX_ERROR_BYTES: usize = 64 << 10;
/// Only a response that was read to its end frees its connection for the next call, but that is worth no long wait.
const WAIT_FOR_END: Duration = Duration::from_millis(500);

pub struct HttpModel {
    codec: Codec,
    endpoint: Endpoint,
    window: u64,
    prices: [f64; 2],
    idle_timeout: Period,
    queue_timeout: Period,
    /// Built on first use, because loading certificates is slow.
    client: OnceLock<Result<Client, String>>,
}

#[async_trait]
impl Model for HttpModel {
    fn info(&self) -> ModelInfo {
        ModelInfo {
            name: self.codec.model.clone(),
            window: self.window,
            takes_images: self.codec.takes_images,
            prices: self.prices,
        }
    }

    async fn complete(&self, request: ModelRequest<'_>, on_delta: OnDelta<'_>) -> Result<ModelReply, ModelError> {
        let name = &self.codec.model;
        let key = self.endpoint.key.as_ref().map_or(Ok(None), KeySource::read);
        let key = key.map_err(|problem| ModelError::Rejected { message: format!("{name}: {problem}") })?;
        self.exchange(request, key.as_ref(), on_delta).await.map_err(|mut fault| {
            if fault.kind == FaultKind::BadKey {
                fault.remedy = match &self.endpoint.key {
                    Some(source) => format!("check the key in {}", source.variable),
                    None => "no key was sent, so name the variable that holds one in `api_key_env`".into(),
                };
            }
            fault.into_error(name, key.as_ref())
        })
    }
}

impl HttpModel {
    pub fn new(profile: &'static Profile, params: &ModelParams) -> Result<Self, String> {
        Ok(Self {
            codec: Codec::new(profile, params)?,
            endpoint: Endpoint::new(profile, params)?,
            window: params.window,
            prices: params.prices.map_or([0.0; 2], |prices| [prices.input, prices.output].map(|price| price / 1e6)),
            idle_timeout: params.idle_timeout,
            queue_timeout: params.queue_timeout,
            client: OnceLock::new(),
        })
    }

    /// Two models with the same identity send the same bytes to the same place.
    pub fn identity(&self) -> String {
        format!("{} {}", self.endpoint.url, self.codec.identity())
    }

    async fn exchange(
        &self,
        request: ModelRequest<'_>,
        key: Option<&Key>,
        on_delta: OnDelta<'_>,
    ) -> Result<ModelReply, Fault> {
        // Wrapped, it is freed once sent. The client would keep the whole conversation until the model answers.
        let body = Body::wrap(Body::from(self.codec.encode(request)));
        let response = self.unless_idle(self.post(key)?.body(body).send()).await?;
        if !response.status().is_success() {
            return Err(self.read_error(response).await);
        }
        let reader = self.read_reply(response, on_delta).await?;
        self.codec.reply(request, reader.finish(on_delta)?)
    }

    fn post(&self, key: Option<&Key>) -> Result<RequestBuilder, Fault> {
        let client = self.client.get_or_init(|| client::build(&self.endpoint)).as_ref();
        let client = client.map_err(|cause| Fault::new(FaultKind::Rejected, cause, client::CHECK_CERTIFICATES))?;
        let mut post = client.post(self.endpoint.url.clone());
        post = post.header(CONTENT_TYPE, "application/json").header(ACCEPT, "application/json, text/event-stream");
        let protocol = self.codec.profile.protocol;
        if protocol == Protocol::Anthropic {
            post = post.header("anthropic-version", "2023-06-01");
        }
        Ok(match (key, protocol) {
            (None, _) => post,
            (Some(key), Protocol::Chat) => post.bearer_auth(key.reveal()),
            (Some(key), Protocol::Anthropic) => {
                let mut value = HeaderValue::from_str(key.reveal()).expect("a key is visible ASCII");
                value.set_sensitive(true);
                post.header("x-api-key", value)
            }
        })
    }

    async fn read_reply(&self, mut response: Response, on_delta: OnDelta<'_>) -> Result<Reader, Fault> {
        let mut reader = self.codec.reader();
        let mut last_progress = Instant::now();
        while !reader.is_closed() {
            let Some(bytes) = self.unless_idle(response.chunk()).await? else { return Ok(reader) };
            let progress_before = reader.progress();
            reader.feed(&bytes, on_delta)?;
            if reader.progress() > progress_before {
                last_progress = Instant::now();
            } else if last_progress.elapsed() > self.queue_timeout.0 && !reader.is_closed() {
                let cause = format!("the server sent only keep-alives for {}", self.queue_timeout);
                return Err(Fault::new(FaultKind::Retry, cause, "try again later, or raise `queue_timeout`"));
            }
        }
        let _ = timeout(WAIT_FOR_END, async { while let Ok(Some(_)) = response.chunk().await {} }).await;
        Ok(reader)
    }

    async fn read_error(&self, mut response: Response) -> Fault {
        // The status says enough if the body does not arrive.
        let mut body = Vec::new();
        let _ = timeout(self.idle_timeout.0, async {
            while body.len() < MAX_ERROR_BYTES
                && let Ok(Some(bytes)) = response.chunk().await
            {
                body.extend_from_slice(&bytes);
            }
        })
        .await;
        let fault = Fault::from_response(response.status().as_u16(), &body);
        Fault { after: retry_after::parse(response.headers(), jiff::Timestamp::now()).or(fault.after), ..fault }
    }

    async fn unless_idle<T>(&self, step: impl Future<Output = reqwest::Result<T>>) -> Result<T, Fault> {
        let Ok(outcome) = timeout(self.idle_timeout.0, step).await else {
            let cause = format!("the server sent nothing for {}", self.idle_timeout);
            return Err(Fault::new(FaultKind::Retry, cause, "try again later, or raise `idle_timeout`"));
        };
        outcome.map_err(|error| client::fault(&error, &self.endpoint))
    }
}
