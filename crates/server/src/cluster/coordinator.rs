//! Where servers and workers meet: which run is whose, and how it stands.

use std::collections::BTreeMap;

use clipwright_harness::{Result, SessionId, async_trait};
use serde::{Deserialize, Serialize};
use tokio::sync::watch;

use crate::ledger::{Idempotency, RunMarker};

/// Assigns runs to workers, using the ledger's run markers. It keeps no queue: the scheduler decides which worker calls
/// `claim`, and when.
#[async_trait]
pub trait Coordinator: Send + Sync {
    /// Changes whenever users, tokens or tools do. It is never 0.
    async fn revision(&self) -> Result<u64>;
    /// How many runs each user has active or queued.
    async fn runs_by_user(&self) -> Result<BTreeMap<String, usize>>;

    /// Sets the session's run marker, which nobody can claim for a while. Returns false if the session has a marker, if
    /// its log does not end before `first_seq`, or if the key is taken.
    async fn reserve(
        &self,
        marker: &RunMarker,
        instructions: &RunInstructions,
        idempotency: Option<&Idempotency>,
    ) -> Result<bool>;
    /// Leaves a run that was reserved or claimed to the next worker.
    async fn hand_over(&self, marker: &RunMarker) -> Result<()>;
    /// Takes over a session that has a run marker, or whose callback has come or is overdue, as the run `run`. The log
    /// gets a new fencing token, so the previous worker can no longer append. Returns `None` if there is nothing to do,
    /// or if an equal or later lease has claimed this run. Without a lease it takes only a queued run that has nothing
    /// to do but stop.
    async fn claim(&self, user: &str, session: &SessionId, run: &str, lease: Option<u64>) -> Result<Option<Claim>>;
    /// Asks the run to stop. Returns false if the session has no run marker. A cancellation never becomes a pause
    /// again.
    async fn stop(&self, user: &str, session: &SessionId, stop: Stop) -> Result<bool>;
    /// Removes the run marker of a session that is about to be deleted, so that its run can no longer write.
    async fn withdraw(&self, user: &str, session: &SessionId) -> Result<()>;
    /// Notifies the scheduler of a change to the session. A failed signal is sent again later.
    async fn signal(&self, user: &str, session: &SessionId, signal: Signal);

    async fn run_status(&self, user: &str, session: &SessionId) -> Result<RunStatus>;
    async fn show(&self, marker: &RunMarker, live_output: &LiveOutput) -> Result<()>;
    /// Records why the run cannot continue. The reason stays until the session's next run.
    async fn note_failure(&self, marker: &RunMarker, why: &str) -> Result<()>;
    /// A channel that fires when the session's log or status may have changed. It can miss a change, so poll now and
    /// then anyway.
    fn watch(&self, user: &str, session: &SessionId) -> watch::Receiver<()>;
}

/// What a run is to do, where its log does not say.
#[derive(Debug, Clone, Default)]
pub struct RunInstructions {
    /// The last turn goes on although it has ended.
    pub resumes: bool,
    pub answer: Option<String>,
    pub stop: Option<Stop>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Pause,
    Cancel,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// A turn has been opened, or is to be resumed.
    Begin,
    /// An answer or an approval.
    Answer,
    Callback,
    /// A pause, a cancellation or a removal.
    Stop,
}

#[derive(Debug, Clone)]
pub struct Claim {
    pub marker: RunMarker,
    pub instructions: RunInstructions,
    /// How often the run has been claimed, with this time.
    pub tries: u32,
}

#[derive(Debug, Clone, Default)]
pub struct RunStatus {
    pub marker: Option<RunMarker>,
    pub stop: Option<Stop>,
    pub failure: Option<String>,
    pub live_output: LiveOutput,
}

/// What a run shows that is not logged.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LiveOutput {
    /// How many events were logged before this output.
    pub events: u64,
    /// Names the reply that `text` is the start of.
    pub reply: String,
    pub text: String,
    /// The data of the latest `progress` frame.
    pub progress: Option<String>,
}
