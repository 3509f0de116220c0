//! Finds and stops a session's run, whether it is at work here or on a worker.

use clipwright_harness::SessionId;

use crate::Service;
use crate::cluster::Stop;
use crate::problem::Result;
use crate::users::Account;

impl Service {
    /// A run that is queued counts too.
    pub(crate) async fn is_at_work(&self, account: &Account, session: &SessionId) -> Result<bool> {
        match &self.cluster {
            Some(cluster) => Ok(cluster.board.standing(&account.name, session).await?.mark.is_some()),
            None => Ok(account.run_on(session).is_some()),
        }
    }

    /// No restart takes the run up again. False if there is none.
    pub(crate) async fn stop(&self, account: &Account, session: &SessionId, stop: Stop) -> Result<bool> {
        if let Some(cluster) = &self.cluster {
            let is_at_work = cluster.board.stop(&account.name, session, stop).await?;
            if is_at_work {
                self.pass_stop_on(cluster, account, session).await;
            }
            return Ok(is_at_work);
        }
        let Some(run) = account.run_on(session) else { return Ok(false) };
        self.ledger.note_stopped(&account.name, session).await?;
        run.obey(stop);
        Ok(true)
    }

    /// Waits until no run is at work on the session.
    pub(crate) async fn rest_of(&self, account: &Account, session: &SessionId) {
        match (&self.cluster, account.run_on(session)) {
            (Some(cluster), _) => drop(cluster.end_of(&account.name, session, u64::MAX).await),
            (None, Some(run)) => run.ended().await,
            (None, None) => {}
        }
    }
}
