//! Finds the English word behind a slip of the keyboard.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use crate::request::phrases;

/// In a shorter word, nearly any slip gives another word.
const SHORTEST: usize = 4;

static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
    let words = phrases::all().flat_map(|phrase| phrase.split(' '));
    words.filter(|word| word.len() >= SHORTEST && word.bytes().all(|it| it.is_ascii_lowercase())).collect()
});

/// Each word with a letter left out or two swapped. `None` marks a slip that fits several words.
static SLIPS: LazyLock<HashMap<String, Option<&str>>> = LazyLock::new(|| {
    let mut slips = HashMap::new();
    for word in WORDS.iter() {
        let swapped =
            (1..word.len()).map(|at| [&word[..at - 1], &word[at..=at], &word[at - 1..at], &word[at + 1..]].concat());
        for slip in without_a_letter(word).chain(swapped) {
            slips.entry(slip).or_insert(Some(*word)).take_if(|other| other != word);
        }
    }
    slips
});

/// The only word of the phrase tables from which `typed` lacks, adds or swaps a letter. `typed` may be a real word too.
pub(super) fn meant_by(typed: &str) -> Option<&'static str> {
    let may_be_a_slip = (SHORTEST..20).contains(&typed.len()) && typed.is_ascii() && !WORDS.contains(typed);
    let shortened = || without_a_letter(typed).find_map(|shorter| WORDS.get(shorter.as_str()).copied());
    may_be_a_slip.then(|| SLIPS.get(typed).copied().unwrap_or_else(shortened))?
}

/// One letter more or less at either end too often makes another word.
fn without_a_letter(word: &str) -> impl Iterator<Item = String> {
    (1..word.len() - 1).map(move |at| [&word[..at], &word[at + 1..]].concat())
}

#[test]
fn a_letter_that_is_missing_added_or_swapped_is_a_slip() {
    let found = ["secnds", "frist", "subtitiles", "music", "trainers", "teh"].map(meant_by);
    assert_eq!(found, [Some("seconds"), Some("first"), Some("subtitles"), None, None, None]);
}
