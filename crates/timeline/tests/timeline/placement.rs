//! Trims, inserts, splits and cuts to the beat.
#![expect(clippy::single_range_in_vec_init, reason = "these are lists of frame ranges")]

use clipwright_timeline::{Clip, Cut, Edge, Kind, RemovalKind, Timeline};

use crate::{footage, ranges, timeline};

fn ids(timeline: &Timeline) -> Vec<u32> {
    timeline.clips().map(|clip| clip.id.0).collect()
}

fn dissolves(timeline: &Timeline) -> Vec<bool> {
    timeline.clips().map(|clip| clip.dissolve.is_some()).collect()
}

fn silence(frames: std::ops::Range<i64>) -> Vec<Cut> {
    vec![Cut { frames, kind: RemovalKind::Silence, text: String::new() }]
}

#[test]
fn a_nudge_moves_one_clips_edges_as_far_as_its_footage_goes() {
    let mut timeline = timeline(&[(0, 10..30), (1, 70..90)]);
    let first = timeline.first().clips[0].clone();
    timeline.nudge(-1, -0.5, 60.0).unwrap();
    assert_eq!((ranges(timeline.clips()), ids(&timeline)), (vec![(0, 10..30), (1, 65..100)], vec![1, 2]));
    assert!(timeline.first().clips[0] == first && timeline.first().clips[1].is_pinned);
    for (number, start_by, end_by, error) in
        [(2, 0.0, 1.0, "clip.unmoved"), (1, 2.0, 0.0, "clip.emptied"), (3, 1.0, 0.0, "clip.unknown")]
    {
        assert_eq!(timeline.nudge(number, start_by, end_by).unwrap_err().id(), error);
    }
    timeline.edit_sources(|sources| sources[1].kind = Kind::Photo);
    timeline.nudge(2, 0.0, 5.0).unwrap();
    assert_eq!(timeline.first().clips[1].end, 150);
}

#[test]
fn a_trim_shows_each_frame_once_in_the_order_given() {
    let mut timeline = timeline(&[(0, 0..50), (1, 0..50)]);
    timeline.sequences[0].trim(&[60..90, 5..5, 40..70], &[45..48, 9..9]);
    assert_eq!(ranges(timeline.clips()), [(1, 10..40), (0, 40..45), (0, 48..50), (1, 0..10)]);
}

#[test]
fn a_cut_grows_forwards_and_then_backwards_without_showing_a_frame_twice() {
    for (frames, expected) in
        [(30, [(0, 60..70), (0, 20..40)]), (45, [(0, 60..70), (0, 20..55)]), (99, [(0, 60..70), (0, 20..60)])]
    {
        let mut timeline = timeline(&[(0, 60..70), (0, 20..40)]);
        timeline.sequences[0].extend_to(frames);
        assert_eq!(ranges(timeline.clips()), expected);
    }
    let mut timeline = timeline(&[(0, 60..90)]);
    timeline.sequences[0].extend_to(55);
    assert_eq!(ranges(timeline.clips()), [(0, 45..100)]);
}

#[test]
fn included_footage_stands_beside_its_neighbours_in_the_source() {
    for (wanted, expected) in [
        ((0, 40..50), vec![(0, 10..30), (0, 40..50), (0, 60..80), (2, 0..20)]),
        ((0, 20..40), vec![(0, 10..40), (0, 60..80), (2, 0..20)]),
        ((0, 50..90), vec![(0, 10..30), (0, 50..90), (2, 0..20)]),
        ((0, 0..70), vec![(0, 0..80), (2, 0..20)]),
        ((1, 5..15), vec![(0, 10..30), (0, 60..80), (1, 5..15), (2, 0..20)]),
        ((2, 5..15), vec![(0, 10..30), (0, 60..80), (2, 0..20)]),
    ] {
        let mut timeline = timeline(&[(0, 10..30), (0, 60..80), (2, 0..20)]);
        timeline.set_dissolves(true);
        timeline.insert_footage(&footage(&[wanted]));
        assert_eq!(ranges(timeline.clips()), expected);
        assert!(dissolves(&timeline).iter().enumerate().all(|(index, dissolves)| *dissolves == (index > 0)));
    }
}

#[test]
fn footage_that_closes_a_gap_leaves_the_other_joins_alone_and_is_no_longer_a_removal() {
    let mut timeline = timeline(&[(0, 0..60), (1, 0..20)]);
    timeline.set_dissolves(true);
    let before = timeline.clone();
    timeline.remove(|_, _| silence(20..30));
    timeline.insert_footage(&footage(&[(0, 20..30)]));
    assert_eq!(timeline, before);
}

#[test]
fn an_edit_within_a_range_splits_it_off_and_the_first_part_keeps_the_id() {
    let mut timeline = timeline(&[(0, 0..50), (1, 0..50)]);
    timeline.sequences[0].edit_within(&[30..60, 80..80], |clip| clip.gain = -6.0);
    timeline.tidy().unwrap();
    assert_eq!(ranges(timeline.clips()), [(0, 0..30), (0, 30..50), (1, 0..10), (1, 10..50)]);
    assert_eq!(timeline.clips().map(|clip| clip.gain).collect::<Vec<_>>(), [0.0, -6.0, -6.0, 0.0]);
    assert_eq!(ids(&timeline), [1, 3, 2, 4]);

    timeline.sequences[0].clips.pop();
    timeline.sequences[0].insert_clips(0, vec![Clip::new(2, 0..10)]);
    timeline.tidy().unwrap();
    assert_eq!(ids(&timeline), [5, 1, 3, 2], "no id is given out twice");
}

#[test]
fn an_empty_short_goes_and_an_empty_timeline_is_refused() {
    let mut timeline = timeline(&[(0, 0..50)]);
    timeline.sequences.insert(0, timeline.first().clone());
    timeline.sequences[0].clips.clear();
    timeline.tidy().unwrap();
    assert_eq!(timeline.sequences.len(), 1);
    timeline.sequences[0].clips.clear();
    assert_eq!(timeline.tidy().unwrap_err().id(), "timeline.empty");
}

#[test]
fn a_dropped_source_takes_its_clips_and_removals_and_the_others_move_up() {
    let mut timeline = timeline(&[(0, 0..20), (1, 0..20), (2, 0..20)]);
    timeline.remove(|_, _| silence(30..45));
    timeline.retain_sources(|source| source != 1);
    assert_eq!(ranges(timeline.clips()), [(0, 0..20), (1, 5..20)]);
    assert!(timeline.sources().len() == 2 && timeline.sources()[1].path.ends_with("我的 clip 2.mp4"));
    let removals: Vec<_> = timeline.removals().map(|it| (it.clip.source, it.follows, it.precedes)).collect();
    assert_eq!(removals, [(1, None, Some(Edge { source: 1, frame: 5 }))]);
    timeline.sequences[0].restore(&[1]);
    assert_eq!(ranges(timeline.clips()), [(0, 0..20), (1, 0..20)]);
}

#[test]
fn cuts_move_to_the_nearest_beats_and_the_length_stays() {
    // At 75 beats a minute a beat is 8 frames.
    let on_beats = |clips: &[_], pinned: &[std::ops::Range<i64>], room_end: i64| {
        let mut timeline = timeline(clips);
        timeline.sequences[0].pin(pinned);
        timeline.sequences[0].cut_to_beats(75.0, |clip| 0..if clip.source == 0 { room_end } else { 100 });
        ranges(timeline.clips())
    };
    let clips = [(0, 10..31), (1, 80..100), (2, 40..59)];
    assert_eq!(on_beats(&clips, &[], 100), [(0, 10..34), (1, 80..96), (2, 40..60)]);
    assert_eq!(on_beats(&clips, &[], 31), [(0, 7..31), (1, 80..96), (2, 40..60)], "it starts earlier to fit");
    assert_eq!(on_beats(&clips, &[0..21], 100), [(0, 10..31), (1, 80..99), (2, 40..60)], "the first is pinned");
    assert_eq!(on_beats(&[(0, 0..21), (1, 0..19)], &[], 21), [(0, 0..16), (1, 0..24)], "it is too short to grow");
}

#[test]
fn a_split_within_a_dissolve_shortens_it() {
    let mut timeline = timeline(&[(0, 0..50), (1, 0..50)]);
    timeline.set_dissolves(true);
    timeline.sequences[0].edit_within(&[52..70], |clip| clip.gain = -6.0);
    let lengths: Vec<_> = timeline.clips().map(|clip| clip.dissolve.map(|dissolve| dissolve.after)).collect();
    assert_eq!(lengths, [None, Some(2), None, None]);
}
