//! A replay that corrects its log, after values in it have been replaced by placeholders.
//!
//! What the policy derived from those values, such as previews and fingerprints, is taken from the replay. Where a
//! placeholder would make it decide otherwise, the original decision is added to the log as a note.

use std::collections::BTreeMap;
use std::mem::discriminant;

use serde_json::json;

use super::journal::{Journal, Mode, Recorded};
use super::{Gate, values};
use crate::{Event, Masks, Payload};

const SIZE_NOTE: &str = "decided on the unmasked length";

#[derive(Default)]
pub(crate) struct Amendments {
    /// The values behind the new placeholders. Without them a replay amends nothing, and only fills `size_decisions`.
    pub(crate) masks: Option<Masks>,
    /// The size-dependent decisions of the original log, by turn.
    size_decisions: BTreeMap<u32, Vec<usize>>,
    /// The payloads that replace logged ones, by `seq`.
    pub(crate) replaced: BTreeMap<u64, Payload>,
    /// The payloads to insert, each with the `seq` of the event that it goes before, in order.
    pub(crate) inserted: Vec<(u64, Payload)>,
}

impl Amendments {
    pub(crate) fn replace_in(&self, events: &mut [Event]) {
        for event in events {
            if let Some(payload) = self.replaced.get(&event.seq) {
                event.payload = payload.clone();
            }
        }
    }
}

impl Gate {
    /// Wraps a decision that depends on the length of a text, which masking changes.
    pub(crate) fn decided_by_size(&self, computed: usize) -> usize {
        let state = &mut *self.state();
        let (journal, index) = (&mut state.journal, state.size_decisions);
        state.size_decisions += 1;
        if matches!(journal.mode, Mode::Live { .. }) {
            return computed;
        }
        let note = journal.upcoming_note(SIZE_NOTE).filter(|note| note["index"] == index);
        let logged = note.and_then(|note| usize::try_from(note["decision"].as_u64()?).ok());
        let original = journal.amendments.size_decisions.entry(self.number).or_default();
        if journal.amendments.masks.is_none() {
            original.push(logged.unwrap_or(computed));
        }
        let Some(decision) = logged.or(original.get(index).copied().filter(|original| *original != computed)) else {
            return computed;
        };
        state.note(SIZE_NOTE, json!({"index": index, "decision": decision}));
        decision
    }

    pub(crate) fn swap_amendments(&self, amendments: &mut Amendments) {
        std::mem::swap(&mut self.state().journal.amendments, amendments);
    }
}

impl Journal {
    /// Replaces the logged event with `now` if the log is being amended and the two differ only in wording. Otherwise
    /// `None`.
    pub(super) fn amend(&mut self, now: &Payload) -> Option<Recorded> {
        let (Some(_), Mode::Replay { config_since }) = (&self.amendments.masks, self.mode) else { return None };
        let Event { seq, payload: logged, .. } = self.unreplayed.front()?;
        let recorded = Recorded { seq: *seq, differs: false };
        let is_same_step = match (logged, now) {
            _ if logged == now => true,
            (_, Payload::PolicyStateChanged { name, .. }) if [SIZE_NOTE, values::NOTE].contains(&name.as_str()) => {
                self.amendments.inserted.push((recorded.seq, now.clone()));
                return Some(recorded);
            }
            // A request that was made under an earlier config keeps the prompt that it had.
            (
                Payload::ModelRequest { thread, header, .. },
                Payload::ModelRequest { thread: new, header: new_header, .. },
            ) => thread == new && (*seq >= config_since || header == new_header && !self.has_differed),
            (Payload::ToolCall { call, .. }, Payload::ToolCall { call: new, .. }) => call.tool == new.tool,
            (Payload::PolicyStateChanged { name, .. }, Payload::PolicyStateChanged { name: new, .. }) => name == new,
            (Payload::SessionEnded(outcome), Payload::SessionEnded(new)) => outcome.status == new.status,
            _ => discriminant(logged) == discriminant(now),
        };
        if !is_same_step {
            return None;
        }
        self.amendments.replaced.extend((logged != now).then(|| (recorded.seq, now.clone())));
        self.unreplayed.pop_front();
        Some(recorded)
    }
}
