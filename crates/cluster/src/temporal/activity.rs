//! Advances a run on this worker, and shows Temporal that it lives.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use clipwright_harness::{CancellationToken, SessionId};
use clipwright_server::Service;
use clipwright_server::cluster::{AdvanceOutcome, Attempt};
use serde::{Deserialize, Serialize};
use temporalio_macros::activities;
use temporalio_sdk::activities::{ActivityContext, ActivityError};
use tokio::time::sleep;

/// The interval between heartbeats. A worker learns of a stop from a heartbeat's response.
pub(super) const HEARTBEAT: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RunName {
    pub(super) user: String,
    pub(super) session: SessionId,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Task {
    pub(super) name: RunName,
    pub(super) times_untold: usize,
}

pub struct Activities {
    pub(super) service: Service,
}

#[activities]
impl Activities {
    #[activity]
    pub async fn advance(
        self: Arc<Self>,
        context: ActivityContext,
        task: Task,
    ) -> Result<AdvanceOutcome, ActivityError> {
        let Task { name, times_untold } = task;
        // Temporal's clock puts attempts in order, however late one of them reaches its worker.
        let began = context.info().started_time.unwrap_or_else(SystemTime::now);
        let lease = began.duration_since(SystemTime::UNIX_EPOCH)?.as_micros() as u64;
        let stop_requested = CancellationToken::new();
        let attempt = Attempt {
            lease: Some(lease),
            is_retry: context.info().attempt > 1,
            times_untold,
            stop_requested: stop_requested.clone(),
        };
        let beating = async {
            loop {
                context.record_heartbeat(()).await?;
                sleep(HEARTBEAT).await;
            }
        };
        let listening = async {
            context.cancelled().await;
            stop_requested.cancel();
            std::future::pending().await
        };
        tokio::select! {
            rest = self.service.advance(&name.user, &name.session, attempt) => {
                Ok(rest.inspect_err(|error| tracing::warn!(session_id = %name.session, "the attempt ended: {error}"))?)
            }
            failed = beating => failed,
            never = listening => never,
        }
    }
}
