//! Finds where a quote is said, although it was typed from memory or recognised with mistakes.

use std::ops::Range;

use super::numerals::in_digits;
use super::tokens::{Token, sound, split};
use super::{Passage, SequenceSpeech};

/// The most characters in a quote. Finding one takes time in proportion to its length.
pub const LONGEST_QUOTE: usize = 2000;
/// One letter in so many may be wrong, not counting the first few.
const LETTERS_A_MISTAKE: usize = 5;
const SURE_LETTERS: usize = 3;
/// A word or two of Chinese sounds like many others.
const FEWEST_SYLLABLES: usize = 3;
/// Another number is seldom a slip.
const DIGIT_COST: usize = 4;

#[derive(Debug, Clone, PartialEq)]
pub struct QuoteNotFound {
    /// The sentence that is most like the quote.
    pub nearest: Option<Passage>,
}

/// Tokens as one run of letters, so that it does not matter where spaces and hyphens fall.
struct Letters {
    letters: Vec<char>,
    /// For each place between letters, the word that starts there, and one past the word that ends there.
    starts: Vec<Option<usize>>,
    ends: Vec<Option<usize>>,
}

impl SequenceSpeech<'_> {
    /// All the passages that fit best, in order and not overlapping.
    pub fn find(&self, quote: &str) -> Result<Vec<Passage>, QuoteNotFound> {
        let typed = split(quote).into_iter().enumerate().map(|(index, text)| Token { text, words: index..index + 1 });
        let (typed, said) = (typed.collect::<Vec<_>>(), self.tokens(0..self.words.len()));
        let search = |typed: &[Token], said: &[Token], spelling: fn(&str) -> &str| {
            let quote = Letters::of(typed, spelling).letters;
            let (mistakes, places) = Letters::of(said, spelling).nearest(&quote);
            (mistakes, quote.len().saturating_sub(SURE_LETTERS) / LETTERS_A_MISTAKE, places)
        };
        let (typed_digits, said_digits) = (in_digits(&typed), in_digits(&said));
        // A quote may begin or end in the middle of what reads as one number.
        let exact = [search(&typed_digits, &said_digits, |text| text), search(&typed, &said, |text| text)];
        let mut places: Vec<_> = exact.into_iter().filter(|found| found.0 == 0).flat_map(|found| found.2).collect();
        if places.is_empty() {
            let near = [search(&typed_digits, &said_digits, sound), search(&typed, &said, sound)];
            let (mistakes, allowed, nearest) = near.into_iter().min_by_key(|found| found.0).unwrap_or_default();
            let is_vague = typed.len() < FEWEST_SYLLABLES && typed.iter().any(|token| sound(&token.text) != token.text);
            if mistakes > allowed || is_vague || nearest.is_empty() {
                return Err(QuoteNotFound { nearest: nearest.first().map(|words| self.sentences_around(words)) });
            }
            places = nearest;
        }
        places.sort_by_key(|words| words.start);
        places.dedup_by(|later, earlier| later.start < earlier.end);
        Ok(places.into_iter().map(|words| self.passage(words)).collect())
    }

    fn sentences_around(&self, words: &Range<usize>) -> Passage {
        let sentences = self.sentences().into_iter().filter(|it| it.start < words.end && words.start < it.end);
        self.passage(sentences.fold(words.clone(), |all, it| all.start.min(it.start)..all.end.max(it.end)))
    }
}

impl Letters {
    fn of(tokens: &[Token], spelling: fn(&str) -> &str) -> Self {
        let mut all = Self { letters: Vec::new(), starts: vec![None], ends: vec![None] };
        for token in tokens {
            all.starts[all.letters.len()] = Some(token.words.start);
            all.letters.extend(spelling(&token.text).chars());
            all.starts.resize(all.letters.len() + 1, None);
            all.ends.resize(all.letters.len() + 1, None);
            all.ends[all.letters.len()] = Some(token.words.end);
        }
        all
    }

    /// The fewest mistakes with which a run of whole tokens spells `quote`, and the words of each such run.
    fn nearest(&self, quote: &[char]) -> (usize, Vec<Range<usize>>) {
        let cost = |letter: char| if letter.is_ascii_digit() { DIGIT_COST } else { 1 };
        // For each beginning of the quote: the fewest mistakes in a run that ends here, and that run's first word.
        let mut column = vec![(usize::MAX / 2, 0); quote.len() + 1];
        let (mut fewest, mut places) = (usize::MAX, Vec::new());
        for (index, &letter) in self.letters.iter().enumerate() {
            if let Some(first) = self.starts[index] {
                let mut skipped = 0;
                for (cell, next) in column.iter_mut().zip(quote.iter().chain(&[' '])) {
                    *cell = if skipped < cell.0 { (skipped, first) } else { *cell };
                    skipped += cost(*next);
                }
            }
            let mut diagonal = column[0];
            column[0].0 += cost(letter);
            for (row, &wanted) in quote.iter().enumerate() {
                let changed = if wanted == letter { 0 } else { cost(wanted).max(cost(letter)) };
                let ways = [(diagonal, changed), (column[row], cost(wanted)), (column[row + 1], cost(letter))];
                let best = ways.map(|((mistakes, first), more)| (mistakes + more, first)).into_iter().min();
                diagonal = std::mem::replace(&mut column[row + 1], best.unwrap_or(diagonal));
            }
            let (mistakes, first) = column[quote.len()];
            if let Some(end) = self.ends[index + 1].filter(|_| mistakes <= fewest && !quote.is_empty()) {
                if std::mem::replace(&mut fewest, mistakes) > mistakes {
                    places.clear();
                }
                places.push(first..end);
            }
        }
        (fewest, places)
    }
}
