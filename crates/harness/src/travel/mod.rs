//! What can be done with a session's log: replay it, look at any point of it, fork it, run it again, and compare.

mod compare;
mod difference;
mod fork;
mod inspect;
mod redact;
mod replay;
mod rerun;

pub use compare::{Comparison, TurnComparison, TurnSummary};
pub use difference::Divergence;
pub use fork::Branch;
pub use inspect::{SentRequest, Snapshot, TextOccurrence};
pub use redact::{Redacted, redact};
pub use replay::{Replayed, replay};
