//! Asks the user about a call or a plan, and matches an answer to what they saw.

use super::Gate;
use super::live::LiveRun;
use crate::masking::Reader;
use crate::{Approval, CallId, Outcome, Status, ToolCall};

/// Longer arguments are shown with one field on each line.
const LONGEST_LINE_CHARACTERS: usize = 4000;

impl Gate {
    /// The turn's end as it waits for the approval of this call. The preview is a part of the question, so a yes holds
    /// only while the call would still do just that.
    pub(super) fn approval_request(
        &self,
        id: CallId,
        call: &ToolCall,
        branch: Option<&str>,
        preview: Option<String>,
    ) -> Outcome {
        let mut args = call.args.to_string();
        if args.chars().count() > LONGEST_LINE_CHARACTERS {
            args = format!("{:#}", call.args);
        }
        let place = branch.map(|branch| format!(", on the branch {branch}")).unwrap_or_default();
        let shown = preview.as_ref().map_or(" ".to_owned(), |preview| format!("\n{preview}\n"));
        let question = format!("Run {} with {args}{place}?{shown}(yes or no)", call.tool);
        let approval = Approval {
            call: Some(call.clone()),
            branch: branch.map(str::to_owned),
            preview,
            ..self.approval(id, &question)
        };
        approval.asked_by(question)
    }

    pub(super) fn plan_approval_request(&self, id: CallId, question: String) -> Outcome {
        self.approval(id, &question).asked_by(question)
    }

    fn approval(&self, id: CallId, question: &str) -> Approval {
        let hash = blake3::hash(format!("{} {} {question}", self.number, id.0).as_bytes()).to_hex()[..16].to_owned();
        Approval { hash, call: None, branch: None, preview: None }
    }
}

impl Approval {
    fn asked_by(self, question: String) -> Outcome {
        Outcome { asks_approval: true, approval: Some(Box::new(self)), ..Outcome::of(Status::Waiting, question) }
    }
}

impl LiveRun {
    /// Whether the user has answered this very question.
    pub(super) fn has_answer_to(&self, asking: &Outcome) -> bool {
        let is_same = |waited: &Outcome| match (&waited.approval, &asking.approval) {
            (Some(then), Some(now)) => then.hash == now.hash,
            _ => waited.output == asking.output && waited.asks_approval == asking.asks_approval,
        };
        self.controls.answer.is_some() && self.waited_on.as_ref().is_some_and(is_same)
    }

    /// The user's answer to this question. Without one, the error is the outcome with which the turn waits.
    pub(super) fn answer_to(&mut self, asking: Outcome) -> Result<String, Outcome> {
        let given = if self.has_answer_to(&asking) { self.controls.answer.take() } else { None };
        let assumed = (asking.asks_approval && self.controls.approve_all).then(|| "yes".to_owned());
        given.or(assumed).ok_or(asking)
    }

    /// What to tell the user if the session that this one was forked from may have made this call, which is given with its
    /// real values.
    pub(super) fn repeat_warning(&self, real: &ToolCall, gate: &Gate) -> Option<&'static str> {
        let made = || self.parents_calls.iter().filter(|made| made.tool == real.tool);
        if made().any(|made| gate.tools().coerced(self.recorder.masks.reveal(Reader::Tool, made.clone())) == *real) {
            return Some("The session that this one comes from has already made this call.");
        }
        let stands_for_any = made().any(|made| made.args.is_null());
        stands_for_any
            .then_some("The session that this one comes from has already called this tool, perhaps for the same.")
    }
}
