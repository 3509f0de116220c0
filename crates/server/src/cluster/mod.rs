//! What a service needs in order to be one of many, and how it then hands runs to workers and follows them.
//!
//! A server logs what is asked and [hands it over](Board::hand_over). A worker's scheduler calls
//! [`Service::advance`](crate::Service::advance), which is a resume. All machines have their home at the same path,
//! since logs name files by it, and hold only copies there.

mod advance;
mod background;
mod coordinator;
mod hand_over;
mod storage;
mod tail;
mod working_set;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::Service;
use crate::ledger::Ledger;
use crate::problem::Result;
pub use advance::{AdvanceOutcome, Attempt};
pub use coordinator::{Claim, Coordinator, LiveOutput, RunInstructions, RunStatus, Signal, Stop};
pub use storage::{FileRecord, Files, Storage};
pub(crate) use tail::RemoteTail;
pub(crate) use working_set::file_folders_in;

#[derive(Clone)]
pub struct Cluster {
    pub ledger: Arc<dyn Ledger>,
    pub coordinator: Arc<dyn Coordinator>,
    pub storage: Arc<dyn Storage>,
    /// Seals tickets and callback tokens, so that every machine takes those of the others.
    pub secret: String,
    /// The owner's name for tools and the long-term memory, whatever account a machine runs under.
    pub owner: String,
}

impl Service {
    /// Learns of the users, tokens and tools that other servers have changed.
    pub(crate) async fn catch_up(&self) -> Result<()> {
        let Some(cluster) = &self.cluster else { return Ok(()) };
        let revision = cluster.coordinator.revision().await?;
        if revision != self.revision.load(Ordering::SeqCst) {
            self.load_users().await?;
            self.load_tools().await?;
            self.revision.store(revision, Ordering::SeqCst);
        }
        Ok(())
    }
}
