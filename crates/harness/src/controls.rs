//! The user's hold on one run.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use tokio_util::sync::CancellationToken;

use crate::ToolResult;

#[derive(Clone, Default)]
pub struct Controls {
    pub cancel: CancellationToken,
    /// Lets running calls end and starts no more. One that has no time-out and can be repeated is stopped instead.
    pub pause: CancellationToken,
    /// The paused turn's output. Set it before cancelling `pause`.
    pub pause_reason: Arc<OnceLock<String>>,
    /// The answer to the question that the session waits on.
    pub answer: Option<String>,
    /// The [`Approval::hash`](crate::Approval::hash) that the answer is meant for. If another call waits, it is refused.
    pub approval_hash: Option<String>,
    /// Approve whatever would ask first.
    pub approve_all: bool,
    /// Where tools deliver results later. Without this, no call can be deferred.
    pub callbacks: Option<Callbacks>,
    /// Log what is asked and begin none of it, so that another process can resume it. The report says `paused`.
    pub hands_over: bool,
}

/// How a call that takes long hands in its result. Calls are named by their idempotency keys.
#[derive(Clone)]
pub struct Callbacks {
    pub address_of: Arc<dyn Fn(&str) -> Callback + Send + Sync>,
    pub arrived: BTreeMap<String, ToolResult>,
}

/// Where one call's result is to be sent.
#[derive(Clone)]
pub struct Callback {
    pub url: String,
    /// A secret that is good for this call alone.
    pub token: String,
}

impl Controls {
    /// The run will only log that it has stopped, and needs none of its files for that.
    pub(crate) fn is_stopped(&self) -> bool {
        self.cancel.is_cancelled() || self.pause.is_cancelled()
    }
}
