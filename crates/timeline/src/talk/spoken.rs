//! A sequence's sentences as a list to strike from.

use serde::{Deserialize, Serialize};

use super::{PlacedWord, SequenceSpeech};
use crate::{Cut, Phrase, Sequence, Span, Word};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SpokenSentence {
    /// When it is said on the sequence.
    #[serde(flatten)]
    pub span: Span,
    pub text: String,
    pub source: usize,
    pub in_source: Span,
}

impl SequenceSpeech<'_> {
    pub fn spoken(&self) -> Vec<SpokenSentence> {
        let spoken = |words: std::ops::Range<usize>| {
            let (first, last) = (self.words[words.start], self.words[words.end - 1]);
            SpokenSentence {
                span: Span::new(first.span.start, last.span.end),
                text: self.text(words),
                source: first.source,
                in_source: Span::new(first.in_source.start, last.in_source.end),
            }
        };
        self.sentences().into_iter().map(spoken).collect()
    }
}

impl Sequence {
    /// The sentences of an earlier revision that are still heard, where they now are.
    pub fn still_spoken(&self, earlier: &[SpokenSentence]) -> Vec<SpokenSentence> {
        let mut speech: Vec<Vec<Phrase>> = vec![Vec::new(); self.sources.len()];
        for SpokenSentence { text, source, in_source, .. } in earlier.iter().filter(|it| it.source < self.sources.len())
        {
            let words = vec![Word { text: text.clone(), span: *in_source }];
            speech[*source].push(Phrase { span: *in_source, language: String::new(), words });
        }
        speech.iter_mut().for_each(|phrases| phrases.sort_by(|a, b| a.span.start.total_cmp(&b.span.start)));
        let spoken = |PlacedWord { text, span, source, in_source, .. }| SpokenSentence {
            span,
            text: text.to_owned(),
            source,
            in_source,
        };
        SequenceSpeech::on(self, &speech).words.into_iter().map(spoken).collect()
    }

    /// The cut that takes the sentence being said at this second, and leaves one natural pause. Other clips lose
    /// nothing.
    pub fn cut_of_sentence(&self, sentences: &[SpokenSentence], at: f64) -> Option<Cut> {
        let index = sentences.iter().position(|sentence| sentence.span.contains(at))?;
        let words = sentences.iter().map(|SpokenSentence { span, text, source, in_source }| PlacedWord {
            text,
            language: "",
            span: *span,
            source: *source,
            in_source: *in_source,
        });
        let talk = SequenceSpeech { sequence: self, words: words.collect(), seconds: self.seconds() };
        let (rate, said) = (self.format.rate, sentences[index].span);
        let clips = self.placed().map(|placed| placed.when(placed.clip.span(rate), rate));
        let own = clips.filter(|clip| clip.overlap(said) > 1e-6).reduce(|a, b| Span::new(a.start, b.end))?;
        talk.cuts_of(std::iter::once(talk.with_pauses(index..index + 1).intersection(own)?)).pop()
    }
}
