//! Carries what is said in the sources through the cuts.

use super::breaks::ends_sentence;
use super::words::span_of;
use crate::{Phrase, Placed, Rate, Sequence, Span, Word};

/// A sentence goes on across a pause, or a cut within one source, of up to this many seconds.
const LONGEST_BREAK: f64 = 1.5;
/// The times of an author's words are estimates, so a cut this short is taken to have removed none of them.
pub(super) const SLIGHT_CUT: f64 = 1.0;
/// This many seconds of an author's word are enough to show it, however long it is meant to stay up.
pub(super) const LEAST_SHOWN: f64 = 0.5;
/// Speech with no punctuation is still translated in pieces.
const MOST_WORDS: usize = 80;

/// What is heard of a sentence, or of an author's cue. Times are the sequence's unless named otherwise.
#[derive(Debug, Clone)]
pub(super) struct Sentence {
    pub(super) source: usize,
    pub(super) in_source: Span,
    /// The part of the source in which the words of all its versions are said.
    pub(super) extent: Span,
    /// When its author has it up.
    pub(super) written: Option<Span>,
    /// The time of the clips that it may stay up in.
    pub(super) bounds: Span,
    /// It has one or two versions, and none is empty.
    pub(super) versions: Vec<Version>,
}

/// A sentence in one language.
#[derive(Debug, Clone)]
pub(super) struct Version {
    pub(super) language: String,
    pub(super) words: Vec<Word>,
    pub(super) is_original: bool,
    /// When the cues that the user corrected are said, oldest first.
    pub(super) edited: Vec<Span>,
}

/// Clips that go forwards through one source.
struct ClipRun<'a> {
    clips: &'a [Placed<'a>],
    rate: Rate,
}

impl Version {
    /// The words in runs, with the time of the corrected cue that a run is, if it is one.
    pub(super) fn parts(&self) -> impl Iterator<Item = (&[Word], Option<Span>)> {
        let edit_of = |word: &Word| self.edited.iter().rfind(|span| span.contains(word.span.middle())).copied();
        self.words.chunk_by(move |a, b| edit_of(a) == edit_of(b)).map(move |words| (words, edit_of(&words[0])))
    }
}

impl Sentence {
    /// Whether the two may share a cue.
    pub(super) fn runs_into(&self, next: &Self) -> bool {
        self.bounds == next.bounds && [self, next].iter().all(|it| it.written.is_none() && it.versions.len() == 1)
    }
}

pub(super) fn on(sequence: &Sequence) -> Vec<Sentence> {
    let (rate, placed) = (sequence.format.rate, sequence.placed().collect::<Vec<_>>());
    let is_written = |source: usize| sequence.sources[source].transcript.file.is_some();
    let goes_on = |Placed { clip: a, .. }: &Placed<'_>, Placed { clip: b, .. }: &Placed<'_>| {
        let is_near = is_written(a.source) || rate.time_of(b.start - a.end) <= LONGEST_BREAK;
        a.source == b.source && a.end <= b.start && is_near
    };
    let sentences = |clips| {
        let run = ClipRun { clips, rate };
        let (source, used) = (run.source(), run.in_source());
        let phrases = &sequence.sources[source].transcript.phrases;
        let phrases = &phrases[phrases.partition_point(|phrase| phrase.span.end <= used.start)..];
        let phrases = &phrases[..phrases.partition_point(|phrase| phrase.span.start < used.end)];
        if is_written(source) { run.written(phrases) } else { run.spoken(phrases) }
    };
    placed.chunk_by(goes_on).flat_map(sentences).collect()
}

impl ClipRun<'_> {
    fn spoken(&self, phrases: &[Phrase]) -> Vec<Sentence> {
        let words = phrases.iter().flat_map(|phrase| phrase.words.iter().map(|word| (&phrase.language, word)));
        let heard: Vec<_> = words.filter(|(_, word)| self.cut_at(word.span.middle()).is_none()).collect();
        let sentences = heard.chunk_by(|(language, a), (next, b)| {
            language == next && !ends_sentence(a) && b.span.start - a.span.end <= LONGEST_BREAK
        });
        let sentence = |heard: &[(&String, &Word)]| {
            let words: Vec<_> = heard.iter().map(|(_, word)| (*word).clone()).collect();
            self.sentence(
                None,
                vec![Version { language: heard[0].0.clone(), words, is_original: true, edited: Vec::new() }],
            )
        };
        sentences
            .flat_map(|words| words.chunks(words.len().div_ceil(words.len().div_ceil(MOST_WORDS))))
            .map(sentence)
            .collect()
    }

    fn written(&self, phrases: &[Phrase]) -> Vec<Sentence> {
        let is_heard =
            |word: &Word| self.cut_at(word.span.middle()).is_none() || self.when(word.span).length() >= LEAST_SHOWN;
        let is_kept =
            |word: &&Word| is_heard(word) || self.cut_at(word.span.middle()).is_some_and(|cut| cut < SLIGHT_CUT);
        let version = |phrase: &Phrase| Version {
            language: phrase.language.clone(),
            words: phrase.words.iter().filter(is_kept).cloned().collect(),
            is_original: true,
            edited: Vec::new(),
        };
        let cue = |phrases: &[Phrase]| {
            let heard = phrases.iter().filter(|phrase| phrase.words.iter().any(is_heard));
            let versions: Vec<_> = heard.take(2).map(version).collect();
            (!versions.is_empty()).then(|| self.sentence(Some(phrases[0].span), versions))
        };
        phrases.chunk_by(|a, b| a.span == b.span).filter_map(cue).collect()
    }

    /// Makes a sentence of words that are still in the source's time.
    fn sentence(&self, written: Option<Span>, mut versions: Vec<Version>) -> Sentence {
        let in_source = span_of(&versions[0].words);
        let extent = versions.iter().map(|version| span_of(&version.words)).fold(in_source, Span::hull);
        versions.iter_mut().flat_map(|version| &mut version.words).for_each(|word| word.span = self.when(word.span));
        let (written, bounds) = (written.map(|span| self.when(span)), self.when(self.in_source()));
        Sentence { source: self.source(), in_source, extent, written, bounds, versions }
    }

    fn source(&self) -> usize {
        self.clips[0].clip.source
    }

    fn in_source(&self) -> Span {
        Span::new(self.span(0).start, self.span(self.clips.len() - 1).end)
    }

    /// The seconds that were cut out around this time of the source; `None` if it is heard.
    fn cut_at(&self, time: f64) -> Option<f64> {
        match self.started_by(time) {
            0 => Some(f64::INFINITY),
            count if time < self.span(count - 1).end => None,
            count if count == self.clips.len() => Some(f64::INFINITY),
            count => Some(self.span(count).start - self.span(count - 1).end),
        }
    }

    /// What was cut out takes no time.
    fn when(&self, in_source: Span) -> Span {
        let [start, end] = [in_source.start, in_source.end].map(|time| {
            let placed = self.clips[self.started_by(time).saturating_sub(1)];
            let [first, last] = [placed.at, placed.at + placed.clip.frames()].map(|frame| self.rate.time_of(frame));
            placed.when(Span::new(time, time), self.rate).start.clamp(first, last)
        });
        Span::new(start, end)
    }

    fn started_by(&self, time: f64) -> usize {
        self.clips.partition_point(|placed| self.rate.time_of(placed.clip.start) <= time)
    }

    fn span(&self, index: usize) -> Span {
        self.clips[index].clip.span(self.rate)
    }
}
