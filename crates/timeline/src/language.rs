//! The little that is known of English and Chinese: where sentences end, and which words signal what.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use icu_segmenter::options::WordBreakInvariantOptions;
use icu_segmenter::{WordSegmenter, WordSegmenterBorrowed};
use jieba_rs::Jieba;
use serde::Deserialize;

use crate::{Word, is_wide};

/// See `data/words.yaml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lists {
    pub(crate) dangling: Vec<String>,
    pub(crate) auxiliaries: Vec<String>,
    pub(crate) pointing_back: Vec<String>,
    pub(crate) fillers: Vec<String>,
    pub(crate) hooks: Vec<String>,
    pub(crate) payoffs: Vec<String>,
    pub(crate) feelings: Vec<String>,
    pub(crate) exclamations: Vec<String>,
    pub(crate) asides: Vec<String>,
    pub(crate) common: Vec<String>,
    pub(crate) leading: Vec<String>,
    pub(crate) trailing: Vec<String>,
    abbreviations: Vec<String>,
    pub(crate) hesitations: BTreeMap<String, Hesitations>,
    pub(crate) apologies: Vec<String>,
    pub(crate) stuttered: Vec<String>,
    pub(crate) slight: Vec<String>,
    pub(crate) numerals: BTreeMap<String, f64>,
    pub(crate) multipliers: BTreeMap<String, f64>,
    pub(crate) number_links: Vec<String>,
    pub(crate) currencies: BTreeMap<String, Vec<String>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Hesitations {
    pub(crate) always: Vec<String>,
    pub(crate) between_marks: Vec<String>,
    pub(crate) between_pauses: Vec<String>,
}

pub(crate) static LISTS: LazyLock<Lists> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("../data/words.yaml")).expect("the word lists are valid"));

pub(crate) static JIEBA: LazyLock<Jieba> = LazyLock::new(Jieba::new);

static WORDS: LazyLock<WordSegmenterBorrowed<'static>> =
    LazyLock::new(|| WordSegmenter::new_dictionary(WordBreakInvariantOptions::default()));

/// How much a word's punctuation closes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Closure {
    Nothing,
    Clause,
    Sentence,
}

pub(crate) fn closure(word: &str) -> Closure {
    let bare = word.trim_end_matches(['"', '\'', '”', '’', ')', '）', '」', '』', '》']);
    if bare.ends_with("...") || bare.ends_with([',', ';', ':', '，', '；', '：', '、', '—', '…', '،', '؛']) {
        Closure::Clause
    } else if bare.ends_with(['.', '!', '?', '。', '！', '？', '؟', '۔', '।'])
        && !LISTS.abbreviations.contains(&bare.to_lowercase())
    {
        Closure::Sentence
    } else {
        Closure::Nothing
    }
}

/// Lower case, without the punctuation around it.
pub(crate) fn bare(word: &str) -> String {
    word.trim_matches(|character: char| !character.is_alphanumeric()).replace('’', "'").to_lowercase()
}

/// Joins Chinese and Japanese characters, which are recognised one by one, into the words that they spell.
pub(crate) fn whole_words(words: &[Word]) -> Vec<Word> {
    let is_character =
        |word: &Word| word.text.chars().all(|c| is_wide(c) || !c.is_alphanumeric()) && word.text.contains(is_wide);
    let is_japanese = words.iter().any(|word| word.text.contains(is_kana));
    let mut joined: Vec<Word> = Vec::new();
    for run in words.chunk_by(|a, b| is_character(a) && is_character(b) && closure(&a.text) == Closure::Nothing) {
        if let [word] = run {
            joined.push(word.clone());
            continue;
        }
        let text: String = run.iter().map(|word| word.text.as_str()).collect();
        let starts = match is_japanese {
            true => japanese_word_starts(&text),
            false => JIEBA.cut(&text, true).iter().map(|token| token.byte_start).collect(),
        };
        let mut offset = 0;
        for word in run {
            match joined.last_mut().filter(|_| starts.binary_search(&offset).is_err()) {
                Some(open) => open.append(word),
                None => joined.push(word.clone()),
            }
            offset += word.text.len();
        }
    }
    joined
}

/// The byte offsets at which words start, by Unicode's rules and dictionaries. The text's end counts as one.
pub(crate) fn word_starts(text: &str) -> Vec<usize> {
    WORDS.segment_str(text).collect()
}

/// The dictionary knows stems and not their endings, and chops up the foreign words that it lacks. So hiragana stay
/// with the word before them while that is short, and a run of katakana is one word.
fn japanese_word_starts(text: &str) -> Vec<usize> {
    const LONGEST_WITH_ENDINGS: usize = 8;
    let mut starts = vec![0];
    for pair in word_starts(text).windows(2).skip(1) {
        let (before, word) = (&text[starts[starts.len() - 1]..pair[0]], &text[pair[0]..pair[1]]);
        let is_hiragana_word = word.chars().all(is_hiragana) && !word.starts_with(['お', 'ご']);
        let is_short =
            word.chars().count() == 1 || before.chars().count() + word.chars().count() <= LONGEST_WITH_ENDINGS;
        // The particle を is no part of any word, so a new one follows it.
        let is_ending = is_hiragana_word && is_short && !before.ends_with('を');
        let is_within_katakana = before.ends_with(is_katakana) && word.starts_with(is_katakana);
        if !is_ending && !is_within_katakana {
            starts.push(pair[0]);
        }
    }
    starts
}

pub(crate) fn is_kana(character: char) -> bool {
    // Chinese borrows the mark that lengthens a vowel.
    is_hiragana(character) || is_katakana(character) && character != 'ー'
}

pub(crate) fn is_hiragana(character: char) -> bool {
    matches!(character, 'ぁ'..='ゟ')
}

fn is_katakana(character: char) -> bool {
    matches!(character, 'ァ'..='ヺ' | 'ー'..='ヿ')
}

pub(crate) fn is_hangul(character: char) -> bool {
    matches!(character, '가'..='힣')
}

/// How many of the list's entries occur in these bare words. An entry may run over several of them.
pub(crate) fn mentions(list: &[String], words: &[String]) -> usize {
    let (spaced, solid) = (format!(" {} ", words.join(" ")), words.concat());
    let occurs = |entry: &&String| match entry.chars().filter(|character| is_wide(*character)).count() {
        0 | 1 => spaced
            .match_indices(entry.as_str())
            .any(|(at, found)| spaced[..at].ends_with(' ') && spaced[at + found.len()..].starts_with(' ')),
        _ => solid.contains(entry.as_str()),
    };
    list.iter().filter(occurs).count()
}
