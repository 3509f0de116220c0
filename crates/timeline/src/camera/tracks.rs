//! Links the faces of one shot into tracks, one for each person.

use super::{Axis, Detection, Face, Region, around, during, median};
use crate::Span;

/// A face that is seen less often than this is a mistake of the detector, unless the shot is as brief.
const FEWEST_SIGHTINGS: usize = 4;
/// How far a face moves, in its own size: at once, in each second, and at most.
const LEAP: f64 = 0.5;
const PACE: f64 = 1.5;
const FURTHEST: f64 = 1.5;
const LARGEST_GROWTH: f64 = 1.6;

#[derive(Debug, Clone, PartialEq)]
pub struct Track {
    /// When it was seen, in order. There is at least one.
    pub seen: Vec<(f64, Face)>,
}

/// The tracks come in order of appearance. A face that is missing for more than `longest_gap` seconds starts a new
/// track.
pub fn tracks(detections: &[Detection], longest_gap: f64) -> Vec<Track> {
    let (mut tracks, mut open) = (Vec::<Track>::new(), Vec::<usize>::new());
    for Detection { at, faces, .. } in detections {
        open.retain(|track| at - tracks[*track].span().end <= longest_gap);
        let mut pairs = Vec::new();
        for (index, face) in faces.iter().enumerate() {
            pairs.extend(open.iter().filter_map(|track| Some((tracks[*track].distance(*at, face)?, *track, index))));
        }
        pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut unclaimed: Vec<_> = faces.iter().copied().map(Some).collect();
        for (_, track, index) in pairs {
            if tracks[track].span().end < *at {
                tracks[track].seen.extend(unclaimed[index].take().map(|face| (*at, face)));
            }
        }
        for face in unclaimed.into_iter().flatten() {
            open.push(tracks.len());
            tracks.push(Track { seen: vec![(*at, face)] });
        }
    }
    tracks.retain(|track| track.seen.len() >= FEWEST_SIGHTINGS.min(detections.len().div_ceil(2)));
    tracks
}

impl Track {
    /// The time from its first detection to its last.
    pub fn span(&self) -> Span {
        Span::new(self.seen[0].0, self.seen[self.seen.len() - 1].0)
    }

    /// Where it is, without the detector's jitter. Before and after the track, that is at its ends.
    pub fn region_at(&self, time: f64) -> Region {
        let later = self.seen.partition_point(|(at, _)| *at < time).min(self.seen.len() - 1);
        let earlier = later.saturating_sub(1);
        let gap = Span::new(self.seen[earlier].0, self.seen[later].0);
        let share = if earlier == later { 0.0 } else { ((time - gap.start) / gap.length()).clamp(0.0, 1.0) };
        let side = |of: fn(&Region) -> f64| {
            let steady = |index: usize| {
                let reach = index.min(self.seen.len() - 1 - index).min(2);
                median(self.seen[index - reach..=index + reach].iter().map(|(_, face)| of(&face.region))).unwrap_or(0.0)
            };
            steady(earlier) * (1.0 - share) + steady(later) * share
        };
        let (x, y) = (side(|region| region.x), side(|region| region.y));
        Region::between([x, x + side(|region| region.width)], [y, y + side(|region| region.height)])
    }

    /// How much its mouth moves within `reach` seconds of `time`; 0 while it is not seen.
    pub(super) fn mouth_near(&self, time: f64, reach: f64) -> f64 {
        let near = during(&self.seen, around(time, reach), |(at, _)| *at);
        near.iter().map(|(_, face)| face.mouth).sum::<f64>() / near.len().max(1) as f64
    }

    /// How far `face` is from where this one was last, if it can be the same.
    fn distance(&self, at: f64, face: &Face) -> Option<f64> {
        let (then, last) = self.seen.last()?;
        let [across, down] = [Axis::Across, Axis::Down].map(|axis| {
            let (last, now) = (last.region.along(axis), face.region.along(axis));
            (now.middle() - last.middle()) / now.size().max(last.size())
        });
        let growth = (face.region.height / last.region.height).ln().abs();
        Some(across.hypot(down))
            .filter(|distance| *distance <= (LEAP + PACE * (at - then)).min(FURTHEST) && growth <= LARGEST_GROWTH.ln())
    }
}
