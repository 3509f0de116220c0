//! One transcript in the making: screens the voice, transcribes it, and goes back for what was skipped.

use std::path::Path;

use clipwright_timeline::{Phrase, Span, join_words};

use super::protocol::Impression;
use super::recogniser::Recogniser;
use super::tape::{Tape, sample_at};
use super::utterances::{self, MARGIN, Utterance};
use super::weights::Model;
use super::window::{self, Window};
use super::words::{self, Heard};
use super::{Care, lexicon, phrases};
use crate::sound::Hearing;
use crate::{Job, Media, Result};

/// Whisper can skip a sentence or stop early, so speech that got no words is tried again, up to this often in all.
const ROUNDS: usize = 3;
/// Seconds.
const SHORTEST_RETRY: f64 = 0.6;
/// How far words may end up from the edges of their sound before the rest counts as skipped...
const REACH: f64 = 1.0;
/// ...and, with silence around it, as another sound once no words were found for it.
const CLEAR_REACH: f64 = 2.0;
const BRIEF_REMARK: std::ops::Range<f64> = 0.5..3.0;
/// Enough to tell the language.
const GLANCE_SECONDS: f64 = 4.1;
/// Enough to tell that the same language goes on. With its trailing silence it is half of a glance's work.
const PEEK_SECONDS: f64 = 1.5;
/// How far below a voice its background is silence.
const CLEAR_DECIBELS: f32 = 20.0;
const LEAD_IN_SECONDS: f64 = 4.0;
/// Seconds. A cut this short took out a filler or a pause, and ends no sentence.
pub(super) const SLIGHT_CUT: f64 = 1.5;
const SURE_LANGUAGE: f32 = 0.95;
/// Of the time that a round takes.
const SCREENING_SHARE: f64 = 0.2;
/// The mean probability that the words of a doubtful utterance need, and how much of it they must take to say.
const CREDIBLE: f32 = 0.5;
const LEAST_SPOKEN_SHARE: f64 = 0.12;

#[derive(Clone, Copy)]
pub(super) struct Transcription<'a> {
    pub(super) media: &'a Media,
    pub(super) hearing: &'a Hearing,
    /// In order and apart.
    pub(super) within: &'a [Span],
    pub(super) care: Care,
    pub(super) job: &'a Job,
}

impl Transcription<'_> {
    /// `screener` finds the speech and its languages, and `writer` its words.
    pub(super) fn run(self, worker: &Path, screener: &Model, writer: &Model) -> Result<Vec<Phrase>> {
        let voice = self.voice();
        if voice.is_empty() {
            return Ok(Vec::new());
        }
        let mut screening = Recogniser::start(worker, screener, self.job)?;
        let (mut writing, mut heard, mut known) = (None, Vec::new(), Vec::new());
        let (mut wordless, quiet) = (voice.clone(), self.job.quiet());
        for round in 0..ROUNDS {
            let this = if round == 0 { self } else { Transcription { job: &quiet, ..self } };
            let mut screened = this.screen(&mut screening, &wordless)?;
            screened.retain(|(_, impression)| round == 0 || impression.is_clearly_speech());
            if screened.is_empty() {
                break;
            }
            if writing.is_none() && writer != screener {
                writing = Some(Recogniser::start(worker, writer, self.job)?);
            }
            if let Some(writing) = &mut writing {
                this.review_languages(writing, &mut screened)?;
            }
            let utterances = utterances::with_languages(&screened, &known);
            let found = this.write(writing.as_mut().unwrap_or(&mut screening), &utterances, &voice)?;
            if found.is_empty() {
                break;
            }
            heard.extend(found);
            heard.sort_by(|a: &Heard, b| a.span.end.total_cmp(&b.span.end));
            let tried: Vec<_> =
                utterances.iter().filter(|utterance| utterance.is_clear).map(|clear| clear.span).collect();
            wordless =
                self.skipped(&shared(&voice, &Span::merged(tried, 0.0)), &phrases::fit(&heard, &voice, |_| REACH));
            known.extend(utterances.into_iter().filter(|utterance| utterance.is_clear));
        }
        Ok(self.finish(&heard, &voice))
    }

    pub(super) fn voice(self) -> Vec<Span> {
        // Not a sliver that the edge of a part cut off.
        shared(&self.hearing.voice, self.within).into_iter().filter(|span| span.length() > 0.05).collect()
    }

    pub(super) fn finish(self, heard: &[Heard], voice: &[Span]) -> Vec<Phrase> {
        self.report(1.0);
        let mut phrases = phrases::fit(heard, voice, |span| if self.stands_clear(span) { CLEAR_REACH } else { REACH });
        self.punctuate_parts(&mut phrases);
        phrases
    }

    /// The utterances in `voice` that may be speech.
    fn screen(self, recogniser: &mut Recogniser, voice: &[Span]) -> Result<Vec<(Span, Impression)>> {
        let cut = |part: &Span| utterances::cut(&shared(voice, &[*part]), &self.hearing.levels);
        let spans: Vec<_> = self.within.iter().flat_map(cut).collect();
        let (mut tape, mut screened, mut read_to) = (self.tape(), Vec::<(Span, Impression)>::new(), 0.0);
        for (index, span) in spans.iter().enumerate() {
            self.report(SCREENING_SHARE * index as f64 / spans.len() as f64);
            let samples = tape.read(Span::new((span.start - MARGIN).max(read_to), span.end))?;
            read_to = span.end;
            let before = screened.last().filter(|(earlier, _)| *earlier == spans[index - 1]).map(|(_, heard)| heard);
            let impression = impression_of(&samples, before, recogniser)?;
            // The cheap model often takes a few words on their own for no speech, so the writer gets to try them.
            let follows_speech = screened
                .last()
                .is_some_and(|(earlier, heard)| heard.is_clearly_speech() && span.start - earlier.end < CLEAR_REACH);
            let is_brief_remark =
                BRIEF_REMARK.contains(&span.length()) && (follows_speech || impression.evidence() > 0.0);
            screened.extend((impression.may_be_speech() || is_brief_remark).then_some((*span, impression)));
        }
        Ok(screened)
    }

    /// Asks the better model wherever the cheap one half heard another language: a wrong one makes Whisper translate.
    fn review_languages(self, recogniser: &mut Recogniser, screened: &mut [(Span, Impression)]) -> Result<()> {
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

    fn write(self, recogniser: &mut Recogniser, utterances: &[Utterance], voice: &[Span]) -> Result<Vec<Heard>> {
        let total: f64 = utterances.iter().map(|utterance| utterance.span.length()).sum();
        let (mut tape, mut heard, mut done) = (self.tape(), Vec::new(), 0.0);
        let capacity = if self.care == Care::Rough { window::QUICK_CAPACITY } else { window::FULL_CAPACITY };
        for window in window::pack(utterances, capacity) {
            self.report(SCREENING_SHARE + (1.0 - SCREENING_SHARE) * done / total);
            let mut words_of = |window: &Window, before: &str| -> Result<Vec<Heard>> {
                let prompt = join_words([lexicon::prompt(&window.language, self.care), before]);
                let tokens =
                    recogniser.transcribe(&window.samples(&mut tape, self.within)?, &window.language, &prompt)?;
                Ok(window.place(words::from_tokens(&tokens, &window.language), voice))
            };
            let mut placed = words_of(&window, &lead_in(&heard, &window))?;
            for alone in if self.care == Care::Verbatim { window.muddled(&placed) } else { Vec::new() } {
                placed.retain(|word| !alone.holds(word));
                let at = placed.partition_point(|word| word.span.end <= alone.start());
                placed.splice(at..at, words_of(&alone, "")?);
            }
            let home = |word: &Heard| utterances.partition_point(|utterance| utterance.span.end < word.span.end);
            for words in placed.chunk_by(|a, b| home(a) == home(b)) {
                if utterances.get(home(&words[0])).is_some_and(|home| home.is_clear || is_credible(words, home.span)) {
                    heard.extend_from_slice(words);
                }
            }
            done += window.spoken_seconds();
        }
        Ok(heard)
    }

    /// The stretches of `voice` that no phrase covers, if they could hold a word.
    fn skipped(self, voice: &[Span], phrases: &[Phrase]) -> Vec<Span> {
        let gaps = Span::new(0.0, self.media.duration).without(phrases.iter().map(|phrase| phrase.span));
        shared(voice, &gaps).into_iter().filter(|span| span.length() >= SHORTEST_RETRY).collect()
    }

    /// Whether there is silence on both sides of this voice, so that its edges are more certain than any word's.
    fn stands_clear(self, voice: Span) -> bool {
        let step = |time: f64| self.hearing.levels.len().min((time / Hearing::STEP) as usize);
        let levels = |start, end| self.hearing.levels[step(start)..step(end)].iter().copied();
        let loudest = levels(voice.start, voice.end).fold(Hearing::SILENCE, f32::max);
        let is_quiet = |time: f64| levels(time - 0.25, time + 0.25).any(|level| level < loudest - CLEAR_DECIBELS);
        is_quiet(voice.start) && is_quiet(voice.end)
    }

    /// Whisper hears the parts as one, and may carry a sentence from one into the next.
    fn punctuate_parts(self, phrases: &mut [Phrase]) {
        for part in Span::merged(self.within.iter().copied(), SLIGHT_CUT) {
            let own = phrases.iter_mut().filter(|phrase| part.contains(phrase.span.middle()));
            let mut texts: Vec<_> = own.flat_map(|phrase| &mut phrase.words).map(|word| &mut word.text).collect();
            // "iPhone" stays as it is.
            if let Some(first) = texts.first_mut().filter(|text| !text.contains(char::is_uppercase)) {
                let mut letters = first.chars();
                **first = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
            }
            for (comma, full_stop) in [(',', '.'), ('，', '。')] {
                if let Some(last) = texts.last_mut().filter(|text| text.ends_with(comma)) {
                    last.pop();
                    last.push(full_stop);
                }
            }
        }
    }

    pub(super) fn tape(&self) -> Tape<'_> {
        Tape::new(self.media, &self.hearing.tracks, self.job)
    }

    pub(super) fn report(self, share: f64) {
        self.job.report(if self.care == Care::Fine { "Transcribing" } else { "Listening" }, share, 1.0);
    }
}

/// `before` is that of the utterance before, if that may be speech.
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

/// The words that `window` follows on from, so that a sentence which it splits gets no capital in the middle.
fn lead_in(heard: &[Heard], window: &Window) -> String {
    let just_before = Span::new(window.start() - LEAD_IN_SECONDS, window.start());
    let words = heard.iter().filter(|word| word.language == window.language && just_before.contains(word.span.end));
    join_words(words.map(|word| word.text.as_str()))
}

fn is_credible(words: &[Heard], utterance: Span) -> bool {
    let probability = words.iter().map(|word| word.probability).sum::<f32>() / words.len() as f32;
    let text = join_words(words.iter().map(|word| word.text.as_str()));
    // Subtitles for the deaf describe sounds in capitals, and Whisper learnt from them.
    let is_caption = words.len() > 1 && text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
    let fills_time = words.iter().map(Heard::usual_seconds).sum::<f64>() >= LEAST_SPOKEN_SHARE * utterance.length();
    probability >= CREDIBLE && fills_time && !is_caption && !lexicon::has_stock_phrase(&text)
}

/// What two ordered lists of spans have in common.
pub(super) fn shared(spans: &[Span], others: &[Span]) -> Vec<Span> {
    let parts = |span: &Span| {
        let later = &others[others.partition_point(|other| other.end <= span.start)..];
        later.iter().map_while(|other| other.intersection(*span)).collect::<Vec<_>>()
    };
    spans.iter().flat_map(parts).collect()
}
