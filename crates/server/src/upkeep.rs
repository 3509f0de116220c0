//! Work that no request asks for: going on after callbacks, and removing what is past its retention.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{History, SessionId};
use jiff::Timestamp;
use tokio::time::sleep;

use crate::Service;
use crate::problem::Result;
use crate::service::aside;
use crate::users::Account;

/// How soon an overdue callback is noticed.
const TICK: Duration = Duration::from_secs(1);
const LONGEST_BETWEEN_SWEEPS: Duration = Duration::from_secs(3600);

impl Service {
    /// Failures have been logged, and the next round tries again.
    pub(crate) async fn keep_up(self) {
        let callbacks = async {
            loop {
                let _ = self.go_on_after_callbacks().await;
                let _ = tokio::time::timeout(TICK, self.called_back.notified()).await;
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
        self.stopped.run_until_cancelled(futures_util::future::join(callbacks, sweeps)).await;
    }

    /// Cancels the session's run, if it has one.
    pub(crate) async fn remove_session(&self, account: &Arc<Account>, session: &SessionId) -> Result<()> {
        if let Some(run) = account.run_on(session) {
            run.cancel.cancel();
            run.ended().await;
        }
        let _slot = self.reserve(account, session)?;
        account.masked_history(session).await?;
        self.erase_sessions(account, vec![session.clone()]).await
    }

    pub(crate) async fn erase_sessions(&self, account: &Account, sessions: Vec<SessionId>) -> Result<()> {
        let (host, home, store) = (Arc::clone(&self.host), account.home.clone(), account.store.clone());
        let named = BTreeSet::from_iter(sessions.clone());
        let removed = aside(async move {
            // The command line may have removed some.
            let logged = store.logs.list().await?.into_iter().filter(|session| named.contains(session));
            host.remove_sessions(&home, &Vec::from_iter(logged)).await
        });
        removed.await??;
        self.ledger.remove_sessions(account.name.clone(), sessions).await
    }

    /// A session that only the command line has run is not the service's to remove.
    async fn sweep(&self, account: &Arc<Account>, since: Timestamp) -> Result<()> {
        let (mut old, mut slots) = (Vec::new(), Vec::new());
        for session in self.ledger.unused_since(account.name.clone(), since).await? {
            let Ok(slot) = self.reserve(account, &session) else { continue };
            let last = account.masked_history(&session).await.ok().and_then(|history| Some(history.events.last()?.ts));
            if last.is_none_or(|last| last < since) {
                old.push(session);
                slots.push(slot);
            }
        }
        if !old.is_empty() {
            self.erase_sessions(account, old).await?;
        }
        drop(slots);
        let mut shelves = account.shelves_older_than(since);
        for session in account.store.logs.list().await? {
            if !shelves.is_empty() {
                let used = files_of(&account.history(&session).await?);
                shelves.retain(|shelf| !used.iter().any(|file| file.starts_with(shelf)));
            }
        }
        for shelf in shelves {
            tokio::fs::remove_dir_all(shelf).await?;
        }
        Ok(())
    }
}

fn files_of(history: &History) -> Vec<PathBuf> {
    let turns = history.turns();
    let given = turns.iter().flat_map(|turn| &turn.request.files).map(|file| &file.path);
    let made = turns.iter().flat_map(|turn| turn.results()).flat_map(|result| &result.artifacts).map(|made| &made.path);
    given.chain(made).cloned().collect()
}
