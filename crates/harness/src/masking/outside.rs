//! Masks for what is written beside a log, such as a report, a test case or a cassette.

use serde_json::Value;

use super::masks::Vault;
use super::rules::{KEY, KEYS};
use super::table::{MaskedValue, Table};
use super::{Masking, Masks, placeholder};
use crate::{Agent, History, SessionId};

/// The parts of a text that have the shape of a key.
pub fn keys_in(text: &str) -> Vec<&str> {
    KEYS.iter().flat_map(|rule| rule.spans(text)).map(|span| &text[span]).collect()
}

impl Agent {
    /// This agent's rules, with the values that the session has masked, if it has begun.
    pub async fn masks(&self, session: &SessionId) -> Masks {
        let opened = async { Masks::open(&self.store, &self.store.history(session).await?, &self.masking).await };
        opened.await.unwrap_or_else(|_| Masks::of(&self.masking))
    }
}

impl Masks {
    /// What [`Masks::history_without_keys`] has in a key's place.
    pub const WITHHELD_KEY: &str = "⟦key⟧";

    /// Masks that belong to no session.
    pub fn of(masking: &Masking) -> Self {
        let vault = Vault { masking: masking.clone(), keys: masking.keys_in_environment(), ..Vault::default() };
        Self::holding(vault)
    }

    /// The text as the log would hold it.
    pub fn mask_text(&self, text: &str) -> String {
        self.hide(text.to_owned())
    }

    pub fn mask_json(&self, value: &Value) -> Value {
        self.hide(value.clone())
    }

    /// The history with the real values, but no key of any kind.
    pub fn history_without_keys(&self, history: &History) -> History {
        let (own, mut table) = (self.vault(), Table::default());
        for (name, hidden) in &own.table.values {
            let withheld = is_key(name).then(|| MaskedValue::Text(Self::WITHHELD_KEY.to_owned()));
            table.insert(name.clone(), withheld.unwrap_or_else(|| hidden.clone()));
        }
        let vault = Vault { table, moved: own.moved.clone(), is_used: own.is_used, ..Vault::default() };
        Self::holding(vault).history(history)
    }

    /// Whether the text has a masked value that is no key, or a number out of one.
    pub fn has_personal_value(&self, text: &str) -> bool {
        let vault = self.vault();
        vault.table.values.iter().filter(|(name, _)| !is_key(name)).any(|(_, hidden)| match hidden {
            MaskedValue::Text(value) => {
                let mut numbers = value.split(|letter: char| !letter.is_numeric());
                text.contains(value) || numbers.any(|number| number.len() > 2 && text.contains(number))
            }
            MaskedValue::Number(number) => text.contains(&number.to_string()),
            MaskedValue::Key { .. } => false,
        })
    }
}

fn is_key(name: &str) -> bool {
    placeholder::parts(name).is_some_and(|(kind, _)| kind == KEY)
}

#[test]
fn a_name_made_of_words_is_no_key() {
    for name in ["sk-skateboarding-day-one-final.mp4", "sk-Internationalization-2024-talk", "sk-20240101120000-take-2"]
    {
        assert!(keys_in(name).is_empty(), "{name}");
    }
    for key in [format!("sk-{}", "a1".repeat(12)), format!("sk-proj-x_{}-y", "aB".repeat(9))] {
        assert_eq!(keys_in(&format!("use {key}.")), [key.as_str()]);
    }
}
