//! Running calls. Hosts give up on a call after a minute, so a longer one is answered with `running`, and goes on.

use std::sync::{Arc, MutexGuard, PoisonError};

use clipwright_harness::{Agent, CancellationToken, SessionId};
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};

use super::dispatcher::Dispatcher;
use super::progress::{FIRST_STAGE, Progress};
use super::reply::Reply;
use crate::cluster::Stop;
use crate::problem::{Problem, Result};

/// Results that no host has fetched are kept up to this many. The log has the rest.
const MOST_UNFETCHED: usize = 64;

/// The work's own end of a call.
pub(super) struct CallContext {
    /// What the work is at, such as `Rendering 40%`.
    pub(super) stage: watch::Sender<String>,
    pub(super) cancel: CancellationToken,
}

#[derive(Clone)]
pub(super) struct RunningCall {
    session: SessionId,
    stage: watch::Receiver<String>,
    cancel: CancellationToken,
    reply: watch::Receiver<Option<Reply>>,
}

/// The request that a host is waiting on.
pub(super) struct HostRequest {
    pub(super) progress: Progress,
    pub(super) deadline: Instant,
}

impl Dispatcher {
    /// The work has a task of its own, so it outlives the request. A request that is dropped cancels it.
    pub(super) async fn answer_in_time<Work: Future<Output = Result<Reply>> + Send + 'static>(
        self: &Arc<Self>,
        session: &SessionId,
        request: &mut HostRequest,
        work: impl FnOnce(Arc<Self>, CallContext) -> Work,
    ) -> Reply {
        let ((stage_sender, stage), (reply_sender, reply)) = (watch::channel(FIRST_STAGE.into()), watch::channel(None));
        let call = RunningCall { session: session.clone(), stage, cancel: self.closed.child_token(), reply };
        let work = work(Arc::clone(self), CallContext { stage: stage_sender, cancel: call.cancel.clone() });
        tokio::spawn(async move { reply_sender.send_replace(Some(work.await.unwrap_or_else(Reply::from))) });

        let cancels_when_dropped = call.cancel.clone().drop_guard();
        let reply = call.reply_within(request).await;
        cancels_when_dropped.disarm();
        reply.unwrap_or_else(|| {
            let mut unfetched = self.unfetched();
            let oldest_ended = unfetched.iter().position(|call| call.reply.borrow().is_some());
            if let Some(oldest) = oldest_ended.filter(|_| unfetched.len() >= MOST_UNFETCHED) {
                unfetched.remove(oldest);
            }
            unfetched.push(call.clone());
            call.still_running()
        })
    }

    /// The result of the session's last call that was answered with `running`, and a word on any before it.
    pub(super) async fn wait(&self, session: &SessionId, agent: &Agent, request: &mut HostRequest) -> Result<Reply> {
        let (calls, mut replies) = (self.unfetched_of(session), Vec::new());
        for call in &calls {
            match call.reply_within(request).await {
                Some(reply) => replies.push(reply),
                None => return Ok(call.still_running()),
            }
        }
        self.unfetched().retain(|kept| !calls.iter().any(|call| call.reply.same_channel(&kept.reply)));
        match replies.pop() {
            Some(last) => Ok(last.after(replies)),
            None => self.wait_for_last_turn(session, agent, request).await,
        }
    }

    pub(super) async fn cancel(&self, session: &SessionId) -> Result<()> {
        self.unfetched_of(session).iter().for_each(|call| call.cancel.cancel());
        self.service.stop(&self.caller.account, session, Stop::Cancel).await.map(drop)
    }

    /// Waits through the log, for a call that another server of a cluster took, or an earlier process, or whose result
    /// was fetched before.
    async fn wait_for_last_turn(&self, session: &SessionId, agent: &Agent, request: &mut HostRequest) -> Result<Reply> {
        let (account, stage) = (&self.caller.account, watch::channel(FIRST_STAGE.into()).1);
        let ended = request.progress.relay(stage, self.service.wait_until_idle(account, session));
        if timeout_at(request.deadline, ended).await.is_err() {
            return Ok(Reply::still_running(session, FIRST_STAGE));
        }
        let history = account.history(session).await?;
        let cut_off = || Problem::conflict(format!("the run was cut off; resume session {session}"));
        let report = account.last_report(&history).ok_or_else(cut_off)?;
        let reply = Reply::of_turn(&report, agent, &self.service);
        let was_one_call = history.turns().pop().is_some_and(|turn| turn.request.call.is_some());
        Ok(if was_one_call { reply.with_result_of(&report) } else { reply })
    }

    fn unfetched_of(&self, session: &SessionId) -> Vec<RunningCall> {
        self.unfetched().iter().filter(|call| call.session == *session).cloned().collect()
    }

    fn unfetched(&self) -> MutexGuard<'_, Vec<RunningCall>> {
        self.unfetched.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl RunningCall {
    /// Waits for the reply; `None` if the request's time is up first.
    async fn reply_within(&self, request: &mut HostRequest) -> Option<Reply> {
        let mut reply = self.reply.clone();
        let ended = async move { reply.wait_for(Option::is_some).await.ok().and_then(|reply| reply.clone()) };
        let reply = timeout_at(request.deadline, request.progress.relay(self.stage.clone(), ended)).await.ok()?;
        Some(reply.unwrap_or_else(|| Problem::internal("the call crashed").into()))
    }

    fn still_running(&self) -> Reply {
        Reply::still_running(&self.session, &self.stage.borrow())
    }
}
