//! Where a quote or a topic comes up, and the cuts that keep or remove it.

use std::ops::Range;

use super::{Passage, SequenceSpeech, SpokenSentence};
use crate::{Cut, RemovalKind, Span};

/// The fit from which a sentence is about a topic.
const LEAST_FIT: f32 = 0.18;
/// Shares of the best fit: what a stretch needs at its peak, and at its edges.
const PEAK: f32 = 0.55;
const EDGE: f32 = 0.35;

/// A stretch of one source in which a subject comes up.
pub struct Mention {
    pub source: usize,
    pub span: Span,
    /// A quote's words, or a topic's sentences.
    pub parts: Vec<(String, Span)>,
}

impl Mention {
    /// `fits` tells how near each sentence is to the topic.
    pub fn of_topic(sentences: &[SpokenSentence], fits: &[f32]) -> Vec<Self> {
        let runs_on =
            |a: &SpokenSentence, b: &SpokenSentence| a.source == b.source && a.in_source.start < b.in_source.start;
        let mention = |said: &[SpokenSentence]| Self {
            source: said[0].source,
            span: Span::new(said[0].in_source.start, said[said.len() - 1].in_source.end),
            parts: said.iter().map(|sentence| (sentence.text.clone(), sentence.in_source)).collect(),
        };
        stretches(fits).into_iter().flat_map(|it| sentences[it].chunk_by(runs_on)).map(mention).collect()
    }

    fn passages_in(&self, talk: &SequenceSpeech<'_>) -> Vec<Passage> {
        let is_here =
            |passage: &Passage, span: Span| passage.source == self.source && span.contains(passage.span.middle());
        let found = self.parts.iter().map(|(text, span)| (talk.find(text).unwrap_or_default(), *span));
        found.flat_map(|(all, span)| all.into_iter().filter(move |passage| is_here(passage, span))).collect()
    }
}

impl SequenceSpeech<'_> {
    /// The cuts that leave `keep`, or everything if that is empty, less `remove`.
    pub fn cuts_for(&self, keep: &[Mention], remove: &[Mention]) -> Vec<Cut> {
        let [kept, removed] =
            [keep, remove].map(|all| all.iter().flat_map(|it| it.passages_in(self)).collect::<Vec<_>>());
        match kept.is_empty() && !keep.is_empty() {
            // A short that has none of what is to be kept goes.
            true => vec![Cut { frames: 0..self.sequence.frames(), kind: RemovalKind::Words, text: String::new() }],
            false => self.cuts(&kept, &removed),
        }
    }
}

/// The runs of sentences that fit. One that does not, such as "It was so good", stays between two that do.
fn stretches(fits: &[f32]) -> Vec<Range<usize>> {
    let best = fits.iter().copied().fold(0.0, f32::max);
    let mut runs: Vec<Range<usize>> = Vec::new();
    for index in (0..fits.len()).filter(|index| fits[*index] >= EDGE * best) {
        match runs.last_mut().filter(|run| index <= run.end + 1) {
            Some(run) => run.end = index + 1,
            None => runs.push(index..index + 1),
        }
    }
    runs.retain(|run| fits[run.clone()].iter().any(|fit| *fit >= (PEAK * best).max(LEAST_FIT)));
    runs
}

#[test]
fn a_stretch_bridges_one_sentence_and_needs_a_peak() {
    assert_eq!(stretches(&[0.0, 0.5, 0.1, 0.3, 0.0, 0.05, 0.25, 0.0, 0.0, 0.45]), [1..4, 9..10]);
    assert!(stretches(&[0.0, 0.15, 0.1]).is_empty());
}
