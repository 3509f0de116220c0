//! Asks a second model when the first fails.

use std::sync::Arc;

use async_trait::async_trait;
use clipwright_harness::{Delta, Model, ModelError, ModelInfo, ModelReply, ModelRequest, OnDelta};

pub struct Fallback {
    first: Arc<dyn Model>,
    second: Arc<dyn Model>,
}

impl Fallback {
    pub fn new(first: Arc<dyn Model>, second: Arc<dyn Model>) -> Self {
        Self { first, second }
    }
}

#[async_trait]
impl Model for Fallback {
    fn info(&self) -> ModelInfo {
        self.first.info()
    }

    async fn complete(&self, request: ModelRequest<'_>, on_delta: OnDelta<'_>) -> Result<ModelReply, ModelError> {
        let first_error = match self.first.complete(request, on_delta).await {
            // The caller fixes a full context by sending less.
            outcome @ (Ok(_) | Err(ModelError::ContextFull { .. })) => return outcome,
            Err(error) => error,
        };
        on_delta(Delta::Reset);
        self.second.complete(request, on_delta).await.map_err(|mut error| {
            let (ModelError::ContextFull { message, .. }
            | ModelError::Retry { message, .. }
            | ModelError::QuotaGone { message }
            | ModelError::Rejected { message }) = &mut error;
            *message = format!("{first_error}. The fallback failed too: {message}");
            error
        })
    }
}
