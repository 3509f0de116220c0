//! Where the subject of a shot is when no face shows: the way of the crop that holds most of what draws the eye.
//!
//! Of two subjects that one crop cannot hold, it stays with one, and so never rests on the space between them.

use super::evidence::Extent;
use super::{Detection, Saliency, Window};

/// The places that are tried, from one end of the picture to the other.
const PLACES: usize = 41;
/// The middle of the crop counts for more, so that the subject is not left at its edge. This share of it is the middle.
const CORE: f64 = 0.5;
/// What moves is more often the subject. It counts as this share of the attention.
const MOTION_SHARE: f64 = 0.15;
/// Losses, in shares of one frame's attention: for lying at the picture's edge, and for moving by the crop's own size.
const OFF_CENTRE_COST: f64 = 0.07;
const MOVE_COST: f64 = 0.3;
/// A frame's saliency holds for so many seconds on either side.
const REACH: f64 = 0.7;

/// The middle of the crop for each detection, or `None` where no model looked.
pub(super) fn places(detections: &[Detection], window: Window) -> Vec<Option<f64>> {
    let looked: Vec<_> = detections.iter().filter_map(|it| Some((it, it.saliency.as_ref()?))).collect();
    let way = best_way(&looked, window);
    let place_at = |at: f64| {
        let later = looked.partition_point(|(detection, _)| detection.at < at);
        let near = |index: usize| Some((looked.get(index)?.0.at, way[index])).filter(|it| (it.0 - at).abs() <= REACH);
        match (later.checked_sub(1).and_then(near), near(later)) {
            (Some((start, from)), Some((end, to))) => Some(from + (to - from) * (at - start) / (end - start)),
            (earlier, later) => Some(earlier.or(later)?.1),
        }
    };
    detections.iter().map(|detection| place_at(detection.at)).collect()
}

fn best_way(looked: &[(&Detection, &Saliency)], window: Window) -> Vec<f64> {
    let place = |index: usize| window.share / 2.0 + (1.0 - window.share) * index as f64 / (PLACES - 1) as f64;
    let best = |total: &dyn Fn(usize) -> f64| (0..PLACES).max_by(|a, b| total(*a).total_cmp(&total(*b))).unwrap_or(0);
    // For each place, the most that a way to it gains, and for each frame where that way came from.
    let (mut totals, mut origins) = ([0.0; PLACES], Vec::with_capacity(looked.len()));
    for (detection, saliency) in looked {
        let arriving =
            |from: usize, to: usize| totals[from] - MOVE_COST * (place(from) - place(to)).abs() / window.share;
        let from: [usize; PLACES] = std::array::from_fn(|to| best(&|from| arriving(from, to)));
        totals = std::array::from_fn(|to| arriving(from[to], to) + gain(detection, saliency, place(to), window));
        origins.push(from);
    }
    let (mut at, mut way) = (best(&|index| totals[index]), Vec::with_capacity(looked.len()));
    for from in origins.iter().rev() {
        way.push(place(at));
        at = from[at];
    }
    way.reverse();
    way
}

fn gain(detection: &Detection, saliency: &Saliency, place: f64, window: Window) -> f64 {
    let moving = detection.motion.map(|motion| motion.along(window.axis));
    let held = |share: f64| {
        let crop = Extent::around(place, share * window.share / 2.0);
        let moves = moving.map_or(0.0, |it| it.shared(crop).size().max(0.0) / it.size().max(1e-3));
        saliency.within(crop, window.axis) + MOTION_SHARE * moves
    };
    held(1.0).midpoint(held(CORE)) - OFF_CENTRE_COST * (2.0 * place - 1.0).abs()
}
