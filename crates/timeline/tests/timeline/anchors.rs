//! Titles stay with what they were put over.

use clipwright_timeline::{Anchor, Clip, ConnectedClip, Content, Sequence, TimeRange, Timeline, TrackKind};

use crate::timeline;

/// Twelve seconds in three clips, with a title over this range.
fn titled(start: f64, end: Option<f64>) -> Timeline {
    let mut timeline = timeline(&[(0, 0..40), (1, 20..60), (2, 50..90)]);
    let sequence = &mut timeline.sequences[0];
    let anchor = sequence.anchor_for(TimeRange { start, end }).unwrap();
    sequence.set_track(TrackKind::Titles, [ConnectedClip::new(anchor, Content::Title("Harbour".to_owned()))]);
    timeline.tidy().unwrap();
    timeline
}

fn shown(sequence: &Sequence) -> String {
    sequence.titles().iter().map(|title| format!("{:.1}-{:.1}", title.span.start, title.span.end)).collect()
}

fn after(start: f64, end: Option<f64>, edit: fn(&mut Sequence)) -> String {
    let mut sequence = titled(start, end).stringout();
    edit(&mut sequence);
    shown(&sequence)
}

#[test]
fn a_title_follows_its_footage() {
    type Edit = fn(&mut Sequence);
    let cases: [(&str, Edit, &str); 11] = [
        ("nothing", |_| {}, "5.0-7.0"),
        ("a trim before it", |it| it.trim(&[20..50, 50..120], &[]), "3.0-5.0"),
        ("a trim after it", |it| it.trim(&[0..40, 40..90], &[]), "5.0-7.0"),
        ("a trim into its start", |it| it.trim(&[0..50, 55..120], &[]), "5.0-6.5"),
        ("a trim of nearly all of it", |it| it.trim(&[0..50, 68..120], &[]), "5.0-6.0"),
        ("a trim of all of it", |it| it.trim(&[0..50, 70..120], &[]), ""),
        ("an end within it", |it| it.trim(&[0..40, 40..60], &[]), "5.0-6.0"),
        ("a reorder", |it| it.clips.swap(0, 1), "1.0-3.0"),
        ("twice the speed", |it| it.clips.iter_mut().for_each(|clip| clip.speed = 2.0), "2.5-4.5"),
        ("splits", |it| it.clips = it.split_at(|_| [25, 35]), "5.0-7.0"),
        ("its footage shown earlier too", |it| it.clips.insert(0, Clip::new(1, 20..60)), "9.0-11.0"),
    ];
    for (name, edit, expected) in cases {
        assert_eq!(after(5.0, Some(7.0), edit), expected, "{name}");
    }
}

#[test]
fn a_title_over_a_join_stays_while_either_clip_does() {
    assert_eq!(after(3.0, Some(6.0), |it| it.clips.swap(0, 1)), "7.0-10.0");
    assert_eq!(after(3.0, Some(6.0), |it| drop(it.clips.remove(0))), "0.0-2.0");
    assert_eq!(after(3.0, Some(6.0), |it| drop(it.clips.drain(..2))), "");
    let mut timeline = titled(3.0, Some(6.0));
    timeline.retain_sources(|source| source != 0);
    assert_eq!(shown(timeline.first()), "0.0-2.0");
}

#[test]
fn a_title_comes_back_with_its_footage() {
    let mut timeline = titled(5.0, Some(7.0));
    timeline.nudge(2, 3.0, 0.0).unwrap();
    assert_eq!(shown(timeline.first()), "");
    timeline.nudge(2, -5.0, 0.0).unwrap();
    assert_eq!(shown(timeline.first()), "7.0-9.0");
}

#[test]
fn an_opening_or_closing_title_stays_at_its_end() {
    let drop_both_ends = |it: &mut Sequence| it.trim(&[30..60, 60..90], &[]);
    assert_eq!(after(0.0, Some(3.0), drop_both_ends), "0.0-3.0");
    assert_eq!(after(-2.0, None, drop_both_ends), "4.0-6.0");
    assert_eq!(after(-3.0, Some(-1.0), drop_both_ends), "3.0-5.0");
    assert_eq!(after(0.0, None, drop_both_ends), "0.0-6.0");
    assert_eq!(titled(0.0, None).first().track(TrackKind::Titles)[0].anchor, Anchor::Whole);
    assert_eq!(titled(0.0, None).first().anchor_for(TimeRange { start: 12.0, end: Some(14.0) }), None);
}

#[test]
fn a_title_follows_its_source_when_others_go_and_goes_with_its_own() {
    let mut timeline = titled(5.0, Some(7.0));
    timeline.retain_sources(|source| source != 0);
    assert_eq!(shown(timeline.first()), "1.0-3.0");
    timeline.retain_sources(|source| source != 0);
    assert_eq!(timeline.first().tracks, []);
}

#[test]
fn a_title_keeps_its_time_at_another_frame_rate() {
    assert_eq!(shown(&titled(5.0, Some(7.0)).first().at_rate(crate::NTSC)), "5.0-7.0");
}
