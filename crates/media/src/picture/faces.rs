//! Finds faces with the SeetaFace detector, which knows them from the front, and measures how their mouths move.

use clipwright_inference::faces::SeetaFace;
use clipwright_timeline::camera::{Face, Region};

use super::plane::{Patch, Plane};
use super::thumbnail::distance;
use crate::Result;

/// The score from which a face counts anywhere, and where one was a moment before.
const SURE: f64 = 3.5;
const EXPECTED: f64 = 0.9;
/// A known face is looked for in a square this many times its size, in which it has this many pixels.
const SURROUNDINGS: f32 = 2.0;
const EXPECTED_PIXELS: f32 = 50.0;
/// In a crowd, only the largest faces are tracked.
const MOST_FACES: usize = 6;

/// Parts of the detector's square, which runs from the brows to below the mouth: across, then down.
const HEAD: [[f32; 2]; 2] = [[-0.05, 1.05], [-0.25, 1.15]];
const EYES_AND_NOSE: [[f32; 2]; 2] = [[0.15, 0.85], [0.2, 0.62]];
const MOUTH: [[f32; 2]; 2] = [[0.28, 0.72], [0.68, 1.0]];
/// The side of a face whose parts are compared.
const COMPARED_PIXELS: f32 = 36.0;

pub(super) struct FaceDetector {
    detector: SeetaFace,
}

impl FaceDetector {
    pub(super) fn new() -> Result<Self> {
        Ok(Self { detector: SeetaFace::new()? })
    }

    /// Adds the picture's other faces to `known`. The picture is searched with this many pixels on its longer side.
    pub(super) fn add_all(&mut self, picture: &Plane, longer_side: usize, known: &mut Vec<Patch>) {
        let small = picture.reduced(longer_side);
        let scale = picture.width as f32 / small.width as f32;
        for face in self.detect(&small, usize::MAX, SURE) {
            add(
                known,
                Patch { x: face.x * scale, y: face.y * scale, width: face.width * scale, height: face.height * scale },
            );
        }
        known.sort_by(|a, b| b.width.total_cmp(&a.width));
        known.truncate(MOST_FACES);
    }

    /// The face that was at `last` a moment before or after.
    pub(super) fn near(&mut self, picture: &Plane, last: Patch) -> Option<Patch> {
        let edges = [0.5 - SURROUNDINGS / 2.0, 0.5 + SURROUNDINGS / 2.0];
        let (searched, side) = (last.part(edges, edges), EXPECTED_PIXELS * SURROUNDINGS);
        let near = picture.cut(searched, side as usize, side as usize);
        let found = *self.detect(&near, (EXPECTED_PIXELS * 1.3) as usize, EXPECTED).first()?;
        let face = searched.part(
            [found.x, found.x + found.width].map(|x| x / side),
            [found.y, found.y + found.height].map(|y| y / side),
        );
        picture.whole().holds(face).then_some(face)
    }

    /// The faces come in order of falling confidence.
    fn detect(&mut self, picture: &Plane, largest: usize, least_score: f64) -> Vec<Patch> {
        let found = self.detector.detect(&picture.pixels, picture.width, largest, least_score);
        found.into_iter().map(|[x, y, width, height]| Patch { x, y, width, height }).collect()
    }
}

/// Adds `face` unless it is one of `faces`.
pub(super) fn add(faces: &mut Vec<Patch>, face: Patch) {
    if !faces.iter().any(|known| known.holds(face) || face.holds(*known)) {
        faces.push(face);
    }
}

/// `neighbours` are the pictures just before and after.
pub(super) fn describe(face: Patch, picture: &Plane, neighbours: &[&Plane]) -> Face {
    let head = face.part(HEAD[0], HEAD[1]);
    let shares =
        |start: f32, length: f32, side: usize| [start, start + length].map(|edge| f64::from(edge) / side as f64);
    let region =
        Region::between(shares(head.x, head.width, picture.width), shares(head.y, head.height, picture.height));
    let moved = neighbours.iter().map(|other| mouth_change(face, picture, other)).sum::<f64>();
    Face { region, mouth: (moved / neighbours.len().max(1) as f64 * 1000.0).round() / 1000.0 }
}

/// A nod or a turn changes the eyes and the nose too, so what is left of that after aligning them is taken off.
fn mouth_change(face: Patch, picture: &Plane, other: &Plane) -> f64 {
    let cut = |picture: &Plane, part: Patch| {
        let [width, height] =
            [part.width, part.height].map(|side| (side / face.width * COMPARED_PIXELS).round() as usize);
        picture.cut(part, width, height)
    };
    let [upper, mouth] = [EYES_AND_NOSE, MOUTH].map(|[across, down]| face.part(across, down));
    let reference = cut(picture, upper);
    let found = other.find(&reference, upper, 2.0);
    let change = |part: Patch| {
        distance(&cut(picture, part).pixels, &cut(other, part.moved(found.x - upper.x, found.y - upper.y)).pixels)
    };
    let mean = reference.pixels.iter().map(|pixel| usize::from(*pixel)).sum::<usize>() / reference.pixels.len();
    let contrast = distance(&reference.pixels, &vec![mean as u8; reference.pixels.len()]);
    (change(mouth) - change(upper)).max(0.0) / (contrast + 4.0)
}
