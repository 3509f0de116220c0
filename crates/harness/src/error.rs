//! Failures of the harness itself. A tool's failure is a result, not one of these.

use std::io;
use std::path::{Path, PathBuf};

use crate::SessionId;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the harness. Each message is one line that gives the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The caller must ask differently.
    #[error("{0}")]
    BadInput(String),
    #[error("there is no session {0}")]
    NoSuchSession(SessionId),
    #[error("session {0} is in use by another process; wait for it to end")]
    Busy(SessionId),
    #[error("the log of session {session} is damaged ({damage}), so it can be read but not run")]
    Damaged { session: SessionId, damage: String },
    /// A store on another machine cannot be had now. The same request may work later.
    #[error("{0}")]
    Unavailable(String),
    #[error("the disk is full at {}; free some space there", .0.display())]
    DiskFull(PathBuf),
    #[error("cannot use {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("cannot store an event: {0}")]
    Encoding(#[from] serde_json::Error),
}

impl Error {
    /// For `map_err`: wraps a failure to read or write `path`.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| match source.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::DiskFull(path.to_owned()),
            _ => Self::Io { path: path.to_owned(), source },
        }
    }
}
