//! Reads the frames of a session that another machine works on.

use std::sync::Arc;

use clipwright_harness::{Error, Event, History, Payload, SessionId};
use serde_json::json;
use tokio::sync::watch;
use tokio::time::timeout;

use super::hand_over::LOOK_AGAIN;
use super::{Cluster, Passing, Standing};
use crate::Service;
use crate::problem::{Problem, Result};
use crate::runs::{Frame, Narrator, Until};
use crate::service::aside;
use crate::users::{Account, revealed};

pub(crate) struct Tail {
    cluster: Cluster,
    account: Arc<Account>,
    session: SessionId,
    narrator: Narrator,
    /// `None` until the log has been read once.
    changes: Option<watch::Receiver<()>>,
    /// How many events have been told.
    events: u64,
    /// The events that say how later ones are revealed: the first, and each fork.
    anchors: Vec<Event>,
    /// What has been told of the text and the progress.
    told: Passing,
    /// No frame of the log has come since that text.
    is_text_last: bool,
}

impl Tail {
    pub(crate) async fn new(
        service: &Service,
        cluster: &Cluster,
        account: &Arc<Account>,
        session: &SessionId,
    ) -> Result<Self> {
        Ok(Self {
            narrator: Narrator::new(service, &service.agent_of(account).await?, session),
            cluster: cluster.clone(),
            account: Arc::clone(account),
            session: session.clone(),
            changes: None,
            events: 0,
            anchors: Vec::new(),
            told: Passing::default(),
            is_text_last: false,
        })
    }

    /// Waits for news. With whether a run is at work, or why the last one could not go on.
    pub(crate) async fn next(&mut self, until: Until) -> Result<(Vec<Frame>, Result<bool>)> {
        let (board, user) = (&self.cluster.board, &self.account.name);
        match &mut self.changes {
            Some(changes) => drop(timeout(LOOK_AGAIN, changes.changed()).await),
            none => *none = Some(board.watch(user, &self.session)),
        }
        // In this order, a run that has ended has all of its events in the log.
        let Standing { mark, failure, passing, .. } = board.standing(user, &self.session).await?;
        let mut events = self.new_events().await?;
        // An end is shown once the session is free, so that its reader can go on at once.
        let is_held = |last: &mut Event| mark.as_ref().is_some_and(|mark| mark.first_seq <= last.seq);
        events.pop_if(|last| matches!(last.payload, Payload::SessionEnded(_)) && is_held(last));
        let mut frames = Vec::new();
        for (index, event) in events.iter().enumerate() {
            if let Payload::ModelResponse { reply: Ok(reply), .. } = &event.payload
                && self.is_text_last
            {
                frames.extend(self.rest_of(&reply.said.text));
            }
            let told = self.narrator.tell_until(until, event, events.get(index + 1));
            self.is_text_last &= told.is_empty();
            frames.extend(told);
            self.events = event.seq + 1;
        }
        if mark.is_some() && passing.events == self.events {
            frames.extend(self.news_in(passing));
        }
        Ok((frames, failure.filter(|_| mark.is_none()).map(Problem::conflict).map_or(Ok(mark.is_some()), Err)))
    }

    async fn new_events(&mut self) -> Result<Vec<Event>> {
        let (store, session, from) = (self.account.store.clone(), self.session.clone(), self.events);
        let mut anchors = self.anchors.clone();
        anchors.retain(|anchor| anchor.seq < from);
        let read = aside(async move {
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

    fn news_in(&mut self, Passing { reply, text, progress, .. }: Passing) -> Vec<Frame> {
        let mut frames = Vec::new();
        if !text.is_empty() && reply != self.told.reply {
            frames.extend(self.is_text_last.then(|| Frame::passing("reset", &json!({}))));
            (self.told.reply, self.told.text) = (reply, String::new());
        }
        frames.extend(self.rest_of(&text));
        if progress != self.told.progress {
            frames.extend(progress.as_deref().map(|data| Frame { place: None, name: "progress", data: data.into() }));
            self.told.progress = progress;
        }
        frames
    }

    fn rest_of(&mut self, text: &str) -> Option<Frame> {
        let more = text.strip_prefix(&self.told.text).filter(|more| !more.is_empty())?;
        self.told.text.push_str(more);
        self.is_text_last = true;
        Some(Frame::passing("text", &json!({"text": more})))
    }
}
