//! Failures, named for what the caller does next.

use std::io;
use std::path::Path;

use clipwright_messages::{Message, message};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Each message is one line that gives the cause and the remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user must bring another file or value.
    #[error("{0}")]
    BadInput(Message),
    /// The machine lacks something (a program, a font, the network, disk space). With it, the same call will work.
    #[error("{0}")]
    Unavailable(Message),
    #[error("{0}")]
    Failed(Message),
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    pub fn message(&self) -> Message {
        match self {
            Self::BadInput(message) | Self::Unavailable(message) | Self::Failed(message) => message.clone(),
            Self::Cancelled => message!("media.cancelled"),
        }
    }

    /// Gives `map_err` the error for a failure to read or write `path`.
    pub fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Self::disk_full(path),
            _ => Self::Failed(message!("media.cannot_use", path, error = error.to_string())),
        }
    }

    pub fn disk_full(path: &Path) -> Self {
        Self::Unavailable(message!("media.disk_full", path))
    }
}
