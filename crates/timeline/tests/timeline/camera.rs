use clipwright_timeline::Span;
use clipwright_timeline::camera::{
    Axis, Camera, Detection, Face, Region, Saliency, SubjectDetections, View, Window, tracks,
};

/// 9:16 out of 16:9.
const UPRIGHT: Window = Window { axis: Axis::Across, share: 81.0 / 256.0 };
const FACE_WIDTH: f64 = 0.14;
const TALKING: f64 = 0.2;
const LISTENING: f64 = 0.01;

fn around(middle: f64, width: f64) -> Region {
    Region::between([middle - width / 2.0, middle + width / 2.0], [0.2, 0.5])
}

fn face(middle: f64, mouth: f64) -> Face {
    Face { region: around(middle, FACE_WIDTH), mouth }
}

/// A face that the detector places a little differently each time.
fn shaky(middle: f64, at: f64) -> Face {
    face(middle + 0.012 * (at * 137.0).sin(), LISTENING)
}

fn watched(seconds: u32, faces: impl Fn(f64) -> Vec<Face>) -> SubjectDetections {
    let detection = |at: f64| Detection { at, faces: faces(at), motion: None, saliency: None };
    SubjectDetections {
        detections: (0..seconds * 5).map(|look| detection(f64::from(look) / 5.0)).collect(),
        cuts: Vec::new(),
    }
}

fn film(watched: &SubjectDetections, voice: &[Span]) -> Camera {
    Camera::plan(watched, &[Span::new(0.0, watched.detections.len() as f64 / 5.0)], voice, UPRIGHT)
}

/// The middle of the crop; `None` while the whole picture shows.
fn middle(camera: &Camera, time: f64) -> Option<f64> {
    let View::Crop(keys) = &camera.takes.iter().find(|take| take.span.contains(time)).unwrap().view else {
        return None;
    };
    let later = keys.partition_point(|key| key.at <= time);
    let (from, to) = (keys[later.saturating_sub(1)], keys[later.min(keys.len() - 1)]);
    Some(from.middle + (to.middle - from.middle) * (time - from.at) / (to.at - from.at).max(1e-9))
}

/// The middle of the crop in each frame of `span`, at 25 a second.
fn path(camera: &Camera, start: f64, end: f64) -> Vec<f64> {
    (0..((end - start) * 25.0) as u32).map(|frame| middle(camera, start + f64::from(frame) / 25.0).unwrap()).collect()
}

#[track_caller]
fn assert_rests(camera: &Camera, start: f64, end: f64, place: f64) {
    let path = path(camera, start, end);
    assert!(path.iter().all(|middle| (middle - path[0]).abs() < 1e-6), "{:?}", camera.takes);
    assert!((path[0] - place).abs() < 0.03, "{} is not {place}", path[0]);
}

#[test]
fn a_face_that_sways_and_is_sometimes_missed_gets_a_locked_shot() {
    let swaying = |at: f64| (!(6.0..11.0).contains(&at)).then(|| shaky(0.3 + 0.035 * at.sin(), at));
    let camera = film(&watched(30, |at| swaying(at).into_iter().collect()), &[]);
    assert_rests(&camera, 0.0, 30.0, 0.3);
    assert!((camera.followed_in(Span::new(0.0, 30.0)).face - 30.0).abs() < 1e-6);
}

/// No face shows. The model's attention lies on these places, in equal shares.
fn noticed(seconds: u32, places: impl Fn(f64) -> Vec<f64>) -> SubjectDetections {
    let mut watched = watched(seconds, |_| Vec::new());
    for detection in watched.detections.iter_mut().step_by(2) {
        let (places, mut across) = (places(detection.at), vec![0.0; 20]);
        places.iter().for_each(|place| across[(place * 20.0) as usize] += 1.0 / places.len() as f32);
        detection.saliency = Some(Saliency { across, down: vec![0.1; 10] });
    }
    watched
}

#[test]
fn a_subject_without_a_face_is_followed() {
    let place = |at: f64| 0.12 + 0.75 * ((at - 5.0) / 5.0).clamp(0.0, 1.0);
    let camera = film(&noticed(16, |at| vec![place(at)]), &[]);
    let strays = path(&camera, 0.0, 16.0).into_iter().enumerate().map(|(frame, it)| it - place(frame as f64 / 25.0));
    assert!(strays.map(f64::abs).fold(0.0, f64::max) < UPRIGHT.share * 0.4, "{:?}", camera.takes);
    assert!((camera.followed_in(Span::new(0.0, 16.0)).subject - 16.0).abs() < 0.5);
}

#[test]
fn of_two_people_far_apart_the_crop_holds_one_and_never_the_stage_between() {
    let uneven = |at: f64| [[0.22, 0.78].repeat(4), vec![if at % 2.0 < 1.0 { 0.22 } else { 0.78 }]].concat();
    let path = path(&film(&noticed(20, uneven), &[]), 0.0, 20.0);
    assert!([0.22, 0.78].iter().any(|place| path.iter().all(|it| (it - place).abs() < 0.08)), "{path:?}");
}

#[test]
fn a_walk_gets_one_eased_pan_that_keeps_the_face_in_the_frame() {
    for seconds in [1.5, 3.0, 8.0] {
        let place = |at: f64| 0.25 + 0.5 * ((at - 8.0) / seconds).clamp(0.0, 1.0);
        let camera = film(&watched(26, |at| vec![shaky(place(at), at)]), &[]);
        assert_rests(&camera, 0.0, 6.0, 0.25);
        assert_rests(&camera, 10.5 + seconds, 26.0, 0.75);
        let path = path(&camera, 0.0, 26.0);
        let strays = path.iter().enumerate().map(|(frame, middle)| (middle - place(frame as f64 / 25.0)).abs());
        assert!(strays.fold(0.0, f64::max) < (UPRIGHT.share - FACE_WIDTH) / 2.0, "{seconds}");
        let speeds: Vec<_> = path.windows(2).map(|pair| (pair[1] - pair[0]) * 25.0).collect();
        assert!(speeds.iter().all(|speed| *speed > -0.005), "it turns back: {speeds:?}");
        assert!(speeds.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.1), "it jerks: {speeds:?}");
    }
}

#[test]
fn the_crop_jumps_with_the_shot_and_stays_through_jump_cuts() {
    let mut seen = watched(20, |at| vec![shaky(if at < 10.1 { 0.3 + at / 400.0 } else { 0.7 }, at)]);
    seen.cuts = vec![10.12];
    let spans = [Span::new(0.0, 2.0), Span::new(2.5, 2.55), Span::new(6.0, 20.0)];
    let camera = Camera::plan(&seen, &spans, &[], UPRIGHT);
    let places = [0.0, 2.52, 10.11].map(|time| middle(&camera, time).unwrap());
    assert!(places.iter().all(|place| (place - places[0]).abs() < 1e-9), "{places:?}");
    assert_rests(&camera, 10.12, 20.0, 0.7);
}

#[test]
fn of_two_faces_the_speaker_is_shown_and_nothing_between_them() {
    // The left one speaks, but for a word at 3 s and from 8 s to 14 s. Nobody does from 6 s to 8 s.
    let is_right = |at: f64| (3.0..3.5).contains(&at) || (8.0..14.0).contains(&at);
    let mouth = |speaks: bool, at: f64| if speaks && !(6.0..8.0).contains(&at) { TALKING } else { LISTENING };
    let seen = watched(20, |at| vec![face(0.25, mouth(!is_right(at), at)), face(0.75, mouth(is_right(at), at))]);
    let camera = film(&seen, &[Span::new(0.0, 6.0), Span::new(8.0, 20.0)]);
    assert_eq!(camera.takes.len(), 3, "{:?}", camera.takes);
    assert_rests(&camera, 0.0, 7.5, 0.25);
    assert_rests(&camera, 8.0, 13.5, 0.75);
    assert_rests(&camera, 14.6, 20.0, 0.25);
    assert!(path(&camera, 0.0, 20.0).iter().all(|middle| (middle - 0.5).abs() > 0.24));
}

#[test]
fn both_are_shown_when_it_is_not_clear_who_speaks() {
    let (all, pair) =
        (Span::new(0.0, 20.0), |left, right| watched(20, move |_| vec![face(0.25, left), face(0.75, right)]));
    // The one who speaks turns into profile.
    let turned = watched(20, |at| [face(0.25, LISTENING), face(0.75, LISTENING)][..1 + usize::from(at < 4.0)].to_vec());
    let cases = [(pair(TALKING, TALKING), vec![all]), (pair(TALKING, LISTENING), vec![]), (turned, vec![all])];
    for (seen, voice) in cases {
        let camera = film(&seen, &voice);
        assert_eq!(camera.takes.iter().map(|take| &take.view).collect::<Vec<_>>(), [&View::Whole]);
        assert!(camera.followed_in(all).both > 19.9);
    }
}

#[test]
fn faces_that_fit_share_the_crop_and_one_that_does_not_is_shown_whole() {
    assert_rests(&film(&watched(5, |_| vec![face(0.6, TALKING), face(0.75, LISTENING)]), &[]), 0.0, 5.0, 0.675);
    let close = film(&watched(5, |_| vec![Face { region: around(0.5, 0.45), mouth: TALKING }]), &[]);
    assert_eq!((middle(&close, 2.0), close.followed_in(Span::new(0.0, 5.0)).whole.round()), (None, 5.0));
}

#[test]
fn a_small_face_behind_and_a_glimpse_of_one_change_nothing() {
    let behind = Face { region: Region::between([0.85, 0.9], [0.2, 0.3]), mouth: TALKING };
    let seen =
        watched(10, |at| [face(0.3, LISTENING), behind, face(0.6, TALKING)][..2 + usize::from(at == 4.0)].to_vec());
    assert_eq!(tracks(&seen.detections, 2.0).len(), 2);
    assert_rests(&film(&seen, &[Span::new(0.0, 10.0)]), 0.0, 10.0, 0.3);
}

#[test]
fn without_a_face_motion_is_followed_if_it_has_a_subject() {
    let moving = |motion: &dyn Fn(f64) -> Option<Region>| {
        let mut seen = watched(20, |_| Vec::new());
        seen.detections.iter_mut().for_each(|detection| detection.motion = motion(detection.at));
        film(&seen, &[])
    };
    assert_rests(&moving(&|at| (at < 12.0).then(|| around(0.8 + 0.04 * (at * 9.0).sin(), 0.1))), 0.0, 20.0, 0.8);
    assert_rests(&moving(&|at| (at < 1.5).then(|| around(0.1, 0.1))), 0.0, 20.0, 0.5);
    assert_rests(&moving(&|_| Some(around(0.6, 0.8))), 0.0, 20.0, 0.5);
}

#[test]
fn in_an_upright_picture_the_face_sits_above_the_middle() {
    let region = Region::between([0.3, 0.7], [0.3, 0.5]);
    let window = Window::between(9.0 / 16.0, 1.0);
    let camera = Camera::plan(&watched(3, |_| vec![Face { region, mouth: 0.0 }]), &[Span::new(0.0, 3.0)], &[], window);
    assert!((0.42..0.48).contains(&middle(&camera, 1.0).unwrap()) && window.axis == Axis::Down);
}
