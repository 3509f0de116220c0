//! Cuts voice activity into stretches short enough to have one language, and settles what that language is.

use std::collections::BTreeMap;

use clipwright_timeline::Span;

use crate::sound::AudioAnalysis;
use clipwright_inference::whisper::Identification;

/// After a pause of this many seconds, the speaker or the language may have changed.
const TURN_PAUSE: f64 = 0.45;
/// The seconds of sound on either side of an utterance that Whisper hears too.
pub(super) const MARGIN: f64 = 0.12;
const LONGEST: f64 = 8.0;
/// No cut is made nearer than this to an end.
const SHORTEST_PART: f64 = 1.5;
/// The share of the talk assumed for a language that has not been heard clearly.
const UNHEARD_SHARE: f32 = 0.03;
/// From this length on, an utterance tells its language as well as Whisper claims.
const RELIABLE_SECONDS: f64 = 1.5;

/// A span that is probably speech, in one language.
#[derive(Debug, Clone)]
pub(super) struct Utterance {
    pub(super) span: Span,
    pub(super) language: String,
    /// Whether it is clearly speech. If not, it may be music or noise, and its words are kept only if they are
    /// credible.
    pub(super) is_clear: bool,
}

/// `voice` is in order, and `levels` are those of an [`AudioAnalysis`].
pub(super) fn cut(voice: &[Span], levels: &[f32]) -> Vec<Span> {
    let mut waiting = Span::merged(voice.iter().copied(), TURN_PAUSE);
    let mut parts = Vec::new();
    while let Some(span) = waiting.pop() {
        if span.length() <= LONGEST {
            parts.push(span);
        } else {
            let pause = best_pause(span, voice, levels);
            waiting.extend([Span::new(span.start, pause.start), Span::new(pause.end, span.end)]);
        }
    }
    parts.reverse();
    parts
}

/// A word or two can sound like any language, and an accent like its homeland's, so the languages that the recording
/// is surely in are favoured. `known` are earlier utterances of it.
pub(super) fn with_languages(screened: &[(Span, Identification)], known: &[Utterance]) -> Vec<Utterance> {
    let sure = screened.iter().filter_map(|(span, identification)| {
        Some((identification.language()?, span.length() as f32 * identification.certainty().powi(8)))
    });
    let known = known.iter().map(|utterance| (utterance.language.as_str(), utterance.span.length() as f32));
    let mut seconds = BTreeMap::new();
    for (language, length) in sure.chain(known) {
        *seconds.entry(language).or_insert(0.0) += length;
    }
    let total = seconds.values().sum::<f32>().max(1.0);
    let utterance = |(span, identification): &(Span, Identification)| {
        let trust = (span.length() / RELIABLE_SECONDS).min(1.0) as f32;
        let likelihood = |(language, probability): &(String, f32)| {
            probability.powf(trust) * (UNHEARD_SHARE + seconds.get(language.as_str()).unwrap_or(&0.0) / total)
        };
        let (language, _) = identification.languages.iter().max_by(|a, b| likelihood(a).total_cmp(&likelihood(b)))?;
        Some(Utterance { span: *span, language: language.clone(), is_clear: identification.is_clearly_speech() })
    };
    screened.iter().filter_map(utterance).collect()
}

/// Labels all utterances with the language that the user named. Returns `None` if the model does not know it.
pub(super) fn in_language(screened: &[(Span, Identification)], language: &str) -> Option<Vec<Utterance>> {
    let utterance = |(span, identification): &(Span, Identification)| {
        let (language, _) = identification.languages.iter().find(|(known, _)| known == language)?;
        Some(Utterance { span: *span, language: language.clone(), is_clear: identification.is_clearly_speech() })
    };
    screened.iter().map(utterance).collect()
}

/// The language that most of the time is spent in.
pub(super) fn main_language(screened: &[(Span, Identification)]) -> Option<String> {
    let mut seconds = BTreeMap::new();
    for (span, identification) in screened {
        *seconds.entry(identification.language()?).or_insert(0.0) += span.length();
    }
    seconds.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(language, _)| language.to_owned())
}

/// The longest pause early in `span`; without one, its quietest instant.
fn best_pause(span: Span, voice: &[Span], levels: &[f32]) -> Span {
    let allowed = Span::new(span.start + SHORTEST_PART, (span.start + LONGEST).min(span.end - SHORTEST_PART));
    let later = &voice[voice.partition_point(|voice| voice.end < allowed.start)..];
    let pauses = later.windows(2).map(|pair| Span::new(pair[0].end, pair[1].start));
    let longest = pauses.take_while(|pause| pause.start < allowed.end).max_by(|a, b| a.length().total_cmp(&b.length()));
    longest.unwrap_or_else(|| {
        let steps = (allowed.middle() / AudioAnalysis::STEP) as usize..(allowed.end / AudioAnalysis::STEP) as usize;
        let quietest = steps.filter_map(|step| Some((step, levels.get(step)?))).min_by(|a, b| a.1.total_cmp(b.1));
        let time = quietest.map_or(allowed.end, |(step, _)| (step as f64 + 0.5) * AudioAnalysis::STEP);
        Span::new(time, time)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn languages(heard: &[(f64, [(&str, f32); 2])]) -> Vec<String> {
        let screened = heard.iter().map(|(seconds, languages)| {
            let languages = languages.iter().map(|(language, share)| ((*language).to_owned(), *share)).collect();
            (Span::new(0.0, *seconds), Identification { no_speech: 0.0, languages })
        });
        with_languages(&screened.collect::<Vec<_>>(), &[]).into_iter().map(|utterance| utterance.language).collect()
    }

    #[test]
    fn an_accent_or_a_single_word_is_no_new_language_but_a_clear_sentence_is() {
        let heard = [
            (40.0, [("en", 0.99), ("nl", 0.01)]),
            (3.0, [("nl", 0.85), ("en", 0.14)]),
            (0.6, [("ko", 0.93), ("en", 0.01)]),
            (3.0, [("zh", 0.98), ("en", 0.005)]),
        ];
        assert_eq!(languages(&heard), ["en", "en", "en", "zh"]);
    }

    #[test]
    fn long_speech_is_cut_at_its_longest_pause_or_else_where_it_is_quietest() {
        let voice = [Span::new(0.0, 3.0), Span::new(3.2, 6.0), Span::new(6.4, 11.0)];
        assert_eq!(cut(&voice, &[]), [Span::new(0.0, 6.0), Span::new(6.4, 11.0)]);
        let mut levels = vec![-20.0; 120];
        levels[62] = -30.0;
        assert_eq!(cut(&[Span::new(0.0, 12.0)], &levels), [Span::new(0.0, 6.25), Span::new(6.25, 12.0)]);
    }
}
