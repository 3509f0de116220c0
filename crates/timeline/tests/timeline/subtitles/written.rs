//! An author's cues, carried through cuts.

use clipwright_timeline::{Clip, Span};

use super::{lay_out, listed, written};

#[test]
fn words_lines_and_times_stay_where_they_fit() {
    let file = "0:01 --> 0:03\n- Ready?\n- Yes.\n\n0:03 --> 0:05\n用 iPhone 拍的 你看。\n\n0:10 --> 0:10.2\nOh\n\n\
                0:20 --> 0:24\nOne\ntwo\nthree\n\n0:30 --> 0:40\n\
                We left at dawn, and by noon the fog had lifted. We could see all the way to the northern island.";
    assert_eq!(
        listed(&lay_out(&written(file, &[]))),
        [
            "1.00-3.00 - Ready? / - Yes.",
            "3.00-5.00 用 iPhone 拍的 你看。",
            "10.00-10.83 Oh",
            "20.00-24.00 One two three",
            "30.00-31.75 We left at dawn,",
            "31.75-35.05 and by noon the fog had lifted.",
            "35.05-40.00 We could see all the way / to the northern island.",
        ]
    );
}

#[test]
fn a_divided_cue_keeps_what_is_heard() {
    let file = "0:10 --> 0:18\nred tan sky fox\n\n0:20 --> 0:22\nGone\n\n0:30 --> 0:34\nFast";
    let mut sequence = written(file, &[]);
    sequence.clips =
        vec![Clip::new(0, 350..500), Clip { speed: 2.0, ..Clip::new(0, 700..900) }, Clip::new(0, 250..300)];
    assert_eq!(listed(&lay_out(&sequence)), ["0.00-4.00 sky fox", "7.00-9.00 Fast", "10.00-12.00 red"]);

    // All four are said after the cut.
    let mut sequence = written(file, &[Span::new(15.0, 17.0)]);
    sequence.clips = vec![Clip::new(0, 350..500)];
    assert_eq!(listed(&lay_out(&sequence)), ["0.00-4.00 red tan sky fox"]);
}

#[test]
fn the_end_of_the_footage_divides_a_cue_too() {
    assert_eq!(listed(&lay_out(&written("9:56 --> 10:04\nred tan sky fox", &[]))), ["596.00-600.00 red tan"]);
    assert_eq!(listed(&lay_out(&written("9:59 --> 10:00.8\nred tan sky fox", &[]))), ["599.00-600.00 red tan sky fox"]);
}

#[test]
fn removing_a_pause_or_a_filler_loses_no_word() {
    let mut sequence = written("0:10 --> 0:18\nred tan sky fox", &[Span::new(10.0, 11.0), Span::new(16.0, 18.0)]);
    sequence.clips = vec![Clip::new(0, 250..275), Clip::new(0, 400..410), Clip::new(0, 430..450)];
    assert_eq!(listed(&lay_out(&sequence)), ["0.00-2.20 red tan sky fox"]);
}

#[test]
fn after_a_hundred_cuts_each_cue_starts_on_its_frame() {
    let block = |index: i64| {
        format!("{}:{:02} --> {0}:{:02}\nCue {index}\n\n", index / 12, index % 12 * 5 + 1, index % 12 * 5 + 2)
    };
    let mut sequence = written(&(0..=100).map(block).collect::<String>(), &[]);
    let rate = crate::NTSC;
    sequence.format.rate = rate;
    let clip = |index: i64| Clip {
        speed: [1.0, 1.5, 0.7][index as usize % 3],
        ..Clip::new(0, index * 150 + 7..index * 150 + 101)
    };
    sequence.clips = (0..=100).map(clip).collect();
    let cues = lay_out(&sequence);
    assert_eq!(cues.len(), 101);
    for ((index, placed), cue) in sequence.placed().enumerate().zip(&cues) {
        let shown = placed.clip.source_frame(rate.frame_at(cue.span.start) - placed.at);
        assert!((rate.time_of(shown) - (index * 5 + 1) as f64).abs() <= 0.045, "{cue:?}");
    }
}
