//! Text as timed words, each of which keeps the space or line break after it.

use crate::{Span, Word, is_wide};

const OPENING_MARKS: &str = "“‘«¿¡《〈「『（【([";
const LATIN_PER_SECOND: f64 = 20.0;
const WIDE_PER_SECOND: f64 = 9.0;

/// The words of `text`, said at an even pace during `voice`. Each lies within one of its spans.
pub(super) fn spread(text: &str, voice: &[Span]) -> Vec<Word> {
    let (pace, mut done) = (voice.iter().map(|span| span.length()).sum::<f64>() / reading_seconds(text), 0.0);
    // `before` is the length of the spans before the one at `index`.
    let (mut index, mut before) = (0, 0.0);
    let word = |text: &str| {
        let said = Span::new(done, done + pace * reading_seconds(text));
        done = said.end;
        while index + 1 < voice.len() && before + voice[index].length() <= said.middle() {
            before += voice[index].length();
            index += 1;
        }
        let home = voice.get(index).copied().unwrap_or_default();
        Word { text: text.to_owned(), span: said.shifted(home.start - before).intersection(home).unwrap_or(home) }
    };
    split(text).into_iter().map(word).collect()
}

/// Puts a space after each word that has none, where its script wants one.
pub(super) fn space_out(words: &mut [Word]) {
    for index in 1..words.len() {
        if needs_space(&words[index - 1].text, &words[index].text) {
            words[index - 1].text.push(' ');
        }
    }
}

pub(super) fn needs_space(before: &str, after: &str) -> bool {
    !after.starts_with(is_wide) && !before.ends_with(|last: char| is_wide(last) || last.is_whitespace())
}

/// The words as one line.
pub(super) fn text_of(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<String>().trim_end().replace('\n', " ")
}

pub(super) fn span_of(words: &[Word]) -> Span {
    let ends = words.first().zip(words.last());
    ends.map(|(first, last)| Span::new(first.span.start, last.span.end)).unwrap_or_default()
}

pub(super) fn reading_seconds(text: &str) -> f64 {
    text.chars().map(|character| 1.0 / if is_wide(character) { WIDE_PER_SECOND } else { LATIN_PER_SECOND }).sum()
}

/// Every run of white space becomes one space, and what draws nothing goes.
pub(super) fn tidy(line: &str) -> String {
    let is_drawn = |character: &char| {
        !character.is_control() && !matches!(character, '\u{ad}' | '\u{200b}' | '\u{2060}' | '\u{feff}')
    };
    let words = line.split_whitespace().map(|word| word.chars().filter(is_drawn).collect::<String>());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Splits the text at spaces, and around each Chinese character. Punctuation stays with its word.
fn split(text: &str) -> Vec<&str> {
    let (mut words, mut start) = (Vec::new(), 0);
    let (mut last_letter, mut previous) = (None, ' ');
    for (at, character) in text.char_indices() {
        let is_after_wide = last_letter.is_some_and(is_wide) || is_wide(previous);
        let opens = match character {
            _ if character.is_whitespace() => false,
            _ if previous == '\n' => true,
            _ if last_letter.is_none() => false,
            _ if previous == ' ' => true,
            _ if character.is_alphanumeric() => is_after_wide || is_wide(character),
            _ => OPENING_MARKS.contains(character) && (is_after_wide || is_wide(character)),
        };
        if opens {
            words.push(&text[start..at]);
            (start, last_letter) = (at, None);
        }
        last_letter = Some(character).filter(|character| character.is_alphanumeric()).or(last_letter);
        previous = character;
    }
    words.extend(Some(&text[start..]).filter(|rest| !rest.is_empty()));
    words
}
