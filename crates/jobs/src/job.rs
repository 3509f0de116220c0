//! Cancellation and progress for one piece of heavy work.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use clipwright_messages::Message;

use crate::{Error, Result};

/// How far a stage has come. `done` and `total` share a unit.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    /// A short phrase for a person, such as "Rendering".
    pub stage: Message,
    pub done: f64,
    pub total: f64,
}

/// The caller's handle on running work. Clones share its cancellation and progress.
#[derive(Clone)]
pub struct Job {
    is_cancelled: Arc<dyn Fn() -> bool + Send + Sync>,
    on_progress: Arc<dyn Fn(Progress) + Send + Sync>,
    heartbeats: Arc<AtomicU64>,
    wait_for_cores: Arc<dyn Fn() + Send + Sync>,
}

impl Job {
    pub fn new(
        is_cancelled: impl Fn() -> bool + Send + Sync + 'static,
        on_progress: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Self {
        Self {
            is_cancelled: Arc::new(is_cancelled),
            on_progress: Arc::new(on_progress),
            heartbeats: Arc::default(),
            wait_for_cores: Arc::new(|| ()),
        }
    }

    /// `wait` is called before each piece of heavy work. It blocks until the job may go on, or is cancelled.
    pub fn queued_by(self, wait: impl Fn() + Send + Sync + 'static) -> Self {
        Self { wait_for_cores: Arc::new(wait), ..self }
    }

    /// The same job, for work that is too light to queue.
    pub fn unqueued(&self) -> Self {
        self.clone().queued_by(|| ())
    }

    /// Waits for the job's turn in the queue. Call it before heavy work in this process; starting a child calls it too.
    pub fn wait_for_cores(&self) -> Result<()> {
        (self.wait_for_cores)();
        self.check_cancelled()
    }

    /// A job that nobody watches or cancels.
    pub fn unwatched() -> Self {
        Self::new(|| false, |_| ())
    }

    /// The same job, for side work whose progress is not worth showing.
    pub fn quiet(&self) -> Self {
        Self { on_progress: Arc::new(|_| ()), ..self.clone() }
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if (self.is_cancelled)() { Err(Error::Cancelled) } else { Ok(()) }
    }

    pub fn report(&self, stage: Message, done: f64, total: f64) {
        (self.on_progress)(Progress { stage, done, total });
    }

    /// Does two pieces of work at once, and shows the progress of the first. If one fails the other is stopped.
    pub fn join<A, B: Send>(
        &self,
        shown: impl FnOnce(&Self) -> Result<A>,
        beside: impl FnOnce(&Self) -> Result<B> + Send,
    ) -> Result<(A, B)> {
        let failed = Arc::new(AtomicBool::new(false));
        let (outer, either_failed) = (Arc::clone(&self.is_cancelled), Arc::clone(&failed));
        let job =
            Self { is_cancelled: Arc::new(move || outer() || either_failed.load(Ordering::Relaxed)), ..self.clone() };
        let stop = |_: &Error| failed.store(true, Ordering::Relaxed);
        std::thread::scope(|scope| {
            let other = scope.spawn(|| beside(&job.quiet()).inspect_err(stop));
            let first = shown(&job).inspect_err(stop);
            match (first, other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))) {
                (Err(Error::Cancelled), Err(cause)) => Err(cause),
                (first, second) => Ok((first?, second?)),
            }
        })
    }

    pub(crate) fn heartbeat(&self) {
        self.heartbeats.fetch_add(1, Ordering::Relaxed);
    }

    /// A counter that grows while any child of this job moves data.
    pub(crate) fn heartbeats(&self) -> u64 {
        self.heartbeats.load(Ordering::Relaxed)
    }
}
