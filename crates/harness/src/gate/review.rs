//! Passes requests, calls, results and replies by the guardrails.

use futures_util::FutureExt;

use super::Gate;
use crate::masking::Reader;
use crate::{
    Delta, ErrorKind, Failure, Outcome, Payload, Request, Stage, Status, Subject, ToolCall, ToolError, ToolResult,
    Verdict,
};

/// What the guardrails would not pass.
enum Refusal {
    Redo(String),
    Block(String),
}

impl Gate {
    /// Says something to the user on the way, and returns it as the guardrails left it.
    pub async fn say(&self, text: String) -> String {
        if text.is_empty() {
            return text;
        }
        let text = self.review_or_halt(Stage::Output, text).await;
        self.release(&text);
        text
    }

    /// Like [`Self::say`], for the final answer. The error says what the model should correct.
    pub async fn answer(&self, text: String) -> Result<String, String> {
        if let Err(Refusal::Redo(why)) = self.review(Stage::Completion, None, text.clone()).await {
            return Err(why);
        }
        let text = self.review_or_halt(Stage::Output, text).await;
        match self.review(Stage::Answer, None, text).await {
            Ok(text) => {
                self.release(&text);
                self.state().passed = Some(text.clone());
                Ok(text)
            }
            Err(Refusal::Redo(why)) => Err(why),
            Err(Refusal::Block(why)) => self.block(&why).await,
        }
    }

    /// Runs the turn between the guardrails, so that no policy can go round them.
    pub(super) async fn run_guarded(&self) -> Outcome {
        let text = self.review_or_halt(Stage::Input, self.request.text.clone()).await;
        let request = Request { text, ..Request::clone(&self.request) };
        let mut outcome = match request.call.clone() {
            Some(call) => {
                self.reviewed.get_or_init(|| request);
                self.run_direct_call(call).await
            }
            None => self.run_remembering(request).await,
        };
        if outcome.status == Status::Completed && self.state().passed.as_ref() != Some(&outcome.output) {
            let text = self.review_or_halt(Stage::Output, outcome.output).await;
            outcome.output = self.review_or_halt(Stage::Answer, text).await;
        }
        if self.request.dry_run {
            let recorded = |(_, call, _): &(_, ToolCall, _)| format!("\n  {} {}", call.tool, call.args);
            let calls: String =
                self.state().finished.iter().filter(|(.., result)| result.simulated).map(recorded).collect();
            let report = if calls.is_empty() {
                "nothing would have been changed."
            } else {
                "these calls were recorded, not run:"
            };
            outcome.output = format!("{}\n\nDry run: {report}{calls}", outcome.output).trim_start().to_owned();
        }
        outcome
    }

    pub(super) fn holds_output(&self) -> bool {
        self.is_reviewed(Stage::Output) || self.is_reviewed(Stage::Answer)
    }

    /// The call as the guardrails left it. The error is the reason for a block.
    pub(super) async fn review_call(&self, call: ToolCall) -> Result<ToolCall, String> {
        if !self.is_reviewed(Stage::Call) {
            return Ok(call);
        }
        let args = self.review(Stage::Call, Some(&call.tool), call.args.to_string()).await.map_err(Refusal::reason)?;
        let args = serde_json::from_str(&args)
            .map_err(|_| "a guardrail rewrote the arguments into something that is not JSON")?;
        Ok(ToolCall { args, ..call })
    }

    /// The result as the guardrails changed it; `None` if it passes unchanged.
    pub(super) async fn review_result(&self, tool: &str, result: &ToolResult) -> Option<ToolResult> {
        let was_refused = result.error.as_ref().is_some_and(|error| error.kind == ErrorKind::Denied);
        if !self.is_reviewed(Stage::Result) || was_refused || result.simulated {
            return None;
        }
        let text = result.text();
        let content = match self.review(Stage::Result, Some(tool), text.clone()).await {
            Ok(passed) => Some(passed).filter(|passed| *passed != text)?,
            Err(refusal) => {
                let withheld = format!("{tool} ran, but its result was withheld: {}", refusal.reason());
                return Some(ToolError::new(ErrorKind::Denied, withheld).into());
            }
        };
        // Later steps may point into the data, so it stays JSON if the rewrite left it so.
        let (content, data) = ToolResult::parts_of(&content);
        let error = result.error.clone().map(|error| ToolError { message: content.to_owned(), ..error });
        Some(ToolResult { content: content.to_owned(), data, error, ..result.clone() })
    }

    /// The user's answer as the guardrails left it. The error is the reason for a block.
    pub(super) async fn review_answer_of_user(&self, answer: String) -> Result<String, String> {
        self.review(Stage::Input, None, answer).await.map_err(Refusal::reason)
    }

    pub(super) async fn review_or_halt(&self, stage: Stage, text: String) -> String {
        match self.review(stage, None, text).await {
            Ok(text) => text,
            Err(refusal) => self.block(&refusal.reason()).await,
        }
    }

    async fn run_direct_call(&self, call: ToolCall) -> Outcome {
        let answered = self.call(call).await;
        match answered.value.error {
            Some(error) => Outcome::failed(error.message, Failure { kind: error.kind, call: Some(answered.id) }),
            None => Outcome::completed(answered.value.content),
        }
    }

    /// Runs the hooks of one stage. Each hook sees the text as the one before left it.
    async fn review(&self, stage: Stage, tool: Option<&str>, mut text: String) -> Result<String, Refusal> {
        for hook in self.agent.hooks.iter().filter(|hook| hook.stages().contains(&stage)) {
            // A hook that asks a model is given placeholders like any policy, and the gate reveals them to the model.
            let at_once = |real: &String| hook.review(Subject { stage, text: real, tool }, self).now_or_never();
            let verdict = match self.on_values(&text, at_once) {
                Some(verdict) => verdict,
                None => hook.review(Subject { stage, text: &text, tool }, self).await,
            };
            if verdict != Verdict::Allow {
                self.state().record(Payload::GuardrailFired { stage, verdict: verdict.clone() });
            }
            match verdict {
                Verdict::Allow | Verdict::Warn(_) => {}
                Verdict::Rewrite(rewritten) => text = rewritten,
                Verdict::Redo(why) => return Err(Refusal::Redo(why)),
                Verdict::Block(why) => return Err(Refusal::Block(why)),
            }
        }
        Ok(text)
    }

    async fn block<T>(&self, why: &str) -> T {
        self.end(Outcome::failed(format!("stopped by a guardrail: {why}"), Failure::of(ErrorKind::Denied))).await
    }

    fn is_reviewed(&self, stage: Stage) -> bool {
        self.agent.hooks.iter().any(|hook| hook.stages().contains(&stage))
    }

    /// Streams text that had to wait for its verdict.
    fn release(&self, text: &str) {
        if let Some(masks) = self.masks.as_ref().filter(|_| self.holds_output() && self.state().journal.is_live()) {
            let text = masks.reveal(Reader::User, text.to_owned());
            self.agent.hooks.iter().for_each(|hook| hook.on_delta(Delta::Text(&text)));
        }
    }
}

impl Refusal {
    fn reason(self) -> String {
        let (Self::Redo(why) | Self::Block(why)) = self;
        why
    }
}
