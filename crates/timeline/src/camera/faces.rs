//! Lists a recording's faces: who is where, and when.

use serde::Serialize;

use super::{Detection, Region, SubjectDetections, Track, tracks};
use crate::Span;

/// A face that is missing for more seconds than this ends its track.
const LONGEST_GAP: f64 = 2.0;
/// Of a long recording, the longest tracks are listed, with boxes further apart.
const MOST_TRACKS: usize = 100;
const MOST_BOXES: f64 = 400.0;
const SHORTEST_STEP: f64 = 0.5;

#[derive(Serialize)]
pub struct Faces {
    /// Seconds in which at least one face shows.
    pub face_seconds: f64,
    /// Those that are not listed too.
    pub track_count: usize,
    pub tracks: Vec<FaceTrack>,
}

#[derive(Serialize)]
pub struct FaceTrack {
    #[serde(flatten)]
    pub span: Span,
    boxes: Vec<FaceBox>,
}

#[derive(Serialize)]
struct FaceBox {
    at: f64,
    #[serde(flatten)]
    region: Region,
}

impl Faces {
    pub fn of(detected: &SubjectDetections, whole: Span) -> Self {
        let mut found = Vec::new();
        for (shot, detections) in detected.shots() {
            // A face that shows in a shot's first or last detection is there to its edge.
            let lasting = |track: Track| {
                let seen = track.span();
                let is_first = detections.first().is_some_and(|first| first.at == seen.start);
                let is_last = detections.last().is_some_and(|last| last.at == seen.end);
                let start = if is_first { shot.start } else { seen.start };
                let end = if is_last { shot.end } else { seen.end + Detection::STEP };
                Some((Span::new(start, end).intersection(whole)?, track))
            };
            found.extend(tracks(detections, LONGEST_GAP).into_iter().filter_map(lasting));
        }
        let seconds = |spans: Vec<Span>| spans.iter().fold(0.0, |sum, span| sum + span.length());
        let (track_count, face_seconds) = (found.len(), seconds(Span::merged(found.iter().map(|found| found.0), 0.0)));
        found.sort_by(|a, b| b.0.length().total_cmp(&a.0.length()));
        found.truncate(MOST_TRACKS);
        found.sort_by(|a, b| a.0.start.total_cmp(&b.0.start));
        let step =
            (seconds(found.iter().map(|found| found.0).collect()) / MOST_BOXES / SHORTEST_STEP).ceil() * SHORTEST_STEP;
        let listed = |(span, track): (Span, Track)| {
            let times = (0..).map(|index| span.start + f64::from(index) * step).take_while(|at| *at < span.end);
            let boxes = times.map(|at| FaceBox { at: (at * 1000.0).round() / 1000.0, region: track.region_at(at) });
            FaceTrack { span, boxes: boxes.collect() }
        };
        Self { face_seconds, track_count, tracks: found.into_iter().map(listed).collect() }
    }
}
