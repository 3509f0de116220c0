//! Keeps the tools of sources up to date.
//!
//! No policy asks for a list or waits for one. The driver fetches it while the policy stands still, so an unchanged
//! list can go unlogged and leave the order of all else as it was.

use std::sync::OnceLock;

use futures_util::future::join_all;

use super::{Gate, LiveRun, Stop};
use crate::listings::Listings;
use crate::{Payload, Registry};

/// The agent's tools from one list until the next. The chain only grows, so a policy can borrow any link.
pub(super) struct ToolListSnapshot {
    pub(super) tools: Registry,
    /// The event that brought it, if this turn has logged one.
    pub(super) since: Option<u64>,
    next: OnceLock<Box<ToolListSnapshot>>,
}

pub(super) struct ToolListRefresher {
    listings: Listings,
    /// How many calls had finished when the sources were last asked.
    asked_at: Option<usize>,
}

impl ToolListSnapshot {
    pub(super) fn of(tools: Registry) -> Self {
        Self { tools, since: None, next: OnceLock::new() }
    }

    pub(super) fn latest(&self) -> &Self {
        std::iter::successors(Some(self), |tool_list| tool_list.next.get().map(Box::as_ref)).last().unwrap_or(self)
    }
}

impl ToolListRefresher {
    pub(super) fn of(gate: &Gate) -> Self {
        Self { listings: gate.earlier.listings.clone(), asked_at: None }
    }

    /// Takes the lists that the log has next. Past its end, it asks the sources: once, and again after each tool result.
    pub(super) async fn catch_up(&mut self, gate: &Gate, live: &mut Option<&mut LiveRun>) -> Result<(), Stop> {
        loop {
            let Some(logged) = gate.state().journal.logged_list() else { break };
            self.take(&logged.payload, logged.seq, gate);
        }
        let (is_live, finished) = {
            let state = gate.state();
            (state.journal.is_live(), state.finished.len())
        };
        let is_due = is_live && self.asked_at != Some(finished) && gate.agent.tools.sources().next().is_some();
        let Some(live) = live.as_mut().filter(|_| is_due) else { return Ok(()) };
        let is_first = self.asked_at.replace(finished).is_none();
        // A source may take long, and the last result must not be lost meanwhile.
        live.commit(gate).await?;
        let mut asked = Vec::new();
        for source in gate.agent.tools.sources() {
            let list = if is_first { source.list() } else { source.list_again() };
            asked.push(async move { Payload::ToolsListed { source: source.name().to_owned(), tools: list.await } });
        }
        // The turn then stops at its next effect, where a replay finds that it did.
        let (cancel, pause) = (&live.controls.cancel, &live.controls.pause);
        let lists = cancel.run_until_cancelled(pause.run_until_cancelled(join_all(asked))).await;
        for listed in lists.flatten().unwrap_or_default() {
            let listed = live.recorder.masks.hide(listed);
            if self.listings.is_changed(&listed) {
                let seq = gate.state().journal.append(None, listed.clone())?;
                self.take(&listed, seq, gate);
            }
        }
        Ok(())
    }

    fn take(&mut self, listed: &Payload, seq: u64, gate: &Gate) {
        self.listings.follow(listed);
        let tools = gate.agent.tools.with(&self.listings, gate.masks.as_ref());
        gate.tool_list
            .latest()
            .next
            .get_or_init(|| Box::new(ToolListSnapshot { since: Some(seq), ..ToolListSnapshot::of(tools) }));
    }
}
