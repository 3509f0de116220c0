//! Where the middle of the crop should be at each moment, and where it may be.

use super::choice::{Choice, Moment};
use super::evidence::Extent;
use super::{Axis, Detection, Subject, Window, around, during, median, salient};

// Distances are shares of the crop.
/// The room that is kept between a face and the edge.
const MARGIN: f64 = 0.08;
/// A face that fills the crop may still sway this far, or the crop would never rest.
const LEAST_PLAY: f64 = 0.07;
/// How far a face, what moves, and what draws the eye may stray from its place.
const FACE_PLAY: f64 = 0.22;
const MOTION_PLAY: f64 = 0.25;
const SALIENT_PLAY: f64 = 0.12;
/// How far above the middle a face belongs.
const RAISED: f64 = 0.08;
/// Motion that is wider than this, or leaps about by more than this, has no subject.
const WIDEST_MOTION: f64 = 1.3;
const MOTION_SCATTER: f64 = 0.4;
/// Seconds on either side over which motion is steadied, and the share of them in which there must be some.
const MOTION_REACH: f64 = 1.1;
const MOVING_SHARE: f64 = 0.4;
/// A shot with motion in less of it than this is a view with something passing by.
const SUBJECT_SHARE: f64 = 0.2;

#[derive(Debug, Clone, Copy)]
pub(super) struct Aim {
    pub(super) at: f64,
    pub(super) subject: Subject,
    pub(super) best: f64,
    /// The crop may rest anywhere in here.
    pub(super) play: Extent,
    /// Whether a face is there now, so that the crop must keep within `play` even while it pans.
    pub(super) is_binding: bool,
}

/// One for each moment of a shot. While there is nothing to follow, the aim stays as it was.
pub(super) fn aims(detections: &[Detection], moments: &[Moment], window: Window) -> Vec<Aim> {
    let mut moving: Vec<_> = moments.iter().map(|moment| at_motion(moment.at, detections, window)).collect();
    if (moving.iter().flatten().count() as f64) < SUBJECT_SHARE * moments.len() as f64 {
        moving.fill(None);
    }
    let found = |((moment, moving), salient): ((&Moment, Option<Aim>), Option<f64>)| {
        let salient = salient.map(|place| aim(moment.at, Subject::Salient, place, SALIENT_PLAY, window));
        // Motion is measured more often and more finely, so it leads wherever it is the subject's.
        let moving = moving.filter(|it| salient.is_none_or(|salient| salient.play.nearest_to(it.best) == it.best));
        at_faces(moment, window).or(moving).or(salient)
    };
    let found: Vec<_> = moments.iter().zip(moving).zip(salient::places(detections, window)).map(found).collect();
    let mut last = found.iter().flatten().next().copied().unwrap_or(aim(0.0, Subject::Centre, 0.5, 0.0, window));
    let filled = |(moment, found): (&Moment, Option<Aim>)| {
        last = found.unwrap_or(Aim { at: moment.at, is_binding: false, ..last });
        match moment.choice {
            Choice::Whole => Aim { subject: if moment.faces > 1 { Subject::Both } else { Subject::Whole }, ..last },
            _ => last,
        }
    };
    moments.iter().zip(found).map(filled).collect()
}

fn at_faces(moment: &Moment, window: Window) -> Option<Aim> {
    let faces = moment.shown?;
    let subject = match moment.choice {
        _ if moment.faces == 1 => Subject::Face,
        Choice::Only(_) => Subject::Speaker,
        _ => Subject::Both,
    };
    let play = (0.5 - faces.size() / window.share / 2.0 - MARGIN).clamp(LEAST_PLAY, FACE_PLAY);
    let aim = aim(moment.at, subject, faces.middle(), play, window);
    let lowered = if window.axis == Axis::Down { RAISED.min(play / 2.0) * window.share } else { 0.0 };
    Some(Aim { best: aim.play.nearest_to(faces.middle() + lowered), is_binding: true, ..aim })
}

fn at_motion(at: f64, detections: &[Detection], window: Window) -> Option<Aim> {
    let near = during(detections, around(at, MOTION_REACH), |detection| detection.at);
    let place = |detection: &Detection| {
        let moving = detection.motion?.along(window.axis);
        match window.axis {
            Axis::Across => (moving.size() <= WIDEST_MOTION * window.share).then_some(moving.middle()),
            // Of something tall, such as a person, the top matters most.
            Axis::Down => Some(moving.middle().min(moving.low + window.share / 4.0)),
        }
    };
    let places: Vec<_> = near.iter().filter_map(place).collect();
    let middle = median(places.iter().copied())?;
    let scatter = median(places.iter().map(|place| (place - middle).abs()))?;
    let is_subject =
        places.len() as f64 >= MOVING_SHARE * near.len() as f64 && scatter <= MOTION_SCATTER * window.share;
    is_subject.then(|| aim(at, Subject::Motion, middle, MOTION_PLAY, window))
}

fn aim(at: f64, subject: Subject, place: f64, play: f64, window: Window) -> Aim {
    let (reachable, play) =
        (Extent::around(0.5, (1.0 - window.share) / 2.0), Extent::around(place, play * window.share));
    let play = Extent { low: reachable.nearest_to(play.low), high: reachable.nearest_to(play.high) };
    Aim { at, subject, best: reachable.nearest_to(place), play, is_binding: false }
}
