//! Where a crop looks: at faces, else at what draws the eye, else at motion, else at the centre.
//!
//! The crop is as large as the picture allows, so it moves along one axis only.

mod aim;
mod choice;
mod evidence;
mod faces;
mod path;
mod salient;
mod tracks;

use serde::{Deserialize, Serialize};

use crate::Span;
use aim::Aim;
use choice::{Choice, Moment};
pub use evidence::{Detection, Face, Region, Saliency, SubjectDetections};
pub use faces::{FaceTrack, Faces};
pub use tracks::{Track, tracks};

/// A face that turns away and comes back within this many seconds has stayed where it was.
const LONGEST_ABSENCE: f64 = 8.0;

/// What a crop takes of a picture: all of one side, and a share of the other.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub axis: Axis,
    pub share: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    Across,
    Down,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Camera {
    /// The takes are in order. The crop jumps only from one to the next.
    pub takes: Vec<CameraShot>,
    /// What the crop follows when, in order.
    subjects: Vec<(Span, Subject)>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct CameraShot {
    pub span: Span,
    pub view: View,
}

#[derive(Debug, Clone, PartialEq)]
pub enum View {
    /// The crop moves evenly from each key to the next, and rests before the first and after the last.
    Crop(Vec<Key>),
    Whole,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Key {
    pub at: f64,
    /// The middle of the crop, as a share of the picture.
    pub middle: f64,
}

/// The seconds of video, by what the frame shows.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FramingSeconds {
    /// The only face.
    pub face: f64,
    /// Of several faces, the one that speaks.
    pub speaker: f64,
    /// Several faces, in one crop or in the whole picture.
    pub both: f64,
    /// What draws the eye, where no face shows.
    pub subject: f64,
    pub motion: f64,
    pub centre: f64,
    /// The whole picture, because nothing is cropped or a face is larger than the crop.
    pub whole: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Subject {
    Face,
    Speaker,
    Both,
    Salient,
    Motion,
    Centre,
    Whole,
}

impl Window {
    /// The crop that gives a picture the shape of a frame. Each is a width over a height.
    pub fn between(picture: f64, frame: f64) -> Self {
        if frame <= picture {
            Self { axis: Axis::Across, share: frame / picture }
        } else {
            Self { axis: Axis::Down, share: picture / frame }
        }
    }
}

impl Camera {
    /// Films these spans, which are in order. `voice` is where someone is heard, in order too.
    pub fn plan(watched: &SubjectDetections, spans: &[Span], voice: &[Span], window: Window) -> Self {
        let mut camera = Self::default();
        for (shot, detections) in watched.shots() {
            // What was seen between the spans helps to tell who is there, but does not move the crop.
            let moments = choice::moments(detections, &tracks(detections, LONGEST_ABSENCE), voice, window);
            let (aims, mut resting) = (aim::aims(detections, &moments, window), None);
            let parts = meeting(spans, shot, |span| *span).iter().filter_map(|span| span.intersection(shot));
            for span in parts {
                camera.film(span, &moments, &aims, window, &mut resting);
            }
        }
        camera
    }

    /// The takes that `span` has a part of.
    pub fn takes_in(&self, span: Span) -> &[CameraShot] {
        meeting(&self.takes, span, |take| take.span)
    }

    /// What the frame shows during `span`.
    pub fn followed_in(&self, span: Span) -> FramingSeconds {
        let mut followed = FramingSeconds::default();
        for (part, subject) in meeting(&self.subjects, span, |(part, _)| *part) {
            *followed.of(*subject) += part.overlap(span);
        }
        followed
    }

    /// Adds the takes of a part of one shot. `resting` is where the crop last was in that shot.
    fn film(&mut self, span: Span, moments: &[Moment], aims: &[Aim], window: Window, resting: &mut Option<f64>) {
        if moments.is_empty() {
            self.subjects.push((span, Subject::Centre));
            return self.takes.push(CameraShot { span, view: View::Crop(vec![Key { at: span.start, middle: 0.5 }]) });
        }
        let [from, to] = [span.start, span.end].map(|time| moments.partition_point(|moment| moment.at < time));
        let (from, to) = if from < to { (from, to) } else { (from.saturating_sub(1), from.max(1)) };
        let edge = |index: usize| match index {
            _ if index == from => span.start,
            _ if index == to => span.end,
            _ => moments[index].at,
        };
        let mut first = from;
        for run in moments[from..to].chunk_by(|earlier, later| earlier.leads_to(later, window)) {
            let taken = first..first + run.len();
            let view = if run[0].choice == Choice::Whole {
                View::Whole
            } else {
                let keys = path::through(&aims[taken.clone()], window, *resting);
                *resting = keys.last().map(|key| key.middle);
                View::Crop(keys)
            };
            self.subjects
                .extend(taken.clone().map(|index| (Span::new(edge(index), edge(index + 1)), aims[index].subject)));
            self.takes.push(CameraShot { span: Span::new(edge(taken.start), edge(taken.end)), view });
            first = taken.end;
        }
    }
}

impl FramingSeconds {
    /// Each kind by its name, with its seconds.
    pub fn named(self) -> [(&'static str, f64); 7] {
        let Self { face, speaker, both, subject, motion, centre, whole } = self;
        [
            ("face", face),
            ("speaker", speaker),
            ("both", both),
            ("subject", subject),
            ("motion", motion),
            ("centre", centre),
            ("whole", whole),
        ]
    }

    /// Adds `other`, which plays at `speed`, and rounds to the millisecond.
    pub fn and(self, other: Self, speed: f64) -> Self {
        let (own, other) = (self.named(), other.named());
        let [face, speaker, both, subject, motion, centre, whole] =
            std::array::from_fn(|kind| ((own[kind].1 + other[kind].1 / speed) * 1000.0).round() / 1000.0);
        Self { face, speaker, both, subject, motion, centre, whole }
    }

    fn of(&mut self, subject: Subject) -> &mut f64 {
        match subject {
            Subject::Face => &mut self.face,
            Subject::Speaker => &mut self.speaker,
            Subject::Both => &mut self.both,
            Subject::Salient => &mut self.subject,
            Subject::Motion => &mut self.motion,
            Subject::Centre => &mut self.centre,
            Subject::Whole => &mut self.whole,
        }
    }
}

fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.into_iter().collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Those of `items`, which are in order of `time`, that lie within `span`.
fn during<T>(items: &[T], span: Span, time: impl Fn(&T) -> f64) -> &[T] {
    let [from, to] = [span.start, span.end].map(|edge| items.partition_point(|item| time(item) < edge));
    &items[from..to]
}

/// The `items`, which follow one another, that reach into `span` by more than a rounding error.
fn meeting<T>(items: &[T], span: Span, span_of: impl Fn(&T) -> Span) -> &[T] {
    let from = items.partition_point(|item| span_of(item).end < span.start + 1e-6);
    &items[from..items.partition_point(|item| span_of(item).start < span.end - 1e-6).max(from)]
}

fn around(time: f64, reach: f64) -> Span {
    Span::new(time, time).padded(reach)
}
