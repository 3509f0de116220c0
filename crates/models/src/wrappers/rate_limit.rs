//! Spaces the starts of requests evenly.

use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use clipwright_harness::{Model, ModelError, ModelInfo, ModelReply, ModelRequest, OnDelta};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};

pub struct RateLimited {
    inner: Arc<dyn Model>,
    interval: Duration,
    /// When the next request may start. The lock is held while waiting, so that callers go in order and a cancelled one
    /// uses up no turn.
    next_slot: Mutex<Instant>,
}

impl RateLimited {
    pub fn new(inner: Arc<dyn Model>, per_minute: NonZeroU32) -> Self {
        Self { inner, interval: Duration::from_secs(60) / per_minute.get(), next_slot: Mutex::new(Instant::now()) }
    }

    async fn wait_for_slot(&self) {
        let mut next_slot = self.next_slot.lock().await;
        sleep_until(*next_slot).await;
        *next_slot = Instant::now() + self.interval;
    }
}

#[async_trait]
impl Model for RateLimited {
    fn info(&self) -> ModelInfo {
        self.inner.info()
    }

    async fn complete(&self, request: ModelRequest<'_>, on_delta: OnDelta<'_>) -> Result<ModelReply, ModelError> {
        self.wait_for_slot().await;
        self.inner.complete(request, on_delta).await
    }
}
