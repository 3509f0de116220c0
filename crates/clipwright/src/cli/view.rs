//! Shows a turn as it runs: progress, steps, warnings and streamed text.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use clipwright::{Agent, Delta, Event, Hook, Payload, SessionId, Stage, Status, Verdict};

use super::progress::Progress;
use super::{note, printable};

const LONGEST_STEP_CHARACTERS: usize = 160;

#[derive(Default)]
pub(super) struct TerminalView {
    progress: Progress,
    shows_steps: bool,
    /// A result is logged before any guardrail has seen it.
    hides_results: bool,
    is_chat: bool,
    has_named_session: AtomicBool,
    /// The text of the reply that is being streamed, or was last.
    streamed: Mutex<Streamed>,
}

#[derive(Default)]
struct Streamed {
    text: String,
    is_open: bool,
}

impl TerminalView {
    /// Streams the model's text to standard output.
    pub(super) fn for_chat() -> Self {
        Self { is_chat: true, has_named_session: true.into(), ..Self::default() }
    }

    /// The steps of an agent that has a model are worth showing; a template's are always the same.
    pub(super) fn watching(self, agent: &Agent) -> Self {
        let hides_results = agent.hooks.iter().any(|hook| hook.stages().contains(&Stage::Result));
        Self { shows_steps: self.is_chat || !agent.models.is_empty(), hides_results, ..self }
    }

    /// Leaves the terminal at the start of an empty line.
    pub(super) fn clear(&self) {
        self.progress.clear();
        if std::mem::take(&mut self.streamed().is_open) {
            let _ = writeln!(std::io::stdout());
        }
    }

    /// The part of a turn's reply that was not streamed.
    pub(super) fn unseen<'a>(&self, reply: &'a str) -> &'a str {
        reply.strip_prefix(&std::mem::take(&mut self.streamed().text)).unwrap_or(reply).trim_start_matches('\n')
    }

    fn streamed(&self) -> MutexGuard<'_, Streamed> {
        self.streamed.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Hook for TerminalView {
    fn on_event(&self, session: &SessionId, event: &Event) {
        let step = match &event.payload {
            Payload::ToolCall { call, branch, .. } if self.shows_steps => {
                let place = branch.as_ref().map(|branch| format!("[{branch}] ")).unwrap_or_default();
                Some(format!("→ {place}{} {}", call.tool, call.args))
            }
            Payload::BranchAdopted { branch } if self.shows_steps => Some(format!("(adopted {branch})")),
            Payload::ToolResult { result, .. } if self.shows_steps => Some(format!(
                "  {} {}",
                if result.error.is_some() { '✗' } else { '✓' },
                if self.hides_results { "" } else { &result.content }
            )),
            Payload::GuardrailFired { verdict: Verdict::Warn(why), .. } => Some(format!("warning: {why}")),
            Payload::GuardrailFired { verdict: Verdict::Redo(why), .. } if self.is_chat => {
                Some(format!("(sent back: {why})"))
            }
            Payload::SessionResumed { reason, .. } if self.shows_steps && reason != Status::Waiting.name() => {
                Some(format!("(resuming: {reason})"))
            }
            Payload::ToolResult { .. } => None,
            Payload::ModelRequest { .. } if !self.is_chat => None,
            _ => return,
        };
        self.clear();
        // Said early, so that it is known however the process ends, but not before a refusal, which stays one line.
        let is_refusal = matches!(&event.payload, Payload::ToolResult { result, .. } if result.error.is_some());
        if !is_refusal && !self.has_named_session.swap(true, Ordering::Relaxed) {
            note(format_args!("Session {session}"));
        }
        step.inspect(|step| note(format_args!("{:.LONGEST_STEP_CHARACTERS$}", step.replace('\n', " "))));
    }

    fn on_progress(&self, progress: clipwright::Progress<'_>) {
        self.progress.show(progress);
    }

    fn on_delta(&self, delta: Delta<'_>) {
        match delta {
            Delta::Text(text) if self.is_chat => {
                let mut streamed = self.streamed();
                if !std::mem::replace(&mut streamed.is_open, true) {
                    streamed.text.clear();
                }
                streamed.text.push_str(text);
                let _ = write!(std::io::stdout(), "{}", printable(text)).and_then(|()| std::io::stdout().flush());
            }
            Delta::Reset if self.streamed().is_open => {
                self.clear();
                note("(the reply broke off; asking again)");
            }
            _ => {}
        }
    }
}
