//! A highlight of raw footage holds what happens in it, whole.

use clipwright_timeline::selection::{Events, Footage, Goal, Reason, SeenFrame, select};
use clipwright_timeline::{Clip, Motion, Phrase, Span};

use crate::selection::{excite, footage, length, used};
use crate::{NTSC, phrase};

const EVENT: Span = Span { start: 71.0, end: 75.0 };

/// A frame a second, all of one scene. Its embedding is the axis of this number.
pub fn seen(seconds: f64, scene: usize) -> Vec<SeenFrame> {
    let frame = |second: u32| SeenFrame {
        at: f64::from(second) + 0.5,
        embedding: (0..16).map(|axis| f32::from(axis == scene)).collect(),
        drama: -2.0,
        is_accidental: false,
        subject: Some("fence"),
    };
    (0..seconds as u32).map(frame).collect()
}

/// Two minutes in which nothing happens, and in which leaves always stir in one corner.
fn take(phrases: Vec<Phrase>) -> Footage {
    let mut footage = Footage { seen: seen(120.0, 0), ..footage(120.0, phrases) };
    let motion = |step: u32| {
        let cells = (0..48).map(|cell| if cell < 4 { 90 + (step * 7 % 20) as u8 } else { 3 }).collect();
        Motion { span: Span::new(0.0, 0.2).shifted(f64::from(step) * 0.2), camera: 0.0, cells }
    };
    footage.picture.motion = (0..600).map(motion).collect();
    footage
}

fn show(footage: &mut Footage, span: Span, subject: &'static str) {
    for frame in footage.seen.iter_mut().filter(|frame| span.contains(frame.at)) {
        (frame.drama, frame.subject) = (3.0, Some(subject));
    }
}

fn choose(mut footage: Footage, seconds: f64) -> Vec<Clip> {
    footage.events = Events::of(&footage);
    let clips = select(&[footage], &Goal { seconds, rate: NTSC, bpm: None, dissolves: true }).clips;
    assert!((length(&clips) - seconds).abs() <= 0.5, "{clips:?}");
    clips
}

#[track_caller]
fn holding(clips: &[Clip], event: Span) -> &Clip {
    let holds = |clip: &&Clip| clip.span(NTSC).overlap(event) > event.length() - 0.05;
    clips.iter().find(holds).unwrap_or_else(|| panic!("{clips:?}"))
}

#[test]
fn what_looks_like_an_event_is_kept_whole_and_names_its_clip_though_other_footage_is_prettier() {
    for seconds in [6.0, 10.0, 18.0] {
        let mut footage = take(Vec::new());
        footage.picture.features[10..40].iter_mut().for_each(|it| (it.sharpness, it.colour) = (1.0, 1.0));
        show(&mut footage, EVENT, "plane");
        let clips = choose(footage, seconds);
        let clip = holding(&clips, EVENT.padded(0.3));
        assert!(clip.reasons.contains(&Reason::Event) && clip.subject.as_deref() == Some("plane"), "{clip:?}");
        assert!(clips.last().unwrap().span(NTSC).start < EVENT.end + 2.0, "it ends on nothing: {clips:?}");
    }
}

#[test]
fn a_small_figure_in_a_still_frame_is_an_event_and_the_leaves_are_none() {
    let mut footage = take(Vec::new());
    assert!(Events::of(&footage).all.is_empty());
    let crossing = footage.picture.motion.iter_mut().filter(|motion| EVENT.contains(motion.span.middle()));
    crossing.enumerate().for_each(|(step, motion)| motion.cells[20 + step / 4] = 80);
    holding(&choose(footage, 8.0), EVENT);
}

#[test]
fn what_a_cheer_or_an_exclamation_follows_is_kept() {
    let mut cheered = take(Vec::new());
    excite(&mut cheered, Span::new(75.5, 78.5));
    for footage in [cheered, take(vec![phrase(75.5, 77.0, "Wow, look at that!")])] {
        holding(&choose(footage, 8.0), Span::new(73.0, 75.5));
    }
}

#[test]
fn an_event_that_is_longer_than_the_cut_fills_it() {
    let (mut footage, event) = (take(Vec::new()), Span::new(60.0, 70.0));
    show(&mut footage, event, "fireworks");
    assert!(used(&choose(footage, 5.0), event) > 4.4);
}

#[test]
fn two_events_in_one_scene_are_both_kept() {
    let (mut footage, other) = (take(Vec::new()), Span::new(20.0, 23.0));
    [EVENT, other].into_iter().for_each(|span| show(&mut footage, span, "dog"));
    let clips = choose(footage, 12.0);
    assert!(holding(&clips, EVENT) != holding(&clips, other) && clips.len() == 2, "{clips:?}");
}
