//! The conversation so far, as a model is to see it when a turn begins.

use super::round::ASK_USER;
use crate::context::Budget;
use crate::context::results::{Observation, shrink, stored_id};
use crate::history::Exchange;
use crate::text::prompt;
use crate::{Effect, Gate, MemoryKind, Message, Payload, Request, RequestedCall, Said, Status, Turn, Unfinished};

/// The thread on which `react_loop` talks with the user.
pub(super) const MAIN: &str = "main";

/// What came of the main thread's last request, then each later turn, which another policy served, in brief.
pub(super) fn earlier_messages(gate: &Gate, budget: Budget) -> Vec<Message> {
    let turns = gate.earlier_turns();
    let last_request = |turn: &Turn| {
        turn.events.iter().enumerate().rev().find_map(|(index, event)| match &event.payload {
            Payload::ModelRequest { id, thread, .. } if thread == MAIN => Some((index, *id)),
            _ => None,
        })
    };
    let mut messages = Vec::new();
    let mut told = 0;
    if let Some((position, turn, (index, asked))) =
        turns.iter().enumerate().rev().find_map(|(position, turn)| Some((position, turn, last_request(turn)?)))
    {
        let said = turn.events[index..].iter().find_map(|event| match &event.payload {
            Payload::ModelResponse { id, reply: Ok(reply) } if *id == asked => Some(reply.said.clone()),
            _ => None,
        });
        messages.extend(ending(turn, index, said, budget));
        told = position + 1;
    }
    messages.extend(summarised(&turns[told..]));
    messages
}

/// Each turn as its request and its reply.
pub(super) fn summarised(turns: &[Turn]) -> impl Iterator<Item = Message> {
    let pair = |turn: &Turn| {
        Some([Message::user(with_context(turn.text()?, &turn.request)), Message::assistant(reply_of(turn))])
    };
    turns.iter().filter_map(pair).flatten()
}

/// `text`, with the request's files and what the long-term memory recalled listed after it.
pub(super) fn with_context(text: &str, request: &Request) -> String {
    let files: Vec<_> = request.files.iter().map(|file| format!("- {}", file.path.display())).collect();
    let text = if files.is_empty() {
        text.to_owned()
    } else {
        prompt("files", &[("text", &text), ("files", &files.join("\n"))])
    };
    text + &request.recalled_for_a_model()
}

impl Request {
    /// Paragraphs to follow the request, or nothing. Each memory is a JSON string, so none can pose as the next heading.
    pub fn recalled_for_a_model(&self) -> String {
        let paragraph = |(kind, key)| {
            let of_kind = self.recalled.iter().filter(|recalled| recalled.kind == kind);
            let lines: String = of_kind.map(|recalled| format!("\n- {}", serde_json::json!(recalled.text))).collect();
            (!lines.is_empty()).then(|| format!("\n\n{}{lines}", prompt(key, &[])))
        };
        let kinds = [
            (MemoryKind::Preference, "recalled.preferences"),
            (MemoryKind::Fact, "recalled.facts"),
            (MemoryKind::Episode, "recalled.episodes"),
        ];
        kinds.into_iter().filter_map(paragraph).collect()
    }
}

/// What followed the request at `index`. Calls that the turn's end cut off are closed, and those that ran are told.
fn ending(turn: &Turn, index: usize, said: Option<Said>, budget: Budget) -> Vec<Message> {
    let said = said.unwrap_or_default();
    if said.calls.is_empty() {
        // The guardrails may have changed or blocked what the model said.
        let reply = reply_of(turn);
        return vec![if said.text == reply { Message::Assistant(said) } else { Message::assistant(reply) }];
    }
    let mut exchanges = turn.exchanges();
    exchanges.retain(|exchange| exchange.asked.seq > turn.events[index].seq);
    let mut answers = turn.events[index..].iter().filter_map(|event| match &event.payload {
        Payload::UserAnswered { text, .. } => Some(text.clone()),
        _ => None,
    });
    let observe = |call: &RequestedCall| {
        if let Some(text) = (call.tool == ASK_USER).then(|| answers.next()).flatten() {
            return Observation { text, is_error: false, stored_as: None };
        }
        let at = exchanges.iter().position(|exchange| call.unusable.is_none() && exchange.call.tool == call.tool);
        let Some(exchange) = at.map(|at| exchanges.remove(at)) else {
            return Observation::error(explained(Unfinished::NotRun));
        };
        let Some((_, result)) = exchange.answer else {
            return Observation::error(explained(turn.abandoned(exchange.id)));
        };
        let stored_as = Some(stored_id(turn.opening.turn, exchange.id));
        Observation { text: result.text(), is_error: result.error.is_some(), stored_as }
    };
    let mut observations: Vec<_> = said.calls.iter().map(observe).collect();
    shrink(&mut observations, budget);
    let results: Vec<_> = (said.calls.iter().zip(observations))
        .map(|(call, Observation { text, is_error, .. })| Message::Tool { id: call.id.clone(), text, is_error })
        .collect();
    [Message::Assistant(Said { text: String::new(), ..said })].into_iter().chain(results).collect()
}

fn explained(unfinished: Unfinished) -> String {
    let key = match unfinished {
        Unfinished::OutcomeUnknown => "result.outcome_unknown",
        Unfinished::Stopped => "result.stopped",
        Unfinished::NotRun | Unfinished::Waiting => "result.not_run",
    };
    prompt(key, &[])
}

/// The turn's reply, with the `external` calls that the turn's end left without a result.
fn reply_of(turn: &Turn) -> String {
    let mut reply = match turn.outcome() {
        Some(outcome) if outcome.status == Status::Completed => return outcome.output.clone(),
        Some(outcome) if outcome.status == Status::Waiting => outcome.output.clone(),
        Some(outcome) => format!("[{}]", outcome.output),
        None => "[interrupted]".to_owned(),
    };
    for Exchange { id, call, effect, answer, .. } in turn.exchanges() {
        if effect == Effect::External && answer.is_none() {
            reply += &format!("\n[{} {}: {}]", call.tool, call.args, explained(turn.abandoned(id)));
        }
    }
    reply
}
