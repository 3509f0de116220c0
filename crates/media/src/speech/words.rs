//! Turns Whisper's tokens into clean words.

use std::sync::LazyLock;

use clipwright_timeline::{Span, is_wide};
use ferrous_opencc::OpenCC;
use ferrous_opencc::config::BuiltinConfig;

use super::lexicon::normalised;
use clipwright_inference::whisper::Token;

/// What Whisper puts around descriptions of sound, and around lyrics.
const TAGS: [(char, char); 7] =
    [('[', ']'), ('(', ')'), ('（', '）'), ('【', '】'), ('*', '*'), ('♪', '♪'), ('♫', '♫')];
const OPENING_MARKS: &str = "“‘«¿¡《〈「『";
const FULL_WIDTH: [(char, char); 6] = [(',', '，'), ('.', '。'), ('?', '？'), ('!', '！'), (':', '：'), (';', '；')];
const SYLLABLE_SECONDS: f64 = 0.2;
const LETTER_SECONDS: f64 = 0.065;
/// This many words in a row that take no time were not said.
const RUSHED_RUN: usize = 4;
const RUSHED_SECONDS: f64 = 0.03;
/// Nobody says the same thing this often running.
const LOOP_REPEATS: usize = 5;
const LONGEST_LOOP: usize = 24;

/// A word as Whisper gave it. Its span begins where the word before it ends, even across a pause.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct RecognisedWord {
    pub(super) text: String,
    pub(super) span: Span,
    /// Seconds that its punctuation takes. That is the rest of a drawn-out word, or else the pause after it.
    pub(super) punctuation_seconds: f64,
    pub(super) language: String,
    pub(super) probability: f32,
}

#[derive(Clone, Copy)]
struct Letter {
    symbol: char,
    span: Span,
    probability: f32,
}

impl RecognisedWord {
    pub(super) fn usual_seconds(&self) -> f64 {
        usual_seconds(&self.text)
    }
}

/// Roughly how long the word takes to say.
pub(super) fn usual_seconds(word: &str) -> f64 {
    let seconds = |letter: char| if letter.is_numeric() || is_wide(letter) { SYLLABLE_SECONDS } else { LETTER_SECONDS };
    0.03 + normalised(word).chars().map(seconds).sum::<f64>()
}

pub(super) fn from_tokens(tokens: &[Token], language: &str) -> Vec<RecognisedWord> {
    let mut letters = without_tags(&letters(tokens));
    if matches!(language, "zh" | "yue") {
        simplify(&mut letters);
        widen_punctuation(&mut letters);
    }
    let words = split(&letters, language);
    let is_rushed = |word: &RecognisedWord| word.span.length() < RUSHED_SECONDS;
    let runs = words.chunk_by(|a, b| is_rushed(a) && is_rushed(b));
    without_loops(runs.filter(|run| run.len() < RUSHED_RUN).flatten().cloned().collect())
}

pub(super) fn ends_clause(word: &str) -> bool {
    ends_sentence(word) || without_quotes(word).ends_with([',', ';', ':', '，', '、', '；', '：'])
}

pub(super) fn ends_sentence(word: &str) -> bool {
    without_quotes(word).ends_with(['.', '?', '!', '…', '。', '？', '！', '।', '؟'])
}

fn without_quotes(word: &str) -> &str {
    word.trim_end_matches(['"', '\'', '”', '’', '»', '》', '」'])
}

/// A token can end in the middle of a character, and one token can hold several.
fn letters(tokens: &[Token]) -> Vec<Letter> {
    let (mut letters, mut pending, mut start) = (Vec::new(), Vec::new(), 0.0);
    for token in tokens {
        pending.extend(&token.bytes);
        let unfinished = pending.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let rest = pending.split_off(pending.len() - unfinished);
        let symbols: Vec<_> = pending.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).collect();
        // Any pause falls before the token, not inside it.
        let each = ((token.end - start) / symbols.len().max(1) as f64).min(SYLLABLE_SECONDS);
        for (&symbol, later) in symbols.iter().zip((0..symbols.len()).rev()) {
            let end = (token.end - later as f64 * each).max(start);
            letters.push(Letter { symbol, span: Span::new(start, end), probability: token.probability });
            start = end;
        }
        pending = rest;
    }
    letters
}

fn without_tags(mut letters: &[Letter]) -> Vec<Letter> {
    let mut kept = Vec::new();
    while let [letter, rest @ ..] = letters {
        letters = rest;
        match TAGS.iter().find(|(opening, _)| *opening == letter.symbol) {
            Some((_, closing)) => {
                letters = &rest[rest.iter().position(|letter| letter.symbol == *closing).map_or(0, |end| end + 1)..];
            }
            None => kept.push(*letter),
        }
    }
    kept
}

fn simplify(letters: &mut [Letter]) {
    static TO_SIMPLIFIED: LazyLock<OpenCC> =
        LazyLock::new(|| OpenCC::from_config(BuiltinConfig::T2s).expect("the dictionary is built in"));
    // The dictionary maps phrases to phrases of the same length.
    let simplified = TO_SIMPLIFIED.convert(&letters.iter().map(|letter| letter.symbol).collect::<String>());
    letters.iter_mut().zip(simplified.chars()).for_each(|(letter, symbol)| letter.symbol = symbol);
}

/// Leaves the marks inside "3.5" and "10:30" alone.
fn widen_punctuation(letters: &mut [Letter]) {
    for index in 1..letters.len() {
        let is_latin = |index: usize| letters.get(index).is_some_and(|letter| letter.symbol.is_ascii_alphanumeric());
        let wide = FULL_WIDTH.iter().find(|(narrow, _)| *narrow == letters[index].symbol);
        if let Some((_, wide)) = wide.filter(|_| !(is_latin(index - 1) && is_latin(index + 1))) {
            letters[index].symbol = *wide;
        }
    }
}

fn split(letters: &[Letter], language: &str) -> Vec<RecognisedWord> {
    let mut words: Vec<RecognisedWord> = Vec::new();
    // `lead` holds marks that wait for the next word.
    let (mut lead, mut is_open, mut after_space) = (String::new(), false, true);
    for &Letter { symbol, span, probability } in letters {
        let leads = OPENING_MARKS.contains(symbol) || !lead.is_empty() || (after_space && "\"'$€£¥#".contains(symbol));
        match words.last_mut() {
            _ if symbol.is_whitespace() => is_open = false,
            Some(word) if symbol.is_alphanumeric() && is_open && !is_wide(symbol) && lead.is_empty() => {
                word.text.push(symbol);
                (word.span.end, word.punctuation_seconds) = (span.end, 0.0);
                word.probability = word.probability.min(probability);
            }
            _ if symbol.is_alphanumeric() => {
                let text = format!("{}{symbol}", std::mem::take(&mut lead));
                words.push(RecognisedWord {
                    text,
                    span,
                    punctuation_seconds: 0.0,
                    language: language.to_owned(),
                    probability,
                });
                is_open = !is_wide(symbol);
            }
            _ if leads => lead.push(symbol),
            // A dash that stands alone marks a change of speaker.
            _ if after_space && "->–—".contains(symbol) => {}
            Some(word) => {
                word.text.push(symbol);
                word.punctuation_seconds = span.end - word.span.end;
                is_open &= !is_wide(symbol);
            }
            None => {}
        }
        after_space = symbol.is_whitespace() || (after_space && symbol == '>');
    }
    words
}

fn without_loops(mut words: Vec<RecognisedWord>) -> Vec<RecognisedWord> {
    let mut texts: Vec<_> = words.iter().map(|word| normalised(&word.text)).collect();
    for period in 1..=LONGEST_LOOP {
        let mut start = 0;
        while start + period <= texts.len() {
            let repeated = texts[start..].iter().zip(&texts[start + period..]).take_while(|(a, b)| a == b).count();
            if repeated >= period * (LOOP_REPEATS - 1) {
                texts.drain(start + period..start + period + repeated);
                words.drain(start + period..start + period + repeated);
            }
            start += 1;
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each piece is a token that takes 0.2 s.
    fn tokens<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> Vec<Token> {
        let token = |(bytes, count): (&[u8], u8)| Token {
            bytes: bytes.to_vec(),
            end: 0.2 * f64::from(count),
            probability: 1.0,
        };
        pieces.zip(1..).map(token).collect()
    }

    fn texts(tokens: &[Token], language: &str) -> String {
        from_tokens(tokens, language).iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join("|")
    }

    #[test]
    fn text_becomes_clean_words() {
        for (language, written, words) in [
            ("en", " He said, \"it's $3.50.\" Well-known?", "He|said,|\"it's|$3.50.\"|Well-known?"),
            ("en", " [Music] Hi (laughs) there. *sigh* ♪ la la ♪", "Hi|there."),
            ("en", " - Yes. >> No (really", "Yes.|No|really"),
            ("en", " Go on, go on, go on, go on, go on, go on. Stop.", "Go|on,|Stop."),
            ("en", " No, no, no!", "No,|no,|no!"),
            ("es", " ¿Qué tal?", "¿Qué|tal?"),
            ("zh", "這個iPhone賣3.5萬,對嗎?", "这|个|iPhone|卖|3.5|万，|对|吗？"),
            ("zh", "（音樂）他說:“好”.", "他|说：|“好”。"),
            ("ja", "時間です。", "時|間|で|す。"),
        ] {
            // Two bytes at a time, which splits characters as Whisper's tokens do.
            assert_eq!(texts(&tokens(written.as_bytes().chunks(2)), language), words);
        }
    }

    #[test]
    fn words_that_take_no_time_are_dropped() {
        let mut tokens = tokens([" Bye", " now.", " I", " will", " see", " you."].map(str::as_bytes).into_iter());
        tokens[2..].iter_mut().for_each(|token| token.end = 0.4);
        assert_eq!(texts(&tokens, "en"), "Bye|now.");
    }

    #[test]
    fn a_pause_falls_before_a_token_of_two_characters() {
        let words = from_tokens(&[Token { bytes: "我们".into(), end: 2.0, probability: 1.0 }], "zh");
        assert!(words[0].span.end > 1.7, "{words:?}");
    }
}
