//! Work that no request asks for: going on after callbacks, holding runs to storage quotas, and removing what is past its retention.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{History, SessionId};
use jiff::Timestamp;
use tokio::time::{sleep, timeout};

use crate::Service;
use crate::cluster::{RunInstructions, Signal, Stop};
use crate::ledger::RunMarker;
use crate::problem::Result;
use crate::runs::{SessionLock, busy};
use crate::service::run_blocking;
use crate::users::Account;

/// How soon an overdue callback is noticed, or a run that has passed its user's storage quota.
const TICK: Duration = Duration::from_secs(1);
const LONGEST_STOP: Duration = Duration::from_secs(5);
const LONGEST_BETWEEN_SWEEPS: Duration = Duration::from_secs(3600);

struct LockedSession {
    marker: RunMarker,
    callback_due: Option<Timestamp>,
    _session_lock: SessionLock,
}

impl Service {
    /// Failures have been logged, and the next round tries again.
    pub(crate) async fn run_maintenance(self) {
        let callbacks = async {
            loop {
                // In a cluster callbacks are signals, and a token that another server takes back must end its streams.
                let _ =
                    if self.cluster.is_some() { self.catch_up().await } else { self.resume_after_callbacks().await };
                let _ = timeout(TICK, self.called_back.notified()).await;
            }
        };
        let sweeps = async {
            while let Some(retention) = self.settings.retention {
                let since = Timestamp::now().checked_sub(retention).unwrap_or(Timestamp::MIN);
                for account in self.users.all() {
                    let _ = self.sweep(&account, since).await;
                }
                sleep((retention / 4).clamp(TICK, LONGEST_BETWEEN_SWEEPS)).await;
            }
        };
        let quotas = async {
            loop {
                for account in self.users.all() {
                    account.pause_runs_if_full().await;
                }
                sleep(TICK).await;
            }
        };
        self.stopped.run_until_cancelled(futures_util::future::join3(callbacks, sweeps, quotas)).await;
    }

    /// Cancels the session's run, if it has one. `with_files` removes the uploads and outputs that it alone uses.
    pub(crate) async fn remove_session(
        &self,
        account: &Arc<Account>,
        session: &SessionId,
        with_files: bool,
    ) -> Result<()> {
        if self.stop(account, session, Stop::Cancel).await? {
            match &self.cluster {
                // Its worker may have died, with no other to take its place.
                Some(cluster) if timeout(LONGEST_STOP, self.wait_until_idle(account, session)).await.is_err() => {
                    cluster.coordinator.withdraw(&account.name, session).await?;
                }
                _ => self.wait_until_idle(account, session).await,
            }
        }
        let session_lock = self.reserve(account, session)?;
        let history = account.history(session).await?;
        let used = if with_files { account.folders_used_by(&history) } else { BTreeSet::new() };
        let unused = account.unused_among(used, Some(session)).await?;
        let held = self.hold(session_lock, Some(&history)).await?;
        self.erase_locked(account, vec![held]).await?;
        for folder in unused {
            account.remove_folder(&folder).await?;
        }
        Ok(())
    }

    /// Keeps every other server and worker off a session, for as long as removing it takes.
    async fn hold(&self, session_lock: SessionLock, history: Option<&History>) -> Result<LockedSession> {
        let callback_due = history.and_then(|history| session_lock.account.last_report(history)?.callback_due);
        let marker = session_lock.marker(history, false);
        match &self.cluster {
            Some(cluster) if !cluster.coordinator.reserve(&marker, &RunInstructions::default(), None).await? => {
                Err(busy(&marker.session))
            }
            _ => Ok(LockedSession { marker, callback_due, _session_lock: session_lock }),
        }
    }

    /// Removes the locked sessions. Any that could not be removed are unlocked again.
    async fn erase_locked(&self, account: &Account, held: Vec<LockedSession>) -> Result<()> {
        let erased = self.erase_sessions(account, held.iter().map(|held| held.marker.session.clone()).collect()).await;
        for LockedSession { marker, callback_due, .. } in held.iter().filter(|_| erased.is_err()) {
            self.ledger.clear_marker(marker, *callback_due).await?;
        }
        erased
    }

    pub(crate) async fn erase_sessions(&self, account: &Account, sessions: Vec<SessionId>) -> Result<()> {
        let (host, home, store) = (Arc::clone(&self.host), account.home.clone(), account.store.clone());
        // The command line may have removed some.
        let named = BTreeSet::from_iter(&sessions);
        let (logged, others): (Vec<_>, Vec<_>) =
            store.logs.list().await?.into_iter().partition(|session| named.contains(session));
        if let Some(shared) = account.file_access.shared() {
            let mut tags = BTreeSet::new();
            for session in &logged {
                tags.extend(host.analysis_tags(&account.masked_history(session).await?));
                shared.remove(&store.folder_path(session)).await?;
            }
            for other in &others {
                if !tags.is_empty() {
                    let used = account.history_if_any(other).await?.map(|history| host.analysis_tags(&history));
                    tags = &tags - &used.unwrap_or_default();
                }
            }
            for tag in tags {
                shared.forget_analyses(&tag).await?;
            }
        }
        run_blocking(async move { host.remove_sessions(&home, &store, &logged).await }).await??;
        self.ledger.remove_sessions(&account.name, &sessions).await?;
        if let Some(cluster) = &self.cluster {
            // A workflow that waits would wait for ever.
            for session in &sessions {
                cluster.coordinator.signal(&account.name, session, Signal::Stop).await;
            }
        }
        Ok(())
    }

    /// A session that only the command line has run is not the service's to remove.
    async fn sweep(&self, account: &Arc<Account>, since: Timestamp) -> Result<()> {
        let mut old = Vec::new();
        for session in self.ledger.unused_since(&account.name, since).await? {
            let Ok(session_lock) = self.reserve(account, &session) else { continue };
            let history = account.history_if_any(&session).await?;
            let last = history.as_ref().and_then(|history| Some(history.events.last()?.ts));
            if last.is_none_or(|last| last < since) {
                old.extend(self.hold(session_lock, history.as_ref()).await.ok());
            }
        }
        if !old.is_empty() {
            tracing::info!(user = account.name, sessions = old.len(), "removing what is past its retention");
            self.erase_locked(account, old).await?;
        }
        for file_folder in account.unused_among(account.folders_older_than(since).await?, None).await? {
            tracing::info!(user = account.name, folder = %file_folder.display(), "removing what is past its retention");
            account.remove_folder(&file_folder).await?;
        }
        Ok(())
    }
}
