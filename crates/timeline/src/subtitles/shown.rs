//! Subtitles without what was cut out, for a file that goes to other people.

use super::Dialogue;
use super::sentences::{LEAST_SHOWN, SLIGHT_CUT};
use super::words::spread;
use crate::{Phrase, Sequence, Span, Transcript};

impl Sequence {
    /// Leaves the transcripts the words that its subtitles show, which then give the same cues.
    pub fn forget_unshown_words(&mut self) {
        let translations = Dialogue::translations_shown(self);
        for source in 0..self.sources.len() {
            let mut transcript = std::mem::take(&mut self.sources_mut()[source].transcript);
            if self.subtitles().is_none() {
                continue;
            }
            let own = translations.iter().filter(|(of, _)| *of == source).map(|(_, translation)| translation.clone());
            transcript = Transcript { translations: own.collect(), ..transcript };
            let is_written = transcript.file.is_some();
            let used = Span::merged(self.used_of(source), if is_written { SLIGHT_CUT } else { 0.0 });
            let near = |span: Span| span.touching(&used, |other| *other).iter();
            let is_shown = |word: Span| {
                near(word).any(|used| used.contains(word.middle()) || is_written && used.overlap(word) >= LEAST_SHOWN)
            };
            transcript.phrases.retain_mut(|Phrase { words, .. }| {
                words.retain(|word| is_shown(word.span));
                !words.is_empty()
            });
            let shown_of = |spans: &[Span]| {
                let parts = spans.iter().flat_map(|span| near(*span).filter_map(|used| used.intersection(*span)));
                parts.collect::<Vec<_>>()
            };
            let words = transcript.phrases.iter().flat_map(|phrase| &phrase.words);
            let voice = Span::merged(words.map(|word| word.span), 1e-6);
            for edit in &mut transcript.edits {
                let mut words = spread(&edit.text, &edit.spans);
                if words.iter().all(|word| is_shown(word.span)) {
                    continue;
                }
                // Spread over just the voice that is left, each of the words that are left is shown.
                let voiced = |span: Span| {
                    span.touching(&voice, |other| *other).iter().filter_map(move |voice| voice.intersection(span))
                };
                edit.spans = shown_of(&edit.spans).into_iter().flat_map(voiced).collect();
                words.retain(|word| edit.spans.iter().any(|span| span.contains(word.span.middle())));
                edit.text = words.into_iter().map(|word| word.text).collect::<String>().trim_end().to_owned();
            }
            // What comes back into the cut is then listened to, or read, again.
            transcript.heard = shown_of(&transcript.heard);
            transcript.excerpt = is_written.then(|| transcript.excerpt.as_deref().map_or(used.clone(), shown_of));
            transcript.edits.retain(|edit| !edit.spans.is_empty());
            self.sources_mut()[source].transcript = transcript;
        }
    }
}
