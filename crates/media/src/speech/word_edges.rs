//! A transcript made fit to cut by: words end where the sound dips, and hesitations that Whisper left out are marked.

use clipwright_timeline::talk::UNWRITTEN;
use clipwright_timeline::{Phrase, Span, Word};

use super::AsrQuality;
use super::contour::Contour;
use super::reader::SpeechReader;
use super::words::usual_seconds;
use crate::{Job, Media, MediaEngine, Result};

/// Seconds by which Whisper's idea of a word's end may be moved.
const EDGE_TOLERANCE: f64 = 0.08;
/// How long a hesitation lasts, and the least share of it that is one held sound.
const HESITATION: Span = Span::new(0.25, 2.0);
const HELD_SHARE: f64 = 0.6;
/// Nobody speaks this much faster than usual.
const CROWDED: f64 = 1.6;
/// How far from a phrase its voice may be held.
const LONGEST_HELD: f64 = 1.2;
/// A hum further than this from any word is something else.
const FURTHEST_FROM_SPEECH: f64 = 2.0;
/// How long a held sound must be to be taken from the word that it runs into, and how soon it must begin.
const SHORTEST_ABSORBED: f64 = 0.3;
const LATEST_ONSET: f64 = 0.15;
/// This much of a held sound stays in the word, in case it was the word's own first vowel, drawn out.
const VOWEL_LEFT: f64 = 0.04;
/// The voiced sound that the word must have of its own.
const LEAST_OWN_VOICE: f64 = 0.05;

impl MediaEngine {
    /// As [`Self::transcribe`]. With [`AsrQuality::Verbatim`], a hesitation that has no spelling is the word [`UNWRITTEN`].
    pub fn transcribe_for_cutting(
        &self,
        media: &Media,
        within: &[Span],
        quality: AsrQuality,
        job: &Job,
    ) -> Result<Vec<Phrase>> {
        let mut phrases = self.transcribe(media, within, quality, job)?;
        let analysis = self.analyze_audio(media, job)?;
        if quality == AsrQuality::Verbatim {
            let was_heard =
                |voice: &&Span| within.iter().any(|part| part.contains(voice.start) && voice.end <= part.end);
            let wordless =
                analysis.voice.iter().filter(was_heard).filter_map(|voice| possible_hesitation(*voice, &phrases));
            phrases.extend(wordless.collect::<Vec<_>>());
            phrases.sort_by(|a, b| spoken(a).start.total_cmp(&spoken(b).start));
        }
        // Each phrase has half of the pauses around it, so that the sound is read once.
        let middles = phrases.windows(2).map(|pair| f64::midpoint(spoken(&pair[0]).end, spoken(&pair[1]).start));
        let limits: Vec<_> = [0.0].into_iter().chain(middles).chain([media.duration]).collect();
        let (mut reader, mut fitted) = (SpeechReader::new(media, &analysis.tracks, job), Vec::<Phrase>::new());
        for (mut phrase, limits) in phrases.into_iter().zip(limits.windows(2)) {
            let own = spoken(&phrase);
            let room = own.padded(LONGEST_HELD).intersection(Span::new(limits[0], limits[1])).unwrap_or(own);
            let contour = Contour::of(&reader.read(room)?, room.start);
            let wide = contour.widened(own);
            if phrase.words[0].text == UNWRITTEN && !is_hum(wide, &contour) {
                continue;
            }
            if quality == AsrQuality::Verbatim && is_crowded(&phrase) && is_hum(wide, &contour) {
                phrase.words = vec![Word { text: UNWRITTEN.to_owned(), span: own }];
            }
            end_words_at_dips(&mut phrase.words, &contour);
            if quality == AsrQuality::Verbatim {
                free_absorbed_hesitation(&mut phrase.words, &contour);
            }
            // A wordless sound that the phrase adopted is a syllable of it, unless that proved to be a hesitation.
            if let Some(earlier) = fitted.last_mut() {
                earlier.span.end = if earlier.span.end > wide.start { spoken(earlier).end } else { earlier.span.end };
                phrase.span.start = if phrase.span.start < earlier.span.end { wide.start } else { phrase.span.start };
            }
            stretch_words(&mut phrase, wide);
            phrase.span = Span::new(phrase.span.start.min(wide.start), phrase.span.end.max(wide.end));
            fitted.push(phrase);
        }
        for phrase in &mut fitted {
            stretch_words(phrase, phrase.span);
        }
        Ok(fitted)
    }
}

fn spoken(phrase: &Phrase) -> Span {
    Span::new(phrase.words[0].span.start, phrase.words[phrase.words.len() - 1].span.end)
}

fn end_words_at_dips(words: &mut [Word], contour: &Contour) {
    for index in 1..words.len() {
        let (earlier, later) = (words[index - 1].span, words[index].span);
        let tolerance = Span::new(
            (earlier.end - EDGE_TOLERANCE).max(earlier.middle()),
            (later.start + EDGE_TOLERANCE).min(later.middle()),
        );
        let edge = contour.dip(earlier.end, tolerance);
        (words[index - 1].span.end, words[index].span.start) = (edge, edge);
    }
}

/// Whisper gives only the ends of words, so the first of a phrase takes in an "um" that was not written.
fn free_absorbed_hesitation(words: &mut Vec<Word>, contour: &Contour) {
    let (span, usual) = (words[0].span, usual_seconds(&words[0].text));
    let Some(held) = contour.longest_held(span) else { return };
    let own = Span::new(held.end, span.end);
    let leads = held.start - span.start <= LATEST_ONSET && held.length() >= SHORTEST_ABSORBED;
    // A word that is drawn out has nothing but a consonant after its held vowel.
    let edge = (held.end - VOWEL_LEFT).min(span.end - usual);
    if leads && edge - span.start >= HESITATION.start && contour.voiced_seconds(own) >= LEAST_OWN_VOICE {
        words[0].span.start = edge;
        words.insert(0, Word { text: UNWRITTEN.to_owned(), span: Span::new(span.start, edge) });
    }
}

/// This voice as a phrase in the language of the speech beside it, if no word accounts for it.
fn possible_hesitation(voice: Span, phrases: &[Phrase]) -> Option<Phrase> {
    let next = phrases.partition_point(|phrase| spoken(phrase).end <= voice.start);
    let neighbours = &phrases[next.saturating_sub(1)..phrases.len().min(next + 1)];
    let near = neighbours.iter().find(|phrase| spoken(phrase).overlap(voice.padded(FURTHEST_FROM_SPEECH)) > 0.0)?;
    let is_wordless = neighbours.iter().all(|phrase| spoken(phrase).overlap(voice) == 0.0);
    let words = vec![Word { text: UNWRITTEN.to_owned(), span: voice }];
    (is_wordless && voice.length() < HESITATION.end).then(|| Phrase {
        span: voice,
        language: near.language.clone(),
        words,
    })
}

/// Whether the phrase has more words than could be said in its time. Whisper fills a hum by repeating what came before.
fn is_crowded(phrase: &Phrase) -> bool {
    let needed: f64 = phrase.words.iter().map(|word| usual_seconds(&word.text)).sum();
    phrase.words.len() > 1 && needed > CROWDED * spoken(phrase).length()
}

fn is_hum(span: Span, contour: &Contour) -> bool {
    let held = contour.longest_held(span).map_or(0.0, Span::length);
    HESITATION.contains(held) && held >= HELD_SHARE * span.length()
}

fn stretch_words(phrase: &mut Phrase, span: Span) {
    let last = phrase.words.len() - 1;
    (phrase.words[0].span.start, phrase.words[last].span.end) = (span.start, span.end);
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each part has its seconds, and a pitch that goes from one frequency to another. At 0 Hz it is silent.
    fn contour(parts: &[(f32, f32, f32)]) -> Contour {
        let (mut samples, mut phase) = (Vec::new(), 0.0_f32);
        for &(seconds, from, to) in parts {
            let count = (seconds * 16_000.0) as usize;
            for index in 0..count {
                phase += (from + (to - from) * index as f32 / count as f32) * std::f32::consts::TAU / 16_000.0;
                samples
                    .push((1..8).map(|harmonic| (harmonic as f32 * phase).sin()).sum::<f32>() * f32::from(from > 0.0));
            }
        }
        Contour::of(&samples, 0.0)
    }

    #[test]
    fn a_hum_keeps_its_pitch_and_a_word_does_not() {
        assert!(is_hum(Span::new(0.0, 0.5), &contour(&[(0.5, 110.0, 104.0)])));
        assert!(!is_hum(Span::new(0.0, 0.5), &contour(&[(0.5, 190.0, 100.0)])));
    }

    #[test]
    fn a_held_sound_is_taken_from_a_word_only_if_the_word_has_a_voice_of_its_own() {
        for (ending, count) in [((0.2, 170.0, 140.0), 2), ((0.2, 0.0, 0.0), 1)] {
            let mut words = vec![Word { text: "and".to_owned(), span: Span::new(0.0, 0.75) }];
            free_absorbed_hesitation(&mut words, &contour(&[(0.5, 110.0, 104.0), (0.05, 0.0, 0.0), ending]));
            assert_eq!(words.len(), count);
            assert!(count == 1 || (0.44..0.52).contains(&words[1].span.start), "{words:?}");
        }
    }

    #[test]
    fn a_word_takes_in_its_own_voice_but_not_music_that_goes_on() {
        let wide = contour(&[(1.0, 110.0, 110.0), (0.3, 0.0, 0.0)]).widened(Span::new(0.4, 0.6));
        assert!(wide.start == 0.4 && (0.97..1.03).contains(&wide.end), "{wide:?}");
    }
}
