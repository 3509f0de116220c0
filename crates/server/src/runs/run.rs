//! An active run. It only adds to its feed, and each reader keeps its own position, so no reader can hold it up.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use clipwright_harness::{CancellationToken, Report, SessionId};
use tokio::sync::watch;

use super::Frame;
use crate::Service;
use crate::cluster::{LiveOutput, Stop};
use crate::problem::{Problem, Result};
use crate::users::Account;

pub(crate) struct Run {
    pub(crate) cancel: CancellationToken,
    pub(crate) pause: CancellationToken,
    /// Why the service paused it, if it did.
    pub(super) pause_reason: Arc<OnceLock<String>>,
    /// The user has stopped the run, so no restart resumes it.
    pub(crate) is_stopped: AtomicBool,
    pub(super) feed: watch::Sender<Feed>,
}

#[derive(Default)]
pub(super) struct Feed {
    /// The `seq` of the first event that the run logged.
    pub(super) first_seq: Option<u64>,
    /// The `seq` of the next event.
    pub(super) next_seq: u64,
    /// The run's request is on disk.
    pub(super) is_accepted: bool,
    pub(super) items: Vec<Item>,
    pub(super) progress: Option<Frame>,
    /// The turn's end. It is shown once the session is free, so that its reader can go on at once.
    pub(super) held: Vec<Frame>,
    pub(super) end: Option<Result<Arc<Report>>>,
}

pub(super) enum Item {
    Frame(Frame),
    /// Streamed text, which grows while it is the last item.
    Text(String),
}

/// The right to work on a session. Dropping it ends the run for all who follow it.
pub(crate) struct SessionLock {
    pub(super) service: Service,
    pub(crate) account: Arc<Account>,
    pub(super) session: SessionId,
    pub(crate) run: Arc<Run>,
    pub(super) end: Option<Result<Arc<Report>>>,
}

/// What a run shows besides its log, as it changes.
pub(crate) struct LiveOutputChanges {
    feed: watch::Receiver<Feed>,
    name: String,
}

pub(crate) fn busy(session: &SessionId) -> Problem {
    Problem::conflict(format!("session {session} is at work; wait for it, or cancel it"))
}

impl Service {
    pub(crate) fn reserve(&self, account: &Arc<Account>, session: &SessionId) -> Result<SessionLock> {
        let run = Arc::new(Run {
            cancel: account.closed.child_token(),
            pause: self.interrupt.child_token(),
            pause_reason: Arc::default(),
            is_stopped: AtomicBool::new(false),
            feed: watch::Sender::default(),
        });
        let is_free = account.runs.send_if_modified(|runs| {
            let is_free = !runs.contains_key(session) && !account.closed.is_cancelled();
            runs.extend(is_free.then(|| (session.clone(), Arc::clone(&run))));
            is_free
        });
        if !is_free {
            return Err(busy(session));
        }
        Ok(SessionLock {
            service: self.clone(),
            account: Arc::clone(account),
            session: session.clone(),
            run,
            end: None,
        })
    }
}

impl Run {
    /// Pauses or cancels the run, at its user's request.
    pub(crate) fn request_stop(&self, stop: Stop) {
        self.is_stopped.store(true, Ordering::Relaxed);
        match stop {
            Stop::Pause => self.pause.cancel(),
            Stop::Cancel => self.cancel.cancel(),
        }
    }

    /// Pauses the run because a quota is used up. The turn's output says so.
    pub(crate) fn pause_because(&self, problem: &Problem) {
        self.pause_reason.get_or_init(|| format!("paused: {}", problem.detail));
        self.pause.cancel();
    }

    /// Watches the run's unlogged output. `name` tells this run's replies from those of any other.
    pub(crate) fn live_output(&self, name: &str) -> LiveOutputChanges {
        LiveOutputChanges { feed: self.feed.subscribe(), name: name.to_owned() }
    }

    /// Whether what it was asked is on disk.
    pub(crate) fn is_accepted(&self) -> bool {
        self.feed.borrow().is_accepted
    }

    /// Waits until the run is accepted. The error is why it never began.
    pub(crate) async fn accepted(&self) -> Result<()> {
        let mut feed = self.feed.subscribe();
        let feed = feed.wait_for(|feed| feed.is_accepted || feed.end.is_some()).await.map_err(Problem::internal)?;
        feed.end.clone().filter(|_| !feed.is_accepted).transpose().map(drop)
    }

    pub(crate) async fn ended(&self) {
        let _ = self.report().await;
    }

    pub(crate) async fn report(&self) -> Result<Arc<Report>> {
        let mut feed = self.feed.subscribe();
        let end = feed.wait_for(|feed| feed.end.is_some()).await.map_err(Problem::internal)?.end.clone();
        end.unwrap_or_else(|| Err(Problem::internal("a run has no end")))
    }
}

impl LiveOutputChanges {
    pub(crate) async fn next(&mut self) -> LiveOutput {
        loop {
            let _ = self.feed.changed().await;
            let feed = self.feed.borrow_and_update();
            let text = if let Some(Item::Text(text)) = feed.items.last() { text.clone() } else { String::new() };
            let progress = feed.progress.as_ref().map(|frame| frame.data.to_string());
            if !text.is_empty() || progress.is_some() {
                let reply = format!("{} {}", self.name, feed.items.len());
                return LiveOutput { events: feed.next_seq, reply, text, progress };
            }
        }
    }
}

impl Drop for SessionLock {
    fn drop(&mut self) {
        self.account.runs.send_modify(|runs| drop(runs.remove(&self.session)));
        self.run.feed.send_modify(|feed| {
            feed.items.extend(feed.held.drain(..).map(Item::Frame));
            feed.end =
                Some(self.end.take().unwrap_or_else(|| Err(Problem::conflict("the run was cut off; resume it"))));
        });
    }
}
