//! Timelines, selection and subtitles, on made-up evidence.
#![expect(clippy::unwrap_used, reason = "test helpers fail by panicking")]

mod anchors;
mod arrange;
mod camera;
mod cue_edits;
mod edits;
mod events;
mod fuzzed;
mod generators;
mod locate;
mod montage;
mod otio;
mod placement;
mod selection;
mod shorts;
mod slivers;
mod stored;
mod subtitles;
mod talk;
mod tighten;
mod transcript;
mod transcription;
mod version_1;

use std::ops::Range;

use clipwright_timeline::{Clip, Format, Phrase, Rate, Sequence, Source, SourceRange, SourceRanges, Span};
use clipwright_timeline::{Timeline, Transcript, Word, is_wide};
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
        digest: format!("{index:x}").repeat(64),
        frames: rate.frame_at(*seconds),
        has_sound: true,
        ..Source::default()
    };
    Sequence::of(Format { width, height, rate }, seconds.iter().enumerate().map(source).collect())
}

/// The sequence with subtitles on, and this said in its first source.
fn subtitled(mut sequence: Sequence, phrases: Vec<Phrase>) -> Sequence {
    sequence.shows_subtitles = Some(true);
    transcript_of(&mut sequence).phrases = phrases;
    sequence
}

fn transcript_of(sequence: &mut Sequence) -> &mut Transcript {
    &mut sequence.sources_mut()[0].transcript
}

/// Each clip's source and frames.
fn ranges<'a>(clips: impl IntoIterator<Item = &'a Clip>) -> Vec<(usize, Range<i64>)> {
    clips.into_iter().map(|clip| (clip.source, clip.start..clip.end)).collect()
}

/// Three files of 100 frames at 10 a second, and these clips of them.
fn timeline(clips: &[(usize, Range<i64>)]) -> Timeline {
    let clips = clips.iter().map(|(source, frames)| Clip::new(*source, frames.clone())).collect();
    Timeline::of(Sequence { clips, ..sequence(64, 64, Rate::new(10, 1), &[10.0; 3]) })
}

fn footage(ranges: &[(usize, Range<i64>)]) -> SourceRanges {
    ranges.iter().cloned().map(|(source, frames)| SourceRange { source, frames }).collect()
}
