//! One user. Each has a home of their own, so no lookup can come upon another's session, file or memory.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::StatusCode;
use clipwright_harness::store::Store;
use clipwright_harness::{CancellationToken, Error, History, Report, SessionId};
use tokio::sync::watch;

use super::{TokenMeter, home_of};
use crate::cluster::Cluster;
use crate::files::DiskUsage;
use crate::problem::Result;
use crate::registry::CachedAgent;
use crate::runs::Run;
use crate::{FileAccess, Settings};

pub(crate) struct Account {
    pub(crate) name: String,
    /// The user's name for tools and the long-term memory.
    pub(crate) known_as: String,
    pub(crate) home: PathBuf,
    pub(crate) store: Store,
    pub(crate) file_access: FileAccess,
    pub(crate) agent: tokio::sync::Mutex<Option<CachedAgent>>,
    /// The active runs, by session.
    pub(crate) runs: watch::Sender<BTreeMap<SessionId, Arc<Run>>>,
    /// Cancelled when the user is removed.
    pub(crate) closed: CancellationToken,
    /// Held while token usage is written to the ledger, so that none is counted twice.
    pub(super) recording: tokio::sync::Mutex<()>,
    pub(crate) disk: DiskUsage,
    meter: Mutex<TokenMeter>,
}

impl Account {
    pub(super) fn new(name: &str, settings: &Settings, cluster: Option<&Cluster>) -> Self {
        let home = home_of(name, &settings.home);
        Self {
            name: name.to_owned(),
            known_as: if name == super::OWNER { &settings.owner } else { name }.to_owned(),
            store: cluster.map_or_else(|| Store::on_disk(&home), |cluster| cluster.storage.sessions(name)),
            file_access: FileAccess::new(settings, name, &home, cluster.map(|cluster| cluster.storage.files(name))),
            home,
            agent: tokio::sync::Mutex::default(),
            runs: watch::Sender::default(),
            closed: CancellationToken::new(),
            recording: tokio::sync::Mutex::default(),
            disk: DiskUsage::default(),
            meter: Mutex::default(),
        }
    }

    pub(crate) fn meter(&self) -> MutexGuard<'_, TokenMeter> {
        self.meter.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn run_on(&self, session: &SessionId) -> Option<Arc<Run>> {
        self.runs.borrow().get(session).cloned()
    }

    /// The history as the log has it. A long one takes a while to read, so this leaves the runtime's threads free.
    pub(crate) async fn masked_history(&self, session: &SessionId) -> Result<History> {
        let (store, session) = (self.store.clone(), session.clone());
        Ok(crate::service::run_blocking(async move { store.history(&session).await }).await??)
    }

    /// The session's history; `None` if it has not begun.
    pub(crate) async fn history_if_any(&self, session: &SessionId) -> Result<Option<History>> {
        match self.history(session).await {
            Err(missing) if missing.status == StatusCode::NOT_FOUND => Ok(None),
            history => history.map(Some),
        }
    }

    /// The history with its real values, if they are on this machine.
    pub(crate) async fn history(&self, session: &SessionId) -> Result<History> {
        let (store, session) = (self.store.clone(), session.clone());
        let read = crate::service::run_blocking(async move {
            let history = store.history(&session).await?;
            revealed(&store, history).await
        });
        Ok(read.await??)
    }

    /// The report of the session's last turn, if it has ended.
    pub(crate) fn last_report(&self, history: &History) -> Option<Report> {
        self.store.report_of(history, &history.turns().pop()?)
    }
}

/// A log whose values are elsewhere stays as it is.
pub(crate) async fn revealed(store: &Store, history: History) -> Result<History, Error> {
    match store.masks_of(&history).await {
        Err(Error::BadInput(_)) => Ok(history),
        masks => Ok(masks?.history(&history)),
    }
}
