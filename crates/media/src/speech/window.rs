//! Packs utterances into Whisper's 30 s, and maps times in the pack back to the recording.

use std::collections::BTreeMap;

use clipwright_timeline::Span;

use super::lexicon::normalised;
use super::reader::{SpeechReader, sample_at};
use super::utterances::{MARGIN, Utterance};
use super::words::{RecognisedWord, ends_clause, ends_sentence};
use crate::Result;

/// The seconds that a window holds, leaving some silence at the end.
pub(super) const FULL_CAPACITY: f64 = 29.0;
/// Attention costs the square of a window's length, so a second of speech takes a third less time in these windows.
pub(super) const QUICK_CAPACITY: f64 = 16.9;
/// A window may end from this share on, wherever the pause is longest: Whisper takes its end for that of a sentence.
const FULL_ENOUGH: f64 = 0.55;
/// Longer pauses are shortened to this, or further if that saves a window.
const PAUSES: [f64; 2] = [0.6, 2.0 * MARGIN];
/// A word's time is trusted this much less than its punctuation when it comes to which side of a pause it is on.
const PUNCTUATION_PULL: f64 = 0.08;
/// An utterance is said again if this many of its first words are.
const OPENING_WORDS: usize = 3;
/// An utterance lacks words if they would take less than this share of it, less these seconds.
const SPARSE: f64 = 0.6;
const SPARSE_SLACK: f64 = 0.3;

/// Utterances of one language.
#[derive(Debug)]
pub(super) struct Window {
    pub(super) language: String,
    pieces: Vec<Piece>,
}

#[derive(Debug)]
struct Piece {
    source: Span,
    /// Where the piece starts, in seconds into the window.
    at: f64,
}

/// The windows come in order of their starts.
pub(super) fn pack(utterances: &[Utterance], capacity: f64) -> Vec<Window> {
    let mut by_language: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for utterance in utterances {
        by_language.entry(&utterance.language).or_default().push(utterance.span);
    }
    let mut windows = Vec::new();
    for (language, spans) in by_language {
        let mut rest = &spans[..];
        while !rest.is_empty() {
            let all =
                PAUSES.iter().map(|pause| lay_out(rest, *pause, capacity)).find(|pieces| pieces.len() == rest.len());
            let pieces = all.unwrap_or_else(|| up_to_longest_pause(lay_out(rest, PAUSES[0], capacity), rest, capacity));
            rest = &rest[pieces.len()..];
            windows.push(Window { language: language.clone(), pieces });
        }
    }
    windows.sort_by(|a, b| a.start().total_cmp(&b.start()));
    windows
}

impl Window {
    pub(super) fn start(&self) -> f64 {
        self.pieces[0].source.start
    }

    pub(super) fn spoken_seconds(&self) -> f64 {
        self.pieces.iter().map(|piece| piece.source.length()).sum()
    }

    /// When `voice` is heard, on the window's clock.
    pub(super) fn voiced(&self, voice: &[Span]) -> Vec<Span> {
        self.pieces.iter().flat_map(|piece| piece.voiced(voice)).map(|piece| Span::new(piece.at, piece.end())).collect()
    }

    /// Whisper merges a sentence with its repetition, or finishes a false start with words from the next take. These
    /// are the utterances where that may have happened to the `placed` words, each in a window of its own.
    pub(super) fn needing_second_pass(&self, placed: &[RecognisedWord]) -> Vec<Self> {
        let texts: Vec<_> = placed.iter().map(|word| normalised(&word.text)).collect();
        let words_before = |time: f64| placed.partition_point(|word| word.span.end <= time);
        let starts: Vec<_> = self.pieces.iter().map(|piece| words_before(piece.source.start)).collect();
        let is_odd = |piece: &Piece| {
            let (from, to) = (words_before(piece.source.start), words_before(piece.source.end));
            let said: f64 = placed[from..to].iter().map(RecognisedWord::usual_seconds).sum();
            let opening = texts.get(from..from + OPENING_WORDS);
            // Takes that each begin an utterance were told apart, and are spelt more alike when heard together.
            let mut elsewhere = texts.windows(OPENING_WORDS).enumerate().filter(|(at, _)| !starts.contains(at));
            elsewhere.any(|(_, words)| Some(words) == opening)
                || (from < to && said < SPARSE * piece.source.length() - SPARSE_SLACK)
        };
        let odd: Vec<_> = self.pieces.iter().map(is_odd).collect();
        let is_near_odd =
            |index: usize| odd.len() > 1 && odd[index.saturating_sub(1)..odd.len().min(index + 2)].contains(&true);
        let alone = |piece: &Piece| Self {
            language: self.language.clone(),
            pieces: lay_out(&[piece.source], 0.0, FULL_CAPACITY),
        };
        self.pieces.iter().enumerate().filter(|(index, _)| is_near_odd(*index)).map(|(_, piece)| alone(piece)).collect()
    }

    pub(super) fn holds(&self, word: &RecognisedWord) -> bool {
        self.pieces.iter().any(|piece| piece.source.start < word.span.end && word.span.end <= piece.source.end)
    }

    /// No sound from outside `within` gets in.
    pub(super) fn samples(&self, reader: &mut SpeechReader<'_>, within: &[Span]) -> Result<Vec<f32>> {
        let mut samples = Vec::new();
        let mut read_to = 0.0;
        for (index, Piece { source, at }) in self.pieces.iter().enumerate() {
            let next = self.pieces.get(index + 1).map_or(f64::MAX, |next| next.source.start);
            let start = (source.start - MARGIN).max(read_to);
            let end = (source.end + MARGIN).min(f64::midpoint(source.end, next));
            let part = within.iter().find(|part| part.contains(source.middle()));
            let span = part.and_then(|part| part.intersection(Span::new(start, end))).unwrap_or(*source);
            samples.resize(sample_at(at - (source.start - span.start)), 0.0);
            samples.extend(reader.read(span)?);
            read_to = span.end;
        }
        Ok(samples)
    }

    /// Moves words from the window's clock to the recording's, each into one span of `voice`.
    pub(super) fn place(&self, words: Vec<RecognisedWord>, voice: &[Span]) -> Vec<RecognisedWord> {
        let voiced: Vec<_> = self.pieces.iter().flat_map(|piece| piece.voiced(voice)).collect();
        // Whisper's times wander within pauses, so words are located on a clock that stops during them.
        let voiced_until =
            |time: f64| voiced.iter().map(|piece| (time - piece.at).clamp(0.0, piece.source.length())).sum();
        let (mut earliest, mut break_before) = (0.0, 2_i8);
        let place = |word: RecognisedWord| {
            let (start, end): (f64, f64) = (voiced_until(word.span.start), voiced_until(word.span.end));
            // The pause lies at the stronger of the marks on its two sides.
            let break_after = i8::from(ends_clause(&word.text)) + i8::from(ends_sentence(&word.text));
            let pull = PUNCTUATION_PULL * f64::from((break_before - break_after).signum());
            let middle = (end - word.usual_seconds().min(end - start) / 2.0 + pull).max(earliest);
            (earliest, break_before) = (middle, break_after);
            let piece = voiced.iter().rfind(|piece| voiced_until(piece.at) <= middle)?;
            // A time lies just past the piece's start, which may be the end of another piece.
            let in_source = |time: f64| (piece.source.start + (time - piece.at).max(0.001)).min(piece.source.end);
            let span = Span::new(in_source(word.span.start), in_source(word.span.end));
            Some(RecognisedWord { span, ..word })
        };
        words.into_iter().filter_map(place).collect()
    }
}

impl Piece {
    fn voiced<'a>(&'a self, voice: &'a [Span]) -> impl Iterator<Item = Self> + 'a {
        let parts = voice.iter().filter_map(|span| span.intersection(self.source));
        parts.map(|source| Self { source, at: self.at + source.start - self.source.start })
    }

    fn end(&self) -> f64 {
        self.at + self.source.length()
    }
}

/// As many of `spans` as fit, and at least one.
fn lay_out(spans: &[Span], longest_pause: f64, capacity: f64) -> Vec<Piece> {
    let mut pieces: Vec<Piece> = Vec::new();
    for &source in spans {
        let at = pieces.last().map_or(MARGIN, |last| last.end() + (source.start - last.source.end).min(longest_pause));
        if !pieces.is_empty() && at + source.length() + MARGIN > capacity {
            break;
        }
        pieces.push(Piece { source, at });
    }
    pieces
}

/// `pieces` are the first of `spans`, not all.
fn up_to_longest_pause(mut pieces: Vec<Piece>, spans: &[Span], capacity: f64) -> Vec<Piece> {
    let pause_after = |index: usize| (spans[index + 1].start - spans[index].end).min(1.0);
    let endings = (0..pieces.len()).filter(|index| pieces[*index].end() >= FULL_ENOUGH * capacity);
    if let Some(last) = endings.max_by(|a, b| pause_after(*a).total_cmp(&pause_after(*b))) {
        pieces.truncate(last + 1);
    }
    pieces
}
