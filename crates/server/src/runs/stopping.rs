//! Finds and stops a session's run, whether it is active here or on a worker.

use clipwright_harness::SessionId;

use crate::Service;
use crate::cluster::Stop;
use crate::problem::Result;
use crate::users::Account;

impl Service {
    /// A run that is queued counts too.
    pub(crate) async fn has_active_run(&self, account: &Account, session: &SessionId) -> Result<bool> {
        match &self.cluster {
            Some(cluster) => Ok(cluster.coordinator.run_status(&account.name, session).await?.marker.is_some()),
            None => Ok(account.run_on(session).is_some()),
        }
    }

    /// Stops the session's run, so that no restart resumes it. Returns false if there is none.
    pub(crate) async fn stop(&self, account: &Account, session: &SessionId, stop: Stop) -> Result<bool> {
        if let Some(cluster) = &self.cluster {
            let has_active_run = cluster.coordinator.stop(&account.name, session, stop).await?;
            if has_active_run {
                self.forward_stop(cluster, account, session).await;
            }
            return Ok(has_active_run);
        }
        let Some(run) = account.run_on(session) else { return Ok(false) };
        self.ledger.note_stopped(&account.name, session).await?;
        run.request_stop(stop);
        Ok(true)
    }

    /// Waits until no run is active on the session.
    pub(crate) async fn wait_until_idle(&self, account: &Account, session: &SessionId) {
        match (&self.cluster, account.run_on(session)) {
            (Some(cluster), _) => drop(cluster.end_of(&account.name, session, u64::MAX).await),
            (None, Some(run)) => run.ended().await,
            (None, None) => {}
        }
    }
}
