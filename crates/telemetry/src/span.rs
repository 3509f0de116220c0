//! A span, and the names that more than one module needs.

use std::collections::BTreeMap;

use clipwright_harness::{Event, SessionId, TokenUsage};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::fold::cut;

pub(crate) const RUN: &str = "agent.run";
pub(crate) const ACCEPT: &str = "agent.accept";
pub(crate) const PLAN: &str = "agent.plan";
pub(crate) const EXECUTE_STEP: &str = "agent.execute_step";
pub(crate) const SUMMARIZE: &str = "agent.summarize";
pub(crate) const CHAT: &str = "llm.chat";

/// How a run ended. On any other span, the end of the run that cut it short.
pub(crate) const STATUS: &str = "clipwright.status";
pub(crate) const ERROR_TYPE: &str = "error.type";
pub(crate) const ERROR_MESSAGE: &str = "error.message";
pub(crate) const OPERATION: &str = "gen_ai.operation.name";
pub(crate) const TOOL: &str = "gen_ai.tool.name";
pub(crate) const PROVIDER: &str = "gen_ai.provider.name";
pub(crate) const MODEL: &str = "gen_ai.request.model";
pub(crate) const INPUT_TOKENS: &str = "gen_ai.usage.input_tokens";
pub(crate) const OUTPUT_TOKENS: &str = "gen_ai.usage.output_tokens";
pub(crate) const CACHED_TOKENS: &str = "gen_ai.usage.cache_read.input_tokens";
pub(crate) const COST: &str = "clipwright.cost";
/// A model may have chosen these two, so they count as content.
pub(crate) const STEP: &str = "clipwright.step";
pub(crate) const THREAD: &str = "clipwright.thread";

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Span {
    /// Each turn has one trace id, however often that is resumed.
    pub trace_id: String,
    pub span_id: String,
    pub parent_id: Option<String>,
    pub name: String,
    pub turn: u32,
    pub first_seq: u64,
    pub last_seq: u64,
    pub start: Timestamp,
    pub end: Timestamp,
    pub is_error: bool,
    pub attributes: BTreeMap<&'static str, Value>,
}

/// An event's place and time.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct EventTime {
    pub(crate) seq: u64,
    pub(crate) ts: Timestamp,
}

impl Span {
    /// A turn's trace id. The time distinguishes a session from an earlier one of the same name.
    pub(crate) fn trace_of(session: &SessionId, opening: EventTime) -> String {
        digest(&format!("{session} {} {}", opening.seq, opening.ts.as_nanosecond()), 32)
    }

    pub(crate) fn run(trace_id: &str, turn: u32, at: EventTime) -> Self {
        Self {
            trace_id: trace_id.to_owned(),
            span_id: digest(&format!("{trace_id} {}", at.seq), 16),
            parent_id: None,
            name: RUN.to_owned(),
            turn,
            first_seq: at.seq,
            last_seq: at.seq,
            start: at.ts,
            end: at.ts,
            is_error: false,
            attributes: BTreeMap::new(),
        }
    }

    /// The `agent.accept` span, which lies beside the turn's runs. `logged` is the last event of what was accepted.
    pub(crate) fn accept(trace_id: &str, logged: &Event, since: Timestamp) -> Self {
        Self {
            span_id: digest(&format!("{trace_id} {ACCEPT} {}", logged.seq), 16),
            name: ACCEPT.to_owned(),
            start: since,
            end: Timestamp::now().max(since),
            ..Self::run(trace_id, logged.turn, logged.into())
        }
    }

    /// `cause` is the `seq` of an event that gives rise to no other child of this name.
    pub(crate) fn child(&self, name: &str, cause: u64, at: EventTime) -> Self {
        Self {
            span_id: digest(&format!("{} {name} {cause}", self.span_id), 16),
            parent_id: Some(self.span_id.clone()),
            name: name.to_owned(),
            ..Self::run(&self.trace_id, self.turn, at)
        }
    }

    /// The clock may have been set back.
    pub(crate) fn extend_to(&mut self, at: EventTime) {
        (self.last_seq, self.end) = (self.last_seq.max(at.seq), self.end.max(at.ts));
    }

    /// A null is left out.
    pub(crate) fn set(&mut self, key: &'static str, value: impl Into<Value>) {
        self.attributes.extend(Some((key, value.into())).filter(|(_, value)| !value.is_null()));
    }

    pub(crate) fn set_usage(&mut self, usage: TokenUsage) {
        self.set(INPUT_TOKENS, usage.input_tokens);
        self.set(OUTPUT_TOKENS, usage.output_tokens);
        self.set(CACHED_TOKENS, usage.cached_tokens);
        self.set(COST, usage.cost);
    }

    pub(crate) fn fail(&mut self, kind: impl Into<Value>, message: Option<&str>) {
        self.is_error = true;
        self.set(ERROR_TYPE, kind);
        self.set(ERROR_MESSAGE, message.map(cut));
    }

    pub(crate) fn text(&self, key: &str) -> Option<&str> {
        self.attributes.get(key)?.as_str()
    }

    pub(crate) fn number(&self, key: &str) -> Option<f64> {
        self.attributes.get(key)?.as_f64()
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.end.duration_since(self.start).as_secs_f64()
    }
}

impl From<&Event> for EventTime {
    fn from(event: &Event) -> Self {
        Self { seq: event.seq, ts: event.ts }
    }
}

fn digest(text: &str, digits: usize) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..digits].to_owned()
}
