//! A server's `verbose_json`. Its segments have the punctuation, and its words, if it gives any, have the times.

use clipwright_timeline::subtitles::{language_code, language_of};
use clipwright_timeline::{Span, is_wide};
use serde::{Deserialize, Serialize};

use crate::speech::lexicon::{has_stock_phrase, normalised};
use crate::speech::words::{self, RecognisedWord};
use clipwright_inference::whisper::Token;

/// How many letters of the words may be missing from the text.
const LOOK_AHEAD: usize = 12;
/// A stock phrase that is said more slowly than this, in letters a second, was written over music or noise.
const SLOWEST_STOCK_PHRASE: f64 = 3.0;
/// A Chinese character or a digit takes as long to say as this many letters.
const SYLLABLE: f64 = 3.0;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Answer {
    text: String,
    /// The language, as a code or an English name.
    pub(super) language: Option<String>,
    segments: Option<Vec<Segment>>,
    words: Option<Vec<TimedWord>>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
struct Segment {
    #[serde(flatten)]
    span: Span,
    text: String,
    no_speech_prob: Option<f64>,
    avg_logprob: Option<f64>,
    words: Option<Vec<TimedWord>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct TimedWord {
    word: String,
    start: Option<f64>,
    end: Option<f64>,
}

impl Answer {
    /// `voiced` is where there is a voice in the sound that was sent.
    pub(super) fn words(&self, voiced: &[Span]) -> Vec<RecognisedWord> {
        let whole = Span::new(0.0, voiced.last().map_or(0.0, |last| last.end));
        let alone = [Segment { span: whole, text: self.text.clone(), ..Segment::default() }];
        let segments = self.segments.as_deref().filter(|segments| !segments.is_empty()).unwrap_or(&alone);
        let words = self.words.as_ref().filter(|words| !words.is_empty());
        let nested = segments.iter().filter(|_| words.is_none()).flat_map(|segment| &segment.words);
        let timed: Vec<_> = words.into_iter().chain(nested).flatten().flat_map(TimedWord::letters).collect();
        let (mut timed, mut tokens, mut now) = (&timed[..], Vec::new(), 0.0_f64);
        for segment in segments {
            let voice: Vec<_> = voiced.iter().filter_map(|span| span.intersection(segment.span)).collect();
            let (total, mut done, start) = (weight(&segment.text), 0.0, tokens.len());
            for symbol in [' '].into_iter().chain(segment.text.chars()) {
                if let Some(letter) = normalised(&symbol.to_string()).chars().next() {
                    done += weight(&symbol.to_string());
                    match timed.iter().take(LOOK_AHEAD).position(|(own, _)| *own == letter) {
                        Some(found) => (now, timed) = (now.max(timed[found].1), &timed[found + 1..]),
                        None if timed.is_empty() => now = now.max(time_at(done / total, &voice, segment.span)),
                        None => {}
                    }
                }
                tokens.push(Token { bytes: symbol.to_string().into(), end: now, probability: 1.0 });
            }
            if segment.is_hallucinated(seconds(&voice)) {
                tokens.truncate(start);
            }
        }
        let named = self.language.as_deref().and_then(language_code);
        words::from_tokens(&tokens, named.unwrap_or_else(|| language_of(&self.text)))
    }
}

impl Segment {
    /// Voice activity takes some music for a voice, and Whisper then makes up words.
    fn is_hallucinated(&self, voiced_seconds: f64) -> bool {
        let (no_speech, certainty) = (self.no_speech_prob.unwrap_or(0.0), self.avg_logprob.unwrap_or(0.0));
        let is_doubtful = no_speech > 0.3 || weight(&self.text) < SLOWEST_STOCK_PHRASE * voiced_seconds;
        no_speech > 0.6 && certainty < -0.7 || is_doubtful && has_stock_phrase(&self.text)
    }
}

impl TimedWord {
    /// The word's letters, each with the second at which it ends.
    fn letters(&self) -> Vec<(char, f64)> {
        let (Some(start), Some(end)) = (self.start, self.end) else { return Vec::new() };
        let letters = normalised(&self.word);
        let each = (end - start) / letters.chars().count() as f64;
        letters.chars().zip(1..).map(|(letter, count)| (letter, start + each * f64::from(count))).collect()
    }
}

/// When this share of the `voice` has been heard; with none, this share of `whole`.
fn time_at(share: f64, voice: &[Span], whole: Span) -> f64 {
    let mut left = share * seconds(voice);
    for span in voice {
        if left <= span.length() + 1e-9 {
            return span.start + left;
        }
        left -= span.length();
    }
    whole.start + share * whole.length()
}

fn seconds(spans: &[Span]) -> f64 {
    spans.iter().map(|span| span.length()).sum()
}

fn weight(text: &str) -> f64 {
    normalised(text).chars().map(|letter| if is_wide(letter) || letter.is_numeric() { SYLLABLE } else { 1.0 }).sum()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    /// Each word with its language and end, for a voice from 0 to 1 s and from 2 to 3 s.
    fn heard(answer: Value) -> String {
        let words = Answer::deserialize(answer).unwrap().words(&[Span::new(0.0, 1.0), Span::new(2.0, 3.0)]);
        words.iter().map(|word| format!("{}/{}@{:.1} ", word.text, word.language, word.span.end)).collect()
    }

    #[test]
    fn words_give_the_times_and_segments_the_punctuation() {
        let words = json!([{"word": "Well", "start": 0.1, "end": 0.4}, {"word": "it's", "start": 2, "end": 2.2}, {"word": "done", "start": 2.2, "end": 2.9}]);
        let (text, expected) = ("Well, it's done.", "Well,/en@0.4 it's/en@2.2 done./en@2.9 ");
        let segments = json!([{"start": 0, "end": 3, "text": text, "words": null}]);
        assert_eq!(heard(json!({"text": text, "language": "english", "segments": segments, "words": words})), expected);
        assert_eq!(
            heard(
                json!({"text": text, "language": "en", "segments": [{"start": 0, "end": 3, "text": text, "words": words}]})
            ),
            expected
        );
        assert_eq!(heard(json!({"text": text, "words": words})), expected);
    }

    #[test]
    fn without_words_the_text_is_shared_out_over_the_voice() {
        let answer = json!({"text": "你好,謝謝", "language": "Chinese", "segments": [{"start": 0, "end": 3, "text": "你好,謝謝"}]});
        assert_eq!(heard(answer), "你/zh@0.5 好，/zh@1.0 谢/zh@2.5 谢/zh@3.0 ");
    }

    #[test]
    fn what_was_written_over_music_is_dropped() {
        let said = |text: &str, no_speech: f64, certainty: f64| {
            let segment =
                json!({"start": 0, "end": 3, "text": text, "no_speech_prob": no_speech, "avg_logprob": certainty});
            !heard(json!({"text": text, "segments": [segment]})).is_empty()
        };
        assert!(said("Thanks for watching!", 0.02, -0.2) && said("Over here.", 0.7, -0.2));
        assert!(
            !said("Thanks for watching!", 0.5, -0.4) && !said("Over here.", 0.8, -1.2) && !said("[Music]", 0.0, 0.0)
        );
    }
}
