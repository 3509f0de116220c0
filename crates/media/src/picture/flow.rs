//! Compares two frames once the camera's move between them is taken out.

use clipwright_timeline::{Motion, Span};

use super::Frame;
use super::plane::Plane;

/// Pictures are compared with this many pixels on their longer side, in which a small figure still shows.
const PIXELS: usize = 240;
/// The camera's move is first searched for in a picture that is halved so often, up to this share of it.
const HALVINGS: u32 = 3;
const LARGEST_MOVE: f64 = 0.35;
/// A pixel that differs by more than this is of something else, and does not pull the alignment further.
const OUTLIER_LEVELS: u8 = 24;
/// A pixel has changed by as much as it lies beyond its neighbours in the other picture, less this.
const NOISE_LEVELS: i32 = 6;
const COLUMNS: usize = 8;
const ROWS: usize = 6;

/// A frame's luma at several sizes, the largest first.
pub(super) struct Pyramid(Vec<Plane>);

/// Pixels across and down.
type Shift = [isize; 2];

impl Pyramid {
    pub(super) fn of(frame: &Frame) -> Self {
        let mut planes = vec![Plane::of(frame).reduced(PIXELS)];
        (1..=HALVINGS).for_each(|level| planes.push(planes[planes.len() - 1].reduced(PIXELS >> level)));
        Self(planes)
    }

    /// `span` runs from this frame to the later one.
    pub(super) fn motion_to(&self, later: &Self, span: Span) -> Motion {
        let ([across, down], largest) = (self.shift_to(later), &self.0[0]);
        let moved = (across as f64).hypot(down as f64) / largest.width.max(largest.height) as f64;
        Motion { span, camera: (moved / span.length()) as f32, cells: changes(largest, &later.0[0], [across, down]) }
    }

    fn shift_to(&self, later: &Self) -> Shift {
        let (mut best, mut width) = ([0, 0], 0);
        for (earlier, later) in self.0.iter().zip(&later.0).rev() {
            let widest = [earlier.width, earlier.height].map(|side| (side as f64 * LARGEST_MOVE) as isize);
            let reach = if width == 0 { widest } else { [1, 1] };
            let middle = best.map(|pixels: isize| pixels * earlier.width as isize / width.max(1));
            let tried = (-reach[0]..=reach[0])
                .flat_map(|x| (-reach[1]..=reach[1]).map(move |y| [middle[0] + x, middle[1] + y]));
            // Where nothing can be told, as in an empty sky, the camera has not moved.
            let cost = |shift: Shift| {
                error(earlier, later, shift) + 0.3 * (shift[0].abs() + shift[1].abs()) as f64 / earlier.width as f64
            };
            let costs = tried.chain([[0, 0]]).map(|shift| (cost(shift), shift));
            best = costs.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(best, |(_, shift)| shift);
            width = earlier.width as isize;
        }
        best
    }
}

/// The lines that the pictures share, each with its row and its first column in the later one.
fn overlap<'a>(
    earlier: &'a Plane,
    later: &'a Plane,
    [across, down]: Shift,
) -> impl Iterator<Item = (usize, usize, &'a [u8], &'a [u8])> {
    let (width, height) =
        (earlier.width.saturating_sub(across.unsigned_abs()), earlier.height.saturating_sub(down.unsigned_abs()));
    let [[left, top], [later_left, later_top]] =
        [-1, 1].map(|sign| [across, down].map(|pixels| (sign * pixels).max(0) as usize));
    let line = move |plane: &'a Plane, row: usize, left: usize| &plane.pixels[row * plane.width + left..][..width];
    let rows = 0..if width == 0 { 0 } else { height };
    rows.map(move |row| {
        (later_top + row, later_left, line(earlier, top + row, left), line(later, later_top + row, later_left))
    })
}

fn error(earlier: &Plane, later: &Plane, shift: Shift) -> f64 {
    let (mut sum, mut count) = (0, 0);
    for (_, _, a, b) in overlap(earlier, later, shift) {
        sum += a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b).min(OUTLIER_LEVELS))).fold(0, u32::wrapping_add);
        count += a.len();
    }
    if count == 0 { f64::INFINITY } else { f64::from(sum) / count as f64 }
}

/// See [`Motion::cells`]. A pixel of slack lets a camera turn or shake a little, and a change of exposure is taken off.
fn changes(earlier: &Plane, later: &Plane, shift: Shift) -> Vec<u8> {
    let (darkest, brightest) = (neighbourhoods(earlier, u8::min), neighbourhoods(earlier, u8::max));
    let total = |line: &[u8]| line.iter().map(|pixel| i64::from(*pixel)).sum::<i64>();
    let (brighter, count) = overlap(earlier, later, shift)
        .fold((0, 0), |(sum, count), (_, _, a, b)| (sum + total(b) - total(a), count + a.len()));
    let exposure = (brighter / count.max(1) as i64) as i32;
    let mut sums = [0; COLUMNS * ROWS];
    for ((row, left, low, line), (_, _, high, _)) in
        overlap(&darkest, later, shift).zip(overlap(&brightest, later, shift))
    {
        let cells = &mut sums[row * ROWS / later.height * COLUMNS..];
        for (column, ((pixel, low), high)) in (left..).zip(line.iter().zip(low).zip(high)) {
            let beyond = |pixel: i32| (i32::from(*low) - pixel).max(pixel - i32::from(*high));
            // Something large and bright shifts the mean too, so a pixel may be explained either way.
            let change = beyond(i32::from(*pixel)).min(beyond(i32::from(*pixel) - exposure)) - NOISE_LEVELS;
            if change > 0 {
                cells[column * COLUMNS / later.width] += change;
            }
        }
    }
    let pixels_a_cell = later.pixels.len() as f64 / sums.len() as f64;
    sums.iter().map(|sum| (32.0 * (f64::from(*sum) / pixels_a_cell).sqrt()) as u8).collect()
}

/// Each pixel combined with the eight around it. At the sides, the neighbour is on the next line, which does no harm.
fn neighbourhoods(plane: &Plane, combine: impl Fn(u8, u8) -> u8) -> Plane {
    let mut pixels = plane.pixels.clone();
    for stride in [1, plane.width] {
        let before = pixels.clone();
        pixels.iter_mut().zip(&before[stride..]).for_each(|(own, next)| *own = combine(*own, *next));
        pixels[stride..].iter_mut().zip(&before).for_each(|(own, previous)| *own = combine(*own, *previous));
    }
    Plane { pixels, ..*plane }
}

#[test]
fn a_pan_is_the_cameras_and_a_small_figure_is_left_over() {
    let scene = |left: usize, figure: Option<usize>| {
        let mut frame = Frame::plain(480, 270, 0);
        for (index, pixel) in frame.bytes[..480 * 270].iter_mut().enumerate() {
            let (x, y) = (index % 480, index / 480);
            let is_figure = figure.is_some_and(|at| (at..at + 10).contains(&x) && (200..220).contains(&y));
            *pixel = if is_figure {
                250
            } else {
                fastrand::Rng::with_seed(((x + left) / 14 * 100 + y / 14) as u64).u8(40..160)
            };
        }
        Pyramid::of(&frame)
    };
    let motion = |later: Pyramid| scene(0, None).motion_to(&later, Span::new(0.0, 0.5));
    let (panned, entered) = (motion(scene(48, None)), motion(scene(48, Some(70))));
    assert!(panned.camera == 0.2 && panned.cells.iter().all(|cell| *cell == 0), "{panned:?}");
    let changed: Vec<_> = (0..COLUMNS * ROWS).filter(|cell| entered.cells[*cell] > 40).collect();
    assert_eq!((entered.camera, changed), (0.2, vec![4 * COLUMNS + 1]));
}
