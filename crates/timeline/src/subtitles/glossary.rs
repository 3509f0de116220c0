//! Corrects names and terms. A wrong correction is worse than a missed one, so a near miss needs more than its sound.

mod sound;

use std::collections::HashMap;

use clipwright_messages::{Message, message};
use serde::{Deserialize, Serialize};

use super::Term;
use super::breaks::ends_sentence;
use super::script::simplified;
use super::words::{span_of, spread, text_of, tidy};
use crate::language::{Closure, JIEBA, LISTS, closure};
use crate::{Span, Word, is_wide};

const MOST_TERMS: usize = 10_000;
const LONGEST_TERM: usize = 100;
const ARROWS: [&str; 6] = ["=>", "->", "→", "=", "＝", "\t"];
/// A near miss needs this many letters if it was written as a name, and otherwise this many.
const LEAST_LETTERS: (usize, usize) = (5, 8);
const LEAST_LIKENESS: f64 = 0.7;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Correction {
    pub from: String,
    pub to: String,
    /// The second of the sequence at which it is said.
    pub at: f64,
}

#[derive(Default)]
pub(super) struct Glossary {
    misheard: HashMap<String, String>,
    spelt: HashMap<String, String>,
    by_sound: HashMap<String, Vec<String>>,
    most_words: usize,
}

/// Some words in a row, and the punctuation around them.
struct Stretch {
    count: usize,
    before: String,
    text: String,
    after: String,
}

/// One term a line, or `wrong = right`. The error names the line.
pub fn read_glossary(text: &str) -> Result<Vec<Term>, Message> {
    let mut terms = Vec::new();
    for (number, line) in (1_usize..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
        let line = line.trim();
        let sides = ARROWS.iter().find_map(|arrow| line.split_once(arrow));
        let side = |text: &str| tidy(text).trim_matches(['"', '“', '”']).to_owned();
        let term = match sides {
            _ if tidy(line).is_empty() || line.starts_with("# ") || line == "#" => continue,
            Some((wrong, right)) => Term { spelling: side(right), misheard: Some(side(wrong)) },
            None => Term { spelling: side(line), misheard: None },
        };
        if !term.is_usable() || ARROWS.iter().any(|arrow| term.spelling.contains(arrow)) {
            return Err(message!("glossary.bad_line", line = number, limit = LONGEST_TERM));
        }
        terms.push(term);
        if terms.len() > MOST_TERMS {
            return Err(message!("glossary.too_many", limit = MOST_TERMS));
        }
    }
    if terms.is_empty() { Err(message!("glossary.none")) } else { Ok(terms) }
}

impl Term {
    /// Whether it has letters, and is not a whole paragraph.
    pub fn is_usable(&self) -> bool {
        let is_term = |text: &String| text.contains(char::is_alphanumeric) && text.chars().count() <= LONGEST_TERM;
        is_term(&self.spelling) && self.misheard.iter().all(is_term)
    }
}

impl Glossary {
    /// A later term overrides an earlier one.
    pub(super) fn of(terms: &[Term]) -> Self {
        let mut glossary = Self::default();
        for Term { spelling, misheard } in terms {
            let spelling = tidy(spelling);
            let count = |text: &String| spread(text, &[Span::new(0.0, 1.0)]).len();
            // A name that is not known is often heard as several words.
            glossary.most_words =
                misheard.iter().chain([&spelling]).map(|text| count(text) + 2).fold(glossary.most_words, usize::max);
            glossary.misheard.extend(misheard.iter().map(|wrong| (key(wrong), spelling.clone())));
            glossary.by_sound.entry(sound::outline(&key(&spelling))).or_default().push(spelling.clone());
            glossary.spelt.insert(key(&spelling), spelling);
        }
        glossary
    }

    /// The words are those of one sentence.
    pub(super) fn correct(&self, words: &mut Vec<Word>) -> Vec<Correction> {
        if self.spelt.is_empty() {
            return Vec::new();
        }
        let (heard, mut corrections, mut at) = (std::mem::take(words), Vec::new(), 0);
        let edges = word_edges(&heard);
        while at < heard.len() {
            let stretches = self.stretches(&heard[at..]);
            let is_inside_sentence = at > 0 && !ends_sentence(&heard[at - 1]);
            let whole = || stretches.iter().filter(|stretch| edges[at] && edges[at + stretch.count]);
            let named = stretches.iter().rev().find_map(|it| Some((it, self.misheard.get(&key(&it.text))?)));
            let found = named
                .or_else(|| whole().rev().find_map(|it| Some((it, self.same(&it.text)?))))
                .or_else(|| self.nearest(whole(), is_inside_sentence));
            let own = &heard[at..at + found.map_or(1, |(stretch, _)| stretch.count)];
            match found.filter(|(it, spelling)| it.text != **spelling && !is_only_marked(own, it, spelling)) {
                Some((Stretch { before, text, after, .. }, spelling)) => {
                    let span = span_of(own);
                    corrections.push(Correction { from: text.clone(), to: spelling.clone(), at: span.start });
                    let text = format!("{before}{spelling}{after}");
                    // A Chinese name stays one word, so that no line breaks within it.
                    words.extend(if spelling.contains(' ') {
                        spread(&text, &[span])
                    } else {
                        vec![Word { text, span }]
                    });
                }
                None => words.extend_from_slice(own),
            }
            at += own.len();
        }
        corrections
    }

    /// The stretches that start with the first word and run over no punctuation, the shortest first.
    fn stretches(&self, words: &[Word]) -> Vec<Stretch> {
        let open =
            words.iter().take(self.most_words).take_while(|word| closure(word.text.trim_end()) == Closure::Nothing);
        let stretch = |count: usize| {
            let whole: String = words[..count].iter().map(|word| word.text.as_str()).collect();
            let (start, text) = (whole.find(is_letter)?, whole.trim_end_matches(|mark| !is_letter(mark)));
            let end = if self.spelt.contains_key(&key(text)) { text } else { without_possessive(text) }.len();
            let text = whole.get(start..end).filter(|text| !text.is_empty())?.replace('\n', " ");
            Some(Stretch { count, before: whole[..start].to_owned(), text, after: whole[end..].to_owned() })
        };
        (1..=(open.count() + 1).min(words.len())).filter_map(stretch).collect()
    }

    /// The term that differs only in its capitals, spaces or script. "Will" and "IT" leave "will" and "it" alone.
    fn same(&self, text: &str) -> Option<&String> {
        let is_everyday = |word: &str| {
            let word = word.to_lowercase();
            (word.len() < 3 || [&LISTS.common, &LISTS.leading].iter().any(|list| list.contains(&word)))
                && word.is_ascii()
        };
        let is_plain = text.chars().skip(1).all(|letter| letter.is_lowercase() || letter == ' ' || letter == '\'');
        self.spelt.get(&key(text)).filter(|_| !(is_plain && text.split(' ').all(is_everyday)))
    }

    fn nearest<'a>(
        &self,
        stretches: impl Iterator<Item = &'a Stretch>,
        is_inside_sentence: bool,
    ) -> Option<(&'a Stretch, &String)> {
        let pairs = stretches.flat_map(|stretch| {
            let alike = self.by_sound.get(&sound::outline(&key(&stretch.text))).into_iter().flatten();
            alike.map(move |spelling| (likeness(&stretch.text, spelling, is_inside_sentence), stretch, spelling))
        });
        let best = pairs.filter(|(likeness, ..)| *likeness >= LEAST_LIKENESS).max_by(|a, b| a.0.total_cmp(&b.0));
        best.map(|(_, stretch, spelling)| (stretch, spelling))
    }
}

/// How alike two texts with the same consonants sound, from 0 to 1.
fn likeness(text: &str, spelling: &str, is_inside_sentence: bool) -> f64 {
    let (heard, term) = (key(text), key(spelling));
    let letters = term.chars().count();
    if term.contains(is_wide) {
        let shared = heard.chars().zip(term.chars()).filter(|(a, b)| a == b).count();
        // Most pairs of syllables are also an everyday word.
        let is_telling = letters > 2
            || letters == 2 && !JIEBA.has_word(&heard) && (shared > 0 || sound::tones(&heard) == sound::tones(&term));
        return if is_telling { LEAST_LIKENESS + (1.0 - LEAST_LIKENESS) * shared as f64 / letters as f64 } else { 0.0 };
    }
    let is_name = text.chars().skip(usize::from(!is_inside_sentence)).any(char::is_uppercase);
    let is_other_form = heard.starts_with(&term) || term.starts_with(&heard);
    if is_other_form || letters < if is_name { LEAST_LETTERS.0 } else { LEAST_LETTERS.1 } {
        return 0.0;
    }
    strsim::normalized_levenshtein(&sound::spoken(&heard), &sound::spoken(&term))
}

/// Whether the words already hold a spelling that begins or ends with a mark, as ".NET" and "Yahoo!" do.
fn is_only_marked(words: &[Word], stretch: &Stretch, spelling: &str) -> bool {
    spelling.contains(&stretch.text) && text_of(words).contains(spelling)
}

/// For each word, and for the end: whether a word of the dictionary does not run across its start.
fn word_edges(words: &[Word]) -> Vec<bool> {
    let texts: Vec<_> = words.iter().map(|word| simplified(&word.text)).collect();
    let text = texts.concat();
    if !text.contains(is_wide) {
        return vec![true; words.len() + 1];
    }
    let starts: Vec<_> = JIEBA.cut(&text, false).iter().map(|token| token.byte_start).collect();
    let offsets = texts.iter().scan(0, |offset, text| Some(std::mem::replace(offset, *offset + text.len())));
    offsets.map(|offset| starts.binary_search(&offset).is_ok()).chain([true]).collect()
}

fn without_possessive(text: &str) -> &str {
    ["'s", "’s"].iter().find_map(|ending| text.strip_suffix(ending)).unwrap_or(text)
}

fn key(text: &str) -> String {
    simplified(text).chars().filter(|character| is_letter(*character)).flat_map(char::to_lowercase).collect()
}

/// "C++" and "C#" are not "C".
fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '+' | '#')
}
