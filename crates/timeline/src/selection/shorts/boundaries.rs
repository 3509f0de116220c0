//! The places where a short may begin or end: between sentences, and anywhere in wordless footage.

use std::ops::Range;

use super::{EXCITING, Search, whole_words_of};
use crate::Span;
use crate::language::{LISTS, bare};
use crate::selection::meaning::Meaning;
use crate::talk::{AFTER_SPEECH, BEFORE_SPEECH};

/// A longer stretch between words is something to look at, and a short may begin or end within it.
const LONGEST_PAUSE: f64 = 3.0;
const LONGEST_REACTION: f64 = 2.5;

/// A place where one short may end and another begin.
#[derive(Debug, Default)]
pub(super) struct Boundary {
    /// When the one would end, and the other start.
    pub(super) end: i64,
    pub(super) start: i64,
    /// What each would gain by that, in a score of about 1.
    pub(super) closing: f64,
    pub(super) opening: f64,
    /// Whether it would end in the middle of a thought, and start there.
    pub(super) breaks_off: bool,
    pub(super) dangles: bool,
    pub(super) has_reaction: bool,
    /// From 0 to 1: how surely the topic changes here, and the sum of that over the places before it.
    pub(super) topic_change: f64,
    pub(super) topics_before: f64,
}

impl Search<'_> {
    pub(super) fn boundaries(&self) -> Vec<Boundary> {
        let (talk, rate, mut boundaries) = (self.talk, self.talk.sequence.format.rate, Vec::new());
        let mut topics_before = 0.0;
        for index in 0..=self.sentences.len() {
            let (earlier, later) = (index.checked_sub(1).map(|it| &self.sentences[it]), self.sentences.get(index));
            let word = later.map_or(talk.words.len(), |(words, _)| words.start);
            let (gap, is_finished) = (talk.gap_before(word), talk.is_finished_at(word));
            // Keep the laugh.
            let lively = |seconds: &f64| self.means(Span::new(-0.5, 0.0).shifted(gap.start + seconds)).1 >= EXCITING;
            let halves = (1..).map(|count| f64::from(count) * 0.5);
            let reaction =
                halves.take_while(|it| *it <= LONGEST_REACTION.min(gap.length() - 0.2)).take_while(lively).last();
            let end = earlier.map_or(0.0, |_| gap.start + reaction.unwrap_or(AFTER_SPEECH.min(gap.length() / 2.0)));
            let start = later.map_or(gap.end, |_| gap.end - BEFORE_SPEECH.min(gap.length() / 2.0));
            // A long pause is where a subject changes, and with none the cut is heard.
            let pause = 0.1 * talk.pause_before(word).min(1.5) - 0.15 * f64::from(talk.pause_before(word) < 0.1);
            let (opening, dangles) = later.map_or((0.0, false), |(words, meaning)| self.opening(words, meaning));
            let asks = earlier.is_some_and(|(words, _)| talk.words[words.end - 1].text.contains(['?', '？']));
            let concludes = earlier.is_some_and(|(_, meaning)| meaning.concludes) || reaction.is_some();
            // A recording starts and ends with a topic, though often with a greeting too.
            let topic_change = match self.topic_changes.get(index) {
                Some(_) if earlier.is_none() != later.is_none() && self.topic_changes.len() > 1 => 0.5,
                change => change.copied().unwrap_or(0.0),
            };
            let boundary = Boundary {
                end: rate.frame_at(end),
                start: rate.frame_at(start),
                closing: pause + 0.15 * f64::from(concludes) - 0.2 * f64::from(asks) - 0.05 * f64::from(dangles),
                opening: pause + opening,
                breaks_off: !is_finished,
                dangles: dangles || !is_finished,
                has_reaction: reaction.is_some(),
                topic_change,
                topics_before,
            };
            topics_before += topic_change;
            if gap.length() <= LONGEST_PAUSE && !talk.is_empty() {
                boundaries.push(boundary);
                continue;
            }
            let stride = (self.lengths.end - self.lengths.start).min(self.lengths.start / 15).max(1) as usize;
            let stride = if self.lengths.end - self.lengths.start < rate.frame_at(0.5) {
                self.lengths.start as usize
            } else {
                stride
            };
            let first = if earlier.is_some() {
                Boundary { start: boundary.end, opening: 0.0, dangles: false, ..boundary }
            } else {
                Boundary::default()
            };
            let last =
                Boundary { end: boundary.start, closing: 0.0, breaks_off: false, has_reaction: false, ..boundary };
            let wordless = |frame| Boundary { end: frame, start: frame, topics_before, ..Boundary::default() };
            let between = (first.end..last.start).step_by(stride).skip(1);
            boundaries.push(first);
            boundaries.extend(between.map(wordless));
            boundaries.push(if later.is_some() { last } else { Boundary { opening: 0.0, ..last } });
        }
        boundaries
    }

    /// What a short gains by opening on this sentence, and whether it then leans on what came before.
    fn opening(&self, words: &Range<usize>, meaning: &Meaning) -> (f64, bool) {
        let whole: Vec<_> = whole_words_of(self.talk, words).iter().map(|word| bare(&word.text)).collect();
        let first = whole.iter().find(|word| !LISTS.fillers.contains(word)).unwrap_or(&whole[0]);
        let asks = self.talk.words[words.end - 1].text.contains(['?', '？']);
        let dangles = LISTS.dangling.contains(first) || (LISTS.auxiliaries.contains(first) && !asks);
        let leans = LISTS.pointing_back.contains(first) || *first != whole[0];
        (0.15 * f64::from(meaning.opens) - 0.15 * f64::from(leans), dangles && words.start > 0)
    }
}
