//! The names and codes of languages, and which one a text is in.

use isolang::Language;
use whatlang::{Detector, Lang, Script};

use crate::is_wide;

const TELLING_LETTERS: usize = 20;

/// The ISO 639-1 code for a code such as `EN`, `deu` or `pt-BR`, or for an English name.
pub fn language_code(name: &str) -> Option<&'static str> {
    let name = name.trim().split(['-', '_']).next()?.to_lowercase();
    let is_named =
        |language: &Language| language.to_639_1().is_some() && language.to_name().eq_ignore_ascii_case(&name);
    find(&name).or_else(|| isolang::languages().find(is_named))?.to_639_1()
}

/// The language's name in English.
pub fn language_name(code: &str) -> &str {
    find(code).map_or(code, |language| language.to_name())
}

/// The code as ISO 639-2 has it, for the tag of a track.
pub fn three_letter_code(code: &str) -> Option<&'static str> {
    find(code).map(|language| language.to_639_3())
}

/// A few words in Latin letters tell little, and are taken for English.
pub fn language_of(text: &str) -> &'static str {
    let letters = || text.chars().filter(|letter| letter.is_alphabetic());
    let wide: String = letters().filter(|letter| is_wide(*letter)).collect();
    let telling = if is_mostly_wide(text) { &wide } else { text };
    let is_enough = letters().count() >= TELLING_LETTERS;
    let is_surely_not_english = |found: &Lang| {
        let contest = Detector::with_allowlist(vec![*found, Lang::Eng]).detect(telling);
        contest.is_some_and(|winner| winner.script() != Script::Latin || is_enough && winner.is_reliable())
    };
    match whatlang::detect_lang(telling).filter(is_surely_not_english) {
        Some(Lang::Cmn) => "zh",
        Some(Lang::Pes) => "fa",
        other => other.and_then(|language| language_code(language.code())).unwrap_or("en"),
    }
}

/// A Chinese character says as much as several letters.
pub(super) fn is_mostly_wide(text: &str) -> bool {
    let letters = || text.chars().filter(|letter| letter.is_alphabetic());
    5 * letters().filter(|letter| is_wide(*letter)).count() > letters().count()
}

fn find(code: &str) -> Option<Language> {
    Language::from_639_1(code).or_else(|| Language::from_639_3(code))
}
