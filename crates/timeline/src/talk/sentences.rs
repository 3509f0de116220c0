//! Where the talk's sentences begin and end.

use std::ops::Range;

use super::SequenceSpeech;
use crate::language::{Closure, LISTS, bare, closure};

/// Whisper leaves out full stops, so a pause of these seconds ends a sentence that does not plainly go on...
const FINAL_PAUSE: f64 = 0.7;
/// ...and one this long ends any line.
const BREAKING_PAUSE: f64 = 3.0;
const LONGEST_SENTENCE: f64 = 25.0;

impl SequenceSpeech<'_> {
    /// Each is a range of words that follow each other in one source. Speech that runs on is split at its best pause.
    pub(crate) fn sentences(&self) -> Vec<Range<usize>> {
        let is_break = |index: &usize| {
            let (earlier, later) = (&self.words[index - 1], &self.words[*index]);
            let skipped = later.in_source.start - earlier.in_source.end;
            earlier.source != later.source || !(-0.01..BREAKING_PAUSE).contains(&skipped) || self.is_finished_at(*index)
        };
        let (mut sentences, mut start) = (Vec::new(), 0);
        for end in (1..self.words.len()).filter(is_break).chain([self.words.len()]) {
            while start < end {
                let latest = self.words[start].in_source.start + LONGEST_SENTENCE;
                let fitting = self.words[start..end].partition_point(|word| word.in_source.end <= latest).max(1);
                let rank =
                    |index: &usize| (closure(self.words[index - 1].text), (self.pause_before(*index) * 100.0) as i64);
                let best = (start + fitting.div_ceil(4)..=start + fitting).max_by_key(rank);
                let split = best.filter(|_| start + fitting < end).unwrap_or(end);
                sentences.push(std::mem::replace(&mut start, split)..split);
            }
        }
        sentences
    }

    /// Whether a sentence has ended before this word.
    pub(crate) fn is_finished_at(&self, index: usize) -> bool {
        let (Some(earlier), Some(later)) = (index.checked_sub(1), self.words.get(index)) else { return true };
        let last = self.words[earlier].text;
        let goes_on = later.text.starts_with(char::is_lowercase) || LISTS.leading.contains(&bare(last));
        closure(last) == Closure::Sentence || (self.pause_before(index) >= FINAL_PAUSE && !goes_on)
    }
}
