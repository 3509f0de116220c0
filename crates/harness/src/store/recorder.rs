//! The writing end of a session.

use std::sync::Arc;

use super::{LogWriter, Record, Store};
use crate::masking::Reader;
use crate::{Agent, Error, Event, History, Hook, Masks, Payload, Result, SessionId};

pub(crate) struct Recorder {
    /// The session's events. The last ones are not on disk until [`Self::commit`].
    pub(crate) history: History,
    pub(crate) masks: Masks,
    writer: Box<dyn LogWriter>,
    store: Store,
    hooks: Vec<Arc<dyn Hook>>,
    saved: usize,
}

impl Recorder {
    /// Takes the session's lock. A session that does not exist yet has no events.
    pub(crate) async fn open(agent: &Agent, session: &SessionId) -> Result<Self> {
        let writer = agent.store.logs.lock(session).await?;
        let history = match agent.store.history(session).await {
            Err(Error::NoSuchSession(session)) => History { session, events: Vec::new(), damage: Vec::new() },
            history => history?,
        };
        history.check_whole()?;
        Ok(Self {
            saved: history.events.len(),
            masks: Masks::open(&agent.store, &history, &agent.masking).await?,
            history,
            writer,
            store: agent.store.clone(),
            hooks: agent.hooks.clone(),
        })
    }

    pub(crate) fn next_seq(&self) -> u64 {
        self.history.events.len() as u64
    }

    pub(crate) fn append(&mut self, turn: u32, parent: Option<u64>, payload: Payload) {
        self.history.events.push(Event::now(self.next_seq(), turn, parent, payload));
    }

    /// Commits these and keeps no event in memory, since a running turn has all that it needs in the gate. Until
    /// [`Self::reload`], nothing else may be appended.
    pub(crate) async fn commit_and_unload(&mut self, events: Vec<Event>) -> Result<()> {
        self.commit().await?;
        (self.history.events, self.saved) = (events, 0);
        self.commit().await?;
        (self.history.events, self.saved) = (Vec::new(), 0);
        Ok(())
    }

    pub(crate) async fn reload(&mut self) -> Result<()> {
        self.history = self.store.history(&self.history.session).await?;
        self.saved = self.history.events.len();
        self.history.check_whole()
    }

    pub(crate) async fn commit(&mut self) -> Result<()> {
        let (session, unsaved) = (&self.history.session, &self.history.events[self.saved..]);
        if unsaved.is_empty() {
            return Ok(());
        }
        self.masks.save(self.writer.as_mut()).await?;
        let mut records = Vec::new();
        for event in unsaved {
            records.push(Record::encode(session, event, self.store.blobs.as_ref()).await?);
        }
        self.writer.append(&records).await?;
        self.saved += records.len();
        // Events that a fork copied from its parent are not new.
        let news = unsaved.iter().rposition(|event| matches!(event.payload, Payload::SessionForked(_))).unwrap_or(0);
        let earlier = &self.history.events[..self.history.events.len() - unsaved.len() + news];
        if !earlier.is_empty() {
            self.hooks.iter().for_each(|hook| hook.on_earlier_events(session, earlier));
        }
        for event in &unsaved[news..] {
            for hook in &self.hooks {
                let shown = (hook.sees_values() && self.masks.is_used())
                    .then(|| self.masks.reveal(Reader::User, event.clone()));
                hook.on_event(session, shown.as_ref().unwrap_or(event));
            }
        }
        Ok(())
    }
}
