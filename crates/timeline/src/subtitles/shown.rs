//! Subtitles without what was cut out, for a file that goes to other people.

use super::Dialogue;
use super::sentences::{GLIMPSE, SLIGHT_CUT};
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
            let near = |span: Span| {
                let later = &used[used.partition_point(|used| used.end < span.start)..];
                later.iter().take_while(move |used| used.start <= span.end)
            };
            let is_shown = |word: Span| {
                near(word).any(|used| used.contains(word.middle()) || is_written && used.overlap(word) >= GLIMPSE)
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
            for mend in &mut transcript.edits {
                let mut words = spread(&mend.text, &mend.spans);
                if words.iter().all(|word| is_shown(word.span)) {
                    continue;
                }
                // Spread over just the voice that is left, each of the words that are left is shown.
                let voiced = |span: Span| voice.iter().filter_map(move |voice| voice.intersection(span));
                mend.spans = shown_of(&mend.spans).into_iter().flat_map(voiced).collect();
                words.retain(|word| mend.spans.iter().any(|span| span.contains(word.span.middle())));
                mend.text = words.into_iter().map(|word| word.text).collect::<String>().trim_end().to_owned();
            }
            // What comes back into the cut is then listened to, or read, again.
            transcript.heard = shown_of(&transcript.heard);
            transcript.excerpt = is_written.then(|| transcript.excerpt.as_deref().map_or(used.clone(), shown_of));
            transcript.edits.retain(|edit| !edit.spans.is_empty());
            self.sources_mut()[source].transcript = transcript;
        }
    }
}
