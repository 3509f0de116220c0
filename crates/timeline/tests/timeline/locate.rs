//! What a user's times mean.
#![expect(clippy::single_range_in_vec_init, reason = "these are lists of frame ranges")]

use clipwright_timeline::{Clock, Located, TimeRange, Timeline};

use crate::{footage, timeline};

/// Two shorts, of 4 s and 3 s.
fn shorts() -> Timeline {
    let mut shorts = timeline(&[(0, 10..30), (1, 50..70)]);
    shorts.sequences.extend(timeline(&[(2, 0..30)]).sequences);
    shorts.tidy().unwrap();
    shorts
}

fn locate(timeline: &Timeline, start: f64, end: Option<f64>, clock: Clock) -> Located {
    timeline.locate(TimeRange { start, end }, clock, &shorts()).unwrap()
}

#[test]
fn times_of_the_cut_count_through_its_sequences() {
    let found = locate(&shorts(), 3.0, Some(5.0), Clock::Cut);
    let shown = footage(&[(1, 60..70), (2, 0..10)]);
    assert_eq!(found, Located { frames: vec![vec![30..40], vec![0..10]], footage: shown, is_clamped: false });
    assert_eq!(locate(&shorts(), -2.0, None, Clock::Cut).frames, [vec![], vec![10..30]]);
    assert!(locate(&shorts(), 6.0, Some(9.0), Clock::Cut).is_clamped);
    assert_eq!(shorts().find_time(4.5), (1, 0.5));
    assert_eq!(shorts().locate_clip(-2).unwrap().frames, [vec![20..40], vec![]]);
}

#[test]
fn times_of_the_footage_find_what_is_left_of_it_and_name_all_of_it() {
    let found = locate(&shorts(), 2.0, Some(16.0), Clock::Footage);
    assert_eq!((found.frames, found.footage), (vec![vec![10..30], vec![]], footage(&[(0, 20..100), (1, 0..60)])));
    let missed = shorts().locate_in_sources(TimeRange { start: 8.0, end: None }, 1..2).unwrap();
    assert!(missed.is_empty() && missed.footage == footage(&[(1, 80..100)]));
}

#[test]
fn times_of_the_request_are_each_videos_own_and_follow_the_edits_since() {
    assert_eq!(locate(&shorts(), 0.0, Some(1.0), Clock::Request).frames, [[0..10], [0..10]]);
    assert_eq!(locate(&shorts(), 3.5, None, Clock::Request).frames, [vec![35..40], vec![]]);
    let mut edited = shorts();
    edited.retain_sources(|source| source > 0);
    edited.sequences[1].clips[0].speed = 2.0;
    let found = locate(&edited, 1.0, Some(3.0), Clock::Request);
    assert_eq!((found.frames, found.footage), (vec![vec![0..10], vec![5..15]], footage(&[(0, 50..60), (1, 10..30)])));
}

#[test]
fn times_beyond_the_end_are_refused_with_the_length() {
    for (clock, length) in [(Clock::Cut, "7.0"), (Clock::Footage, "30.0"), (Clock::Request, "4.0")] {
        let error = shorts().locate(TimeRange { start: 40.0, end: Some(41.0) }, clock, &shorts()).unwrap_err();
        assert!(error.to_string().starts_with(&format!("nothing lies from 40.0 s to 41.0 s of {length} s")), "{error}");
    }
}
