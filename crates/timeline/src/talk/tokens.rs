//! Words in a form in which spoken and typed ones can be compared.

use std::ops::Range;
use std::sync::LazyLock;

use ferrous_opencc::OpenCC;
use ferrous_opencc::config::BuiltinConfig;
use pinyin::ToPinyin;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::SequenceSpeech;
use crate::is_wide;
use crate::language::LISTS;

/// A run of letters, a number, a currency's sign or one Chinese character: lower case, Simplified, with no accents.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Token {
    pub(crate) text: String,
    /// The words of the talk that it comes from.
    pub(crate) words: Range<usize>,
}

impl SequenceSpeech<'_> {
    pub(crate) fn tokens(&self, words: impl Iterator<Item = usize>) -> Vec<Token> {
        let of_word = |index: usize| {
            split(self.words[index].text).into_iter().map(move |text| Token { text, words: index..index + 1 })
        };
        words.flat_map(of_word).collect()
    }
}

/// The texts of its tokens.
pub(crate) fn split(text: &str) -> Vec<String> {
    let is_accent = |letter: &char| ('\u{300}'..='\u{36f}').contains(letter);
    let letters = text.nfkd().filter(|letter| !is_accent(letter)).nfc().flat_map(char::to_lowercase);
    let letters: Vec<_> = letters.filter(|letter| !"'’‘`ʼ\u{ad}\u{200b}\u{feff}".contains(*letter)).collect();
    let (mut tokens, mut open) = (Vec::<String>::new(), None);
    for (index, &letter) in letters.iter().enumerate() {
        let is_within_number = open == Some(true) && letters.get(index + 1).is_some_and(char::is_ascii_digit);
        let is_letter = letter.is_alphanumeric() || is_combining_mark(letter);
        match tokens.last_mut() {
            Some(_) if is_within_number && letter == ',' => {}
            Some(number) if is_within_number && letter == '.' => number.push(letter),
            _ if !is_letter => {
                tokens.extend((letter == '%').then(|| "percent".to_owned()));
                tokens.extend(Some(letter.to_string()).filter(|sign| LISTS.currencies.contains_key(sign)));
                open = None;
            }
            _ if is_wide(letter) => {
                tokens.push(simplified(letter));
                open = None;
            }
            Some(token) if open == Some(letter.is_ascii_digit()) => token.push(letter),
            _ => {
                tokens.push(letter.to_string());
                open = Some(letter.is_ascii_digit());
            }
        }
    }
    tokens
}

/// A Chinese character as its syllable, since Whisper often picks another that sounds the same.
pub(crate) fn sound(token: &str) -> &str {
    token.chars().next().and_then(|letter| letter.to_pinyin()).map_or(token, |syllable| syllable.plain())
}

fn simplified(letter: char) -> String {
    static TO_SIMPLIFIED: LazyLock<OpenCC> =
        LazyLock::new(|| OpenCC::from_config(BuiltinConfig::T2s).expect("the dictionary is built in"));
    TO_SIMPLIFIED.convert(letter.encode_utf8(&mut [0; 4]))
}
