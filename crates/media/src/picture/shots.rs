//! Finds cuts, fades and dissolves in consecutive frames.

use clipwright_timeline::Transition;

use super::Thumbnail;
use super::measure::FrameMetrics;
use super::thumbnail::{COLUMNS, ROWS, distance};

/// How far on each side of a frame the detectors look.
pub(super) const CONTEXT_SECONDS: f64 = 1.2;
/// The least difference that a cut makes; see [`difference`].
pub(super) const CUT_DIFFERENCE: f64 = 0.3;
/// A cut is twice as large as the motion around it, or in violent motion larger by this much.
const CUT_MARGIN: f64 = 0.35;
/// The middle frame of a dissolve is the average of its ends, to within this share of their difference.
const BLEND_ERROR: f64 = 0.16;
const SAME_PICTURE_CORRELATION: f64 = 0.6;

/// The index of the first frame of each new shot, in order.
pub(super) fn changes(frames: &[FrameMetrics], per_second: f64) -> Vec<(usize, Transition)> {
    let count = |seconds: f64| ((seconds * per_second).round() as usize).max(1);
    let mut changes: Vec<_> = cuts(frames, count(0.15)).into_iter().map(|index| (index, Transition::Cut)).collect();
    let gradual = [
        (fades(frames, count(0.5)), Transition::Fade, count(0.25)),
        (dissolves(frames, [0.15, 0.3, 0.6, 1.1].map(count)), Transition::Dissolve, count(1.1)),
    ];
    for (indices, transition, spacing) in gradual {
        for index in indices {
            if changes.iter().all(|(known, _)| known.abs_diff(index) > spacing) {
                changes.push((index, transition));
            }
        }
    }
    changes.sort_by_key(|(index, _)| *index);
    changes
}

/// A change that is large, and much larger than any near it. A flash or a change of light is no cut.
fn cuts(frames: &[FrameMetrics], reach: usize) -> Vec<usize> {
    let steps: Vec<_> = frames.windows(2).map(|pair| difference(&pair[0].thumbnail, &pair[1].thumbnail)).collect();
    let stands_out = |index: &usize| {
        let near = (index.saturating_sub(reach)..(index + reach + 1).min(steps.len())).filter(|other| other != index);
        let nearby_motion = near.map(|other| steps[other]).fold(0.0, f64::max);
        steps[*index] >= CUT_DIFFERENCE.max(nearby_motion + nearby_motion.min(CUT_MARGIN))
    };
    let is_new_picture = |index: &usize| {
        let (earlier, later) = (&frames[index.saturating_sub(reach)..=*index], &frames[index + 1..]);
        let pairs = earlier.iter().flat_map(|a| later.iter().take(reach).map(move |b| (&a.thumbnail, &b.thumbnail)));
        let comes_back = pairs.into_iter().any(|(a, b)| difference(a, b) < steps[*index] / 2.0);
        !comes_back && correlation(&frames[*index].thumbnail, &later[0].thumbnail) < 0.95
    };
    (0..steps.len()).filter(stands_out).filter(is_new_picture).map(|index| index + 1).collect()
}

/// The middle of each brief run of black or white frames, and both ends of a longer one.
fn fades(frames: &[FrameMetrics], brief: usize) -> Vec<usize> {
    let is_blank = |frame: &FrameMetrics| {
        frame.is_black || (frame.thumbnail.brightness() > 0.95 && frame.thumbnail.contrast() < 2.0)
    };
    let (mut found, mut start) = (Vec::new(), 0);
    for run in frames.chunk_by(|a, b| is_blank(a) == is_blank(b)) {
        let end = start + run.len();
        let inner_edges = [start, end].into_iter().filter(|edge| (1..frames.len()).contains(edge));
        let is_flash = start > 0
            && end < frames.len()
            && run.len() < brief / 2
            && correlation(&frames[start - 1].thumbnail, &frames[end].thumbnail) > SAME_PICTURE_CORRELATION;
        if is_blank(&run[0]) && !is_flash {
            match inner_edges.clone().count() {
                _ if run.len() > 2 * brief => found.extend(inner_edges),
                2 => found.push(start.midpoint(end)),
                _ => {}
            }
        }
        start = end;
    }
    found
}

/// Frames that are the average of two unrelated pictures before and after them, the surest first.
fn dissolves(frames: &[FrameMetrics], reaches: [usize; 4]) -> Vec<usize> {
    let mut found = Vec::new();
    for reach in reaches {
        for (start, window) in frames.windows(2 * reach + 1).enumerate() {
            let [before, middle, after] = [0, reach, 2 * reach].map(|index| &window[index].thumbnail);
            let apart = distance(&before.luma, &after.luma);
            if apart < 10.0 || before.contrast().min(after.contrast()) < 3.0 {
                continue;
            }
            let blend: Vec<u8> = before.luma.iter().zip(&after.luma).map(|(a, b)| a.midpoint(*b)).collect();
            let error = distance(&blend, &middle.luma) / apart;
            // A change of light is a blend too, but of the same picture.
            if error < BLEND_ERROR
                && correlation(before, after) < SAME_PICTURE_CORRELATION
                && difference(before, after) > 2.0 * CUT_DIFFERENCE
            {
                found.push((apart * (1.0 - error / BLEND_ERROR / 2.0), start + reach));
            }
        }
    }
    found.sort_by(|a, b| b.0.total_cmp(&a.0));
    found.into_iter().map(|(_, index)| index).collect()
}

/// How much two frames differ once a small move of the camera is undone, relative to their contrast so that dark
/// scenes count like bright ones. About 1 for unrelated pictures.
pub(super) fn difference(a: &Thumbnail, b: &Thumbnail) -> f64 {
    let inner = |row: usize, column: usize| row * COLUMNS + column..(row + 1) * COLUMNS + column - 2;
    let shifted = |(down, right): (usize, usize)| {
        let rows = (0..ROWS - 2).map(|row| distance(&a.luma[inner(row + 1, 1)], &b.luma[inner(row + down, right)]));
        rows.sum::<f64>() / (ROWS - 2) as f64
    };
    let luma = (0..9).map(|shift| (shift / 3, shift % 3)).map(shifted).fold(f64::INFINITY, f64::min);
    (luma + distance(&a.chroma, &b.chroma)) / (f64::midpoint(a.contrast(), b.contrast()) + 12.0)
}

fn correlation(a: &Thumbnail, b: &Thumbnail) -> f64 {
    let centred = |thumbnail: &Thumbnail| {
        let mean = thumbnail.luma.iter().map(|cell| f64::from(*cell)).sum::<f64>() / thumbnail.luma.len() as f64;
        thumbnail.luma.iter().map(|cell| f64::from(*cell) - mean).collect::<Vec<_>>()
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (a, b) = (centred(a), centred(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt().max(1e-9)
}
