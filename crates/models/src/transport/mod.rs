//! One attempt at a call, over HTTP.

mod client;
mod retry_after;
mod routes;

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use async_trait::async_trait;
use clipwright_harness::{Delta, Model, ModelError, ModelInfo, ModelReply, ModelRequest, OnDelta, Period};
use reqwest::header::{ACCEPT, CONTENT_TYPE, HeaderValue};
use reqwest::{Body, Client, RequestBuilder, Response};
use tokio::time::{Instant, timeout};

use self::routes::{Route, Routes};
use crate::ModelParams;
use crate::codec::Reader;
use crate::fault::{Fault, FaultKind, RequestChange};
use crate::key::{Key, KeySource};
use crate::profile::{Profile, Protocol};

const MAX_ERROR_BYTES: usize = 64 << 10;
/// Only a response that was read to its end frees its connection for the next call, but that is worth no long wait.
const WAIT_FOR_END: Duration = Duration::from_millis(500);
/// Each wait for a per-minute limit is this many times the last, from one second, so that four outlast the minute.
const MINUTE_LIMIT_FACTOR: u64 = 4;

pub struct HttpModel {
    routes: Routes,
    window: u64,
    prices: [f64; 2],
    idle_timeout: Period,
    queue_timeout: Period,
    longest_wait: Duration,
    /// How many calls in a row have met a per-minute limit.
    minute_limits_met: AtomicU32,
    /// The client is built on first use, because loading certificates is slow.
    client: OnceLock<Result<Client, String>>,
}

#[async_trait]
impl Model for HttpModel {
    fn info(&self) -> ModelInfo {
        let codec = &self.routes.first().codec;
        ModelInfo {
            name: codec.model.clone(),
            window: self.window,
            takes_images: codec.takes_images,
            prices: self.prices,
        }
    }

    async fn complete(&self, request: ModelRequest<'_>, on_delta: OnDelta<'_>) -> Result<ModelReply, ModelError> {
        let Route { codec, endpoint, .. } = self.routes.first();
        let name = &codec.model;
        let key = endpoint.key.as_ref().map_or(Ok(None), KeySource::read);
        let key = key.map_err(|problem| ModelError::Rejected { message: format!("{name}: {problem}") })?;
        let outcome = self.exchange_as_asked(request, key.as_ref(), on_delta).await;
        if outcome.is_ok() {
            self.minute_limits_met.store(0, Ordering::Relaxed);
        }
        outcome.map_err(|mut fault| {
            if fault.kind == FaultKind::MinuteLimit && fault.after.is_none() {
                let seconds =
                    MINUTE_LIMIT_FACTOR.saturating_pow(self.minute_limits_met.fetch_add(1, Ordering::Relaxed));
                fault.after = Some(Duration::from_secs(seconds).min(self.longest_wait));
            }
            if fault.kind == FaultKind::BadKey {
                fault.remedy = match &endpoint.key {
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
            routes: Routes::new(profile, params)?,
            window: params.window,
            prices: params.prices.map_or([0.0; 2], |prices| [prices.input, prices.output].map(|price| price / 1e6)),
            idle_timeout: params.idle_timeout,
            queue_timeout: params.queue_timeout,
            longest_wait: params.retry.max_delay.0,
            minute_limits_met: AtomicU32::new(0),
            client: OnceLock::new(),
        })
    }

    /// Two models with the same identity send the same bytes to the same place.
    pub fn identity(&self) -> String {
        let Route { codec, endpoint, .. } = self.routes.first();
        format!("{} {}", endpoint.url, codec.identity())
    }

    /// Sends the request again in another form for as long as the server's error asks for one.
    async fn exchange_as_asked(
        &self,
        request: ModelRequest<'_>,
        key: Option<&Key>,
        on_delta: OnDelta<'_>,
    ) -> Result<ModelReply, Fault> {
        let mut route = self.routes.current();
        let mut outcome = self.exchange(route, request, key, on_delta).await;
        while let Err(refusal) = &outcome
            && let Some(next) = self.routes.asked_for(route, refusal)
        {
            let (is_lasting, first_cause) =
                (refusal.wanted != Some(RequestChange::NoEarlierReasoning), refusal.cause.clone());
            route = next;
            on_delta(Delta::Reset);
            outcome = self.exchange(route, request, key, on_delta).await;
            match &mut outcome {
                // A gateway may pass on a vendor's advice and lack the route itself.
                Err(fault) if fault.kind == FaultKind::Rejected => {
                    fault.cause = format!("{} (from {}, after {first_cause})", fault.cause, route.endpoint.url.path());
                }
                _ if is_lasting => self.routes.keep(route),
                _ => {}
            }
        }
        outcome.map_err(|fault| match (fault.wanted, route.codec.protocol) {
            (Some(RequestChange::Responses), Protocol::Chat) => {
                Fault { remedy: "set `api: responses`".into(), ..fault }
            }
            _ => fault,
        })
    }

    async fn exchange(
        &self,
        route: &Route,
        request: ModelRequest<'_>,
        key: Option<&Key>,
        on_delta: OnDelta<'_>,
    ) -> Result<ModelReply, Fault> {
        // Wrapped, it is freed once sent. The client would keep the whole conversation until the model answers.
        let body = Body::wrap(Body::from(route.codec.encode(request)));
        let response = self.unless_idle(self.post(route, key)?.body(body).send()).await?;
        if !response.status().is_success() {
            return Err(self.read_error(response).await);
        }
        let reader = self.read_reply(route.codec.reader(), response, on_delta).await?;
        route.codec.reply(request, reader.finish(on_delta)?)
    }

    fn post(&self, route: &Route, key: Option<&Key>) -> Result<RequestBuilder, Fault> {
        let client = self.client.get_or_init(|| client::build(&route.endpoint)).as_ref();
        let client = client.map_err(|cause| Fault::new(FaultKind::Rejected, cause, client::CHECK_CERTIFICATES))?;
        let mut post = client.post(route.endpoint.url.clone());
        post = post.header(CONTENT_TYPE, "application/json").header(ACCEPT, "application/json, text/event-stream");
        let protocol = route.codec.protocol;
        if protocol == Protocol::Anthropic {
            post = post.header("anthropic-version", "2023-06-01");
        }
        Ok(match (key, protocol) {
            (None, _) => post,
            (Some(key), Protocol::Chat | Protocol::Responses) => post.bearer_auth(key.reveal()),
            (Some(key), Protocol::Anthropic) => {
                let mut value = HeaderValue::from_str(key.reveal()).expect("a key is visible ASCII");
                value.set_sensitive(true);
                post.header("x-api-key", value)
            }
        })
    }

    async fn read_reply(
        &self,
        mut reader: Reader,
        mut response: Response,
        on_delta: OnDelta<'_>,
    ) -> Result<Reader, Fault> {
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
        outcome.map_err(|error| client::fault(&error, &self.routes.first().endpoint))
    }
}
