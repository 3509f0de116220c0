//! What a turn has spent, over all of the processes that ran it.

use std::collections::BTreeMap;
use std::time::Duration;

use crate::{Agent, CallId, ErrorKind, Event, Failure, Limits, ModelInfo, Outcome, Payload, TokenUsage};

/// In tokens. A request with no room for a longer reply is not worth sending.
const SHORTEST_REPLY: u64 = 16;
/// Providers refuse a limit above their model's own, and this is the lowest in common use.
const LARGEST_OUTPUT_LIMIT: u64 = 8192;

#[derive(Debug, Default)]
pub(super) struct BudgetUsage {
    usage: TokenUsage,
    tool_calls: u64,
    pub(super) time: Duration,
    /// The estimated input of each model request that has no reply yet.
    requested: BTreeMap<CallId, u64>,
}

impl BudgetUsage {
    /// `events` are all of the turn's, since what a resume discarded was paid for too.
    pub(super) fn in_events<'a>(events: impl Iterator<Item = &'a Event>, agent: &Agent) -> Self {
        let (mut budget, mut previous, mut untimed) = (Self::default(), None, Vec::new());
        for event in events {
            let is_timed = match &event.payload {
                Payload::ToolCall { id, call, .. } if agent.tools.is_untimed(&call.tool) => (untimed.push(*id), true).1,
                Payload::ToolResult { id, .. } => !untimed.contains(id),
                // Nothing ran between the last event and this one.
                Payload::SessionResumed { .. } | Payload::ConfigChanged { .. } => false,
                _ => true,
            };
            let gap = previous.replace(event.ts).filter(|_| is_timed).map(|before| event.ts.duration_since(before));
            budget.time += gap.and_then(|gap| gap.try_into().ok()).unwrap_or_default();
            match &event.payload {
                Payload::ModelRequest { id, estimated_tokens, .. } => {
                    budget.requested.insert(*id, *estimated_tokens);
                }
                Payload::ToolResult { .. } => budget.tool_calls += 1,
                answer => budget.count(answer),
            }
        }
        Self { requested: BTreeMap::new(), ..budget }
    }

    /// Counts a model's reply. One that reports no usage is taken at its estimate.
    pub(super) fn count(&mut self, answer: &Payload) {
        let Payload::ModelResponse { id, reply } = answer else { return };
        let input_tokens = self.requested.remove(id).unwrap_or(0);
        match reply {
            Ok(reply) if reply.usage.total() == 0 => self.usage += TokenUsage { input_tokens, ..reply.usage },
            Ok(reply) => self.usage += reply.usage,
            Err(_) => {}
        }
    }

    /// Counts the request unless it would overspend, and returns the most output that the budget then allows.
    pub(super) fn admit_model(
        &mut self,
        id: CallId,
        tokens: u64,
        model: &ModelInfo,
        limits: &Limits,
    ) -> Result<Option<u64>, Outcome> {
        let (used, coming) = (self.usage.total(), self.requested.values().sum::<u64>() + tokens);
        let by_tokens = limits.max_tokens.saturating_sub(used + coming);
        if by_tokens < SHORTEST_REPLY {
            let state =
                format!("{used} of {} tokens are spent, and the next request takes about {tokens}", limits.max_tokens);
            return Err(over("max_tokens", state));
        }
        let (cost, [input_price, output_price]) = (self.usage.cost.unwrap_or(0.0), model.prices);
        let by_cost = limits
            .max_cost
            .map_or(u64::MAX, |most| ((most - cost - coming as f64 * input_price) / output_price) as u64);
        if let Some(most) = limits.max_cost.filter(|_| by_cost < SHORTEST_REPLY) {
            return Err(over(
                "max_cost",
                format!("{cost:.4} of {most} is spent, and the next request would pass that"),
            ));
        }
        self.requested.insert(id, tokens);
        Ok(Some(by_tokens.min(by_cost)).filter(|left| *left < LARGEST_OUTPUT_LIMIT))
    }

    pub(super) fn check_tool(&self, limits: &Limits) -> Result<(), Outcome> {
        let is_spent = self.tool_calls >= limits.max_tool_calls;
        if is_spent {
            Err(over("max_tool_calls", format!("all {} tool calls are spent", limits.max_tool_calls)))
        } else {
            Ok(())
        }
    }

    pub(super) fn count_tool(&mut self) {
        self.tool_calls += 1;
    }

    pub(super) fn time_left(&self, limits: &Limits) -> Result<Duration, Outcome> {
        limits.timeout.0.checked_sub(self.time).filter(|left| !left.is_zero()).ok_or_else(|| out_of_time(limits))
    }
}

pub(super) fn out_of_time(limits: &Limits) -> Outcome {
    over("timeout", format!("the turn has run for {}", limits.timeout))
}

fn over(limit: &str, state: String) -> Outcome {
    Outcome::failed(format!("stopped by the budget: {state}; raise {limit}"), Failure::of(ErrorKind::OverBudget))
}
