//! Where a line may break, in any script.

use std::sync::LazyLock;

use icu_properties::CodePointMapData;
use icu_properties::props::LineBreak;
use icu_segmenter::options::LineBreakOptions;
use icu_segmenter::{GraphemeClusterSegmenter, LineSegmenter, LineSegmenterBorrowed};

use crate::language::{whole_words, word_starts};
use crate::{Span, Word};

static LINES: LazyLock<LineSegmenterBorrowed<'static>> =
    LazyLock::new(|| LineSegmenter::new_dictionary(LineBreakOptions::default()));

/// The same text in pieces that a line may break between.
pub(super) fn between_words(words: &[Word]) -> Vec<Word> {
    let spaced = words.split_inclusive(|word| word.text.ends_with(char::is_whitespace));
    let mut pieces: Vec<Word> = Vec::new();
    for piece in spaced.flat_map(whole_words).flat_map(split_by_dictionary) {
        match pieces.last_mut().filter(|last| !last.text.ends_with('\n') && cannot_start_a_line(&piece.text)) {
            Some(last) => last.append(&piece),
            None => pieces.push(piece),
        }
    }
    pieces
}

/// The two parts of a word that is wider than a line, such as a web address. `None` if it is a single character.
pub(super) fn halves(word: &Word) -> Option<Vec<Word>> {
    let text = word.text.trim_end();
    let (line_breaks, starts): (Vec<_>, _) = (LINES.segment_str(text).collect(), word_starts(text));
    let inner = GraphemeClusterSegmenter::new().segment_str(text).filter(|at| (1..text.len()).contains(at));
    let best = inner.min_by_key(|at| {
        let (is_forbidden, is_within_a_word) =
            (line_breaks.binary_search(at).is_err(), starts.binary_search(at).is_err());
        (is_forbidden, is_within_a_word, at.abs_diff(text.len() / 2))
    })?;
    Some(split_at(word, &[best]))
}

/// Whether the character is of Thai, Lao, Khmer, Burmese or the like, whose spaces part clauses and not words.
pub(super) fn is_unspaced(character: char) -> bool {
    !character.is_ascii() && line_break_class(character) == LineBreak::ComplexContext
}

fn split_by_dictionary(word: Word) -> Vec<Word> {
    let text = word.text.trim_end();
    if !text.contains(is_unspaced) {
        return vec![word];
    }
    let starts: Vec<_> = LINES.segment_str(text).filter(|at| (1..text.len()).contains(at)).collect();
    split_at(&word, &starts)
}

/// Shares the word's time out by the length of its parts. `starts` are in bytes, in order.
fn split_at(word: &Word, starts: &[usize]) -> Vec<Word> {
    let edges = [&[0], starts, &[word.text.len()]].concat();
    let time = |at: usize| word.span.start + word.span.length() * at as f64 / word.text.len() as f64;
    let part = |pair: &[usize]| Word {
        text: word.text[pair[0]..pair[1]].to_owned(),
        span: Span::new(time(pair[0]), time(pair[1]).min(word.span.end)),
    };
    edges.windows(2).map(part).collect()
}

/// Small kana, the marks that lengthen or repeat a sound, and the closing marks that French sets off with a space.
fn cannot_start_a_line(text: &str) -> bool {
    let Some(first) = text.chars().next() else { return false };
    match line_break_class(first) {
        LineBreak::ConditionalJapaneseStarter | LineBreak::Nonstarter => true,
        LineBreak::Exclamation
        | LineBreak::InfixNumeric
        | LineBreak::ClosePunctuation
        | LineBreak::CloseParenthesis => !text.contains(char::is_alphanumeric),
        // Thai's marks of repetition and abbreviation.
        _ => matches!(first, 'ๆ' | 'ฯ'),
    }
}

fn line_break_class(character: char) -> LineBreak {
    CodePointMapData::<LineBreak>::new().get(character)
}
