//! The stretches of speech that a clip could hold, and how well each stands alone.

use super::Footage;
use crate::language::{Closure, LISTS, bare, closure, whole_words};
use crate::{Span, Word};

/// A pause this long is a comfortable place to cut.
const GOOD_PAUSE: f64 = 0.4;
/// No clip runs through a pause this long, or twice this long within a sentence.
const LONG_PAUSE: f64 = 1.5;
/// Few sentences last more seconds than this.
const LONGEST_USUAL_SENTENCE: f64 = 25.0;

/// Consecutive phrases.
#[derive(Debug)]
pub(super) struct Thought<'a> {
    pub(super) span: Span,
    /// The time from the speech before it to the speech after it.
    pub(super) quiet: Span,
    /// Whole words.
    pub(super) words: Vec<Word>,
    pub(super) language: &'a str,
    /// Whether it starts and ends with a sentence.
    pub(super) is_whole: bool,
    /// What its edges lose, in seconds of perfect footage.
    pub(super) cost: f64,
}

/// Whisper sometimes leaves a whole recording unpunctuated, and then pauses are all there is to go by.
#[derive(Clone, Copy)]
enum Punctuation {
    Usual,
    Scarce,
}

/// Speech that is never cut into.
struct Utterance<'a> {
    span: Span,
    words: Vec<Word>,
    language: &'a str,
}

/// Every run of phrases that lasts up to `longest` seconds.
pub(super) fn list(footage: &Footage, longest: f64) -> impl Iterator<Item = Thought<'_>> {
    let units: Vec<Utterance<'_>> = (footage.phrases.iter())
        .flat_map(|phrase| {
            split(
                Utterance { span: phrase.span, words: whole_words(&phrase.words), language: &phrase.language },
                longest,
            )
        })
        .collect();
    let marks = Punctuation::of(&units);
    (0..units.len()).flat_map(move |first| {
        let reachable = (first..units.len()).take_while(|last| {
            let is_joined = *last == first || {
                let (earlier, later) = (&units[last - 1], &units[*last]);
                let is_finished = marks.closure_between(Some(earlier), Some(later)) == Closure::Sentence;
                later.span.start - earlier.span.end < if is_finished { LONG_PAUSE } else { 2.0 * LONG_PAUSE }
            };
            is_joined && units[*last].span.end - units[first].span.start <= longest
        });
        reachable.map(|last| thought(&units, first, last, marks)).collect::<Vec<_>>()
    })
}

fn thought<'a>(units: &[Utterance<'a>], first: usize, last: usize, marks: Punctuation) -> Thought<'a> {
    let span = Span::new(units[first].span.start, units[last].span.end);
    let before = first.checked_sub(1).map(|index| &units[index]);
    let quiet = Span::new(
        before.map_or(f64::NEG_INFINITY, |unit| unit.span.end),
        units.get(last + 1).map_or(f64::INFINITY, |unit| unit.span.start),
    );
    let words: Vec<_> = units[first..=last].iter().flat_map(|unit| unit.words.clone()).collect();
    let (pause_before, pause_after) = (span.start - quiet.start, quiet.end - span.end);
    let (opening, ending) =
        (marks.closure_between(before, units.get(first)), marks.closure_between(units.get(last), units.get(last + 1)));
    let edge_cost = |closure, pause: f64| {
        let unfinished = match closure {
            Closure::Sentence => 0.0,
            Closure::Clause => 4.0,
            Closure::Nothing => 7.0,
        };
        unfinished + 5.0 * (1.0 - pause / GOOD_PAUSE).max(0.0)
    };
    let first_word = words.first().map(|word| bare(&word.text)).unwrap_or_default();
    let first_sentence =
        words.split_inclusive(|word| closure(&word.text) == Closure::Sentence).next().unwrap_or_default();
    let is_question = first_sentence.last().is_some_and(|word| word.text.contains(['?', '？']));
    let lacks_its_subject = LISTS.auxiliaries.contains(&first_word) && !is_question;
    let is_punctuated = words.last().is_some_and(|word| closure(&word.text) == Closure::Sentence);
    let leaning = 8.0 * f64::from(LISTS.dangling.contains(&first_word) || lacks_its_subject)
        + 3.0 * f64::from(words.len() < 3)
        + 0.6 * f64::from(LISTS.pointing_back.contains(&first_word))
        + f64::from(LISTS.fillers.contains(&first_word));
    Thought {
        span,
        quiet,
        words,
        language: units[first].language,
        is_whole: opening == Closure::Sentence && is_punctuated && leaning < 1.0,
        cost: edge_cost(opening, pause_before) + edge_cost(ending, pause_after) + leaning,
    }
}

impl Punctuation {
    fn of(units: &[Utterance<'_>]) -> Self {
        let words = units.iter().flat_map(|unit| &unit.words);
        let sentences = words.filter(|word| closure(&word.text) == Closure::Sentence).count();
        let seconds: f64 = units.iter().map(|unit| unit.span.length()).sum();
        if seconds > LONGEST_USUAL_SENTENCE * sentences as f64 { Self::Scarce } else { Self::Usual }
    }

    /// How finished the speech is where one unit gives way to the next. `None` is the edge of the recording.
    fn closure_between(self, earlier: Option<&Utterance<'_>>, later: Option<&Utterance<'_>>) -> Closure {
        let Some(word) = earlier.and_then(|unit| unit.words.last()) else { return Closure::Sentence };
        let pause = earlier.zip(later).map_or(f64::INFINITY, |(earlier, later)| later.span.start - earlier.span.end);
        let next = later.and_then(|unit| unit.words.first());
        let goes_on = next.is_some_and(|next| next.text.starts_with(char::is_lowercase));
        match (closure(&word.text), self) {
            (Closure::Nothing, _) if LISTS.leading.contains(&bare(&word.text)) => Closure::Nothing,
            (_, Self::Scarce) if pause >= GOOD_PAUSE => Closure::Sentence,
            (Closure::Nothing, Self::Usual) if pause >= GOOD_PAUSE && !goes_on => Closure::Clause,
            (marked, _) => marked,
        }
    }
}

/// Speech that runs on without a pause can only be cut between words: at its strongest punctuation, near the middle.
fn split(mut unit: Utterance<'_>, longest: f64) -> Vec<Utterance<'_>> {
    let rank = |at: &usize| {
        let word = &unit.words[at - 1];
        (closure(&word.text), -((word.span.end - unit.span.middle()).abs() * 1000.0) as i64)
    };
    let Some(at) = (1..unit.words.len()).max_by_key(rank).filter(|_| unit.span.length() > longest * 0.6) else {
        return vec![unit];
    };
    let words = unit.words.split_off(at);
    let later = Utterance { span: Span::new(words[0].span.start, unit.span.end), words, language: unit.language };
    unit.span.end = unit.words[at - 1].span.end.min(later.span.start);
    [unit, later].into_iter().flat_map(|half| split(half, longest)).collect()
}
