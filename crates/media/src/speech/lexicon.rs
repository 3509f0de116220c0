//! What we know of Whisper's habits in each language.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::AsrQuality;

#[derive(Deserialize)]
struct Lexicon {
    prompts: BTreeMap<String, String>,
    hesitant_prompts: BTreeMap<String, String>,
    stock_phrases: Vec<String>,
}

static LEXICON: LazyLock<Lexicon> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../../data/speech.yaml")).expect("speech.yaml is valid"));

pub(super) fn prompt(language: &str, quality: AsrQuality) -> &'static str {
    let hesitant = LEXICON.hesitant_prompts.get(language).filter(|_| quality == AsrQuality::Verbatim);
    hesitant.or(LEXICON.prompts.get(language)).map_or("", String::as_str)
}

pub(super) fn has_stock_phrase(text: &str) -> bool {
    let text = normalised(text);
    LEXICON.stock_phrases.iter().any(|phrase| text.contains(&normalised(phrase)))
}

/// The text's letters and digits, in lower case.
pub(super) fn normalised(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
