//! How much a stretch of speech is worth hearing, judged from its words.

use std::collections::{BTreeMap, BTreeSet};

use super::{Footage, mean};
use crate::language::{LISTS, bare, mentions, whole_words};
use crate::{Word, is_wide};

/// What the footage as a whole talks about.
pub(super) struct Topics {
    /// In how many phrases each term occurs.
    phrases_with: BTreeMap<String, usize>,
    /// The centrality of an ordinary phrase.
    typical: f64,
    /// Each language's share of the speaking time.
    languages: BTreeMap<String, f64>,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Meaning {
    pub(super) terms: BTreeSet<String>,
    /// How much its terms recur elsewhere, from 0 to 1. An ordinary phrase has 0.5.
    pub(super) centrality: f64,
    pub(super) has_feeling: bool,
    pub(super) opens: bool,
    pub(super) concludes: bool,
    /// The worth runs from -1, for talk that is worse than none, to 1.
    pub(super) worth: f64,
}

impl Topics {
    pub(super) fn of(footage: &[Footage]) -> Self {
        let phrases = || footage.iter().flat_map(|source| &source.phrases);
        let all_terms: Vec<_> = phrases().map(|phrase| terms(&bare_words(&whole_words(&phrase.words)))).collect();
        let mut topics = Self { phrases_with: BTreeMap::new(), typical: 0.0, languages: BTreeMap::new() };
        all_terms.iter().flatten().for_each(|term| *topics.phrases_with.entry(term.clone()).or_default() += 1);
        topics.typical = mean(all_terms.iter().map(|terms| topics.recurrence(terms)));
        let spoken: f64 = phrases().map(|phrase| phrase.span.length()).sum();
        for phrase in phrases() {
            *topics.languages.entry(phrase.language.clone()).or_default() += phrase.span.length() / spoken;
        }
        topics
    }

    /// `words` are whole words.
    pub(super) fn meaning(&self, words: &[Word], language: &str) -> Meaning {
        let bare = bare_words(words);
        let terms = terms(&bare);
        let recurrence = self.recurrence(&terms);
        let centrality = if self.typical > 0.0 { recurrence / (recurrence + self.typical) } else { 0.5 };
        let has_mark = |marks: [char; 2]| words.iter().any(|word| word.text.contains(marks));
        let has_feeling = mentions(&LISTS.feelings, &bare) > 0 || has_mark(['!', '！']);
        // "Yeah, okay" is a whole sentence, but tells nothing.
        let substance = (terms.len() as f64 / 4.0).min(1.0);
        let disfluencies = mentions(&LISTS.fillers, &bare) + 4 * mentions(&LISTS.asides, &bare);
        // A language that is barely heard is more often a passer-by or a television than the subject.
        let is_foreign = self.languages.get(language).is_some_and(|share| *share < 0.25);
        let worth = 0.5 * centrality + 0.35 * substance + 0.25 * f64::from(has_feeling)
            - 0.15 * disfluencies as f64
            - 0.35 * f64::from(is_foreign);
        Meaning {
            centrality,
            has_feeling,
            opens: mentions(&LISTS.hooks, &bare) > 0 || has_mark(['?', '？']),
            concludes: mentions(&LISTS.payoffs, &bare) > 0,
            worth: worth.clamp(-1.0, 1.0),
            terms,
        }
    }

    fn recurrence(&self, terms: &BTreeSet<String>) -> f64 {
        mean(terms.iter().map(|term| (self.phrases_with.get(term).copied().unwrap_or(1) as f64).ln()))
    }
}

impl Meaning {
    /// How much of the shorter one is said again in the other, from 0 to 1.
    pub(super) fn likeness(&self, other: &Self) -> f64 {
        self.terms.intersection(&other.terms).count() as f64 / self.terms.len().min(other.terms.len()).max(2) as f64
    }
}

fn bare_words(words: &[Word]) -> Vec<String> {
    words.iter().map(|word| bare(&word.text)).collect()
}

/// The words that carry a topic, cut to their first letters as a rough stem.
fn terms(bare_words: &[String]) -> BTreeSet<String> {
    let carries_topic = |word: &&String| {
        word.chars().count() >= if word.contains(is_wide) { 2 } else { 3 } && !LISTS.common.contains(word)
    };
    bare_words.iter().filter(carries_topic).map(|word| word.trim_end_matches('s').chars().take(5).collect()).collect()
}
