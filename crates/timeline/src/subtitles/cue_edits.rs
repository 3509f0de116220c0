//! Corrections by hand. They are kept in the source's time, so they follow later cuts and outlast a new transcript.

use serde::{Deserialize, Serialize};

use super::Cue;
use super::layout::CLOSING_STOPS;
use super::sentences::Sentence;
use super::words::{spread, tidy};
use crate::{Sequence, Span, Word};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CueEdit {
    /// Of the words that it replaces.
    pub language: String,
    /// When those are said, in order.
    pub spans: Vec<Span>,
    pub text: String,
}

/// Turns the sequence's time into its sources'.
pub(super) struct SourceClock<'a> {
    sequence: &'a Sequence,
    starts: Vec<f64>,
}

/// Each mend works on what those before it left.
pub(super) fn apply(sentences: &mut [Sentence], clock: &SourceClock<'_>) {
    let sources = clock.sequence.sources.iter().enumerate();
    for (source, mend) in sources.flat_map(|(index, it)| it.transcript.edits.iter().map(move |edit| (index, edit))) {
        let is_in = |spans: &[Span], time: f64| spans.iter().any(|span| span.padded(1e-6).contains(time));
        for sentence in sentences.iter_mut().filter(|sentence| sentence.source == source) {
            let line_break = if sentence.written.is_some() { "\n" } else { " " };
            for version in sentence.versions.iter_mut().filter(|version| version.language == mend.language) {
                let is_replaced = |word: &Word| is_in(&mend.spans, clock.span_of(word).middle());
                let (first, last) =
                    (version.words.iter().position(is_replaced), version.words.iter().rposition(is_replaced));
                let Some((first, last)) = first.zip(last) else { continue };
                let old = &version.words[first..=last];
                // A later cut leaves a mend its share.
                let (heard, mut new) = (clock.spans_of(old), spread(&mend.text, &mend.spans));
                new.retain(|word| is_in(&heard, word.span.middle()));
                let text: String = new.iter().map(|word| word.text.replace('\n', line_break)).collect();
                let gap = &old[old.len() - 1].text[old[old.len() - 1].text.trim_end().len()..];
                let voice = Span::merged(old.iter().map(|word| word.span), 1e-6);
                let new = if new.is_empty() { Vec::new() } else { spread(&(text.trim_end().to_owned() + gap), &voice) };
                if new.len() + version.words.len() > old.len() {
                    version.words.splice(first..=last, new);
                }
            }
        }
    }
}

/// Those that make `cue` say `text`. `None` if the cue is in two languages and the text has not a line for each.
pub(super) fn of(
    cue: &Cue,
    text: &str,
    sentences: &[Sentence],
    clock: &SourceClock<'_>,
) -> Option<Vec<(usize, CueEdit)>> {
    let lines: Vec<_> = text.lines().map(tidy).filter(|line| !line.is_empty()).collect();
    let mend = |version: usize, old: &str, text: String| {
        let found = find(old, version, cue.span, sentences)?;
        let words: Vec<_> = found.iter().map(|(_, word)| (*word).clone()).collect();
        let (sentence, spans) = (found.first()?.0, clock.spans_of(&words));
        Some((sentence.source, CueEdit { language: sentence.versions[version].language.clone(), spans, text }))
    };
    if let Some(whole) = mend(0, &cue.lines.concat(), lines.join("\n")) {
        return Some(vec![whole]);
    }
    (lines.len() == cue.lines.len()).then_some(())?;
    cue.lines.iter().zip(lines).enumerate().map(|(version, (old, new))| mend(version, old, new)).collect()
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
        Span::merged(words.iter().map(|word| self.span_of(word)), 1e-6)
    }
}
