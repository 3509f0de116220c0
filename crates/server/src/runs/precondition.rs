//! Keeps a late or repeated answer from deciding a question that its sender has not read.

use clipwright_harness::Turn;

use super::StreamPosition;
use crate::problem::{Problem, Result};

/// What the caller has read of the session.
#[derive(Default)]
pub(crate) struct Precondition {
    /// The id of the last event that the caller has read.
    pub(crate) event_id: Option<String>,
    pub(crate) approval_hash: Option<String>,
}

impl Precondition {
    /// `turn` is the session's last.
    pub(super) fn check(&self, turn: Option<&Turn>) -> Result<()> {
        let outcome = turn.and_then(Turn::outcome).filter(|outcome| outcome.question().is_some());
        let asking = outcome.and(turn).and_then(|turn| turn.events.last());
        let is_other_event = (self.event_id.as_ref().zip(asking)).is_some_and(|(id, asking)| {
            StreamPosition::parse(id).is_none_or(|(_, position)| position.seq != asking.seq)
        });
        if is_other_event {
            return Err(Problem::conflict("the session has since asked something else; read it again"));
        }
        match (outcome, &self.approval_hash) {
            (Some(outcome), hash) => outcome.check_answer(None, hash.as_deref()).map_err(Problem::conflict),
            (None, Some(_)) => Err(Problem::conflict("the session waits for no approval")),
            (None, None) => Ok(()),
        }
    }
}
