//! One transcript in the making: screens the voice, transcribes it, and goes back for what was skipped.

use std::path::Path;

use clipwright_messages::message;
use clipwright_timeline::subtitles::language_name;
use clipwright_timeline::{Phrase, Span, join_words};

use super::reader::SpeechReader;
use super::screening::likely_speech;
use super::utterances::{self, Utterance};
use super::window::{self, Window};
use super::words::{self, RecognisedWord};
use super::{AsrQuality, lexicon, phrases};
use crate::sound::AudioAnalysis;
use crate::{Error, Job, Media, Result};
use clipwright_inference::whisper::Model;
use clipwright_inference::whisper::{Recogniser, SendRecognisers};

/// Whisper can skip a sentence or stop early, so speech that got no words is tried again, up to this often in all.
const ROUNDS: usize = 3;
/// A gap of fewer seconds is not transcribed again.
const SHORTEST_RETRY: f64 = 0.6;
/// How far words may end up from the edges of their sound before the rest counts as skipped...
const REACH: f64 = 1.0;
/// ...and, with silence around it, as another sound once no words were found for it.
pub(super) const CLEAR_REACH: f64 = 2.0;
/// How far below a voice its background is silence.
const CLEAR_DECIBELS: f32 = 20.0;
const LEAD_IN_SECONDS: f64 = 4.0;
/// A cut of at most this many seconds took out a filler or a pause, and ends no sentence.
pub(super) const SLIGHT_CUT: f64 = 1.5;
/// Screening's share of the time that a round takes.
pub(super) const SCREENING_SHARE: f64 = 0.2;
/// The mean probability that the words of a doubtful utterance need, and how much of it they must take to say.
const CREDIBLE: f32 = 0.5;
const LEAST_SPOKEN_SHARE: f64 = 0.12;
/// A small model's threads mostly wait for each other, so the rough pass is shared among up to this many children...
const MOST_ROUGH_CHILDREN: usize = 4;
/// ...of which each needs this many seconds of voice to be worth starting.
const VOICE_FOR_A_CHILD: f64 = 40.0;

/// One child's work on a run of items.
type Work<'a, Item, Found> = &'a (dyn Fn(Transcription<'_>, &mut Recogniser, &[Item]) -> Result<Vec<Found>> + Sync);

#[derive(Clone, Copy)]
pub(super) struct Transcription<'a> {
    pub(super) media: &'a Media,
    pub(super) analysis: &'a AudioAnalysis,
    /// The spans to transcribe, in order and not overlapping.
    pub(super) within: &'a [Span],
    pub(super) quality: AsrQuality,
    pub(super) job: &'a Job,
}

impl Transcription<'_> {
    /// `screener` finds the speech and its languages, and `transcriber` its words.
    pub(super) fn run(self, worker: &Path, screener: &Model, transcriber: &Model) -> Result<Vec<Phrase>> {
        let voice = self.voice();
        if voice.is_empty() {
            return Ok(Vec::new());
        }
        let worth_starting = (voice.iter().map(|span| span.length()).sum::<f64>() / VOICE_FOR_A_CHILD) as usize;
        let children = if self.quality == AsrQuality::Rough && screener.is_small() { worth_starting } else { 1 };
        let mut screening = Recogniser::start(worker, screener, children.min(MOST_ROUGH_CHILDREN), self.job)?;
        let (mut transcribing, mut heard, mut known) = (None, Vec::new(), Vec::new());
        let (mut wordless, quiet) = (voice.clone(), self.job.quiet());
        for round in 0..ROUNDS {
            let this = if round == 0 { self } else { Transcription { job: &quiet, ..self } };
            let cut = |part: &Span| utterances::cut(&shared(&wordless, &[*part]), &self.analysis.levels);
            let spans: Vec<_> = self.within.iter().flat_map(cut).collect();
            let identifications = this
                .distribute(SendRecognisers(&mut screening), &spans, &|this, child, spans| this.screen(child, spans))?;
            let mut screened = likely_speech(spans.into_iter().zip(identifications));
            screened.retain(|(_, identification)| round == 0 || identification.is_clearly_speech());
            if screened.is_empty() {
                break;
            }
            if transcribing.is_none() && transcriber != screener {
                transcribing = Some(Recogniser::start(worker, transcriber, 1, self.job)?);
            }
            let utterances = if let Some(language) = self.media.spoken_language() {
                utterances::in_language(&screened, language).ok_or_else(|| {
                    let (model, language) = (screener.name(), language_name(language));
                    Error::BadInput(message!("media.whisper.unknown_language", model, language))
                })?
            } else {
                if let Some(transcribing) = &mut transcribing {
                    this.review_languages(&mut transcribing[0], &mut screened)?;
                }
                utterances::with_languages(&screened, &known)
            };
            let capacity =
                if self.quality == AsrQuality::Rough { window::QUICK_CAPACITY } else { window::FULL_CAPACITY };
            let (transcribers, windows) =
                (SendRecognisers(transcribing.as_mut().unwrap_or(&mut screening)), window::pack(&utterances, capacity));
            let found = this.distribute(transcribers, &windows, &|this, child, own| {
                this.transcribe_windows(child, own, &utterances, &voice)
            })?;
            if found.is_empty() {
                break;
            }
            heard.extend(found);
            heard.sort_by(|a: &RecognisedWord, b| a.span.end.total_cmp(&b.span.end));
            let tried: Vec<_> =
                utterances.iter().filter(|utterance| utterance.is_clear).map(|clear| clear.span).collect();
            wordless =
                self.skipped(&shared(&voice, &Span::merged(tried, 0.0)), &phrases::fit(&heard, &voice, |_| REACH));
            known.extend(utterances.into_iter().filter(|utterance| utterance.is_clear));
        }
        Ok(self.finish(&heard, &voice))
    }

    pub(super) fn voice(self) -> Vec<Span> {
        // A sliver that the edge of a part cut off is left out.
        shared(&self.analysis.voice, self.within).into_iter().filter(|span| span.length() > 0.05).collect()
    }

    pub(super) fn finish(self, heard: &[RecognisedWord], voice: &[Span]) -> Vec<Phrase> {
        self.report(1.0);
        let mut phrases = phrases::fit(heard, voice, |span| if self.stands_clear(span) { CLEAR_REACH } else { REACH });
        self.punctuate_parts(&mut phrases);
        phrases
    }

    /// Gives each child a run of the items, and joins what they find in order. The first one's progress is shown.
    fn distribute<Item: Sync, Found: Send>(
        self,
        SendRecognisers(children): SendRecognisers<'_>,
        items: &[Item],
        work: Work<'_, Item, Found>,
    ) -> Result<Vec<Found>> {
        let Some((first, others)) = children.split_first_mut() else { return Ok(Vec::new()) };
        let (own, rest) = items.split_at(items.len().div_ceil(1 + others.len()));
        let others = SendRecognisers(others);
        let (mut found, later) = self.job.join(
            |job| work(Transcription { job, ..self }, first, own),
            |job| Transcription { job, ..self }.distribute(others, rest, work),
        )?;
        found.extend(later);
        Ok(found)
    }

    fn transcribe_windows(
        self,
        recogniser: &mut Recogniser,
        windows: &[Window],
        utterances: &[Utterance],
        voice: &[Span],
    ) -> Result<Vec<RecognisedWord>> {
        let total: f64 = windows.iter().map(Window::spoken_seconds).sum();
        let (mut reader, mut heard, mut done) = (self.reader(), Vec::new(), 0.0);
        for window in windows {
            self.report(SCREENING_SHARE + (1.0 - SCREENING_SHARE) * done / total);
            let mut words_of = |window: &Window, before: &str| -> Result<Vec<RecognisedWord>> {
                let prompt = join_words([lexicon::prompt(&window.language, self.quality), before]);
                let tokens =
                    recogniser.transcribe(&window.samples(&mut reader, self.within)?, &window.language, &prompt)?;
                Ok(window.place(words::from_tokens(&tokens, &window.language), voice))
            };
            let mut placed = words_of(window, &lead_in(&heard, window))?;
            for alone in
                if self.quality == AsrQuality::Verbatim { window.needing_second_pass(&placed) } else { Vec::new() }
            {
                placed.retain(|word| !alone.holds(word));
                let at = placed.partition_point(|word| word.span.end <= alone.start());
                placed.splice(at..at, words_of(&alone, "")?);
            }
            let home =
                |word: &RecognisedWord| utterances.partition_point(|utterance| utterance.span.end < word.span.end);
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
        let step = |time: f64| self.analysis.levels.len().min((time / AudioAnalysis::STEP) as usize);
        let levels = |start, end| self.analysis.levels[step(start)..step(end)].iter().copied();
        let loudest = levels(voice.start, voice.end).fold(AudioAnalysis::SILENCE, f32::max);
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

    pub(super) fn reader(&self) -> SpeechReader<'_> {
        SpeechReader::new(self.media, &self.analysis.tracks, self.job)
    }

    pub(super) fn report(self, share: f64) {
        self.job.report(
            if self.quality == AsrQuality::Fine { message!("stage.transcribing") } else { message!("stage.listening") },
            share,
            1.0,
        );
    }
}

/// The words that `window` follows on from, so that a sentence which it splits gets no capital in the middle.
fn lead_in(heard: &[RecognisedWord], window: &Window) -> String {
    let just_before = Span::new(window.start() - LEAD_IN_SECONDS, window.start());
    let words = heard.iter().filter(|word| word.language == window.language && just_before.contains(word.span.end));
    join_words(words.map(|word| word.text.as_str()))
}

fn is_credible(words: &[RecognisedWord], utterance: Span) -> bool {
    let probability = words.iter().map(|word| word.probability).sum::<f32>() / words.len() as f32;
    let text = join_words(words.iter().map(|word| word.text.as_str()));
    // Subtitles for the deaf describe sounds in capitals, and Whisper learnt from them.
    let is_caption = words.len() > 1 && text.contains(char::is_uppercase) && !text.contains(char::is_lowercase);
    let fills_time =
        words.iter().map(RecognisedWord::usual_seconds).sum::<f64>() >= LEAST_SPOKEN_SHARE * utterance.length();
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
