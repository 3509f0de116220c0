//! The parts of each stored type that come from outside. Names, ids, hashes and images are left as they are.

use std::path::PathBuf;

use serde_json::Value;

use crate::{
    Event, Header, ListedTool, Message, ModelError, Outcome, Payload, Request, Said, ToolCall, ToolResult, ToolSpec,
    Turn, Verdict,
};

pub(crate) trait Rewrite {
    fn text(&mut self, text: &mut String);

    fn json(&mut self, value: &mut Value) {
        self.within(value);
    }

    /// Rewrites a string, or each name and member of a list or object.
    fn within(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => {
                for (mut name, mut field) in std::mem::take(fields) {
                    self.field(&mut name, &mut field);
                    fields.insert(name, field);
                }
            }
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }

    fn field(&mut self, name: &mut String, value: &mut Value) {
        self.text(name);
        self.json(value);
    }
}

pub(crate) trait Maskable: Clone {
    fn rewrite(&mut self, how: &mut dyn Rewrite);

    /// Shows `look` each text.
    fn visit(&self, mut look: impl FnMut(&mut String)) {
        self.clone().rewrite(&mut look);
    }

    fn holds_placeholder(&self) -> bool {
        let mut is_found = false;
        self.visit(|text| is_found |= text.contains(super::placeholder::OPEN));
        is_found
    }
}

impl<F: FnMut(&mut String)> Rewrite for F {
    fn text(&mut self, text: &mut String) {
        self(text);
    }
}

impl Maskable for String {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        how.text(self);
    }
}

impl Maskable for Value {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        how.json(self);
    }
}

impl Maskable for PathBuf {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        if let Some(mut text) = self.to_str().map(str::to_owned) {
            how.text(&mut text);
            *self = text.into();
        }
    }
}

impl<T: Maskable> Maskable for Vec<T> {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        self.iter_mut().for_each(|item| item.rewrite(how));
    }
}

impl Maskable for Request {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        let Self { text, user, end_user, is_anonymous: _, files, folder, options, dry_run: _, call, recalled: _ } =
            self;
        call.iter_mut().for_each(|call| call.rewrite(how));
        how.text(text);
        how.text(user);
        end_user.iter_mut().for_each(|end_user| how.text(end_user));
        files.iter_mut().for_each(|file| file.path.rewrite(how));
        folder.rewrite(how);
        how.json(options);
    }
}

impl Maskable for ToolCall {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        how.json(&mut self.args);
    }
}

impl Maskable for ToolSpec {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        how.text(&mut self.description);
        how.json(&mut self.parameters);
    }
}

impl Maskable for ListedTool {
    /// Rewrites text by text, not by field: in a schema, a field named `password` describes an argument and holds no
    /// secret.
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        self.spec.rewrite(&mut |text: &mut String| how.text(text));
    }
}

impl Maskable for ToolResult {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        let Self { content, data, error, operations, artifacts, images: _, simulated: _ } = self;
        how.json(data);
        how.text(content);
        error.iter_mut().for_each(|error| how.text(&mut error.message));
        operations.rewrite(how);
        artifacts.iter_mut().for_each(|artifact| artifact.path.rewrite(how));
    }
}

impl Maskable for Said {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        let Self { text, calls, reasoning } = self;
        for call in calls {
            how.json(&mut call.args);
            call.unusable.iter_mut().for_each(|why| how.text(why));
            call.extra.iter_mut().for_each(|extra| how.json(&mut extra.value));
        }
        how.text(text);
        reasoning.iter_mut().for_each(|reasoning| how.json(&mut reasoning.value));
    }
}

impl Maskable for Message {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        match self {
            Self::User { text, .. } | Self::Tool { text, .. } => how.text(text),
            Self::Assistant(said) => said.rewrite(how),
        }
    }
}

impl Maskable for Header {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        how.text(&mut self.system);
        how.json(&mut self.sampling);
        self.tools.rewrite(how);
    }
}

impl Maskable for Verdict {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        if let Self::Warn(text) | Self::Rewrite(text) | Self::Redo(text) | Self::Block(text) = self {
            how.text(text);
        }
    }
}

impl Maskable for Outcome {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        if let Some(approval) = &mut self.approval {
            approval.call.iter_mut().for_each(|call| call.rewrite(how));
            approval.preview.iter_mut().for_each(|preview| how.text(preview));
        }
        how.text(&mut self.output);
    }
}

impl Maskable for Payload {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        use ModelError::{ContextFull, QuotaGone, Rejected, Retry};
        match self {
            Self::SessionStarted { config, .. } | Self::ConfigChanged { config, .. } => how.json(config),
            Self::SessionForked(forked) => {
                forked.folder.rewrite(how);
                forked.parents_calls.rewrite(how);
            }
            Self::UserMessage(request) => request.rewrite(how),
            Self::ModelRequest { thread, header, added, .. } => {
                how.text(thread);
                header.iter_mut().for_each(|header| header.rewrite(how));
                added.rewrite(how);
            }
            Self::ModelResponse { reply: Ok(reply), .. } => reply.said.rewrite(how),
            Self::ModelResponse { reply: Err(error), .. } => {
                let (ContextFull { message, .. }
                | Retry { message, .. }
                | QuotaGone { message }
                | Rejected { message }) = error;
                how.text(message);
            }
            Self::ToolCall { call, .. } | Self::EffectStarted { call, .. } | Self::CallDeferred { call, .. } => {
                call.rewrite(how)
            }
            Self::MemoryAsked { ask: value, .. } | Self::MemoryAnswered { answer: Ok(value), .. } => how.json(value),
            Self::MemoryAnswered { answer: Err(why), .. } | Self::ToolsListed { tools: Err(why), .. } => how.text(why),
            Self::ToolsListed { tools: Ok(tools), .. } => tools.rewrite(how),
            Self::ToolResult { result, .. } | Self::ResultReplaced { result, .. } => result.rewrite(how),
            Self::PolicyStateChanged { state, .. } => how.json(state),
            Self::GuardrailFired { verdict, .. } => verdict.rewrite(how),
            Self::QuestionAsked { text, .. } | Self::UserAnswered { text, .. } => how.text(text),
            Self::SessionEnded(outcome) => outcome.rewrite(how),
            Self::CallEntered { .. } | Self::BranchOpened { .. } | Self::BranchAdopted { .. } => {}
            Self::ApprovalDecided { .. } | Self::TurnUndone { .. } | Self::SessionResumed { .. } => {}
        }
    }
}

impl Maskable for Event {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        self.payload.rewrite(how);
    }
}

impl Maskable for Turn {
    fn rewrite(&mut self, how: &mut dyn Rewrite) {
        self.request.rewrite(how);
        self.opening.rewrite(how);
        self.events.rewrite(how);
    }
}
