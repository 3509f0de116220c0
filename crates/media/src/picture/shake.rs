//! Tells a shaken camera from a moving one: it keeps turning back.

use clipwright_timeline::{Flaw, Flawed, Span};

use super::Frame;

/// The largest move between frames that is searched for, as a share of the picture.
const LARGEST_MOVE: f64 = 0.12;
/// Travel that is undone again within a second, as a share of the picture's longer side.
const SHAKEN_TRAVEL: f64 = 0.16;
const SHAKEN_REVERSALS: usize = 4;
/// A briefer jolt spoils nothing.
const SHAKEN_SECONDS: f64 = 1.5;

/// The gradients of a frame's integral projections: its column sums and its row sums.
pub(super) struct Projections([Vec<f32>; 2]);

/// Follows the camera from frame to frame.
#[derive(Default)]
pub(super) struct ShakeTracker {
    previous: Option<Projections>,
    moves: Vec<[f64; 2]>,
}

impl ShakeTracker {
    pub(super) fn add(&mut self, frame: &Frame) {
        let (projection, side) = (Projections::of(frame), frame.width.max(frame.height) as f64);
        let moved = |previous: Projections| previous.shift_to(&projection).map(|pixels| pixels / side);
        self.moves.push(self.previous.take().map(moved).unwrap_or_default());
        self.previous = Some(projection);
    }

    /// The first frame starts at `start`.
    pub(super) fn flaws(&self, start: f64, frame_seconds: f64) -> Vec<Flawed> {
        let second = ((1.0 / frame_seconds).round() as usize).max(SHAKEN_REVERSALS + 1);
        let is_shaken = |moves: &[[f64; 2]]| {
            let (mut undone, mut reversals) = (0.0, 0);
            for axis in 0..2 {
                let steps: Vec<_> = moves.iter().map(|step| step[axis]).filter(|step| step.abs() > 0.003).collect();
                undone += steps.iter().map(|step| step.abs()).sum::<f64>() - steps.iter().sum::<f64>().abs();
                reversals = reversals.max(steps.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count());
            }
            undone >= SHAKEN_TRAVEL && reversals >= SHAKEN_REVERSALS
        };
        let shaken = self.moves.windows(second).enumerate().filter(|(_, moves)| is_shaken(moves));
        let span = |first: usize| Span::new(first as f64 * frame_seconds, (first + second) as f64 * frame_seconds);
        let mut flaws =
            Flawed::merged(shaken.map(|(first, _)| Flawed { flaw: Flaw::Shaken, span: span(first).shifted(start) }));
        flaws.retain(|flawed| flawed.span.length() >= SHAKEN_SECONDS);
        flaws
    }
}

impl Projections {
    pub(super) fn of(frame: &Frame) -> Self {
        let (mut columns, mut rows) = (vec![0_u32; frame.width], Vec::with_capacity(frame.height));
        for line in frame.luma().chunks_exact(frame.width) {
            columns.iter_mut().zip(line).for_each(|(sum, pixel)| *sum += u32::from(*pixel));
            rows.push(line.iter().map(|pixel| u32::from(*pixel)).sum());
        }
        // Gradients are compared, so that a change of light moves nothing.
        Self([columns, rows].map(|sums| sums.windows(3).map(|three| three[2] as f32 - three[0] as f32).collect()))
    }

    /// The camera's move in pixels, across and down.
    pub(super) fn shift_to(&self, later: &Self) -> [f64; 2] {
        [0, 1].map(|axis| shift(&self.0[axis], &later.0[axis]))
    }
}

/// How many pixels the projection moved; 0 unless one shift matches far better than none.
fn shift(before: &[f32], after: &[f32]) -> f64 {
    let reach = (before.len() as f64 * LARGEST_MOVE) as usize;
    let middle = &before[reach..before.len() - reach];
    let error = |offset: usize| middle.iter().zip(&after[offset..]).map(|(a, b)| (a - b).abs()).sum::<f32>();
    let best = (0..=2 * reach).map(|offset| (error(offset), offset)).min_by(|a, b| a.0.total_cmp(&b.0));
    best.filter(|(least, _)| *least < 0.7 * error(reach)).map_or(0.0, |(_, offset)| offset as f64 - reach as f64)
}
