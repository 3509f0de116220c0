//! Small jobs on text that prompts, limits and errors share.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::LazyLock;

use crate::masking::placeholder::cut_before;

/// Fills each `{name}` of a template in one pass, so that braces in a value stay text. Other braces stay too.
pub fn fill(template: &str, values: &[(&str, &dyn Display)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known =
            piece.split_once('}').and_then(|(name, rest)| Some((values.iter().find(|(key, _)| *key == name)?.1, rest)));
        text += &known.map_or_else(|| format!("{{{piece}"), |(value, rest)| format!("{value}{rest}"));
    }
    text
}

/// The known name that is most like a mistyped one.
pub fn nearest<'a>(mistyped: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let likeness = |name: &str| strsim::jaro_winkler(&mistyped.to_lowercase(), name);
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
}

pub fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Whether its Chinese characters outnumber its Latin words.
pub fn is_chinese(text: &str) -> bool {
    let latin_words = text.split(|letter: char| !letter.is_ascii_alphabetic()).filter(|word| !word.is_empty());
    text.matches(is_han).count() > latin_words.count()
}

/// One of the texts in `data/prompts.yaml`, filled in.
pub(crate) fn prompt(key: &str, values: &[(&str, &dyn Display)]) -> String {
    static PROMPTS: LazyLock<BTreeMap<String, String>> =
        LazyLock::new(|| serde_saphyr::from_str(include_str!("../data/prompts.yaml")).expect("the prompts are valid"));
    fill(PROMPTS[key].trim_end(), values)
}

/// The first `count` characters, less a placeholder that the cut would go through.
pub(crate) fn head(text: &str, count: usize) -> &str {
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..cut_before(text, end)])
}

/// The text in at most about `count` characters: the start and the end, with a mark where the middle was.
pub(crate) fn abridged(text: &str, count: usize) -> String {
    let start = head(text, count * 3 / 4);
    match text[start.len()..].char_indices().rev().nth(count / 4) {
        Some((at, _)) if at > 0 => format!("{start} […] {}", &text[cut_before(text, start.len() + at)..]),
        _ => text.to_owned(),
    }
}

/// A guess that errs high for most tokenisers: four ASCII characters make a token, and any other character one.
pub(crate) fn tokens_in(text: &str) -> u64 {
    let ascii = text.bytes().filter(u8::is_ascii).count();
    (ascii.div_ceil(4) + text.chars().count() - ascii) as u64
}

/// The JSON in a model's text, which may have put a code fence or a remark around it.
pub(crate) fn json_in(text: &str) -> &str {
    let opening = text.find(['{', '[']).unwrap_or(0);
    text.rfind(['}', ']']).filter(|closing| *closing > opening).map_or(text, |closing| &text[opening..=closing])
}
