//! The intents that a clause is sorted into, from `data/intents/intents.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use clipwright_messages::Language;
use serde::Deserialize;
use serde_json::Value;

/// The slots that hold the user's own words, which a model finds. Rules find all others.
pub(super) const TEXT_SLOTS: [&str; 7] = ["theme", "subject", "topic", "words", "text", "spelling", "misheard"];
pub(super) const PART_SLOTS: [&str; 5] = ["ranges", "time", "clip", "clips", "pieces"];

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../../data/intents/intents.yaml")).expect("the intents are valid")
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    orders: BTreeMap<String, Vec<Template>>,
    impossible: BTreeMap<String, Impossible>,
    others: Vec<String>,
}

/// In English, in Chinese, and perhaps as a call.
#[derive(Deserialize)]
pub(super) struct Template(pub String, pub String, #[serde(default)] pub Option<Value>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Impossible {
    pub job: Bilingual,
    pub nearest: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
pub(crate) struct Bilingual(pub String, pub String);

/// In the order of the model's labels.
pub(super) fn names() -> Vec<&'static str> {
    TABLE.orders.keys().chain(TABLE.impossible.keys()).chain(&TABLE.others).map(String::as_str).collect()
}

/// None unless the intent is an order.
pub(super) fn templates_of(name: &str) -> &'static [Template] {
    TABLE.orders.get(name).map_or(&[], Vec::as_slice)
}

pub(super) fn impossible(name: &str) -> Option<&'static Impossible> {
    TABLE.impossible.get(name)
}

/// Whether it can be limited to a part of the video.
pub(super) fn takes_a_part(name: &str) -> bool {
    templates_of(name).iter().any(|it| PART_SLOTS.iter().any(|slot| it.0.contains(&format!("{{{slot}}}"))))
}

pub(super) fn text_slots_of(name: &str) -> impl Iterator<Item = &'static str> {
    let is_used = move |slot: &&str| templates_of(name).iter().any(|it| it.0.contains(&format!("{{{slot}}}")));
    TEXT_SLOTS.into_iter().filter(is_used)
}

impl Bilingual {
    pub(crate) fn in_language(&self, language: Language) -> &str {
        if language == Language::Chinese { &self.1 } else { &self.0 }
    }
}
