//! Decisions that need the real values behind placeholders, such as a guardrail's.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Gate;
use crate::masking::{Maskable, Reader};

pub(super) const NOTE: &str = "decided on masked values";

impl Gate {
    /// Text into which a plugin has put its own params, with those as the logged config has them.
    pub(crate) fn masked_params(&self, text: &str) -> String {
        self.agent.masking.reword(text)
    }

    /// Whether `test` holds of the subject with its real values.
    pub(crate) fn holds_of_values<S: Maskable>(&self, subject: &S, test: impl Fn(&S) -> bool) -> bool {
        let decided = self.on_values(subject, |real| Some(serde_json::Value::from(test(real))));
        decided.map_or_else(|| test(subject), |holds| holds == true)
    }

    /// Runs `decide` on the real values, and logs its decision for a replay, which has none. Meanwhile the gate does
    /// nothing that is asked of it. `None` means that the caller decides on the subject as it is.
    pub(super) fn on_values<S: Maskable, T: Maskable + Serialize + DeserializeOwned>(
        &self,
        subject: &S,
        decide: impl FnOnce(&S) -> Option<T>,
    ) -> Option<T> {
        if self.masks.as_ref().is_some_and(|masks| !masks.is_used()) || !subject.holds_placeholder() {
            return None;
        }
        let logged = self.state().journal.upcoming_note(NOTE);
        let decided = match (logged, &self.masks) {
            (Some(logged), _) => serde_json::from_value(logged).ok()?,
            (None, Some(masks)) => {
                self.state().is_sealed = true;
                let decided = decide(&masks.reveal(Reader::Model, subject.clone()));
                self.state().is_sealed = false;
                masks.hide_form(decided?)
            }
            (None, None) => return None,
        };
        self.note(NOTE, &decided);
        Some(decided)
    }
}
