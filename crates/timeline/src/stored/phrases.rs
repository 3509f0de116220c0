//! Phrases packed into two strings. As JSON objects, the words of a long recording take a hundred times the memory.

use base64::prelude::{BASE64_STANDARD, Engine};
use clipwright_messages::{Message, message};
use serde::{Deserialize, Serialize};

use crate::{Phrase, Span, Word};

const PHRASE_SEPARATOR: char = '\u{1e}';
const WORD_SEPARATOR: char = '\u{1f}';

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PackedPhrases {
    /// Each phrase's language and words. They stay text, so that masking finds what is private in them.
    text: String,
    /// The start and end of each phrase and then of each of its words, as little-endian doubles in base64.
    times: String,
}

impl PackedPhrases {
    pub(super) fn of(phrases: &[Phrase]) -> Self {
        let (mut text, mut times) = (String::new(), Vec::new());
        let mut add_span = |span: Span| times.extend([span.start, span.end].map(f64::to_le_bytes).as_flattened());
        for phrase in phrases {
            text.push_str(&phrase.language);
            add_span(phrase.span);
            for word in &phrase.words {
                text.push(WORD_SEPARATOR);
                text.push_str(&word.text.replace([PHRASE_SEPARATOR, WORD_SEPARATOR], " "));
                add_span(word.span);
            }
            text.push(PHRASE_SEPARATOR);
        }
        Self { text, times: BASE64_STANDARD.encode::<Vec<u8>>(times) }
    }

    pub(super) fn unpacked(&self) -> Result<Vec<Phrase>, Message> {
        let bytes = BASE64_STANDARD.decode(&self.times).map_err(|_| message!("stored.bad_times"))?;
        let mut times = bytes.as_chunks().0.iter().map(|bytes| f64::from_le_bytes(*bytes));
        let mut next_span = || Some(Span::new(times.next()?, times.next()?));
        let phrase = |packed: &str| {
            let mut parts = packed.split(WORD_SEPARATOR).map(str::to_owned);
            let (language, span) = (parts.next()?, next_span()?);
            let words: Option<Vec<_>> = parts.map(|text| Some(Word { text, span: next_span()? })).collect();
            Some(Phrase { span, language, words: words.filter(|words| !words.is_empty())? })
        };
        let phrases: Option<_> = self.text.split_terminator(PHRASE_SEPARATOR).map(phrase).collect();
        phrases.ok_or_else(|| message!("stored.bad_times"))
    }
}
