//! Breaks words into cues and lines where a reader would, by least total cost.

use super::Caption;
use super::segments::{between_words, halves, is_unspaced};
use super::words::{span_of, text_of};
use crate::language::{Closure, LISTS, bare, closure, is_hiragana};
use crate::{Word, is_wide};

pub(super) const SHORTEST_SECONDS: f64 = 5.0 / 6.0;
pub(super) const LONGEST_SECONDS: f64 = 7.0;
/// The most seconds of speech in one cue, which comes up a little before them and stays a little after.
pub(super) const LONGEST_SAYING: f64 = LONGEST_SECONDS - 0.36;

/// Whether these words go on one line.
pub(super) type Fits<'a> = &'a dyn Fn(&[Word]) -> bool;

/// The pieces that no break may fall within. Each fits a line.
pub(super) fn unbreakable(words: &[Word], fits: Fits<'_>) -> Vec<Word> {
    between_words(words).into_iter().flat_map(|word| split_to_fit(word, fits)).collect()
}

pub(super) fn into_cues(words: &[Word], fits: Fits<'_>) -> Vec<Caption> {
    let breaks = costs(words);
    // For each count of words: the least cost of showing them, and where the last cue and its second line start.
    let mut best = vec![(0.0, 0, 0)];
    for end in 1..=words.len() {
        let options = (0..end).rev().map_while(|start| {
            let seconds = span_of(&words[start..end]).length();
            let is_too_long = seconds > LONGEST_SAYING && start + 1 < end;
            let (split, cost) = best_split(&words[start..end], &breaks[start..end], fits).filter(|_| !is_too_long)?;
            let sentences = words[start..end - 1].iter().filter(|word| ends_sentence(word)).count();
            let hurried = (SHORTEST_SECONDS + 0.2 - seconds).max(0.0) * 25.0;
            let cost: f64 = best[start].0 + 1.0 + cost + breaks[end - 1] + hurried + 3.0 * sentences as f64;
            Some((cost, start, start + split))
        });
        let alone = (best[end - 1].0, end - 1, end);
        best.push(options.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(alone));
    }
    let (mut cues, mut end) = (Vec::new(), words.len());
    while end > 0 {
        let (_, start, split) = best[end];
        cues.push(Caption { span: span_of(&words[start..end]), lines: lines_at(&words[start..end], split - start) });
        end = start;
    }
    cues.reverse();
    cues
}

/// One line if the words fit on it, else the best two; `None` if two are not enough.
pub(super) fn into_lines(words: &[Word], fits: Fits<'_>) -> Option<Vec<Vec<Word>>> {
    best_split(words, &costs(words), fits).map(|(split, _)| lines_at(words, split))
}

pub(super) fn fewest_lines(words: &[Word], fits: Fits<'_>) -> usize {
    let (mut lines, mut start) = (usize::from(!words.is_empty()), 0);
    for end in 2..=words.len() {
        if !fits(&words[start..end]) {
            (lines, start) = (lines + 1, end - 1);
        }
    }
    lines
}

/// Makes exactly `count` lines of about one length. The count is at least [`fewest_lines`], and at most one for each
/// word.
pub(super) fn into_even_lines<'a>(words: &'a [Word], count: usize, fits: Fits<'_>) -> Vec<&'a [Word]> {
    let breaks = costs(words);
    let length = |words: &[Word]| words.iter().map(|word| word.text.chars().count()).sum::<usize>() as f64;
    let even = length(words) / count as f64;
    let lines_to = |end: usize| {
        let starts = (0..end).rev().take_while(|start| start + 1 == end || fits(&words[*start..end]));
        starts
            .map(|start| (start, breaks[end - 1] + 10.0 * (length(&words[start..end]) / even - 1.0).powi(2)))
            .collect()
    };
    let options: Vec<Vec<(usize, f64)>> = (0..=words.len()).map(lines_to).collect();
    // For each count of lines and of words: the least cost, and where the last line starts.
    let mut best = vec![vec![(f64::INFINITY, 0); words.len() + 1]];
    best[0][0].0 = 0.0;
    for line in 0..count {
        let cheapest = |options: &Vec<(usize, f64)>| {
            let totals = options.iter().map(|(start, cost)| (best[line][*start].0 + cost, *start));
            totals.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((f64::INFINITY, 0))
        };
        best.push(options.iter().map(cheapest).collect());
    }
    let mut end = words.len();
    let line = |row: &Vec<(f64, usize)>| {
        let start = row[end].1;
        &words[start..std::mem::replace(&mut end, start)]
    };
    let mut lines: Vec<_> = best[1..].iter().rev().map(line).collect();
    lines.reverse();
    lines
}

pub(super) fn ends_sentence(word: &Word) -> bool {
    closure(word.text.trim_end()) == Closure::Sentence
}

/// How many words go on the first line, and at what cost.
fn best_split(words: &[Word], breaks: &[f64], fits: Fits<'_>) -> Option<(usize, f64)> {
    if fits(words) {
        return Some((words.len(), 0.0));
    }
    let splits = (1..words.len()).take_while(|split| fits(&words[..*split])).filter(|split| fits(&words[*split..]));
    let costs = splits.map(|split| {
        let [upper, lower] = [&words[..split], &words[split..]].map(|line| text_of(line).chars().count() as f64);
        let imbalance = (upper - lower).abs() / (upper + lower);
        (split, 1.0 + 0.8 * breaks[split - 1] + 2.0 * imbalance + 6.0 * imbalance.powi(2))
    });
    costs.min_by(|a, b| a.1.total_cmp(&b.1))
}

fn lines_at(words: &[Word], split: usize) -> Vec<Vec<Word>> {
    [&words[..split], &words[split..]].into_iter().filter(|line| !line.is_empty()).map(<[Word]>::to_vec).collect()
}

/// The cost of a break after each word.
fn costs(words: &[Word]) -> Vec<f64> {
    words.windows(2).map(|pair| cost(&pair[0], &pair[1])).chain([0.0]).collect()
}

fn cost(before: &Word, after: &Word) -> f64 {
    let (last, next) = (bare(&before.text), bare(&after.text));
    let is_spaced = before.text.ends_with(char::is_whitespace);
    let needs_no_space = |character| is_wide(character) || is_unspaced(character);
    let is_number_and_unit = !is_spaced && last.ends_with(char::is_numeric) && next.starts_with(is_wide);
    match closure(before.text.trim_end()) {
        Closure::Sentence => 0.0,
        Closure::Clause => 0.5,
        // Thai has a space for a comma, and so do many Chinese and Japanese subtitles.
        Closure::Nothing if is_spaced && last.ends_with(needs_no_space) && next.starts_with(needs_no_space) => 0.5,
        // Japanese has its particles and endings in hiragana, so they close a phrase and seldom open one.
        Closure::Nothing if is_number_and_unit || next.starts_with(is_hiragana) && !last.ends_with('を') => 12.0,
        Closure::Nothing if last.ends_with(is_hiragana) && !last.ends_with('の') => 3.0,
        Closure::Nothing if LISTS.leading.contains(&last) || LISTS.trailing.contains(&next) => 12.0,
        Closure::Nothing if after.span.start - before.span.end >= 0.15 => 2.0,
        Closure::Nothing if LISTS.dangling.contains(&next) => 3.0,
        Closure::Nothing if LISTS.leading.contains(&next) || LISTS.trailing.contains(&last) => 4.5,
        Closure::Nothing => 6.5,
    }
}

fn split_to_fit(word: Word, fits: Fits<'_>) -> Vec<Word> {
    let parts = if fits(std::slice::from_ref(&word)) { None } else { halves(&word) };
    match parts {
        Some(parts) => parts.into_iter().flat_map(|part| split_to_fit(part, fits)).collect(),
        None => vec![word],
    }
}
