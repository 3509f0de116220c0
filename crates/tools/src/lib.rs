//! General-purpose tools: [`HttpTool`] calls a URL and [`CommandTool`] runs a program, each under a [`Safety`] policy.
//! A [`Cassette`] records any tool's HTTP and plays it back. [`calculator`], [`clock`], [`FetchTool`], [`sqlite`] and
//! `workspace` are ready made.
//!
//! Building a tool checks only its params, so that a log replays on any machine. What the machine lacks (a secret, a
//! program, a sandbox) is reported by the call, before anything runs.

mod calculator;
mod cassette;
mod clock;
mod command;
mod declaration;
mod fetch;
mod function;
mod http;
pub mod mcp;
mod output;
mod safety;
mod secrets;
mod sqlite;
mod text;
#[cfg(unix)]
mod workspace;

pub use ::http::{Request, Response};
pub use calculator::calculator;
pub use cassette::{Cassette, CassetteMode, CassetteParams};
pub use clock::{ClockParams, clock};
pub use command::{CommandParams, CommandTool};
pub use fetch::{FetchParams, FetchTool};
pub use function::Function;
pub use http::{Clients, HttpParams, HttpTool, SecretHeader, cause_of};
pub use output::MOST_OUTPUT_BYTES;
pub use safety::{AllowList, Level, Safety};
pub use sqlite::{SqliteParams, sqlite};
#[cfg(unix)]
pub use workspace::{ShellParams, WorkspaceParams, workspace};

use clipwright_harness::{ErrorKind, ToolError};

fn unavailable(message: impl Into<String>) -> ToolError {
    ToolError::new(ErrorKind::Unavailable, message)
}

fn denied(message: impl Into<String>) -> ToolError {
    ToolError::new(ErrorKind::Denied, message)
}

/// Keeps the runtime free, since it may have only one thread.
async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, ToolError> + Send + 'static,
) -> Result<T, ToolError> {
    tokio::task::spawn_blocking(work).await.map_err(ToolError::failed)?
}
