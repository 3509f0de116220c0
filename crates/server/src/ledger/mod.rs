//! What the service keeps besides sessions and files: users, tokens, tools, and which runs are at work.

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

/// It begins with the user `owner`. [`contract::check`] tests an implementation.
#[async_trait]
pub trait Ledger: Send + Sync {
    /// In the order of their names.
    async fn users(&self) -> Result<Vec<(String, Allowance)>>;
    async fn put_user(&self, name: &str, allowance: Allowance) -> Result<()>;
    /// With every row that names the user.
    async fn remove_user(&self, name: &str) -> Result<()>;
    /// Adds to the user's tokens of that day, and gives their sum. Only the latest day is kept.
    async fn spend(&self, name: &str, day: Date, tokens: u64) -> Result<u64>;
    async fn spent(&self, name: &str, day: Date) -> Result<u64>;
    /// Counts a request as [`pace`] has it, or says how long to wait.
    async fn count_request(&self, name: &str, per_minute: u32) -> Result<Option<Duration>>;

    /// Each with its token's hash. The token itself is never kept.
    async fn grants(&self) -> Result<Vec<(String, Grant)>>;
    async fn add_grant(&self, hash: &str, grant: &Grant) -> Result<()>;
    async fn remove_grant(&self, id: &str) -> Result<()>;

    /// In the order in which they were added.
    async fn tools(&self) -> Result<Vec<HttpParams>>;
    /// False if one has its name.
    async fn add_tool(&self, tool: &HttpParams) -> Result<bool>;
    async fn remove_tool(&self, name: &str) -> Result<()>;

    async fn set_marker(&self, marker: &RunMarker, idempotency: Option<&Idempotency>) -> Result<()>;
    /// Unless a later run has marked the session since.
    async fn clear_marker(&self, marker: &RunMarker, callback_due: Option<Timestamp>) -> Result<()>;
    /// So that no restart takes the run up again.
    async fn note_stopped(&self, user: &str, session: &SessionId) -> Result<()>;
    /// The runs that are at work or were cut off, but for those that were stopped.
    async fn markers(&self) -> Result<Vec<RunMarker>>;
    /// The hash of the request that first had this key, its session and its first event.
    async fn keyed(&self, user: &str, key: &str) -> Result<Option<(String, SessionId, u64)>>;
    /// For a run that logged nothing, so that the same request can be sent again.
    async fn release_key(&self, marker: &RunMarker) -> Result<()>;

    /// A call's first result stands. False if the session has gone.
    async fn add_callback(&self, user: &str, session: &SessionId, key: &str, result: &ToolResult) -> Result<bool>;
    /// All that have come for the session, for a run that is about to look at them.
    async fn take_callbacks(&self, user: &str, session: &SessionId) -> Result<BTreeMap<String, ToolResult>>;
    /// Those that were taken. Once their turn is complete the log has them, masked.
    async fn forget_callbacks(&self, user: &str, session: &SessionId) -> Result<()>;
    /// The sessions whose callback has come or is overdue, each with its user and whether all is approved.
    async fn called_back(&self) -> Result<Vec<(String, SessionId, bool)>>;

    /// Leaves out those that wait for a callback.
    async fn unused_since(&self, user: &str, since: Timestamp) -> Result<Vec<SessionId>>;
    /// With their keys and callbacks.
    async fn remove_sessions(&self, user: &str, sessions: &[SessionId]) -> Result<()>;
}

/// Says that a run is at work on a session.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RunMarker {
    pub user: String,
    pub session: SessionId,
    /// Tells it from any other mark of the session.
    pub run: String,
    /// That of the first event that the run logs.
    pub first_seq: u64,
    pub approve_all: bool,
}

#[derive(Debug, Clone)]
pub struct Idempotency {
    pub key: String,
    /// The hash of what was asked.
    pub request: String,
}
