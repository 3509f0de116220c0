//! Finds words in an answer or in subtitles, whatever their case, punctuation and line breaks.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::has_extension;
use crate::expect::TextExpectation;

/// A line of an ASS file has these before its text.
const ASS_FIELDS: usize = 9;

impl TextExpectation {
    pub(super) fn faults(&self, place: &str, text: &str) -> Vec<String> {
        let words = spaced(text);
        // What is all punctuation can only be looked for as it is.
        let has = |wanted: &String| match spaced(wanted) {
            phrase if phrase.trim().is_empty() => text.contains(wanted),
            phrase => words.contains(&phrase),
        };
        let said = text.replace('\n', " ");
        let missing = self.contains.iter().filter(|wanted| !has(wanted));
        let missing = missing.map(|wanted| format!("{place} lacks {wanted:?}; it says: {said}"));
        missing.chain(self.lacks.iter().filter(|word| has(word)).map(|word| format!("{place} has {word:?}"))).collect()
    }
}

pub(crate) fn is_subtitles(path: &Path) -> bool {
    has_extension(path, &["srt", "vtt", "ass"])
}

/// The text of each cue, without its styling.
pub(crate) fn spoken_in(path: &Path) -> Vec<String> {
    static STYLING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"<[/\w][^>]*>|\{\\[^}]*\}").expect("the pattern is valid"));
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).replace('\r', "");
    let cues: Vec<_> = if has_extension(path, &["ass"]) {
        let texts = text.lines().filter_map(|line| line.strip_prefix("Dialogue:")?.splitn(ASS_FIELDS + 1, ',').last());
        texts.map(|text| text.replace("\\N", " ")).collect()
    } else {
        text.split("\n\n")
            .filter_map(|block| Some(block.split_once("-->")?.1.split_once('\n')?.1.replace('\n', " ")))
            .collect()
    };
    cues.iter().map(|cue| STYLING.replace_all(cue, "").trim().to_owned()).filter(|cue| !cue.is_empty()).collect()
}

/// The text with a space around each word. In scripts that are written without spaces, each character counts as one.
fn spaced(text: &str) -> String {
    static WORD: LazyLock<Regex> = LazyLock::new(|| {
        let unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}";
        Regex::new(&format!(r"[{unspaced}]|[\w--[{unspaced}]]+")).expect("the pattern is valid")
    });
    WORD.find_iter(&text.to_lowercase()).fold(" ".to_owned(), |words, word| words + word.as_str() + " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_words_are_found_in_any_script() {
        let has = |wanted: &str| {
            let words = TextExpectation { contains: vec![wanted.to_owned()], lacks: Vec::new() };
            words.faults("", "The drum, order A-17:\nshipped. 订单17已发货，\n谢谢 €").is_empty()
        };
        assert!(["DRUM order", "a-17 shipped", "17", "已发货", "发货谢谢", "€"].into_iter().all(has));
        assert!(!["um", "1", "shipped order", "发谢", "$"].into_iter().any(has));
    }

    #[test]
    fn only_the_words_of_cues_are_read() {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in [
            ("a.srt", "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>Well,</i>\r\n42\r\n\r\n"),
            ("a.vtt", "WEBVTT\n\nNOTE no\n\n00:01.000 --> 00:02.000 line:1\nWell,\n<00:01.500>42\n"),
            ("a.ass", "[Events]\nDialogue: 0,0:00:01.00,0:00:02.00,Default,,0,0,0,,{\\k20}Well,\\N42\n"),
        ] {
            std::fs::write(folder.path().join(name), text).unwrap();
            assert_eq!(spoken_in(&folder.path().join(name)), ["Well, 42"], "{name}");
        }
    }
}
