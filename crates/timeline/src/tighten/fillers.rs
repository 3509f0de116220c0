//! The words that only fill a pause, by the language that each is spoken in.

use crate::language::{Closure, LISTS, closure};
use crate::talk::{SequenceSpeech, UNWRITTEN};

/// Voice activity shows no pause of fewer seconds.
const PAUSE: f64 = 0.1;
const MOST_WORDS: usize = 5;

/// For each word, whether it is a filler.
pub(super) fn find(talk: &SequenceSpeech<'_>) -> Vec<bool> {
    let words = &talk.words;
    let spellings: Vec<_> = words.iter().map(|word| spelling(word.text)).collect();
    let is_sure = |index: usize| {
        let lists = LISTS.hesitations.get(words[index].language);
        // "UM" and "ER" are names.
        let is_acronym = words[index].text.chars().filter(|letter| letter.is_uppercase()).count() > 1;
        words[index].text == UNWRITTEN || (!is_acronym && lists.is_some_and(|it| it.always.contains(&spellings[index])))
    };
    let sure: Vec<_> = (0..words.len()).map(is_sure).collect();
    let pauses_before = |index: usize| talk.pause_before(index) >= PAUSE || sure[index] || sure[index - 1];
    let breaks_before = |index: usize| pauses_before(index) || closure(words[index - 1].text) != Closure::Nothing;
    let mut is_filler = sure.clone();
    for (start, first) in words.iter().enumerate() {
        let Some(lists) = LISTS.hesitations.get(first.language).filter(|_| breaks_before(start)) else { continue };
        let follows_number = start > 0 && spellings[start - 1].ends_with(char::is_numeric);
        for end in start + 1..=words.len().min(start + MOST_WORDS) {
            let spelt = spellings[start..end].concat();
            let is_listed = |list: &[String]| list.iter().any(|entry| entry.replace(' ', "") == spelt);
            // "Which one?" "那个。"
            let is_sentence = talk.is_finished_at(start) && closure(words[end - 1].text) == Closure::Sentence;
            let is_set_off = pauses_before(start) && pauses_before(end) && !is_sentence;
            if (is_set_off && is_listed(&lists.between_pauses))
                || (breaks_before(end) && !follows_number && is_listed(&lists.between_marks))
            {
                is_filler[start..end].fill(true);
            }
        }
    }
    is_filler
}

/// However long it is drawn out: "Ummm," is "umm".
fn spelling(word: &str) -> String {
    let mut spelt = String::new();
    for letter in word.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase) {
        if !spelt.ends_with(&format!("{letter}{letter}")) {
            spelt.push(letter);
        }
    }
    spelt
}
