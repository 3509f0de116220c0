//! Timelines, selection and subtitles, on made-up evidence.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod arrange;
mod by_hand;
mod camera;
mod edits;
mod fuzzed;
mod montage;
mod offers;
mod selection;
mod shorts;
mod subtitles;
mod talk;
mod tighten;
mod transcript;

use clipwright_timeline::{Format, Phrase, Rate, Sequence, Source, Span, Word, is_wide};
use proptest::test_runner::{Config, RngSeed};

const NTSC: Rate = Rate::new(30000, 1001);

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Said at an even pace from `start` to `end`.
fn phrase(start: f64, end: f64, text: &str) -> Phrase {
    let mut texts: Vec<String> = Vec::new();
    for piece in text.split(' ') {
        for (index, character) in piece.chars().enumerate() {
            let is_new = index == 0 || (is_wide(character) && character.is_alphanumeric());
            match texts.last_mut().filter(|_| !is_new) {
                Some(word) => word.push(character),
                None => texts.push(character.to_string()),
            }
        }
    }
    let step = (end - start) / texts.len() as f64;
    let word =
        |(index, text): (usize, String)| Word { text, span: Span::new(0.0, step).shifted(start + index as f64 * step) };
    let language = if text.contains(is_wide) { "zh" } else { "en" }.to_owned();
    Phrase { span: Span::new(start, end), language, words: texts.into_iter().enumerate().map(word).collect() }
}

fn sequence(width: u32, height: u32, rate: Rate, seconds: &[f64]) -> Sequence {
    let source = |(index, seconds): (usize, &f64)| Source {
        path: format!("/footage/我的 clip {index}.mp4").into(),
        digest: String::new(),
        frames: rate.frame_at(*seconds),
        has_sound: true,
        ..Source::default()
    };
    Sequence::of(Format { width, height, rate }, seconds.iter().enumerate().map(source).collect())
}
