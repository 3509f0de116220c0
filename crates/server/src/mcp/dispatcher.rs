//! Runs one caller's turns for a host.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use axum::http::StatusCode;
use clipwright_harness::{CancellationToken, Report, SessionId};
use tokio::sync::OwnedMutexGuard;

use super::progress::follow;
use super::running::{CallContext, RunningCall};
use super::wording::WORDING;
use crate::Service;
use crate::cluster::Stop;
use crate::problem::{Problem, Result};
use crate::runs::{RunCommand, Start};
use crate::users::Caller;

pub(super) struct Dispatcher {
    pub(super) service: Service,
    /// The caller has no rights, whatever its token has: a host's model is not the user, and must approve nothing.
    pub(super) caller: Caller,
    /// Cancels every call.
    pub(super) closed: CancellationToken,
    /// The calls that were answered with `running`, oldest first, until their results are fetched.
    pub(super) unfetched: Mutex<Vec<RunningCall>>,
    /// Hosts make calls side by side, and a session takes one at a time.
    queues: Mutex<BTreeMap<SessionId, Weak<tokio::sync::Mutex<()>>>>,
}

impl Dispatcher {
    pub(super) fn new(service: &Service, mut caller: Caller) -> Self {
        caller.grant.rights.clear();
        let closed = service.stopped.child_token();
        Self { service: service.clone(), caller, closed, unfetched: Mutex::default(), queues: Mutex::default() }
    }

    pub(super) async fn run(&self, session: &SessionId, work: RunCommand, call: &CallContext) -> Result<Arc<Report>> {
        let queued = self.queue_for(session);
        let _turn = call.cancel.run_until_cancelled(queued).await.ok_or_else(|| Problem::conflict("cancelled"))?;
        let started = self.service.start(&self.caller, Start::new(Some(session.clone()), work));
        let accepted = started.await.map_err(|problem| {
            let lacks_right = problem.status == StatusCode::FORBIDDEN;
            if lacks_right { Problem::forbidden(&WORDING.needs_approval) } else { problem }
        })?;
        let followed = call.cancel.run_until_cancelled(follow(accepted.follow(), &call.stage)).await;
        // A service that stops has paused the run, to go on with it at its next start.
        if followed.is_none() && !self.service.stopped.is_cancelled() {
            self.service.stop(&self.caller.account, session, Stop::Cancel).await?;
        }
        accepted.report().await
    }

    async fn queue_for(&self, session: &SessionId) -> OwnedMutexGuard<()> {
        let queue = {
            let mut queues = self.queues.lock().unwrap_or_else(PoisonError::into_inner);
            queues.retain(|_, queue| queue.strong_count() > 0);
            let queue = queues.get(session).and_then(Weak::upgrade).unwrap_or_default();
            queues.insert(session.clone(), Arc::downgrade(&queue));
            queue
        };
        queue.lock_owned().await
    }
}
