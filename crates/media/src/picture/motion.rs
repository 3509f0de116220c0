//! Finds what moves against the background.

use clipwright_timeline::camera::Region;

use super::plane::Plane;

/// Pictures are compared with this many cells on their longer side, in which noise has averaged out.
const CELLS: usize = 80;
/// A cell has changed if it differs by more than this many levels.
const CHANGED_LEVELS: u8 = 7;
/// Shares of the picture: less change than the first is noise, and more than the second is the camera's or the light's.
const LEAST_CHANGE: f64 = 0.001;
const MOST_CHANGE: f64 = 0.25;
/// From this share on, the camera may have moved.
const WIDE_CHANGE: f64 = 0.08;
/// The share of the change that may lie beyond each edge of the subject.
const OUTLIER_SHARE: f64 = 0.1;

pub(super) fn between(earlier: &Plane, later: &Plane) -> Option<Region> {
    let [earlier, later] = [earlier, later].map(|picture| picture.reduced(CELLS));
    let (width, height) = (earlier.width, earlier.height);
    let share = |changes: &[u8]| changes.iter().filter(|change| **change > 0).count() as f64 / changes.len() as f64;
    let mut changes = changes_from(&earlier, &later);
    if share(&changes) > WIDE_CHANGE {
        let panned = later.find(&earlier, later.whole(), 4.0);
        let mut left = changes_from(&earlier, &later.cut(panned, width, height));
        // What a pan brings into the picture is new, not moving.
        let seen = |index: usize, shift: f32, side: usize| (0.0..=(side - 1) as f32).contains(&(index as f32 + shift));
        for (index, change) in left.iter_mut().enumerate() {
            *change *= u8::from(seen(index % width, panned.x, width) && seen(index / width, panned.y, height));
        }
        if share(&left) < share(&changes) / 2.0 {
            changes = left;
        }
    }
    if !(LEAST_CHANGE..=MOST_CHANGE).contains(&share(&changes)) {
        return None;
    }
    let (mut columns, mut rows) = (vec![0.0; width], vec![0.0; height]);
    for (index, change) in changes.iter().enumerate() {
        let weight = f64::from(*change).sqrt();
        columns[index % width] += weight;
        rows[index / width] += weight;
    }
    Some(Region::between(bulk(&columns), bulk(&rows)))
}

/// By how much more than noise each cell differs.
fn changes_from(earlier: &Plane, later: &Plane) -> Vec<u8> {
    earlier.pixels.iter().zip(&later.pixels).map(|(a, b)| a.abs_diff(*b).saturating_sub(CHANGED_LEVELS)).collect()
}

/// From where to where nearly all of the weight lies, as shares.
fn bulk(weights: &[f64]) -> [f64; 2] {
    let total: f64 = weights.iter().sum();
    let before = |share: f64| {
        let sums = weights.iter().scan(0.0, |sum, weight| Some(*sum + weight).inspect(|next| *sum = *next));
        sums.take_while(|sum| *sum < total * share).count()
    };
    [before(OUTLIER_SHARE), before(1.0 - OUTLIER_SHARE) + 1].map(|cells| cells as f64 / weights.len() as f64)
}
