//! Measures agents: test sets whose outcomes are judged on the files produced, scores with intervals, and load runs.
//!
//! An [`Evaluation`] takes the cases of a [`TestSet`] to each [`Subject`], and gives a [`Report`].

mod capture;
mod expect;
mod judge;
pub mod load;
mod media;
mod program;
mod report;
mod run;
mod scores;
mod service;
mod set;
mod subject;
mod trial;

use std::path::Path;

use clipwright_harness::{Error, Result};

pub use capture::{add_case, case_of};
pub use expect::Expect;
pub use judge::PlanJudge;
pub use report::{Baseline, Report};
pub use run::Evaluation;
pub use service::Service;
pub use set::{Case, TestSet, Turn};
pub use subject::{Reply, Subject, TurnInput, converse};
pub use trial::{Trial, Verdict};

/// Keeps the runtime free, since it may have only one thread.
async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|crash| std::panic::resume_unwind(crash.into_panic()))
}

/// A JSON file that a user named, in UTF-8 or, with its byte order mark, UTF-16.
fn read_json(path: &Path) -> Result<serde_json::Value> {
    const LARGEST_BYTES: u64 = 256 << 20;
    let refuse = |why: &dyn std::fmt::Display| Error::BadInput(format!("{}: {why}", path.display()));
    if path.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_BYTES) {
        return Err(refuse(&"it is over 256 MB; split it"));
    }
    let bytes = std::fs::read(path).map_err(|error| refuse(&error))?;
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(&bytes);
    if has_errors {
        return Err(refuse(&"it is not UTF-8; save it as that"));
    }
    serde_json::from_str(&text).map_err(|error| refuse(&format_args!("it is not JSON: {error}")))
}
