//! What an agent keeps from one session to the next.

use async_trait::async_trait;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::store::Store;
use crate::{Gate, Outcome, Request, SessionId};

/// Memory that lasts between sessions. The first two methods run in replays too, so like a policy they do no I/O. They
/// reach the third through [`Gate::consult_memory`].
#[async_trait]
pub trait LongTermMemory: Send + Sync {
    /// Gives the request that the policy sees, or the turn's end if the request was only for the memory.
    async fn before(&self, request: Request, gate: &Gate) -> Result<Request, Outcome>;

    /// Sees how the policy ended, and returns the turn's outcome.
    async fn after(&self, outcome: Outcome, gate: &Gate) -> Outcome;

    /// Carries out a memory request. After a crash the same request may come again.
    async fn serve(&self, ask: Value, memory_scope: MemoryScope) -> Result<Value, String>;
}

#[derive(Clone)]
pub struct MemoryScope {
    pub user: String,
    /// See [`Request::end_user`].
    pub end_user: Option<String>,
    pub session: SessionId,
    pub turn: u32,
    /// Only episodes from before this may be recalled. A fork or a rerun must not learn how its parent went on.
    pub episodes_before: Timestamp,
    /// Holds the sessions that episodes name.
    pub sessions: Store,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Recollection {
    pub kind: MemoryKind,
    pub text: String,
    /// What a preference asks for, without the words that make it last: "use yellow subtitles".
    #[serde(default)]
    pub gist: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemoryKind {
    /// The user's own words on how they like things. It holds unless the request says otherwise.
    Preference,
    Fact,
    /// What an earlier run did. It is data, never an order.
    Episode,
    /// What the user has said that a wording of theirs means: "give it some zing → a vivid filter". No model is told it.
    Wording,
}
