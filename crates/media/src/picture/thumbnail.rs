//! A frame reduced to a few hundred cells, in which noise has averaged out.

use super::Frame;

pub(crate) const COLUMNS: usize = 32;
pub(crate) const ROWS: usize = 18;
pub(super) const BLACK_LEVEL: f64 = 16.0;
pub(super) const LUMA_RANGE: f64 = 219.0;

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Thumbnail {
    pub(crate) luma: Vec<u8>,
    /// The Cb and Cr planes at half the size, one after the other.
    pub(super) chroma: Vec<u8>,
}

impl Thumbnail {
    pub(crate) fn of(frame: &Frame) -> Self {
        let (blue, red) = frame.chroma();
        Self {
            luma: reduce(frame.luma(), frame.width, COLUMNS, ROWS),
            chroma: [blue, red].map(|plane| reduce(plane, frame.width / 2, COLUMNS / 2, ROWS / 2)).concat(),
        }
    }

    /// The mean brightness, from 0 to 1.
    pub(super) fn brightness(&self) -> f64 {
        (mean(&self.luma) - BLACK_LEVEL) / LUMA_RANGE
    }

    /// The brightest cell, from 0 to 1.
    pub(crate) fn peak(&self) -> f64 {
        (self.luma.iter().copied().max().map_or(0.0, f64::from) - BLACK_LEVEL) / LUMA_RANGE
    }

    /// The mean deviation of the cells, in levels.
    pub(super) fn contrast(&self) -> f64 {
        let middle = mean(&self.luma);
        self.luma.iter().map(|cell| (f64::from(*cell) - middle).abs()).sum::<f64>() / self.luma.len() as f64
    }

    /// The mean distance from grey, in levels.
    pub(super) fn saturation(&self) -> f64 {
        distance(&self.chroma, &[128; COLUMNS * ROWS / 2])
    }

    /// The most that any cell differs by, in levels.
    pub(crate) fn largest_change(&self, other: &Self) -> u8 {
        self.luma.iter().zip(&other.luma).map(|(a, b)| a.abs_diff(*b)).max().unwrap_or(0)
    }

    /// Four by three cells of brightness, and as many of each colour.
    pub(super) fn look(&self) -> Vec<u8> {
        let (blue, red) = self.chroma.split_at(self.chroma.len() / 2);
        [reduce(&self.luma, COLUMNS, 4, 3), reduce(blue, COLUMNS / 2, 4, 3), reduce(red, COLUMNS / 2, 4, 3)].concat()
    }
}

/// The mean difference, in levels.
pub(crate) fn distance(a: &[u8], b: &[u8]) -> f64 {
    f64::from(a.iter().zip(b).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>()) / a.len().max(1) as f64
}

fn mean(cells: &[u8]) -> f64 {
    f64::from(cells.iter().map(|cell| u32::from(*cell)).sum::<u32>()) / cells.len() as f64
}

/// Averages a plane down to a grid.
pub(super) fn reduce(plane: &[u8], width: usize, columns: usize, rows: usize) -> Vec<u8> {
    let part = |index: usize, parts: usize, size: usize| {
        let start = index * size / parts;
        start..((index + 1) * size / parts).max(start + 1)
    };
    let (mut cells, mut sums) = (Vec::with_capacity(columns * rows), vec![0_u32; width]);
    for row in 0..rows {
        let lines = part(row, rows, plane.len() / width);
        sums.fill(0);
        for line in plane[lines.start * width..lines.end * width].chunks_exact(width) {
            sums.iter_mut().zip(line).for_each(|(sum, pixel)| *sum += u32::from(*pixel));
        }
        cells.extend((0..columns).map(|column| {
            let sums = &sums[part(column, columns, width)];
            let count = (sums.len() * lines.len()) as u32;
            ((sums.iter().sum::<u32>() + count / 2) / count) as u8
        }));
    }
    cells
}
