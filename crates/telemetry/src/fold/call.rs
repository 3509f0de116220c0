//! A call to a model or a tool, and its span's attributes.

use clipwright_harness::{CallId, Effect, ModelError, ModelReply, Payload, Role};
use serde_json::json;

use super::content;
use super::phase_tracker::Phase;
use crate::span::{CHAT, EventTime, MODEL, OPERATION, PROVIDER, Span, THREAD, TOOL};

/// A model or tool call. It is smaller than its span, since a turn keeps all of its calls.
pub(super) struct Call {
    pub(super) id: CallId,
    pub(super) callee: Callee,
    pub(super) phase_key: Phase,
    pub(super) asked: u64,
    pub(super) answered: Option<u64>,
    pub(super) began: EventTime,
    /// The call is to a tool made of other calls, and those have begun.
    pub(super) is_entered: bool,
    /// The new messages or the arguments, if content is captured.
    pub(super) input: Option<String>,
}

pub(super) enum Callee {
    /// `model` is `provider:name`.
    Model {
        model: String,
        role: Role,
        thread: String,
    },
    Tool {
        name: String,
        effect: Effect,
    },
}

impl Call {
    pub(super) fn new(id: CallId, callee: Callee, phase_key: Phase, began: EventTime, input: Option<String>) -> Self {
        Self { id, callee, phase_key, asked: began.seq, answered: None, began, is_entered: false, input }
    }

    /// Calls are logged when they are asked for, but only those that read run side by side.
    pub(super) fn waits_for(&self, earlier: &Self) -> bool {
        let (Callee::Tool { effect, .. }, Callee::Tool { effect: other, .. }) = (&self.callee, &earlier.callee) else {
            return false;
        };
        self.id > earlier.id && *effect.max(other) != Effect::Reads
    }

    pub(super) fn span(&self, phase: &Span, end: EventTime) -> Span {
        let mut span = match &self.callee {
            Callee::Model { model, role, thread } => {
                let (mut span, (provider, name)) = (phase.child(CHAT, self.asked, self.began), parts_of(model));
                span.set(OPERATION, "chat");
                span.set(PROVIDER, provider);
                span.set(MODEL, name);
                span.set("clipwright.role", json!(role));
                span.set(THREAD, thread.as_str());
                span.set(content::INPUT, self.input.clone());
                span
            }
            Callee::Tool { name, effect } => {
                let mut span = phase.child(&format!("tool.{name}"), self.asked, self.began);
                span.set(OPERATION, "execute_tool");
                span.set(TOOL, name.as_str());
                span.set("gen_ai.tool.type", "function");
                span.set("gen_ai.tool.call.id", self.id.0.to_string());
                span.set("clipwright.effect", json!(effect));
                span.set("gen_ai.tool.call.arguments", self.input.clone());
                span
            }
        };
        span.extend_to(end);
        span
    }

    pub(super) fn describe_answer(span: &mut Span, answer: &Payload, captures_content: bool) {
        match answer {
            Payload::ModelResponse { reply: Ok(reply), .. } => {
                span.set("gen_ai.response.model", parts_of(&reply.model).1);
                span.set("gen_ai.response.finish_reasons", json!([finish_reason(reply)]));
                span.set_usage(reply.usage);
                span.set(
                    content::OUTPUT,
                    captures_content.then(|| content::of_said(&reply.said, finish_reason(reply))),
                );
            }
            Payload::ModelResponse { reply: Err(error), .. } => {
                span.fail(kind_of(error), captures_content.then(|| error.to_string()).as_deref());
            }
            Payload::ToolResult { result, .. } => match &result.error {
                Some(error) => span.fail(json!(error.kind), captures_content.then_some(&error.message)),
                None => span.set("gen_ai.tool.call.result", captures_content.then(|| content::cut(&result.text()))),
            },
            _ => {}
        }
    }
}

fn parts_of(model: &str) -> (Option<&str>, &str) {
    model.split_once(':').map_or((None, model), |(provider, name)| (Some(provider), name))
}

fn finish_reason(reply: &ModelReply) -> &'static str {
    use clipwright_harness::Finish;
    match reply.finish {
        Finish::Stop if !reply.said.calls.is_empty() => "tool_call",
        Finish::Stop => "stop",
        Finish::Length => "length",
        Finish::Pause => "pause",
        Finish::Refusal => "content_filter",
    }
}

fn kind_of(error: &ModelError) -> &'static str {
    match error {
        ModelError::ContextFull { .. } => "context_full",
        ModelError::Retry { .. } => "retry",
        ModelError::QuotaGone { .. } => "quota_gone",
        ModelError::Rejected { .. } => "rejected",
    }
}
