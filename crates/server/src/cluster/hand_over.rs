//! A server's part in a run: it logs what is asked, passes a stop on, and waits for the end.

use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Agent, SessionId};
use jiff::Timestamp;
use tokio::time::timeout;

use super::{Attempt, Cluster, RunInstructions, RunStatus, Signal, Stop};
use crate::Service;
use crate::ledger::{Idempotency, RunMarker};
use crate::problem::{Problem, Result};
use crate::runs::{Launch, SessionLock, busy};
use crate::users::Account;

/// How soon a change is seen if word of it was lost.
pub(super) const POLL_INTERVAL: Duration = Duration::from_secs(2);
/// A server's lease is below any worker's, so a worker can take over a call that a server did not finish.
const SERVER_LEASE: u64 = 1;

impl Service {
    /// Logs the request and queues it for a worker. Once this has returned, the run is accepted.
    pub(crate) async fn hand_over(
        &self,
        cluster: &Cluster,
        (session_lock, marker): (SessionLock, RunMarker),
        (mut agent, launch): (Agent, Launch),
        idempotency: Option<&Idempotency>,
    ) -> Result<()> {
        let (coordinator, account, began) = (&cluster.coordinator, Arc::clone(&session_lock.account), Timestamp::now());
        let resumes = |answer| RunInstructions { resumes: true, answer, stop: None };
        let (instructions, signal, written) = match &launch {
            Launch::Run(_) => (RunInstructions::default(), Signal::Begin, Vec::new()),
            Launch::Fork { shown, .. } => {
                self.fetch_sources(&account, shown).await?;
                (RunInstructions::default(), Signal::Begin, vec![account.store.folder_path(&marker.session)])
            }
            Launch::Resume { answer: None } => (resumes(None), Signal::Begin, Vec::new()),
            Launch::Resume { answer } => (resumes(answer.clone()), Signal::Answer, Vec::new()),
            Launch::Cancel => {
                (RunInstructions { stop: Some(Stop::Cancel), ..RunInstructions::default() }, Signal::Stop, Vec::new())
            }
        };
        if !coordinator.reserve(&marker, &instructions, idempotency).await? {
            return Err(busy(&marker.session));
        }
        let is_quick = matches!(&launch, Launch::Run(request) if request.call.as_ref().is_some_and(|call| self.host.is_quick(call)));
        if matches!(launch, Launch::Run(_) | Launch::Fork { .. }) {
            agent.store = cluster.storage.sessions_for(&marker, written);
            if let Err(problem) = session_lock.open(agent, launch).await {
                self.ledger.release_key(&marker).await?;
                self.ledger.clear_marker(&marker, None).await?;
                return Err(problem);
            }
        }
        drop(session_lock);
        if self.telemetry.has_sink()
            && signal != Signal::Stop
            && let Ok(history) = account.masked_history(&marker.session).await
        {
            self.telemetry.note_accepted(&marker.session, &history.events, began);
        }
        coordinator.hand_over(&marker).await?;
        match signal {
            Signal::Stop => self.forward_stop(cluster, &account, &marker.session).await,
            _ if is_quick => drop(self.tasks.spawn(self.clone().make_quick_call(cluster.clone(), marker))),
            signal => coordinator.signal(&marker.user, &marker.session, signal).await,
        }
        Ok(())
    }

    /// Runs a quick call on this server, since every worker may be busy with long work.
    async fn make_quick_call(self, cluster: Cluster, RunMarker { user, session, .. }: RunMarker) {
        let attempt = Attempt { lease: Some(SERVER_LEASE), ..Attempt::default() };
        if let Err(error) = self.advance(&user, &session, attempt).await {
            tracing::warn!(session_id = %session, "a worker will make the call: {error}");
        }
        cluster.coordinator.signal(&user, &session, Signal::Begin).await;
    }

    /// A run that no worker has yet is stopped here, since the queue may be long and stopping takes no time.
    pub(crate) async fn forward_stop(&self, cluster: &Cluster, account: &Account, session: &SessionId) {
        if let Err(error) = self.advance(&account.name, session, Attempt::default()).await {
            tracing::warn!(session_id = %session, "a worker will stop the run: {error}");
        }
        cluster.coordinator.signal(&account.name, session, Signal::Stop).await;
    }
}

impl Cluster {
    /// Waits until the session has no run that began by event `first_seq`. The error is why that run could not go on.
    pub(crate) async fn end_of(&self, user: &str, session: &SessionId, first_seq: u64) -> Result<()> {
        let mut changes = self.coordinator.watch(user, session);
        loop {
            match self.coordinator.run_status(user, session).await? {
                RunStatus { marker: Some(marker), .. } if marker.first_seq <= first_seq => {
                    let _ = timeout(POLL_INTERVAL, changes.changed()).await;
                }
                run_status => return run_status.failure.map(Problem::conflict).map_or(Ok(()), Err),
            }
        }
    }
}
