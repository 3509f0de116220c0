//! Keeps a conversation within its model's window.

mod conversation;
mod memories;
pub(crate) mod results;

use std::collections::BTreeMap;

use crate::{Gate, ModelInfo, Role};
pub(crate) use conversation::Conversation;
pub use memories::{SlidingWindow, SummaryCompress};

/// The sizes below are for a window of this many tokens or more, and shrink with a smaller one.
const FULL_WINDOW: u64 = 128_000;
const REPLY_RESERVE: u64 = 20_000;
const MARGIN: u64 = 13_000;
const FORCED_MARGIN: u64 = 3_000;

/// How a window is shared out, in tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub window: u64,
}

/// What overflows have shown of each model's window, by model name.
const WINDOWS: &str = "windows";

impl Budget {
    /// The budget of this role's model, or the smaller one that an overflow in this session has revealed.
    pub fn of(role: Role, gate: &Gate) -> Self {
        let window =
            |info: ModelInfo| learned_windows(gate).get(&info.name).map_or(info.window, |seen| info.window.min(*seen));
        Self { window: gate.model_info(role).map_or(FULL_WINDOW, window) }
    }

    /// Remembers it for the rest of the session.
    pub(crate) fn note_for(self, role: Role, gate: &Gate) {
        let mut windows = learned_windows(gate);
        windows.extend(gate.model_info(role).map(|info| (info.name, self.window)));
        gate.note(WINDOWS, &windows);
    }

    /// How many characters of any script one part of a request may have, up to `most`.
    pub fn characters(self, most: usize) -> usize {
        most.min(self.threshold() as usize / 2)
    }

    /// What `tokens` in a full window come to in this one.
    pub fn scaled(self, tokens: u64) -> u64 {
        tokens * self.window.min(FULL_WINDOW) / FULL_WINDOW
    }

    /// The tokens that are kept free for a reply or a summary.
    pub fn reserve(self) -> u64 {
        self.scaled(REPLY_RESERVE)
    }

    /// The most that a request may hold.
    pub fn limit(self) -> u64 {
        self.window - self.reserve()
    }

    /// The size from which older messages are condensed.
    pub fn threshold(self) -> u64 {
        self.limit() - self.scaled(MARGIN)
    }

    /// The size from which older messages are dropped even if they cannot be condensed.
    pub fn forced_threshold(self) -> u64 {
        self.limit() - self.scaled(FORCED_MARGIN)
    }
}

fn learned_windows(gate: &Gate) -> BTreeMap<String, u64> {
    gate.noted(WINDOWS).and_then(|windows| serde_json::from_value(windows).ok()).unwrap_or_default()
}
