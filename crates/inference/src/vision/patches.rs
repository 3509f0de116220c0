//! Turns a picture into tokens, one for each square patch.

use std::io;

use crate::safetensors::Safetensors;
use crate::transformer::{Linear, add};

pub(super) struct PatchEmbedding {
    patch: usize,
    /// The mean and the standard deviation of each colour, as the model was trained.
    normalisation: [(f32, f32); 3],
    projection: Linear,
    /// A row for each patch of the square grid that the model was trained on.
    positions: Vec<f32>,
}

impl PatchEmbedding {
    pub(super) fn load(
        file: &Safetensors,
        name: &str,
        patch: usize,
        normalisation: [(f32, f32); 3],
        positions: Vec<f32>,
    ) -> io::Result<Self> {
        Ok(Self { patch, normalisation, projection: Linear::load(file, &[name])?, positions })
    }

    /// The tokens of one picture that is `width` pixels wide, row by row.
    pub(super) fn tokens(&self, rgb: &[u8], width: usize) -> Vec<f32> {
        let (columns, rows) = (width / self.patch, rgb.len() / 3 / width / self.patch);
        let places = || (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)));
        let mut patches = Vec::with_capacity(rgb.len());
        for (row, column) in places() {
            for (colour, (mean, deviation)) in self.normalisation.into_iter().enumerate() {
                for line in row * self.patch..(row + 1) * self.patch {
                    let pixels = rgb[3 * (line * width + column * self.patch)..][..3 * self.patch].chunks_exact(3);
                    patches.extend(pixels.map(|pixel| (f32::from(pixel[colour]) / 255.0 - mean) / deviation));
                }
            }
        }
        let mut tokens = self.projection.apply(&patches);
        for (token, (row, column)) in tokens.chunks_exact_mut(self.projection.outputs()).zip(places()) {
            add(token, &self.position((row as f32 + 0.5) / rows as f32, (column as f32 + 0.5) / columns as f32));
        }
        tokens
    }

    /// The position's embedding at these shares of the picture, interpolated in the grid of the training.
    fn position(&self, down: f32, across: f32) -> Vec<f32> {
        let width = self.projection.outputs();
        let side = (self.positions.len() / width).isqrt();
        let neighbours = |share: f32| {
            let at = (share * side as f32 - 0.5).clamp(0.0, (side - 1) as f32);
            [(at as usize, 1.0 - at.fract()), ((at as usize + 1).min(side - 1), at.fract())]
        };
        let mut position = vec![0.0; width];
        for (row, row_weight) in neighbours(down) {
            for (column, column_weight) in neighbours(across) {
                let known = &self.positions[(row * side + column) * width..][..width];
                position.iter_mut().zip(known).for_each(|(sum, value)| *sum += value * row_weight * column_weight);
            }
        }
        position
    }
}
