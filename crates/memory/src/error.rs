//! Failures, named for what the caller does next.

use clipwright_harness::{ErrorKind, ToolError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure of the memory. Each message is one line that gives the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    BadInput(String),
    /// The store or the embedding model cannot be used now.
    #[error("{0}")]
    Unavailable(String),
    #[error("cancelled")]
    Cancelled,
}

impl From<Error> for ToolError {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::BadInput(_) => ErrorKind::BadInput,
            Error::Unavailable(_) => ErrorKind::Unavailable,
            Error::Cancelled => ErrorKind::Failed,
        };
        Self::new(kind, error.to_string())
    }
}
