//! Heavy work that can be watched, queued and cancelled, in this process or in a confined child.

mod error;
mod job;
mod parallel;
mod process;
mod queue;

pub use error::{Error, Result};
pub use job::{Job, Progress};
pub use process::{Process, logged};
pub use queue::{FairQueue, HEAVY_WORK, Permit, cores};
