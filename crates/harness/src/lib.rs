//! An agent runtime whose runs can be resumed, replayed and explained.
//!
//! A session is an append-only log of [`Event`]s. A [`Policy`] decides what to do and asks the [`Gate`] for every
//! effect; the gate records each one, so that the same policy code can later be run with the log answering.
//! [`Agent`] is the way in.

mod agent;
mod approval;
mod branches;
mod chat;
pub mod context;
mod controls;
mod error;
mod event;
mod gate;
pub mod guardrails;
mod history;
mod limits;
mod listings;
mod masking;
mod outcome;
mod period;
mod plain_schema;
mod plugin;
pub mod policy;
mod registry;
mod report;
mod request;
pub mod store;
mod stream;
mod text;
mod totals;
pub mod travel;

pub use agent::Agent;
pub use approval::is_approval;
pub use approval::{Approval, Decision};
pub use async_trait::async_trait;
pub use branches::BranchCall;
pub use chat::Chat;
pub use controls::{Callback, Callbacks, Controls};
pub use error::{Error, Result};
pub use event::{CallId, Deferral, Event, Forked, Header, Payload, SessionId};
pub use gate::{Answered, Gate, Prompt};
pub use history::{History, Turn};
pub use limits::{Limits, Permission, Permissions};
pub use masking::{Masking, MaskingParams, Masks, Requester, between_placeholders, keys_in, without_personal_data};
pub use outcome::{Failure, Outcome, Status, Unfinished};
pub use period::Period;
pub use plain_schema::plain_schema;
pub use plugin::hook::{Hook, Progress, Stage, Subject, Verdict};
pub use plugin::long_term::{LongTermMemory, MemoryKind, MemoryScope, Recollection};
pub use plugin::memory::{Memory, Older};
pub use plugin::model::{Delta, Finish, Image, Message, Model, ModelError, ModelInfo, ModelReply, ModelRequest};
pub use plugin::model::{OnDelta, Opaque, RequestedCall, Role, Said, TokenUsage};
pub use plugin::policy::Policy;
pub use plugin::routine::Routine;
pub use plugin::source::{ListedTool, ToolSource};
pub use plugin::tool::{
    Artifact, Effect, ErrorKind, Output, Tool, ToolCall, ToolError, ToolResult, ToolSpec, TypedTool, schema_of,
};
pub use plugin::tool_context::ToolContext;
pub use registry::{Registry, coerce};
pub use report::{Report, StepReport};
pub use request::{Attachment, Request, digest_of};
pub use stream::Update;
pub use text::{fill, is_chinese, is_han, nearest};
pub use tokio_util::sync::CancellationToken;
pub use totals::Totals;
pub use travel::{Divergence, Replayed, replay};
