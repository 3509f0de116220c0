//! Reads a text file that a user brought, in whatever encoding it was saved.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use clipwright_messages::message;

use crate::{Error, Result};

/// A day of subtitles is about 3 MB, and an ASS file can hold fonts besides.
const MOST_MEGABYTES: u64 = 64;
/// From six Chinese characters on the detector is right by itself, and a hint would overrule it.
const MOST_AMBIGUOUS_CHARACTERS: usize = 5;

pub fn read_text(path: &Path) -> Result<String> {
    read_text_in(path, None)
}

/// A few characters are valid in several encodings, and those of `language` are then preferred. It is a tag such as
/// `ja` or `zh-TW`.
pub fn read_text_in(path: &Path, language: Option<&str>) -> Result<String> {
    let (most, mut bytes) = (MOST_MEGABYTES << 20, Vec::new());
    File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes)).map_err(Error::at(path))?;
    if bytes.len() as u64 > most {
        return Err(Error::BadInput(message!("media.limit.text_megabytes", path, limit = MOST_MEGABYTES)));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    let domain = language.and_then(country_domain).filter(|domain| is_ambiguous(&bytes, domain));
    // A byte order mark overrides the guess, and is removed.
    Ok(detector.guess(domain.map(str::as_bytes), Utf8Detection::Allow).decode(&bytes).0.into_owned())
}

/// Whether all that is not ASCII is a few characters that the country's own encoding could have written. The detector
/// obeys a hint against much evidence, so no other file gets one.
fn is_ambiguous(bytes: &[u8], domain: &str) -> bool {
    // Common characters of GBK and EUC-KR have two bytes from here on. In Big5 and Shift JIS the second may be ASCII.
    let lowest = if ["cn", "kr"].contains(&domain) { 0xa1 } else { 0 };
    let (mut bytes, mut characters, mut is_in_latin_word) = (bytes.iter().copied(), 0, false);
    while let Some(byte) = bytes.next() {
        if !byte.is_ascii() {
            characters += 1;
            if is_in_latin_word || byte.min(bytes.next().unwrap_or(0)) < lowest {
                return false;
            }
        }
        is_in_latin_word = byte.is_ascii_alphabetic();
    }
    characters <= MOST_AMBIGUOUS_CHARACTERS
}

/// The detector was made for the web, and takes its hint as the domain of a country that uses the language's encodings.
fn country_domain(language: &str) -> Option<&'static str> {
    Some(match language.split(['-', '_', '.']).collect::<Vec<_>>()[..] {
        ["zh", "TW" | "HK" | "MO", ..] => "tw",
        ["zh", ..] => "cn",
        ["ja", ..] => "jp",
        ["ko", ..] => "kr",
        ["ru" | "uk" | "bg" | "be" | "mk", ..] => "ru",
        ["cs" | "sk" | "hr" | "ro", ..] => "cz",
        ["pl" | "hu" | "sl", ..] => "pl",
        ["lt" | "lv", ..] => "lt",
        ["ar" | "fa" | "ur", ..] => "sa",
        ["he", ..] => "il",
        ["el", ..] => "gr",
        ["tr", ..] => "tr",
        ["th", ..] => "th",
        ["vi", ..] => "vn",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_common_encoding_gives_the_same_text() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (bytes, text) in [
            (&b"\xe5\xa4\xa7\xe5\xae\xb6\xe5\xa5\xbd"[..], "大家好"),
            (b"\xef\xbb\xbf\xe5\xa4\xa7\xe5\xae\xb6\xe5\xa5\xbd", "大家好"),
            (b"\xff\xfe\x27\x59\xb6\x5b\x7d\x59", "大家好"),
            (b"\xfe\xff\x59\x27\x5b\xb6\x59\x7d", "大家好"),
            (b"\xb4\xf3\xbc\xd2\xba\xc3", "大家好"),
            (b"\xa4\x6a\xae\x61\xa6\x6e", "大家好"),
            (b"It\x92s M\xfcller", "It’s Müller"),
        ] {
            std::fs::write(&file, bytes).unwrap();
            assert_eq!(read_text(file.path()).unwrap(), text);
        }
        file.as_file().set_len((MOST_MEGABYTES << 20) + 1).unwrap();
        assert!(matches!(read_text(file.path()), Err(Error::BadInput(why)) if why.to_string().contains("64 MB")));
    }

    #[test]
    fn the_users_language_decides_between_encodings_that_both_fit() {
        let file = tempfile::NamedTempFile::new().unwrap();
        for (language, bytes, text) in [
            ("zh", &b"\xc4\xe3\xba\xc3"[..], "你好"),
            ("zh_CN.UTF-8", b"\xc4\xe3\xba\xc3", "你好"),
            ("ko", b"\xbe\xc8\xb3\xe7", "안녕"),
            ("zh-TW", b"\xa7\x41\xa6\x6e", "你好"),
            ("zh", b"\xa4\x6a\xae\x61\xa6\x6e\xa7\x41\xa6\x6e\xa4\x6a\xae\x61\xa6\x6e", "大家好你好大家好"),
            ("zh", "안녕".as_bytes(), "안녕"),
            ("zh", b"\xa4\x6a\xae\x61\xa6\x6e", "大家好"),
            ("zh", b"\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd", "こんにちは"),
            ("zh", b"It\x92s M\xfcller", "It’s Müller"),
            ("pl", b"el ni\xf1o peque\xf1o", "el niño pequeño"),
        ] {
            std::fs::write(&file, bytes).unwrap();
            assert_eq!(read_text_in(file.path(), Some(language)).unwrap(), text, "{language}");
        }
    }
}
