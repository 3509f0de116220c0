//! Extends a transcript when more of its source comes into the cut. A recogniser never hears the same twice, so the
//! words that were heard before stand.

use crate::{Phrase, Span, Transcript, Word};

/// Seconds between a phrase and new footage within which the phrase may go on there.
const PHRASE_REACH: f64 = 0.2;
/// Seconds between a word and new footage within which the word may have been cut off.
const WORD_REACH: f64 = 0.03;

impl Transcript {
    /// The parts to transcribe: what has a `voice` in the `used` footage and has not been heard, with the phrases that
    /// run into it for context. Both lists are in order.
    pub fn parts_to_hear(&self, used: &[Span], voice: &[Span]) -> Vec<Span> {
        let has_voice = |span: &Span| span.touching(voice, |it| *it).iter().any(|voice| voice.overlap(*span) > 0.0);
        let with_context = |span: Span| {
            let phrases = span.padded(PHRASE_REACH).touching(&self.phrases, |phrase| phrase.span);
            phrases.iter().map(|phrase| phrase.span).fold(span, Span::hull)
        };
        Span::merged(self.unheard(used).into_iter().filter(has_voice).map(with_context), 0.0)
    }

    /// Takes in what was `found` in these `parts`, as far as it lies in new footage. Of the earlier words, only one
    /// that the old edge cut off gives way, to the same word heard whole.
    pub fn add_heard(&mut self, parts: &[Span], found: Vec<Phrase>) {
        let new = self.unheard(parts);
        let borders_new = |span: Span| !span.padded(WORD_REACH).touching(&new, |it| *it).is_empty();
        let words = self.phrases.iter().flat_map(|phrase| &phrase.words);
        let cut_off: Vec<_> = words.map(|word| word.span).filter(|span| borders_new(*span)).collect();
        let is_new = |Word { span, .. }: &Word| {
            let completes_a_word = span.touching(&cut_off, |it| *it).iter().any(|old| span.contains(old.middle()));
            let mut near = span.touching(&new, |it| *it).iter();
            near.any(|new| new.contains(span.middle()) || completes_a_word && new.overlap(*span) > WORD_REACH)
        };
        let found: Vec<_> = found.iter().flat_map(|phrase| runs_of_words(phrase, is_new)).collect();
        let is_replaced = |Word { span, .. }: &Word| {
            let mut words = span.touching(&found, |phrase| phrase.span).iter().flat_map(|phrase| &phrase.words);
            borders_new(*span) && words.any(|word| word.span.contains(span.middle()))
        };
        self.phrases.iter_mut().for_each(|phrase| phrase.words.retain(|word| !is_replaced(word)));
        self.phrases.retain(|phrase| !phrase.words.is_empty());
        self.phrases.extend(found);
        self.join_overlapping_phrases();
        self.heard = Span::merged(self.heard.iter().chain(parts).copied(), 0.0);
    }

    fn unheard(&self, parts: &[Span]) -> Vec<Span> {
        parts.iter().flat_map(|part| part.without(part.touching(&self.heard, |it| *it).iter().copied())).collect()
    }

    fn join_overlapping_phrases(&mut self) {
        self.phrases.sort_by(|a, b| a.span.start.total_cmp(&b.span.start));
        self.phrases.dedup_by(|later, earlier| {
            let overlaps = later.span.overlap(earlier.span) > 1e-6;
            if overlaps {
                earlier.span = earlier.span.hull(later.span);
                earlier.words.append(&mut later.words);
                earlier.words.sort_by(|a, b| a.span.middle().total_cmp(&b.span.middle()));
            }
            overlaps
        });
    }
}

/// The phrase whole, or else a phrase for each run of the words that are kept.
fn runs_of_words(phrase: &Phrase, is_kept: impl Fn(&Word) -> bool) -> Vec<Phrase> {
    let part = |words: &[Word]| {
        let own = words[0].span.hull(words[words.len() - 1].span);
        let span = if words.len() == phrase.words.len() { phrase.span } else { own };
        Phrase { span, language: phrase.language.clone(), words: words.to_vec() }
    };
    phrase.words.split(|word| !is_kept(word)).filter(|words| !words.is_empty()).map(part).collect()
}
