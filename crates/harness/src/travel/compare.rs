//! Two sessions side by side, turn by turn.

use serde::Serialize;
use serde_json::Value;

use crate::{History, Payload, SessionId, Status, TokenUsage, ToolCall, Turn};

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Comparison {
    pub first: SessionId,
    pub second: SessionId,
    pub turns: Vec<TurnComparison>,
}

/// A side is `None` if its session has fewer turns.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TurnComparison {
    pub first: Option<TurnSummary>,
    pub second: Option<TurnSummary>,
    /// Which of `request`, `status`, `plan`, `calls` and `answer` differ.
    pub differences: Vec<&'static str>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TurnSummary {
    pub request: String,
    /// The turn's status; `None` if it has not ended.
    pub status: Option<Status>,
    /// The models that answered.
    pub models: Vec<String>,
    /// The last plan that the policy noted.
    pub plan: Option<Value>,
    pub calls: Vec<ToolCall>,
    pub answer: String,
    pub token_usage: TokenUsage,
    /// The turn's duration, without the time for which it was stopped or waited for a person.
    pub duration_ms: u128,
}

impl Comparison {
    /// Placeholders are each session's own, so give it unmasked histories where they can be had.
    pub fn of(first: &History, second: &History) -> Self {
        let [firsts, seconds] = [first, second]
            .map(|history| history.turns().iter().map(|turn| TurnSummary::of(turn, history)).collect::<Vec<_>>());
        let pair = |at: usize| TurnComparison::of(firsts.get(at).cloned(), seconds.get(at).cloned());
        let turns = (0..firsts.len().max(seconds.len())).map(pair).collect();
        Self { first: first.session.clone(), second: second.session.clone(), turns }
    }
}

impl TurnComparison {
    fn of(first: Option<TurnSummary>, second: Option<TurnSummary>) -> Self {
        let differs = |test: fn(&TurnSummary, &TurnSummary) -> bool| {
            first.as_ref().zip(second.as_ref()).is_none_or(|(first, second)| test(first, second))
        };
        let parts = [
            ("request", differs(|a, b| a.request != b.request)),
            ("status", differs(|a, b| a.status != b.status)),
            ("plan", differs(|a, b| a.plan != b.plan)),
            ("calls", differs(|a, b| a.calls != b.calls)),
            ("answer", differs(|a, b| a.answer != b.answer)),
        ];
        let differences = parts.into_iter().filter_map(|(part, differs)| differs.then_some(part)).collect();
        Self { first, second, differences }
    }
}

impl TurnSummary {
    fn of(turn: &Turn, history: &History) -> Self {
        let mut models = Vec::new();
        for event in &turn.events {
            if let Payload::ModelResponse { reply: Ok(reply), .. } = &event.payload
                && !models.contains(&reply.model)
            {
                models.push(reply.model.clone());
            }
        }
        let totals = history.totals(turn.opening.turn);
        Self {
            request: turn.request.text.clone(),
            status: turn.outcome().map(|outcome| outcome.status),
            models,
            plan: turn.noted("plan").cloned(),
            calls: turn.exchanges().iter().map(|exchange| exchange.call.clone()).collect(),
            answer: turn.outcome().map(|outcome| outcome.output.clone()).unwrap_or_default(),
            token_usage: totals.token_usage,
            duration_ms: totals.time_at_work.as_millis(),
        }
    }
}
