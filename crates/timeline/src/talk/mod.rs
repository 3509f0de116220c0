//! What is said on a sequence, and the cuts that are made by it.

mod edited;
mod mentions;
mod numerals;
mod quotes;
mod sentences;
mod slivers;
mod spoken;
pub(crate) mod tokens;
mod transcript;

use std::ops::Range;

use crate::{Cut, Phrase, RemovalKind, Sequence, Span, join_words};
pub use edited::{Applied, IgnoreReason, Ignored};
pub use mentions::Mention;
pub use quotes::{LONGEST_QUOTE, QuoteNotFound};
pub use spoken::SpokenSentence;
pub use transcript::{EditedTranscript, Heading};

/// Stands for a hesitation that was heard but not spelt.
pub const UNWRITTEN: &str = "…";

/// A cut leaves these seconds after speech and before it. Together they make a natural pause.
pub(crate) const AFTER_SPEECH: f64 = 0.17;
pub(crate) const BEFORE_SPEECH: f64 = 0.12;
/// A longer stretch between words is footage in its own right, and does not go with them.
const LONGEST_PAUSE: f64 = 1.5;
/// A word is on the sequence if this much of it is, or half. Its span may take in a pause or a hesitation.
const LEAST_HEARD: f64 = 0.15;

/// The words on a sequence, in the order in which they play.
#[derive(Debug)]
pub struct SequenceSpeech<'a> {
    pub(crate) sequence: &'a Sequence,
    pub(crate) words: Vec<PlacedWord<'a>>,
    seconds: f64,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct PlacedWord<'a> {
    pub(crate) text: &'a str,
    pub(crate) language: &'a str,
    /// When it is said on the sequence.
    pub(crate) span: Span,
    pub(crate) source: usize,
    pub(crate) in_source: Span,
}

/// Words that follow each other on the sequence.
#[derive(Debug, Clone, PartialEq)]
pub struct Passage {
    pub source: usize,
    /// When it is said in that source.
    pub span: Span,
    pub text: String,
    words: Range<usize>,
}

impl Sequence {
    /// The parts of each source to listen to. Removals do not change them, so one transcript serves a series of edits.
    pub fn heard(&self) -> Vec<Vec<Span>> {
        let mut heard = vec![Vec::new(); self.sources.len()];
        for clip in self.clips.iter().chain(self.removals.iter().map(|removal| &removal.clip)) {
            heard[clip.source].push(clip.span(self.format.rate));
        }
        heard.into_iter().map(|spans| Span::merged(spans, 0.0)).collect()
    }
}

impl<'a> SequenceSpeech<'a> {
    /// `speech` is what is said in each source.
    pub fn on(sequence: &'a Sequence, speech: &'a [Vec<Phrase>]) -> Self {
        let (rate, mut words) = (sequence.format.rate, Vec::<PlacedWord<'a>>::new());
        for placed in sequence.placed() {
            let (source, used) = (placed.clip.source, placed.clip.span(rate));
            let phrases = speech.get(source).map_or(&[][..], Vec::as_slice);
            let later = &phrases[phrases.partition_point(|phrase| phrase.span.end <= used.start)..];
            for phrase in later.iter().take_while(|phrase| phrase.span.start < used.end) {
                for word in &phrase.words {
                    let is_heard = |part: &Span| part.length() >= LEAST_HEARD.min(word.span.length() / 2.0);
                    let Some(part) = word.span.intersection(used).filter(is_heard) else { continue };
                    let (span, in_source) = (placed.when(part, rate), word.span);
                    match words.last_mut().filter(|last| (last.source, last.in_source) == (source, in_source)) {
                        Some(split) => split.span.end = span.end,
                        None => words.push(PlacedWord {
                            text: &word.text,
                            language: &phrase.language,
                            span,
                            source,
                            in_source,
                        }),
                    }
                }
            }
        }
        Self { sequence, words, seconds: sequence.seconds() }
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The cuts that leave the passages to `keep`, or everything if there are none, less those to `remove`.
    pub fn cuts(&self, keep: &[Passage], remove: &[Passage]) -> Vec<Cut> {
        let kept = self.runs(keep).into_iter().map(|run| self.with_margins(run));
        let others = if keep.is_empty() { Vec::new() } else { Span::new(0.0, self.seconds).without(kept) };
        let removed = self.runs(remove).into_iter().map(|run| self.with_pauses(run));
        self.cuts_of(others.into_iter().chain(removed))
    }

    /// The quiet before this word, back to the word before or the start. One past the last word, that to the end.
    pub(crate) fn gap_before(&self, index: usize) -> Span {
        let start = index.checked_sub(1).map_or(0.0, |earlier| self.words[earlier].span.end);
        Span::new(start, self.words.get(index).map_or(self.seconds, |word| word.span.start).max(start))
    }

    /// The seconds of quiet before this word. They are endless before the first word and after the last.
    pub(crate) fn pause_before(&self, index: usize) -> f64 {
        if (1..self.words.len()).contains(&index) { self.gap_before(index).length() } else { f64::INFINITY }
    }

    /// What stays when these words alone do.
    pub(crate) fn with_margins(&self, words: Range<usize>) -> Span {
        let (before, after) = (self.gap_before(words.start), self.gap_before(words.end));
        Span::new(
            before.end - BEFORE_SPEECH.min(before.length() / 2.0),
            after.start + AFTER_SPEECH.min(after.length() / 2.0),
        )
    }

    /// What goes when these words do: also the pauses around them, but for the length of one.
    pub(crate) fn with_pauses(&self, words: Range<usize>) -> Span {
        let (before, after) = (self.gap_before(words.start), self.gap_before(words.end));
        // Voice edges are not exact, so a little of each pause goes in any case.
        let spare =
            |gap: Span| if gap.length() > LONGEST_PAUSE { 0.0 } else { (gap.length() - 0.05).max(gap.length() / 2.0) };
        let (most_before, most_after) = (spare(before), spare(after));
        // Where one side has no pause to give, the other gives more.
        let left_before = (AFTER_SPEECH + BEFORE_SPEECH - most_after).clamp(AFTER_SPEECH, 0.2).min(most_before);
        let left_after = (AFTER_SPEECH + BEFORE_SPEECH - most_before).clamp(BEFORE_SPEECH, 0.2).min(most_after);
        let start = match words.start {
            _ if before.length() > LONGEST_PAUSE => before.end - BEFORE_SPEECH,
            0 => 0.0,
            _ => before.start + left_before,
        };
        let end = match words.end {
            _ if after.length() > LONGEST_PAUSE => after.start + AFTER_SPEECH,
            end if end == self.words.len() => self.seconds,
            _ => after.end - left_after,
        };
        Span::new(start, end)
    }

    /// The words that play in this span of the sequence.
    pub(crate) fn within(&self, span: Span) -> Range<usize> {
        let index = |time: f64| self.words.partition_point(|word| word.span.middle() < time);
        index(span.start)..index(span.end.max(span.start))
    }

    pub(crate) fn text(&self, words: Range<usize>) -> String {
        join_words(self.words[words].iter().map(|word| word.text))
    }

    /// `None` if it would not take a frame.
    fn cut(&self, span: Span, kind: RemovalKind) -> Option<Cut> {
        let rate = self.sequence.format.rate;
        let frames = rate.frame_at(span.start)..rate.frame_at(span.end);
        let text = if kind == RemovalKind::Silence { String::new() } else { self.text(self.within(span)) };
        (!frames.is_empty()).then_some(Cut { frames, kind, text })
    }

    fn cuts_of(&self, spans: impl Iterator<Item = Span>) -> Vec<Cut> {
        let cuts = Span::merged(spans, 0.0).into_iter().map(|span| (span, RemovalKind::Words));
        let mut cuts = self.cuts_without_slivers(cuts.collect());
        // Two cuts with only a sliver between them are one removal.
        cuts.dedup_by(|later, earlier| {
            let meets = earlier.frames.end == later.frames.start;
            if meets {
                earlier.frames.end = later.frames.end;
                earlier.text = join_words(
                    [&earlier.text, &later.text].map(String::as_str).into_iter().filter(|it| !it.is_empty()),
                );
            }
            meets
        });
        cuts
    }

    fn passage(&self, words: Range<usize>) -> Passage {
        let first = &self.words[words.start];
        let own = self.words[words.clone()].iter().filter(|word| word.source == first.source);
        let end = own.fold(first.in_source.end, |end, word| end.max(word.in_source.end));
        Passage {
            source: first.source,
            span: Span::new(first.in_source.start, end),
            text: self.text(words.clone()),
            words,
        }
    }

    fn runs(&self, passages: &[Passage]) -> Vec<Range<usize>> {
        let mut is_chosen = vec![false; self.words.len()];
        passages.iter().for_each(|passage| is_chosen[passage.words.clone()].fill(true));
        runs_of(&is_chosen)
    }
}

/// The longest ranges in which all values are true.
pub(crate) fn runs_of(values: &[bool]) -> Vec<Range<usize>> {
    let mut end = 0;
    let runs = values.chunk_by(|a, b| a == b).filter_map(|run| {
        end += run.len();
        run[0].then_some(end - run.len()..end)
    });
    runs.collect()
}
