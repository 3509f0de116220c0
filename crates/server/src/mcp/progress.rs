//! Tells a host how its call is getting on.

use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use serde_json::Value;

use crate::runs::{Follower, Frame};

/// Hosts give up on a call that is silent for a minute or so.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

/// Nobody knows how many stages a run will have, so `progress` only counts, and the message has the stage's share.
pub(super) struct Progress {
    peer: Peer<RoleServer>,
    /// `None` if the host wants no progress.
    token: Option<ProgressToken>,
    sent: u32,
    message: String,
}

impl Progress {
    pub(super) fn of(context: &RequestContext<RoleServer>) -> Self {
        let token = context.meta.get_progress_token();
        Self { peer: context.peer.clone(), token, sent: 0, message: "Waiting".to_owned() }
    }

    /// Until the run ends.
    pub(super) async fn follow(&mut self, follower: Follower) {
        let mut frames = pin!(follower.frames());
        while let Some(frame) = self.while_waiting(frames.next()).await {
            if let Some(message) = message_of(&frame) {
                self.message = message;
                self.send().await;
            }
        }
    }

    pub(super) async fn while_waiting<T>(&mut self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            match tokio::time::timeout(LONGEST_SILENCE, &mut work).await {
                Ok(done) => return done,
                Err(_) => self.send().await,
            }
        }
    }

    async fn send(&mut self) {
        let Some(token) = self.token.clone() else { return };
        self.sent += 1;
        let news = ProgressNotificationParam::new(token, self.sent.into()).with_message(&self.message);
        // A host that has gone, or has stopped reading, is told no more.
        if !matches!(tokio::time::timeout(LONGEST_SILENCE, self.peer.notify_progress(news)).await, Ok(Ok(()))) {
            self.token = None;
        }
    }
}

fn message_of(frame: &Frame) -> Option<String> {
    let data: Value = serde_json::from_str(&frame.data).ok()?;
    match frame.name {
        "progress" => Some(format!("{} {:.0}%", data["stage"].as_str()?, 100.0 * data["share"].as_f64()?)),
        "step" if data["type"] == "action" => data["tool"].as_str().map(str::to_owned),
        _ => None,
    }
}
