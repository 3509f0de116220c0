//! Divides text into the words that keyword search compares.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use clipwright_harness::is_han;
use jieba_rs::Jieba;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The text's words, in lower case and in order. A long Chinese word comes with the shorter ones in it.
pub(crate) fn words(text: &str) -> Vec<String> {
    static CHINESE: LazyLock<Jieba> = LazyLock::new(Jieba::new);
    let text = text.nfkc().collect::<String>().to_lowercase();
    let runs = text.split(|letter: char| !letter.is_alphanumeric() && !is_combining_mark(letter));
    let divide = |run: &str| match run.contains(is_han) {
        true => CHINESE.cut_for_search(run, false).iter().map(|token| token.word.to_owned()).collect(),
        false => vec![run.to_owned()],
    };
    runs.filter(|run| !run.is_empty()).flat_map(divide).collect()
}

/// The distinct words that say what a text is about.
pub(crate) fn keywords(text: &str) -> BTreeSet<String> {
    static COMMON: LazyLock<BTreeSet<&str>> =
        LazyLock::new(|| include_str!("../data/common-words.txt").split_whitespace().collect());
    words(text).into_iter().filter(|word| !COMMON.contains(word.as_str())).collect()
}

/// The text in at most `count` characters, on one line.
pub(crate) fn abridged(text: &str, count: usize) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    line.char_indices().nth(count).map_or(line.clone(), |(end, _)| format!("{}…", &line[..end]))
}
