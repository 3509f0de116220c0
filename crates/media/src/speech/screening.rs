//! Asks of each utterance whether it is speech, and in what language.

use clipwright_timeline::Span;

use super::protocol::Impression;
use super::recogniser::Recogniser;
use super::tape::sample_at;
use super::transcription::{CLEAR_REACH, SCREENING_SHARE, Transcription};
use super::utterances::{self, MARGIN};
use crate::Result;

const BRIEF_REMARK: std::ops::Range<f64> = 0.5..3.0;
/// Enough to tell the language.
const GLANCE_SECONDS: f64 = 4.1;
/// Enough to tell that the same language goes on. With its trailing silence it is half of a glance's work.
const PEEK_SECONDS: f64 = 1.5;
const SURE_LANGUAGE: f32 = 0.95;

impl Transcription<'_> {
    pub(super) fn screen(self, recogniser: &mut Recogniser, utterances: &[Span]) -> Result<Vec<Impression>> {
        let (mut tape, mut impressions, mut read_to) = (self.tape(), Vec::new(), 0.0);
        for (index, span) in utterances.iter().enumerate() {
            self.report(SCREENING_SHARE * index as f64 / utterances.len() as f64);
            let samples = tape.read(Span::new((span.start - MARGIN).max(read_to), span.end))?;
            read_to = span.end;
            impressions.push(impression_of(&samples, impressions.last(), recogniser)?);
        }
        Ok(impressions)
    }

    /// Asks the better model wherever the cheap one half heard another language: a wrong one makes Whisper translate.
    pub(super) fn review_languages(
        self,
        recogniser: &mut Recogniser,
        screened: &mut [(Span, Impression)],
    ) -> Result<()> {
        let (main, mut tape) = (utterances::main_language(screened), self.tape());
        for (span, impression) in screened {
            let is_odd = impression.language() != main.as_deref() && impression.certainty() < SURE_LANGUAGE;
            if is_odd && impression.is_clearly_speech() {
                let glance = Span::new(span.start, span.end.min(span.start + GLANCE_SECONDS));
                impression.languages = recogniser.identify(&tape.read(glance)?)?.languages;
            }
        }
        Ok(())
    }
}

pub(super) fn likely_speech(utterances: impl Iterator<Item = (Span, Impression)>) -> Vec<(Span, Impression)> {
    let mut kept = Vec::<(Span, Impression)>::new();
    for (span, impression) in utterances {
        // The cheap model often takes a few words on their own for no speech, so the writer gets to try them.
        let follows_speech = kept
            .last()
            .is_some_and(|(earlier, heard)| heard.is_clearly_speech() && span.start - earlier.end < CLEAR_REACH);
        let is_brief_remark = BRIEF_REMARK.contains(&span.length()) && (follows_speech || impression.evidence() > 0.0);
        kept.extend((impression.may_be_speech() || is_brief_remark).then_some((span, impression)));
    }
    kept
}

/// `before` is that of the utterance before.
fn impression_of(samples: &[f32], before: Option<&Impression>, recogniser: &mut Recogniser) -> Result<Impression> {
    let sure_language = |heard: &Impression| {
        heard.language().filter(|_| heard.is_clearly_speech() && heard.certainty() >= SURE_LANGUAGE).map(str::to_owned)
    };
    let [peek, glance] = [PEEK_SECONDS, GLANCE_SECONDS].map(|seconds| samples.len().min(sample_at(seconds)));
    if let Some(language) = before.and_then(sure_language).filter(|_| peek < glance) {
        let peeked = recogniser.identify(&samples[(glance - peek) / 2..][..peek])?;
        if sure_language(&peeked) == Some(language) {
            return Ok(peeked);
        }
    }
    let opening = recogniser.identify(&samples[..glance])?;
    if opening.is_clearly_speech() || glance == samples.len() {
        return Ok(opening);
    }
    let ending = recogniser.identify(&samples[samples.len() - glance..])?;
    Ok(std::cmp::max_by(opening, ending, |a, b| a.evidence().total_cmp(&b.evidence())))
}
