//! Corrections by hand. They are kept in the source's time, so they follow later cuts and outlast a new transcript.

use serde::{Deserialize, Serialize};

use super::Cue;
use super::layout::CLOSING_STOPS;
use super::sentences::{Sentence, Version};
use super::words::{span_of, spread, tidy};
use crate::{Sequence, Source, Span, Word};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CueEdit {
    /// The language of the words that it replaces.
    pub language: String,
    /// When those words are said, in order.
    pub spans: Vec<Span>,
    pub text: String,
}

/// Turns the sequence's time into its sources'.
pub(super) struct SourceClock<'a> {
    sequence: &'a Sequence,
    starts: Vec<f64>,
}

/// Seconds by which times that should be equal may differ.
const ROUNDING: f64 = 1e-6;

/// Each edit works on what those before it left. A sentence that is left with no word goes.
pub(super) fn apply(sentences: &mut Vec<Sentence>, clock: &SourceClock<'_>) {
    for (source, Source { transcript, .. }) in clock.sequence.sources.iter().enumerate() {
        for edit in &transcript.edits {
            let (Some(first), Some(last)) = (edit.spans.first(), edit.spans.last()) else { continue };
            let reach = Span::new(first.start, last.end).padded(ROUNDING);
            // Footage that shows twice is corrected in each place.
            for run in sentences.chunk_by_mut(|a, b| a.bounds == b.bounds).filter(|run| run[0].source == source) {
                let near = run.iter_mut().filter(|it| it.extent.padded(ROUNDING).overlap(reach) > 0.0);
                let versions = near.flat_map(|it| &mut it.versions).filter(|version| version.language == edit.language);
                replace_words(versions, edit, clock);
            }
        }
    }
    sentences.iter_mut().for_each(|sentence| sentence.versions.retain(|version| !version.words.is_empty()));
    sentences.retain(|sentence| !sentence.versions.is_empty());
}

/// A cue may hold words of several sentences. Each then gets its share of the new text.
fn replace_words<'a>(versions: impl Iterator<Item = &'a mut Version>, edit: &CueEdit, clock: &SourceClock<'_>) {
    let is_in = |spans: &[Span], time: f64| spans.iter().any(|span| span.padded(ROUNDING).contains(time));
    let is_replaced = |word: &Word| is_in(&edit.spans, clock.span_of(word).middle());
    let with_replaced = |version: &'a mut Version| {
        let words = version.words.iter().position(is_replaced)?..version.words.iter().rposition(is_replaced)? + 1;
        Some((version, words))
    };
    let places: Vec<_> = versions.filter_map(with_replaced).collect();
    let old: Vec<_> = places.iter().flat_map(|(version, words)| &version.words[words.clone()]).cloned().collect();
    let Some(last) = old.last() else { return };

    // What a later cut took of the old words, it takes of the new.
    let heard = clock.spans_of(&old);
    let kept = spread(&edit.text, &edit.spans).into_iter().filter(|word| is_in(&heard, word.span.middle()));
    let mut text = kept.map(|word| word.text).collect::<String>().trim_end().to_owned();
    if !text.is_empty() {
        text.push_str(&last.text[last.text.trim_end().len()..]);
    }
    let mut new = spread(&text, &Span::merged(old.iter().map(|word| word.span), ROUNDING));
    for (index, (version, words)) in places.into_iter().enumerate().rev() {
        let from = version.words[words.start].span.start;
        let earlier = if index == 0 { 0 } else { new.partition_point(|word| word.span.middle() < from) };
        version.words.splice(words, new.split_off(earlier));
        version.edited.push(span_of(&old));
    }
}

/// The edits that make `cue` say `text`. `None` if the cue is in two languages and the text has not a line for each.
pub(super) fn of(
    cue: &Cue,
    text: &str,
    sentences: &[Sentence],
    clock: &SourceClock<'_>,
) -> Option<Vec<(usize, CueEdit)>> {
    let lines: Vec<_> = text.lines().map(tidy).filter(|line| !line.is_empty()).collect();
    let edit = |version: usize, old: &str, text: String| {
        let found = find(old, version, cue.span, sentences)?;
        let words: Vec<_> = found.iter().map(|(_, word)| (*word).clone()).collect();
        let (sentence, spans) = (found.first()?.0, clock.spans_of(&words));
        Some((sentence.source, CueEdit { language: sentence.versions[version].language.clone(), spans, text }))
    };
    if let Some(whole) = edit(0, &cue.lines.concat(), lines.join("\n")) {
        return Some(vec![whole]);
    }
    (lines.len() == cue.lines.len()).then_some(())?;
    cue.lines.iter().zip(lines).enumerate().map(|(version, (old, new))| edit(version, old, new)).collect()
}

/// The words that were laid out as `shown`, nearest to when that is up.
fn find<'a>(shown: &str, version: usize, up: Span, sentences: &'a [Sentence]) -> Option<Vec<(&'a Sentence, &'a Word)>> {
    let marks = |text: &str| -> Vec<char> {
        text.chars().filter(|mark| !mark.is_whitespace() && !CLOSING_STOPS.contains(mark)).collect()
    };
    let versions = sentences.iter().filter_map(|sentence| Some((sentence, sentence.versions.get(version)?)));
    let words: Vec<_> = versions.flat_map(|(it, version)| version.words.iter().map(move |word| (it, word))).collect();
    let all: Vec<_> =
        (0..words.len()).flat_map(|index| marks(&words[index].1.text).into_iter().map(move |it| (it, index))).collect();
    let wanted = marks(shown);
    let matches = all.windows(wanted.len().max(1)).filter(|run| run.iter().map(|(mark, _)| mark).eq(&wanted));
    let distance = |(first, last): &(usize, usize)| {
        (Span::new(words[*first].1.span.start, words[*last].1.span.end).middle() - up.middle()).abs()
    };
    let (first, last) =
        matches.map(|run| (run[0].1, run[run.len() - 1].1)).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
    Some(words[first..=last].to_vec())
}

impl<'a> SourceClock<'a> {
    pub(super) fn of(sequence: &'a Sequence) -> Self {
        Self { sequence, starts: sequence.placed().map(|placed| sequence.format.rate.time_of(placed.at)).collect() }
    }

    fn span_of(&self, word: &Word) -> Span {
        let index = self.starts.partition_point(|start| *start <= word.span.middle()).saturating_sub(1);
        let clip = &self.sequence.clips[index];
        let time = |time: f64| self.sequence.format.rate.time_of(clip.start) + (time - self.starts[index]) * clip.speed;
        Span::new(time(word.span.start), time(word.span.end))
    }

    fn spans_of(&self, words: &[Word]) -> Vec<Span> {
        Span::merged(words.iter().map(|word| self.span_of(word)), ROUNDING)
    }
}
