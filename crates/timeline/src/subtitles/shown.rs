//! Subtitles without what was cut out, for a file that goes to other people.

use super::sentences::{GLIMPSE, SLIGHT_CUT};
use super::words::spread;
use super::{Captions, Dialogue};
use crate::{Phrase, Span, Timeline};

impl Timeline {
    /// They give the same cues as its own, and hold no other words.
    pub fn shown_subtitles(&self) -> Option<Captions> {
        let mut captions = Captions { translations: Dialogue::translations_shown(self), ..self.subtitles.clone()? };
        for source in 0..captions.speech.len() {
            let is_written = captions.is_written(source);
            let used = Span::merged(self.used_of(source), if is_written { SLIGHT_CUT } else { 0.0 });
            let near = |span: Span| {
                let later = &used[used.partition_point(|used| used.end < span.start)..];
                later.iter().take_while(move |used| used.start <= span.end)
            };
            let is_shown = |word: Span| {
                near(word).any(|used| used.contains(word.middle()) || is_written && used.overlap(word) >= GLIMPSE)
            };
            captions.speech[source].retain_mut(|Phrase { words, .. }| {
                words.retain(|word| is_shown(word.span));
                !words.is_empty()
            });
            let shown_of = |spans: &[Span]| {
                let parts = spans.iter().flat_map(|span| near(*span).filter_map(|used| used.intersection(*span)));
                parts.collect::<Vec<_>>()
            };
            let words = captions.speech[source].iter().flat_map(|phrase| &phrase.words);
            let voice = Span::merged(words.map(|word| word.span), 1e-6);
            for mend in captions.mends.iter_mut().filter(|mend| mend.source == source) {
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
            if let Some(origin) = captions.origins.get_mut(source) {
                origin.heard = shown_of(&origin.heard);
                origin.excerpt = is_written.then(|| origin.excerpt.as_deref().map_or(used.clone(), shown_of));
            }
        }
        captions.mends.retain(|mend| !mend.spans.is_empty());
        Some(captions)
    }
}
