//! Reads the frames of a session that another machine works on.

use std::sync::Arc;

use clipwright_harness::{Error, Event, History, Payload, SessionId};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::timeout;

use super::hand_over::POLL_INTERVAL;
use super::{Cluster, LiveOutput, RunStatus};
use crate::Service;
use crate::problem::{Problem, Result};
use crate::runs::{Frame, FrameEncoder, Until};
use crate::service::run_blocking;
use crate::users::{Account, revealed};

pub(crate) struct RemoteTail {
    cluster: Cluster,
    account: Arc<Account>,
    session: SessionId,
    frame_encoder: FrameEncoder,
    /// Fires when the session changes; `None` until the log has been read once.
    changes: Option<watch::Receiver<()>>,
    /// How many events have been sent.
    events: u64,
    /// The events that say how later ones are revealed: the first, and each fork.
    anchors: Vec<Event>,
    /// The text and progress that have been sent.
    sent: LiveOutput,
    /// No frame of the log has come since that text.
    is_text_last: bool,
}

impl RemoteTail {
    pub(crate) async fn new(
        service: &Service,
        cluster: &Cluster,
        account: &Arc<Account>,
        session: &SessionId,
    ) -> Result<Self> {
        Ok(Self {
            frame_encoder: FrameEncoder::new(service, &service.agent_of(account).await?, session),
            cluster: cluster.clone(),
            account: Arc::clone(account),
            session: session.clone(),
            changes: None,
            events: 0,
            anchors: Vec::new(),
            sent: LiveOutput::default(),
            is_text_last: false,
        })
    }

    /// Waits for new frames. Also returns whether a run is active, or why the last one could not continue.
    pub(crate) async fn next(&mut self, until: Until) -> Result<(Vec<Frame>, Result<bool>)> {
        let (coordinator, user) = (&self.cluster.coordinator, &self.account.name);
        match &mut self.changes {
            Some(changes) => drop(timeout(POLL_INTERVAL, changes.changed()).await),
            none => *none = Some(coordinator.watch(user, &self.session)),
        }
        // In this order, a run that has ended has all of its events in the log.
        let RunStatus { marker, failure, live_output, .. } = coordinator.run_status(user, &self.session).await?;
        let mut events = self.new_events().await?;
        // An end is shown once the session is free, so that its reader can go on at once.
        let is_held = |last: &mut Event| marker.as_ref().is_some_and(|marker| marker.first_seq <= last.seq);
        events.pop_if(|last| matches!(last.payload, Payload::SessionEnded(_)) && is_held(last));
        let mut frames = Vec::new();
        for (index, event) in events.iter().enumerate() {
            if let Payload::ModelResponse { reply: Ok(reply), .. } = &event.payload
                && self.is_text_last
            {
                frames.extend(self.rest_of(&reply.said.text));
            }
            let sent = self.frame_encoder.encode_until(until, event, events.get(index + 1));
            self.is_text_last &= sent.is_empty();
            frames.extend(sent);
            self.events = event.seq + 1;
        }
        if marker.is_some() && live_output.events == self.events {
            frames.extend(self.new_frames_in(live_output));
        }
        Ok((frames, failure.filter(|_| marker.is_none()).map(Problem::conflict).map_or(Ok(marker.is_some()), Err)))
    }

    async fn new_events(&mut self) -> Result<Vec<Event>> {
        let (store, session, from) = (self.account.store.clone(), self.session.clone(), self.events);
        let mut anchors = self.anchors.clone();
        anchors.retain(|anchor| anchor.seq < from);
        let read = run_blocking(async move {
            let mut history = match store.history_from(&session, from).await {
                // Another server may be about to log its opening.
                Err(Error::NoSuchSession(_)) => return Ok((anchors, Vec::new())),
                history => history?,
            };
            let is_anchor = |event: &&Event| event.seq == 0 || matches!(event.payload, Payload::SessionForked(_));
            let earlier = anchors.clone();
            anchors.extend(history.events.iter().filter(is_anchor).cloned());
            if !history.events.is_empty() {
                history = revealed(&store, History { events: [earlier, history.events].concat(), ..history }).await?;
                history.events.retain(|event| event.seq >= from);
            }
            Ok::<_, Error>((anchors, history.events))
        });
        let events;
        (self.anchors, events) = read.await??;
        Ok(events)
    }

    fn new_frames_in(&mut self, LiveOutput { reply, text, progress, .. }: LiveOutput) -> Vec<Frame> {
        let mut frames = Vec::new();
        if !text.is_empty() && reply != self.sent.reply {
            frames.extend(self.is_text_last.then(|| Frame::unlogged("reset", &json!({}))));
            (self.sent.reply, self.sent.text) = (reply, String::new());
        }
        frames.extend(self.rest_of(&text));
        if progress != self.sent.progress {
            frames.extend(progress.as_deref().map(|data| Frame {
                position: None,
                name: "progress",
                data: data.into(),
            }));
            self.sent.progress = progress;
        }
        frames
    }

    fn rest_of(&mut self, text: &str) -> Option<Frame> {
        let more = text.strip_prefix(&self.sent.text).filter(|more| !more.is_empty())?;
        self.sent.text.push_str(more);
        self.is_text_last = true;
        Some(Frame::unlogged("text", &json!({"text": more})))
    }
}
