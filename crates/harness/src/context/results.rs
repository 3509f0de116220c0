//! Keeps large tool results out of the history, and reads them back in pages.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Budget;
use crate::masking::placeholder::cut_before;
use crate::text::{head, prompt, tokens_in};
use crate::{CallId, Gate};

const LARGEST_RESULT: u64 = 50_000;
const LARGEST_ROUND: u64 = 200_000;
const PREVIEW_BYTES: usize = 2048;
const PAGE: u64 = 20_000;

/// The text of a result, and the id by which it can be read again if it has one.
#[derive(Debug, Clone)]
pub(crate) struct Observation {
    pub(crate) text: String,
    pub(crate) is_error: bool,
    pub(crate) stored_as: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ReadResult {
    /// As the preview gave it.
    id: String,
    /// The first character to read, from 0.
    #[serde(default)]
    offset: usize,
}

impl Observation {
    pub(crate) fn error(text: String) -> Self {
        Self { text, is_error: true, stored_as: None }
    }
}

pub(crate) fn stored_id(turn: u32, call: CallId) -> String {
    format!("{turn}.{}", call.0)
}

/// Replaces each oversized result with a preview, and then the largest ones until the round is small enough.
pub(crate) fn shrink(round: &mut [Observation], budget: Budget) {
    let mut lengths: Vec<_> = round.iter().map(|observation| observation.text.chars().count()).collect();
    // In a dense script a round can be within both limits, and still crowd itself out of the window.
    let mut tokens: Vec<_> = round.iter().map(|observation| tokens_in(&observation.text)).collect();
    let mut largest_first: Vec<_> = (0..round.len()).collect();
    largest_first.sort_by_key(|index| std::cmp::Reverse(lengths[*index]));
    for index in largest_first {
        let (observation, length) = (&mut round[index], lengths[index]);
        let is_too_long = length > scaled(LARGEST_RESULT, budget)
            || lengths.iter().sum::<usize>() > scaled(LARGEST_ROUND, budget)
            || tokens.iter().sum::<u64>() > budget.threshold() / 2;
        if let Some(id) = observation.stored_as.as_ref().filter(|_| is_too_long && length > PREVIEW_BYTES) {
            let preview = &observation.text[..cut_before(&observation.text, PREVIEW_BYTES.min(scaled(PAGE, budget)))];
            observation.text = prompt("result.preview", &[("length", &length), ("id", id), ("preview", &preview)]);
            (lengths[index], tokens[index]) = (observation.text.len(), tokens_in(&observation.text));
        }
    }
}

impl ReadResult {
    pub(crate) fn page(self, gate: &Gate, budget: Budget) -> Observation {
        let now = gate.with_finished(|finished| {
            finished
                .iter()
                .find(|(id, ..)| stored_id(gate.turn_number(), *id) == self.id)
                .map(|(.., result)| result.text())
        });
        let earlier = || {
            let mut exchanges = gate.earlier_turns().iter().flat_map(|turn| turn.exchanges());
            Some(exchanges.find(|exchange| stored_id(exchange.asked.turn, exchange.id) == self.id)?.answer?.1.text())
        };
        let Some(text) = now.or_else(earlier) else {
            return Observation::error(prompt("result.unknown", &[("id", &self.id)]));
        };
        let length = text.chars().count();
        let skipped = head(&text, self.offset);
        let (from, page) = (skipped.chars().count(), head(&text[skipped.len()..], scaled(PAGE, budget)));
        let text = prompt(
            "result.page",
            &[("from", &from), ("to", &(from + page.chars().count())), ("length", &length), ("page", &page)],
        );
        Observation { text, is_error: false, stored_as: None }
    }
}

/// Scales a limit in characters to the window. From half of a full window up it is unchanged.
fn scaled(characters: u64, budget: Budget) -> usize {
    budget.scaled(2 * characters).min(characters).max(200) as usize
}
