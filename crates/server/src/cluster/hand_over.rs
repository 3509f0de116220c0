//! A server's part in a run: it logs what is asked, passes a stop on, and waits for the end.

use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Agent, SessionId};
use jiff::Timestamp;
use tokio::time::timeout;

use super::{Attempt, Cluster, Errand, Signal, Standing, Stop};
use crate::Service;
use crate::ledger::{Idempotency, Mark};
use crate::problem::{Problem, Result};
use crate::runs::{Launch, Slot, at_work};
use crate::users::Account;

/// How soon a change is seen if word of it was lost.
pub(super) const LOOK_AGAIN: Duration = Duration::from_secs(2);
/// Below any worker's, so a worker can take over a call that a server did not finish.
const SERVER_LEASE: u64 = 1;

impl Service {
    /// Once this has returned the run is accepted.
    pub(crate) async fn hand_over(
        &self,
        cluster: &Cluster,
        (slot, mark): (Slot, Mark),
        (mut agent, launch): (Agent, Launch),
        idempotency: Option<&Idempotency>,
    ) -> Result<()> {
        let (board, account, began) = (&cluster.board, Arc::clone(&slot.account), Timestamp::now());
        let resumes = |answer| Errand { resumes: true, answer, stop: None };
        let (errand, signal, written) = match &launch {
            Launch::Run(_) => (Errand::default(), Signal::Begin, Vec::new()),
            Launch::Fork { shown, .. } => {
                self.fetch_sources(&account, shown).await?;
                (Errand::default(), Signal::Begin, vec![account.store.folder_path(&mark.session)])
            }
            Launch::Resume { answer: None } => (resumes(None), Signal::Begin, Vec::new()),
            Launch::Resume { answer } => (resumes(answer.clone()), Signal::Answer, Vec::new()),
            Launch::Cancel => (Errand { stop: Some(Stop::Cancel), ..Errand::default() }, Signal::Stop, Vec::new()),
        };
        if !board.reserve(&mark, &errand, idempotency).await? {
            return Err(at_work(&mark.session));
        }
        let is_quick = matches!(&launch, Launch::Run(request) if request.call.as_ref().is_some_and(|call| self.host.is_quick(call)));
        if matches!(launch, Launch::Run(_) | Launch::Fork { .. }) {
            agent.store = cluster.storage.sessions_for(&mark, written);
            if let Err(problem) = slot.open(agent, launch).await {
                self.ledger.release_key(&mark).await?;
                self.ledger.unmark(&mark, None).await?;
                return Err(problem);
            }
        }
        drop(slot);
        if self.telemetry.has_outlet()
            && signal != Signal::Stop
            && let Ok(history) = account.masked_history(&mark.session).await
        {
            self.telemetry.note_accepted(&mark.session, &history.events, began);
        }
        board.hand_over(&mark).await?;
        match signal {
            Signal::Stop => self.pass_stop_on(cluster, &account, &mark.session).await,
            _ if is_quick => drop(self.tasks.spawn(self.clone().make_quick_call(cluster.clone(), mark))),
            signal => board.signal(&mark.user, &mark.session, signal).await,
        }
        Ok(())
    }

    /// It is made here, since every worker may be rendering.
    async fn make_quick_call(self, cluster: Cluster, Mark { user, session, .. }: Mark) {
        let attempt = Attempt { lease: Some(SERVER_LEASE), ..Attempt::default() };
        if let Err(error) = self.advance(&user, &session, attempt).await {
            tracing::warn!(session_id = %session, "a worker will make the call: {error}");
        }
        cluster.board.signal(&user, &session, Signal::Begin).await;
    }

    /// A run that no worker has yet is stopped here, since the queue may be long and stopping takes no time.
    pub(crate) async fn pass_stop_on(&self, cluster: &Cluster, account: &Account, session: &SessionId) {
        if let Err(error) = self.advance(&account.name, session, Attempt::default()).await {
            tracing::warn!(session_id = %session, "a worker will stop the run: {error}");
        }
        cluster.board.signal(&account.name, session, Signal::Stop).await;
    }
}

impl Cluster {
    /// Waits until the session has no run that began by event `first_seq`. The error is why that run could not go on.
    pub(crate) async fn end_of(&self, user: &str, session: &SessionId, first_seq: u64) -> Result<()> {
        let mut changes = self.board.watch(user, session);
        loop {
            match self.board.standing(user, session).await? {
                Standing { mark: Some(mark), .. } if mark.first_seq <= first_seq => {
                    let _ = timeout(LOOK_AGAIN, changes.changed()).await;
                }
                standing => return standing.failure.map(Problem::conflict).map_or(Ok(()), Err),
            }
        }
    }
}
