//! The tokens and the time that a turn has taken, as reports and streams give them.

use std::time::Duration;

use jiff::Timestamp;

use crate::{Event, Payload, TokenUsage};

#[derive(Debug, Clone, Default)]
pub struct Totals {
    /// Replies that a resume discarded were paid for all the same.
    pub token_usage: TokenUsage,
    /// The turn's running time, without the time for which it was stopped or waited.
    pub time_at_work: Duration,
    last: Option<Timestamp>,
}

impl Totals {
    /// Adds an event. Call it with each of the turn's events, in order.
    pub fn follow(&mut self, event: &Event) {
        match &event.payload {
            Payload::SessionResumed { .. } | Payload::SessionForked(_) | Payload::TurnUndone { .. } => self.last = None,
            Payload::ModelResponse { reply: Ok(reply), .. } => self.token_usage += reply.usage,
            _ => {}
        }
        let gap = self.last.replace(event.ts).and_then(|last| Duration::try_from(event.ts.duration_since(last)).ok());
        self.time_at_work += gap.unwrap_or_default();
    }
}
