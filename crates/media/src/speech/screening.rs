//! Asks of each utterance whether it is speech, and in what language.

use clipwright_timeline::Span;

use super::reader::sample_at;
use super::transcription::{CLEAR_REACH, SCREENING_SHARE, Transcription};
use super::utterances::{self, MARGIN};
use crate::Result;
use clipwright_inference::whisper::Identification;
use clipwright_inference::whisper::Recogniser;

const BRIEF_REMARK: std::ops::Range<f64> = 0.5..3.0;
/// This much speech is enough to detect the language.
const DETECTION_SECONDS: f64 = 4.1;
/// This much confirms that the same language goes on. With its trailing silence it is half of a detection's work.
const CONFIRMATION_SECONDS: f64 = 1.5;
const SURE_LANGUAGE: f32 = 0.95;

impl Transcription<'_> {
    pub(super) fn screen(self, recogniser: &mut Recogniser, utterances: &[Span]) -> Result<Vec<Identification>> {
        let (mut reader, mut identifications, mut read_to) = (self.reader(), Vec::new(), 0.0);
        for (index, span) in utterances.iter().enumerate() {
            self.report(SCREENING_SHARE * index as f64 / utterances.len() as f64);
            let samples = reader.read(Span::new((span.start - MARGIN).max(read_to), span.end))?;
            read_to = span.end;
            identifications.push(identify(&samples, identifications.last(), recogniser)?);
        }
        Ok(identifications)
    }

    /// Asks the better model wherever the cheap one half heard another language: a wrong one makes Whisper translate.
    pub(super) fn review_languages(
        self,
        recogniser: &mut Recogniser,
        screened: &mut [(Span, Identification)],
    ) -> Result<()> {
        let (main, mut reader) = (utterances::main_language(screened), self.reader());
        for (span, identification) in screened {
            let is_odd = identification.language() != main.as_deref() && identification.certainty() < SURE_LANGUAGE;
            if is_odd && identification.is_clearly_speech() {
                let detection = Span::new(span.start, span.end.min(span.start + DETECTION_SECONDS));
                identification.languages = recogniser.identify(&reader.read(detection)?)?.languages;
            }
        }
        Ok(())
    }
}

pub(super) fn likely_speech(utterances: impl Iterator<Item = (Span, Identification)>) -> Vec<(Span, Identification)> {
    let mut kept = Vec::<(Span, Identification)>::new();
    for (span, identification) in utterances {
        // The cheap model often takes a few words on their own for no speech, so the transcriber gets to try them.
        let follows_speech = kept
            .last()
            .is_some_and(|(earlier, heard)| heard.is_clearly_speech() && span.start - earlier.end < CLEAR_REACH);
        let is_brief_remark =
            BRIEF_REMARK.contains(&span.length()) && (follows_speech || identification.evidence() > 0.0);
        kept.extend((identification.may_be_speech() || is_brief_remark).then_some((span, identification)));
    }
    kept
}

/// `before` is the identification of the previous utterance.
fn identify(samples: &[f32], before: Option<&Identification>, recogniser: &mut Recogniser) -> Result<Identification> {
    let sure_language = |heard: &Identification| {
        heard.language().filter(|_| heard.is_clearly_speech() && heard.certainty() >= SURE_LANGUAGE).map(str::to_owned)
    };
    let [confirmation, detection] =
        [CONFIRMATION_SECONDS, DETECTION_SECONDS].map(|seconds| samples.len().min(sample_at(seconds)));
    if let Some(language) = before.and_then(sure_language).filter(|_| confirmation < detection) {
        let confirmed = recogniser.identify(&samples[(detection - confirmation) / 2..][..confirmation])?;
        if sure_language(&confirmed) == Some(language) {
            return Ok(confirmed);
        }
    }
    let opening = recogniser.identify(&samples[..detection])?;
    if opening.is_clearly_speech() || detection == samples.len() {
        return Ok(opening);
    }
    let ending = recogniser.identify(&samples[samples.len() - detection..])?;
    Ok(std::cmp::max_by(opening, ending, |a, b| a.evidence().total_cmp(&b.evidence())))
}
