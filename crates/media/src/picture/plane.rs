//! Grey pictures, and squares cut from them at any place and size.

use super::Frame;
use super::thumbnail::reduce;

#[derive(Debug, Clone)]
pub(super) struct Plane {
    pub(super) width: usize,
    pub(super) height: usize,
    pub(super) pixels: Vec<u8>,
}

/// A rectangle in pixels. It may reach beyond the picture, whose edge is then repeated.
#[derive(Debug, Clone, Copy)]
pub(super) struct Patch {
    pub(super) x: f32,
    pub(super) y: f32,
    pub(super) width: f32,
    pub(super) height: f32,
}

impl Plane {
    pub(super) fn of(frame: &Frame) -> Self {
        Self { width: frame.width, height: frame.height, pixels: frame.luma().to_vec() }
    }

    pub(super) fn whole(&self) -> Patch {
        Patch { x: 0.0, y: 0.0, width: self.width as f32, height: self.height as f32 }
    }

    /// The picture scaled down to at most this many pixels on its longer side.
    pub(super) fn reduced(&self, longer_side: usize) -> Self {
        let own = self.width.max(self.height);
        let [width, height] = [self.width, self.height].map(|side| (side * longer_side.min(own) / own).max(1));
        Self { width, height, pixels: reduce(&self.pixels, self.width, width, height) }
    }

    /// The pixels of `patch`, resampled to this size.
    pub(super) fn cut(&self, patch: Patch, width: usize, height: usize) -> Self {
        // Each pixel is the mean of several points, so that shrinking makes no false detail.
        let points = (patch.width / width as f32 / 1.5).ceil().max(1.0) as usize;
        let places = |start: f32, length: f32, count: usize, side: usize| {
            let place = |index: usize| {
                let at = start + (index as f32 + 0.5) * length / (count * points) as f32 - 0.5;
                let at = at.clamp(0.0, (side - 1) as f32);
                (at as usize, (at as usize + 1).min(side - 1), at.fract())
            };
            (0..count * points).map(place).collect::<Vec<_>>()
        };
        let columns = places(patch.x, patch.width, width, self.width);
        let (mut pixels, mut sums) = (Vec::with_capacity(width * height), vec![0.0; width]);
        for rows in places(patch.y, patch.height, height, self.height).chunks(points) {
            sums.fill(0.0);
            for (above, below, down) in rows {
                let [above, below] = [above, below].map(|row| &self.pixels[row * self.width..][..self.width]);
                for (sum, columns) in sums.iter_mut().zip(columns.chunks(points)) {
                    for (left, right, across) in columns {
                        let along =
                            |line: &[u8]| f32::from(line[*left]) * (1.0 - across) + f32::from(line[*right]) * across;
                        *sum += along(above) * (1.0 - down) + along(below) * down;
                    }
                }
            }
            pixels.extend(sums.iter().map(|sum| (sum / (points * points) as f32 + 0.5) as u8));
        }
        Self { width, height, pixels }
    }

    /// Where near `patch` this picture looks most like `wanted`. It looks in steps that start at `stride` pixels of
    /// `wanted`, and end at a quarter of one.
    pub(super) fn find(&self, wanted: &Self, patch: Patch, stride: f32) -> Patch {
        let error =
            |patch| super::thumbnail::distance(&self.cut(patch, wanted.width, wanted.height).pixels, &wanted.pixels);
        let mut best = (error(patch), patch);
        for step in std::iter::successors(Some(stride), |step| Some(step / 2.0)).take_while(|step| *step >= 0.25) {
            let step = step * patch.width / wanted.width as f32;
            for (across, down) in [(step, 0.0), (0.0, step)] {
                let tried =
                    [best.1.moved(across, down), best.1.moved(-across, -down)].map(|patch| (error(patch), patch));
                best = tried.into_iter().fold(best, |best, tried| if tried.0 < best.0 { tried } else { best });
            }
        }
        best.1
    }
}

impl Frame {
    /// The picture squeezed to this size, with a byte each of red, green and blue for a pixel.
    pub(crate) fn rgb(&self, width: usize, height: usize) -> Vec<u8> {
        let (blue, red) = self.chroma();
        let half = |pixels: &[u8]| Plane { width: self.width / 2, height: self.height / 2, pixels: pixels.to_vec() };
        let [luma, blue, red] =
            [Plane::of(self), half(blue), half(red)].map(|plane| plane.cut(plane.whole(), width, height).pixels);
        let mut rgb = Vec::with_capacity(3 * luma.len());
        for ((luma, blue), red) in luma.into_iter().zip(blue).zip(red) {
            // BT.709, in the limited range.
            let (luma, blue, red) =
                (1.164 * (f32::from(luma) - 16.0) + 0.5, f32::from(blue) - 128.0, f32::from(red) - 128.0);
            rgb.extend(
                [luma + 1.793 * red, luma - 0.213 * blue - 0.533 * red, luma + 2.112 * blue].map(|level| level as u8),
            );
        }
        rgb
    }
}

impl Patch {
    pub(super) fn moved(self, across: f32, down: f32) -> Self {
        Self { x: self.x + across, y: self.y + down, ..self }
    }

    /// The part between these edges, given as shares of its own width and height. They may lie beyond 0 and 1.
    pub(super) fn part(self, [left, right]: [f32; 2], [top, bottom]: [f32; 2]) -> Self {
        let (width, height) = (self.width * (right - left), self.height * (bottom - top));
        Self { x: self.x + self.width * left, y: self.y + self.height * top, width, height }
    }

    /// Whether the middle of `other` lies in this patch.
    pub(super) fn holds(self, other: Self) -> bool {
        let (x, y) = (other.x + other.width / 2.0 - self.x, other.y + other.height / 2.0 - self.y);
        (0.0..self.width).contains(&x) && (0.0..self.height).contains(&y)
    }
}
