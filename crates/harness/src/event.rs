//! What a session's log holds. Stored logs must stay readable, so these types only ever gain fields and variants.

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Effect, Error, Message, ModelError, ModelReply, Outcome, Request, Role, Stage, ToolCall, ToolResult};
use crate::{ListedTool, ToolSpec, Verdict};

/// A session's name. It is safe to use as a file name.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SessionId(String);

/// An effect's causal position: the number of tool calls, model calls and questions that its turn had before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct CallId(pub u32);

#[derive(Debug, Clone, PartialEq)]
pub struct Event {
    /// The event's position in the log, from 0 and without gaps.
    pub seq: u64,
    pub ts: Timestamp,
    /// The turn's number, from 1; the session's first event has 0.
    pub turn: u32,
    /// The `seq` of the event that caused this one.
    pub parent: Option<u64>,
    pub payload: Payload,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "payload", rename_all = "snake_case")]
pub enum Payload {
    SessionStarted {
        config: Value,
        config_hash: String,
    },
    /// From here on the session runs under this config.
    ConfigChanged {
        config: Value,
        config_hash: String,
    },
    /// The events before this one are copies of another session's.
    SessionForked(Forked),
    /// Opens a turn.
    UserMessage(Request),
    /// The request is the first `kept` messages of the thread's previous one, then `added`. Within an epoch all are
    /// kept; a request that has a `header` starts a new one.
    ModelRequest {
        id: CallId,
        role: Role,
        thread: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        header: Option<Header>,
        kept: usize,
        added: Vec<Message>,
        /// The hash of the header and of each message, chained.
        fingerprint: String,
        estimated_tokens: u64,
    },
    ModelResponse {
        id: CallId,
        reply: Result<ModelReply, ModelError>,
    },
    ToolCall {
        id: CallId,
        #[serde(flatten)]
        call: ToolCall,
        effect: Effect,
        /// The branch that the call works on; `None` is the trunk.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        branch: Option<String>,
    },
    /// A call to a tool that is made of others may go ahead. Its inner calls follow, and then its result.
    CallEntered {
        id: CallId,
    },
    /// The branch starts with the operations that `from`, or the trunk, has now.
    BranchOpened {
        branch: String,
        from: Option<String>,
    },
    /// The branch's operations count for the trunk.
    BranchAdopted {
        branch: String,
    },
    /// The user was asked about a call.
    ApprovalDecided {
        id: CallId,
        approved: bool,
    },
    /// An `external` call is about to run. Whatever happens next, it is never run again.
    EffectStarted {
        id: CallId,
        #[serde(flatten)]
        call: ToolCall,
    },
    /// The tool has taken the call on, and will send its result later.
    CallDeferred {
        id: CallId,
        #[serde(flatten)]
        call: ToolCall,
        #[serde(flatten)]
        deferral: Deferral,
    },
    ToolResult {
        id: CallId,
        #[serde(flatten)]
        result: ToolResult,
    },
    /// What a guardrail made of a call's result. From here on only this counts.
    ResultReplaced {
        id: CallId,
        #[serde(flatten)]
        result: ToolResult,
    },
    PolicyStateChanged {
        name: String,
        state: Value,
    },
    GuardrailFired {
        stage: Stage,
        #[serde(flatten)]
        verdict: Verdict,
    },
    QuestionAsked {
        id: CallId,
        text: String,
    },
    UserAnswered {
        id: CallId,
        text: String,
    },
    /// The long-term memory is to recall, keep or forget something.
    MemoryAsked {
        id: CallId,
        ask: Value,
    },
    MemoryAnswered {
        id: CallId,
        answer: Result<Value, String>,
    },
    /// A source's tools are no longer those that the session last logged, or it has given no list.
    ToolsListed {
        source: String,
        tools: Result<Vec<ListedTool>, String>,
    },
    /// Later turns go on as if this one had not been.
    TurnUndone {
        turn: u32,
    },
    /// The open turn goes on, and its events from `discarded_from` up to here no longer count.
    SessionResumed {
        discarded_from: u64,
        reason: String,
    },
    /// Closes a turn. The session can still be resumed, or given another turn.
    SessionEnded(Outcome),
}

/// All of a model request but its messages.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    pub model: String,
    pub system: String,
    pub tools: Vec<ToolSpec>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<Value>,
    /// The model's settings that shape a reply, such as its temperature.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub sampling: Value,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deferral {
    /// The call's idempotency key, under which the result comes.
    pub key: String,
    /// The deadline, after which the call's outcome is unknown.
    pub due: Timestamp,
}

/// Where a fork or a rerun came from.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Forked {
    pub parent: SessionId,
    /// The parent's folder. Earlier events name files in it, of which this session has copies in its own.
    pub folder: PathBuf,
    /// The first turn that this session runs itself.
    pub turn: u32,
    /// The parent's turns that are run again, as that one and those after it. They ask before any `external` call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<u32>,
    /// The `external` calls that the parent and its own parents had made. This session asks before it makes one again.
    /// Null arguments stand for any: the tool was called after the fork point, or with values that cannot be revealed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parents_calls: Vec<ToolCall>,
    /// When the session's first ancestor began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent_began: Option<Timestamp>,
}

impl Event {
    /// An event stamped with the current time. The time is in whole microseconds, which is all that a database keeps:
    /// keys and trace ids are derived from it.
    pub(crate) fn now(seq: u64, turn: u32, parent: Option<u64>, payload: Payload) -> Self {
        let now = Timestamp::now();
        Self { seq, ts: Timestamp::from_microsecond(now.as_microsecond()).unwrap_or(now), turn, parent, payload }
    }
}

impl Forked {
    /// The parent's turn that this one runs again.
    pub(crate) fn repeated_by(&self, turn: u32) -> Option<u32> {
        self.repeats.get(turn.checked_sub(self.turn)? as usize).copied()
    }
}

impl Payload {
    /// The reason of a resume that finds nothing done since the turn was asked for.
    pub const NOT_BEGUN: &str = "it had not begun";

    /// Whether it is logged before a run does anything.
    pub fn is_opening(&self) -> bool {
        matches!(self, Self::UserMessage(_) | Self::SessionResumed { .. } | Self::ConfigChanged { .. })
    }

    /// The effect that this is the answer to.
    pub fn answers(&self) -> Option<CallId> {
        match self {
            Self::ModelResponse { id, .. }
            | Self::ToolResult { id, .. }
            | Self::CallEntered { id }
            | Self::UserAnswered { id, .. }
            | Self::MemoryAnswered { id, .. } => Some(*id),
            _ => None,
        }
    }
}

impl SessionId {
    pub fn random() -> Self {
        // No vowels, so that an id never spells a word; no 0, 1 or l, which are misread.
        const ALPHABET: &[u8] = b"23456789bcdfghjkmnpqrstvwxz";
        Self((0..10).map(|_| char::from(ALPHABET[fastrand::usize(..ALPHABET.len())])).collect())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SessionId {
    type Error = Error;

    fn try_from(name: String) -> Result<Self, Error> {
        let fits = name.len() <= 128 && name.starts_with(char::is_alphanumeric);
        if fits && name.chars().all(|character| character.is_alphanumeric() || "-_.".contains(character)) {
            return Ok(Self(name));
        }
        let rule = "start with a letter or digit, and use up to 128 of those, '-', '_' and '.'";
        Err(Error::BadInput(format!("{name:?} cannot name a session; {rule}")))
    }
}

impl FromStr for SessionId {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        name.to_owned().try_into()
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}
