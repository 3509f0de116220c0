//! Cue layout. What it starts from and ends in is tested in the modules below.

mod files;
mod glossary;
mod languages;
mod scripts;
mod written;

use clipwright_timeline::subtitles::{
    Caption, Cue, Dialogue, Style, SubtitleSettings, Typeface, as_speech, read_cues, to_srt,
};
use clipwright_timeline::{Clip, Phrase, Rate, Sequence, Span, is_wide};
use proptest::prelude::*;

use crate::{phrase, seeded, sequence, subtitled, transcript_of};

const RATE: Rate = Rate::new(25, 1);

/// Half an em for a Latin letter, and one for a Chinese character.
struct Even;

impl Typeface for Even {
    fn width(&self, text: &str) -> f64 {
        text.chars().map(|character| if is_wide(character) { 1.0 } else { 0.5 }).sum()
    }

    fn family(&self, character: char) -> (&str, f64) {
        if is_wide(character) { ("Hei", 1.5) } else { ("Sans", 1.0) }
    }
}

fn lay_out(sequence: &Sequence) -> Vec<Cue> {
    Dialogue::of(sequence).lay_out(&Style::of(sequence), &Even).iter().map(Caption::cue).collect()
}

/// Each cue as `start-end line / line`.
fn listed(cues: &[Cue]) -> Vec<String> {
    cues.iter().map(|cue| format!("{:.2}-{:.2} {}", cue.span.start, cue.span.end, cue.lines.join(" / "))).collect()
}

/// Ten minutes in which this is said.
fn spoken(phrases: Vec<Phrase>) -> Sequence {
    subtitled(sequence(1920, 1080, RATE, &[600.0]), phrases)
}

/// Ten minutes with this subtitle file.
fn written(file: &str, voice: &[Span]) -> Sequence {
    let mut sequence = spoken(as_speech(&read_cues(file).unwrap(), Span::new(0.0, 600.0), voice));
    transcript_of(&mut sequence).file = Some("a.srt".into());
    sequence
}

fn settings(sequence: &mut Sequence) -> &mut SubtitleSettings {
    &mut sequence.subtitle_settings
}

fn cues(width: u32, height: u32, phrases: Vec<Phrase>) -> Vec<Cue> {
    lay_out(&subtitled(sequence(width, height, RATE, &[200.0]), phrases))
}

#[track_caller]
fn check(seconds: f64, said: &str, expected: &[&str]) {
    let shown: Vec<_> =
        cues(1920, 1080, vec![phrase(1.0, 1.0 + seconds, said)]).iter().map(|cue| cue.lines.join(" / ")).collect();
    assert_eq!(shown, expected);
}

#[test]
fn english_breaks_at_punctuation_and_not_after_an_article() {
    check(
        9.0,
        "We left at dawn. By noon the fog had lifted, and we could see all the way to the coast of the northern island.",
        &[
            "We left at dawn.",
            "By noon the fog had lifted,",
            "and we could see all the way / to the coast of the northern island.",
        ],
    );
}

#[test]
fn chinese_breaks_between_words_and_drops_closing_stops() {
    check(
        7.0,
        "今天天气很好，我们打算骑自行车去附近的国家森林公园看看秋天的风景。",
        &["今天天气很好，我们打算骑自行车去", "附近的国家森林公园看看秋天的风景"],
    );
}

#[test]
fn cues_follow_the_cuts() {
    let said =
        [phrase(10.2, 11.8, "This stays."), phrase(20.0, 22.0, "This goes."), phrase(40.5, 41.5, "So does this.")];
    let mut sequence = spoken(said.to_vec());
    sequence.clips = vec![Clip::new(0, 250..300), Clip::new(0, 1000..1100)];
    assert_eq!(
        to_srt(&lay_out(&sequence)),
        "1\n00:00:00,140 --> 00:00:02,000\nThis stays.\n\n2\n00:00:02,440 --> 00:00:03,800\nSo does this.\n\n"
    );
}

#[test]
fn a_cue_runs_on_where_a_filler_was_cut_out() {
    let mut sequence =
        spoken(vec![phrase(1.0, 2.0, "I think"), phrase(2.2, 2.8, "um,"), phrase(3.0, 4.0, "it works.")]);
    sequence.clips = vec![Clip::new(0, 0..52), Clip::new(0, 73..150)];
    assert_eq!(listed(&lay_out(&sequence)), ["0.94-3.46 I think it works."]);
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_speech_is_laid_out_whole_and_within_the_limits(
        said in prop::collection::vec(("[a-z]{1,9}[,.]?( [a-z]{1,12}[,.]?){0,30}|[a-z]{60}|([天气很好我们去公园][，。]?){1,40}", 0.1..3.0), 1..5),
        upright: bool,
    ) {
        let (mut phrases, mut at) = (Vec::new(), 1.0);
        for (text, pause) in &said {
            let seconds = text.chars().count() as f64 * if text.contains(is_wide) { 0.2 } else { 0.07 } + 0.2;
            phrases.push(phrase(at, at + seconds, text));
            at += seconds + pause;
        }
        let (width, height) = if upright { (1080, 1920) } else { (1920, 1080) };
        let widest = Style::of(&sequence(width, height, RATE, &[])).line_width();
        let cues = cues(width, height, phrases);
        let letters = |text: String| text.replace(|character: char| !character.is_alphanumeric(), "");
        prop_assert_eq!(letters(cues.iter().flat_map(|cue| cue.lines.clone()).collect()), letters(said.iter().map(|(text, _)| text.as_str()).collect()));
        for cue in &cues {
            prop_assert!(cue.lines.len() <= 2 && cue.span.length() > 0.0 && cue.span.length() <= 7.0, "{cue:?}");
            for line in &cue.lines {
                let is_chinese = 4 * line.matches(is_wide).count() > line.matches(|it: char| it.is_ascii_alphabetic()).count();
                prop_assert!(line.chars().count() <= if is_chinese { 16 } else { 42 } && Even.width(line) <= widest, "{line}");
            }
        }
        prop_assert!(cues.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
    }
}
