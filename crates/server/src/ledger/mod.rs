//! What the service keeps besides sessions and files: users, tokens, tools, and which runs are active.

pub mod contract;
mod database;
mod sqlite;

use std::collections::BTreeMap;
use std::time::Duration;

use clipwright_harness::{Result, SessionId, ToolResult, async_trait};
pub use clipwright_tools::HttpParams;
use jiff::Timestamp;
use jiff::civil::Date;

pub use crate::users::{Allowance, Grant, Right, check_rate_limit};
pub use database::Sqlite;

/// The service's own database. A new one has the user `owner`. [`contract::check`] tests an implementation.
#[async_trait]
pub trait Ledger: Send + Sync {
    /// The users with their limits, in the order of their names.
    async fn users(&self) -> Result<Vec<(String, Allowance)>>;
    async fn put_user(&self, name: &str, allowance: Allowance) -> Result<()>;
    /// Removes the user and every row that names them.
    async fn remove_user(&self, name: &str) -> Result<()>;
    /// Adds to the user's tokens of that day, and gives their sum. Only the latest day is kept.
    async fn spend(&self, name: &str, day: Date, tokens: u64) -> Result<u64>;
    async fn spent(&self, name: &str, day: Date) -> Result<u64>;
    /// Counts a request as [`pace`] has it, or says how long to wait.
    async fn count_request(&self, name: &str, per_minute: u32) -> Result<Option<Duration>>;

    /// All grants, each with its token's hash. The token itself is never kept.
    async fn grants(&self) -> Result<Vec<(String, Grant)>>;
    async fn add_grant(&self, hash: &str, grant: &Grant) -> Result<()>;
    async fn remove_grant(&self, id: &str) -> Result<()>;

    /// The registered tools, in the order in which they were added.
    async fn tools(&self) -> Result<Vec<HttpParams>>;
    /// Registers a tool. Returns false if its name is taken.
    async fn add_tool(&self, tool: &HttpParams) -> Result<bool>;
    async fn remove_tool(&self, name: &str) -> Result<()>;

    async fn set_marker(&self, marker: &RunMarker, idempotency: Option<&Idempotency>) -> Result<()>;
    /// Removes the run marker, unless a later run has replaced it.
    async fn clear_marker(&self, marker: &RunMarker, callback_due: Option<Timestamp>) -> Result<()>;
    /// Records that the user stopped the run, so that no restart resumes it.
    async fn note_stopped(&self, user: &str, session: &SessionId) -> Result<()>;
    /// The markers of runs that are active or were interrupted, without those that were stopped.
    async fn markers(&self) -> Result<Vec<RunMarker>>;
    /// The hash of the request that first had this key, its session and its first event.
    async fn keyed(&self, user: &str, key: &str) -> Result<Option<(String, SessionId, u64)>>;
    /// Frees the idempotency key of a run that logged nothing, so that the same request can be sent again.
    async fn release_key(&self, marker: &RunMarker) -> Result<()>;

    /// A call's first result stands. False if the session has gone.
    async fn add_callback(&self, user: &str, session: &SessionId, key: &str, result: &ToolResult) -> Result<bool>;
    /// All callback results that have arrived for the session, for a run that is about to read them.
    async fn take_callbacks(&self, user: &str, session: &SessionId) -> Result<BTreeMap<String, ToolResult>>;
    /// Deletes the callback results that were taken. Once their turn is complete the log has them, masked.
    async fn forget_callbacks(&self, user: &str, session: &SessionId) -> Result<()>;
    /// The sessions whose callback has come or is overdue, each with its user and whether all is approved.
    async fn called_back(&self) -> Result<Vec<(String, SessionId, bool)>>;

    /// The sessions unused since then, without those that wait for a callback.
    async fn unused_since(&self, user: &str, since: Timestamp) -> Result<Vec<SessionId>>;
    /// Removes the sessions with their idempotency keys and callbacks.
    async fn remove_sessions(&self, user: &str, sessions: &[SessionId]) -> Result<()>;
}

/// Records that a run is active on a session, so that it can be resumed after a crash.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RunMarker {
    pub user: String,
    pub session: SessionId,
    /// A unique id, which distinguishes this marker from the session's others.
    pub run: String,
    /// The `seq` of the first event that the run logs.
    pub first_seq: u64,
    pub approve_all: bool,
}

#[derive(Debug, Clone)]
pub struct Idempotency {
    pub key: String,
    /// The hash of what was asked.
    pub request: String,
}
