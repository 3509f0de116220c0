//! The SeetaFace detector, which knows faces from the front. Its weights are built into the program.

use clipwright_jobs::{Error, Result};
use clipwright_messages::message;
use rustface::{Detector, ImageData, Rectangle};

/// `build/faces.rs` copies the weights from the `rustface` package.
const WEIGHTS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/faces.bin"));
/// The side of the smallest face that the detector sees.
const WINDOW: usize = 40;

pub struct SeetaFace(Box<dyn Detector>);

impl SeetaFace {
    pub fn new() -> Result<Self> {
        let model = rustface::read_model(WEIGHTS)
            .map_err(|error| Error::Failed(message!("media.face_weights_damaged", error = error.to_string())))?;
        Ok(Self(rustface::create_detector_with_model(model)))
    }

    /// The left, top, width and height of each face of at most `largest` pixels, in order of falling confidence.
    pub fn detect(&mut self, grey: &[u8], width: usize, largest: usize, least_score: f64) -> Vec<[f32; 4]> {
        let height = grey.len() / width;
        // The detector reads out of bounds if it may shrink a picture to within a rounding error of its window.
        let largest = largest.min(width.min(height).saturating_sub(2));
        if largest < WINDOW {
            return Vec::new();
        }
        self.0.set_max_face_size(largest as u32);
        self.0.set_score_thresh(least_score);
        let mut found = self.0.detect(&ImageData::new(grey, width as u32, height as u32));
        found.sort_by(|a, b| b.score().total_cmp(&a.score()));
        let edges = |face: &Rectangle| [face.x() as f32, face.y() as f32, face.width() as f32, face.height() as f32];
        found.iter().map(|face| edges(face.bbox())).collect()
    }
}
