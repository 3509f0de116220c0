//! Sends an MCP host the progress of its call.

use std::pin::pin;
use std::time::Duration;

use futures_util::StreamExt;
use rmcp::model::{ProgressNotificationParam, ProgressToken};
use rmcp::service::RequestContext;
use rmcp::{Peer, RoleServer};
use serde_json::Value;
use tokio::sync::watch;

use crate::runs::{Frame, FrameReader};

pub(super) const FIRST_STAGE: &str = "Waiting";
/// Hosts give up on a call that is silent for a minute or so.
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

/// Nobody knows how many stages a run will have, so `progress` only counts, and the message has the stage's share.
pub(super) struct Progress {
    peer: Peer<RoleServer>,
    /// The progress token; `None` if the host wants no progress.
    token: Option<ProgressToken>,
    sent: u32,
}

/// Keeps `stage` up to date until the run ends.
pub(super) async fn follow(reader: FrameReader, stage: &watch::Sender<String>) {
    let mut frames = pin!(reader.frames());
    while let Some(frame) = frames.next().await {
        if let Some(message) = message_of(&frame) {
            stage.send_replace(message);
        }
    }
}

impl Progress {
    pub(super) fn of(context: &RequestContext<RoleServer>) -> Self {
        Self { peer: context.peer.clone(), token: context.meta.get_progress_token(), sent: 0 }
    }

    /// Sends each change of `stage` until the work ends.
    pub(super) async fn relay<T>(&mut self, mut stage: watch::Receiver<String>, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        loop {
            tokio::select! {
                biased;
                done = &mut work => return done,
                Ok(()) = stage.changed() => {}
                () = tokio::time::sleep(LONGEST_SILENCE) => {}
            }
            let message = stage.borrow_and_update().clone();
            self.send(message).await;
        }
    }

    async fn send(&mut self, message: String) {
        let Some(token) = self.token.clone() else { return };
        self.sent += 1;
        let news = ProgressNotificationParam::new(token, self.sent.into()).with_message(message);
        // A host that has gone, or has stopped reading, gets no more notifications.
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
