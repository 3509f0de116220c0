//! Fails at once while a model is down, so that no call waits through its retries to learn that again.

use std::sync::Arc;

use async_trait::async_trait;
use clipwright_harness::{Model, ModelError, ModelInfo, ModelReply, ModelRequest, OnDelta};
use tokio::sync::Mutex;
use tokio::time::Instant;

use crate::BreakerParams;

/// Telemetry keeps its gauge by the events with this target.
const TARGET: &str = "clipwright_models::breaker";

pub struct Breaker {
    inner: Arc<dyn Model>,
    params: BreakerParams,
    outage: Mutex<Option<Outage>>,
}

struct Outage {
    failures: u32,
    last_message: String,
    last_tried: Instant,
}

impl Breaker {
    pub fn new(inner: Arc<dyn Model>, params: BreakerParams) -> Self {
        Self { inner, params, outage: Mutex::new(None) }
    }

    async fn admit(&self) -> Result<(), ModelError> {
        let mut outage = self.outage.lock().await;
        let Some(outage) = outage.as_mut().filter(|outage| outage.failures >= self.params.failures) else {
            return Ok(());
        };
        let (cooldown, Outage { failures, last_message, .. }) = (self.params.cooldown, &*outage);
        let left = cooldown.0.saturating_sub(outage.last_tried.elapsed());
        if left.is_zero() {
            // Restarting the cool-down lets this one call through, and leaves nothing to undo if it is cancelled.
            outage.last_tried = Instant::now();
            return Ok(());
        }
        let message = format!("{last_message} (left alone for {cooldown} after {failures} failed calls)");
        Err(ModelError::Retry { message, after: Some(left) })
    }

    fn is_open(&self, outage: Option<&Outage>) -> bool {
        outage.is_some_and(|outage| outage.failures >= self.params.failures)
    }

    fn emit_state(&self, was_open: bool, is_open: bool) {
        let model = self.info().name;
        match (was_open, is_open) {
            (false, true) => tracing::warn!(target: TARGET, model, is_open, "breaker opened"),
            (true, false) => tracing::info!(target: TARGET, model, is_open, "breaker closed"),
            _ => tracing::debug!(target: TARGET, model, is_open, "breaker unchanged"),
        }
    }
}

#[async_trait]
impl Model for Breaker {
    fn info(&self) -> ModelInfo {
        self.inner.info()
    }

    async fn complete(&self, request: ModelRequest<'_>, on_delta: OnDelta<'_>) -> Result<ModelReply, ModelError> {
        self.admit().await?;
        let outcome = self.inner.complete(request, on_delta).await;
        let mut outage = self.outage.lock().await;
        let was_open = self.is_open(outage.as_ref());
        *outage = match &outcome {
            Err(ModelError::Retry { message, .. }) => {
                let failures = outage.as_ref().map_or(1, |outage| outage.failures.saturating_add(1));
                Some(Outage { failures, last_message: message.clone(), last_tried: Instant::now() })
            }
            // A server that refuses a request is up.
            _ => None,
        };
        self.emit_state(was_open, self.is_open(outage.as_ref()));
        outcome
    }
}
