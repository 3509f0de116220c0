//! Tightens talk: shortens dead air, and takes out fillers and the takes that were said again.

mod fillers;
mod retakes;

use crate::talk::{AFTER_SPEECH, BEFORE_SPEECH, SequenceSpeech, runs_of};
use crate::{Cut, Placed, RemovalKind, Span};

/// A jump in the picture must save at least these seconds.
const LEAST_SILENCE_SAVED: f64 = 0.25;
const LEAST_FILLER_SAVED: f64 = 0.1;
/// A filler glides into the word beside it, so this much of it stays rather than any of the word going.
const UNSURE_EDGE: f64 = 0.05;

/// What is to go, besides dead air.
#[derive(Debug, Clone, Copy, Default)]
pub struct Disfluencies {
    pub fillers: bool,
    pub retakes: bool,
}

/// The cuts are in order. `dead_air` is that of each source, and empty where it is to stay.
pub fn cuts(talk: &SequenceSpeech<'_>, dead_air: &[Vec<Span>], disfluencies: Disfluencies) -> Vec<Cut> {
    let is_filler = fillers::find(talk);
    let is_retake = if disfluencies.retakes { retakes::find(talk, &is_filler) } else { vec![false; is_filler.len()] };
    let goes: Vec<_> =
        is_filler.iter().zip(&is_retake).map(|(filler, retake)| *retake || (*filler && disfluencies.fillers)).collect();
    let stumble = |words: std::ops::Range<usize>| {
        let span = talk.with_pauses(words.clone());
        if is_retake[words.clone()].contains(&true) {
            return (span, RemovalKind::Retake);
        }
        let earliest = talk.words[..words.start].last().map_or(0.0, |word| word.span.end + UNSURE_EDGE);
        let latest = talk.words.get(words.end).map_or(span.end, |word| word.span.start - UNSURE_EDGE);
        (Span::new(span.start.max(earliest), span.end.min(latest)), RemovalKind::Filler)
    };
    let mut spans: Vec<_> = runs_of(&goes).into_iter().map(stumble).collect();
    spans.retain(|(span, _)| span.length() >= LEAST_FILLER_SAVED);

    // A word counts for more than the level: it may be too soft for the voice detector.
    let words = talk.words.iter().map(|word| Span::new(word.span.start - 0.05, word.span.end + 0.05));
    let taken = Span::merged(spans.iter().map(|(span, _)| *span).chain(words), 0.0);
    for silence in silences(talk, dead_air) {
        let later = &taken[taken.partition_point(|span| span.end <= silence.start)..];
        let parts = silence.without(later.iter().copied().take_while(|span| span.start < silence.end));
        let worthwhile = parts.into_iter().filter(|part| part.length() >= LEAST_SILENCE_SAVED);
        spans.extend(worthwhile.map(|part| (part, RemovalKind::Silence)));
    }
    spans.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
    talk.cuts_without_slivers(spans)
}

/// The dead air on the sequence, less a margin beside each sound.
fn silences(talk: &SequenceSpeech<'_>, dead_air: &[Vec<Span>]) -> Vec<Span> {
    let (sequence, rate) = (talk.sequence, talk.sequence.format.rate);
    let in_clip = |placed: Placed<'_>| {
        let (used, dead) = (placed.clip.span(rate), dead_air.get(placed.clip.source).map_or(&[][..], Vec::as_slice));
        let later = &dead[dead.partition_point(|span| span.end <= used.start)..];
        let parts = later.iter().map_while(|span| span.intersection(used));
        let inner = parts.map(|part| {
            // Where a clip begins or ends in silence, its own edge has no sound to keep clear of.
            let frame = rate.time_of(1);
            let (opens, closes) = (part.start - used.start < frame, used.end - part.end < frame);
            let (whole, part) = (placed.when(used, rate), placed.when(part, rate));
            let end = if closes { whole.end } else { part.end - BEFORE_SPEECH };
            Span::new(if opens { whole.start } else { part.start + AFTER_SPEECH }, end)
        });
        inner.filter(|span| span.length() > 0.0).collect::<Vec<_>>()
    };
    sequence.placed().flat_map(in_clip).collect()
}
