//! One user. Each has a home of their own, so no lookup can come upon another's session, file or memory.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use clipwright_harness::store::Store;
use clipwright_harness::{CancellationToken, History, SessionId};
use tokio::sync::watch;

use super::{Allowance, Meter, OWNER, Spent};
use crate::problem::Result;
use crate::registry::Equipped;
use crate::runs::Run;
use crate::{Reach, Settings};

pub(crate) struct Account {
    pub(crate) name: String,
    /// As tools and the long-term memory know the user.
    pub(crate) known_as: String,
    pub(crate) home: PathBuf,
    pub(crate) store: Store,
    pub(crate) reach: Reach,
    pub(crate) agent: tokio::sync::Mutex<Option<Equipped>>,
    /// Those at work, by session.
    pub(crate) runs: watch::Sender<BTreeMap<SessionId, Arc<Run>>>,
    /// Cancelled when the user is removed.
    pub(crate) closed: CancellationToken,
    meter: Mutex<Meter>,
}

impl Account {
    pub(super) fn new(name: &str, allowance: Allowance, spent: Spent, settings: &Settings) -> Self {
        let (home, known_as) = match name {
            OWNER => (settings.home.clone(), settings.owner.clone()),
            _ => (settings.home.join("users").join(name), name.to_owned()),
        };
        Self {
            name: name.to_owned(),
            known_as,
            store: Store::on_disk(&home),
            reach: Reach::new(settings, &home),
            home,
            agent: tokio::sync::Mutex::default(),
            runs: watch::Sender::default(),
            closed: CancellationToken::new(),
            meter: Mutex::new(Meter::new(allowance, spent)),
        }
    }

    pub(crate) fn meter(&self) -> MutexGuard<'_, Meter> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn run_on(&self, session: &SessionId) -> Option<Arc<Run>> {
        self.runs.borrow().get(session).cloned()
    }

    /// As the log has it. A long one takes a while to read, so this leaves the runtime's threads free.
    pub(crate) async fn masked_history(&self, session: &SessionId) -> Result<History> {
        let (store, session) = (self.store.clone(), session.clone());
        Ok(crate::service::aside(async move { store.history(&session).await }).await??)
    }

    /// With the masked values, if they are here.
    pub(crate) async fn history(&self, session: &SessionId) -> Result<History> {
        let (store, session) = (self.store.clone(), session.clone());
        let read = crate::service::aside(async move {
            let history = store.history(&session).await?;
            Ok(store.masks_of(&history).await.map(|masks| masks.history(&history)).unwrap_or(history))
        });
        read.await?
    }
}
