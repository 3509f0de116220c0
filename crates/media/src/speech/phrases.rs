//! Fits words to voice activity, so that a phrase runs from where the voice is first heard to where it dies away.

use clipwright_timeline::{Phrase, Span, Word};

use super::words::{RecognisedWord, ends_sentence};

/// Seconds left around words where noise hides their edges.
const MARGIN: f64 = 0.15;
/// Where noise hides the pauses, this much time between two words is one; after a sentence, the shorter.
const HIDDEN_PAUSE: f64 = 1.0;
const HIDDEN_SENTENCE_PAUSE: f64 = 0.45;
/// A wordless sound this short and this near to a phrase is a syllable of it.
const STRAY_LENGTH: f64 = 0.7;
const STRAY_DISTANCE: f64 = 0.3;
const SHORTEST_WORD: f64 = 0.02;
const MOST_PUNCTUATION_SECONDS: f64 = 0.4;

/// `words` are in order, each within one span of `voice`. An edge of such a span that lies within `reach` seconds of
/// the words is theirs; beyond that the sound is something else.
pub(super) fn fit(mut words: &[RecognisedWord], voice: &[Span], reach: impl Fn(Span) -> f64) -> Vec<Phrase> {
    let (mut phrases, mut wordless) = (Vec::new(), Vec::new());
    for &span in voice {
        let (own, later) = words.split_at(words.partition_point(|word| word.span.end <= span.end));
        words = later;
        if own.is_empty() {
            wordless.push(span);
        }
        let groups: Vec<_> = own.chunk_by(|a, b| a.language == b.language && !has_pause_between(a, b)).collect();
        let snap = reach(span);
        let mut free_from = span.start;
        for (index, group) in groups.iter().enumerate() {
            let (start, end) = (start_of(&group[0]), group[group.len() - 1].span.end);
            let start = if index == 0 && start - span.start < snap { span.start } else { start - MARGIN };
            let end = if index + 1 == groups.len() && span.end - end < snap { span.end } else { end + MARGIN };
            let edges = Span::new(start.max(free_from), end.min(span.end));
            free_from = edges.end;
            phrases.extend((edges.length() > 0.0).then(|| phrase(group, edges)));
        }
    }
    for stray in wordless.into_iter().filter(|span| span.length() < STRAY_LENGTH) {
        adopt(&mut phrases, stray);
    }
    phrases
}

/// Whisper gives only ends, so a word takes in whatever pause comes before it.
pub(super) fn start_of(word: &RecognisedWord) -> f64 {
    word.span.start.max(word.span.end - 1.5 * word.usual_seconds() - 0.1)
}

fn has_pause_between(a: &RecognisedWord, b: &RecognisedWord) -> bool {
    start_of(b) - a.span.end >= if ends_sentence(&a.text) { HIDDEN_SENTENCE_PAUSE } else { HIDDEN_PAUSE }
}

/// The words fill `edges`, and each has some length.
fn phrase(heard: &[RecognisedWord], edges: Span) -> Phrase {
    let shortest = SHORTEST_WORD.min(edges.length() / heard.len() as f64);
    let mut start = edges.start;
    let word = |(word, later): (&RecognisedWord, usize)| {
        let latest = edges.end - later as f64 * shortest;
        let end = heard.get(heard.len() - later).map_or(latest, |next| {
            let room =
                (next.span.end - next.usual_seconds() / 3.0 - word.span.end).clamp(0.0, MOST_PUNCTUATION_SECONDS);
            (word.span.end + word.punctuation_seconds.min(room)).max(start + shortest).min(latest)
        });
        Word { text: word.text.clone(), span: Span::new(std::mem::replace(&mut start, end), end) }
    };
    let words = heard.iter().zip((0..heard.len()).rev()).map(word).collect();
    Phrase { span: edges, language: heard[0].language.clone(), words }
}

/// Widens the nearer phrase to take in `stray`, if one is near enough.
fn adopt(phrases: &mut [Phrase], stray: Span) {
    let next = phrases.partition_point(|phrase| phrase.span.start < stray.start);
    let distance = |phrase: &Phrase| (stray.start - phrase.span.end).max(phrase.span.start - stray.end);
    let neighbours = phrases.iter_mut().take(next + 1).skip(next.saturating_sub(1));
    let nearer = neighbours.min_by(|a, b| distance(a).total_cmp(&distance(b)));
    if let Some(phrase) = nearer.filter(|phrase| distance(phrase) < STRAY_DISTANCE) {
        phrase.span = Span::new(phrase.span.start.min(stray.start), phrase.span.end.max(stray.end));
    }
}
