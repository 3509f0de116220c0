//! Traces a colour emoji's bitmap into an outline, since libass draws only outlines.
//!
//! The result is a silhouette with gaps where the picture is dark or changes colour, which the text's border fills.

use std::collections::BTreeMap;
use std::io::Cursor;

use clipwright_timeline::subtitles::Outline;
use ttf_parser::{Face, GlyphId, RasterImageFormat};

/// In ems, to match the letters beside it.
const HEIGHT: f64 = 1.1;
const DESCENT: f64 = 0.2;
/// Room on each side for the border, in ems.
const BEARING: f64 = 0.05;
/// The size to ask for, of which the nearest is given.
const PIXELS_AN_EM: u16 = 128;
const LARGEST_SIDE: u32 = 512;
/// A change of this much in red, green or blue, across twice `EDGE_REACH` pixels, is a line.
const EDGE_CONTRAST: f64 = 0.3;
const EDGE_REACH: i32 = 2;
/// What is darker than this share of the mean brightness is a gap, as eyes are.
const DARK_SHARE: f64 = 0.45;

type Pixel = (i32, i32);

struct Bitmap {
    width: i32,
    height: i32,
    /// Red, green, blue and alpha, from 0 to 1.
    pixels: Vec<[f64; 4]>,
}

/// `None` if the font has no PNG for the glyph.
pub(super) fn outline(face: &Face<'_>, glyph: GlyphId) -> Option<Outline> {
    let image = face.glyph_raster_image(glyph, PIXELS_AN_EM).filter(|image| image.format == RasterImageFormat::PNG)?;
    let bitmap = Bitmap::decode(image.data)?;
    let scale = HEIGHT / f64::from(bitmap.height);
    let in_ems = |[across, down]: [f64; 2]| [BEARING + (across + 0.5) * scale, (down + 0.5) * scale];
    let contours = bitmap.contours().into_iter().map(|contour| contour.into_iter().map(in_ems).collect()).collect();
    Some(Outline { width: f64::from(bitmap.width) * scale + 2.0 * BEARING, height: HEIGHT, descent: DESCENT, contours })
}

impl Bitmap {
    fn decode(file: &[u8]) -> Option<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader =
            decoder.read_info().ok().filter(|reader| reader.info().width.max(reader.info().height) <= LARGEST_SIDE)?;
        let mut bytes = vec![0; reader.output_buffer_size()?];
        let frame = reader.next_frame(&mut bytes).ok()?;
        let pixel = |samples: &[u8]| match *samples {
            [red, green, blue, alpha] => Some([red, green, blue, alpha]),
            [grey, alpha] => Some([grey, grey, grey, alpha]),
            _ => None,
        };
        let pixels = bytes.chunks(frame.color_type.samples()).map(pixel);
        let pixels = pixels.map(|pixel| Some(pixel?.map(|sample| f64::from(sample) / 255.0))).collect::<Option<_>>()?;
        Some(Self { width: frame.width as i32, height: frame.height as i32, pixels })
    }

    /// Transparent beyond the edges.
    fn at(&self, (across, down): Pixel) -> [f64; 4] {
        let is_inside = (0..self.width).contains(&across) && (0..self.height).contains(&down);
        if is_inside { self.pixels[(down * self.width + across) as usize] } else { [0.0; 4] }
    }

    /// Above zero where the shape is filled.
    fn ink(&self, pixel @ (across, down): Pixel, darkest: f64) -> f64 {
        let contrast = |(right, below): Pixel| {
            let [one, other] = [EDGE_REACH, -EDGE_REACH].map(|by| self.at((across + by * right, down + by * below)));
            (0..3).map(|channel| (one[channel] - other[channel]).abs()).fold(0.0, f64::max) * one[3].min(other[3])
        };
        let edge = [(1, 0), (0, 1), (1, 1), (1, -1)].into_iter().map(contrast).fold(0.0, f64::max);
        let colour = self.at(pixel);
        let opacity = colour[3] - 0.5;
        // A transparent pixel has no colour to speak of.
        if opacity <= 0.0 { opacity } else { opacity.min(EDGE_CONTRAST - edge).min(brightness(&colour) - darkest) }
    }

    /// By marching squares, in pixels.
    fn contours(&self) -> Vec<Vec<[f64; 2]>> {
        let area: f64 = self.pixels.iter().map(|pixel| pixel[3]).sum();
        let light: f64 = self.pixels.iter().map(|pixel| pixel[3] * brightness(pixel)).sum();
        let ink = |pixel| self.ink(pixel, DARK_SHARE * light / area.max(1.0));
        // A contour crosses between a filled pixel and an empty one. Each crossing leads to the next.
        let mut next = BTreeMap::<(Pixel, Pixel), (Pixel, Pixel)>::new();
        for (left, top) in (-1..self.width).flat_map(|left| (-1..self.height).map(move |top| (left, top))) {
            let corners = [(left, top), (left + 1, top), (left + 1, top + 1), (left, top + 1)];
            let is_filled = corners.map(|corner| ink(corner) > 0.0);
            for first in (0..4).filter(|first| is_filled[*first] && !is_filled[(first + 3) % 4]) {
                let last = (first..first + 3).find(|last| !is_filled[(last + 1) % 4]).unwrap_or(first);
                next.insert((corners[first], corners[(first + 3) % 4]), (corners[last % 4], corners[(last + 1) % 4]));
            }
        }
        let point = |(filled, empty): (Pixel, Pixel)| {
            let share = ink(filled) / (ink(filled) - ink(empty));
            [(filled.0, empty.0), (filled.1, empty.1)].map(|(from, to)| f64::from(from) + share * f64::from(to - from))
        };
        let mut contours = Vec::new();
        while let Some((_, start)) = next.pop_first() {
            let crossings = std::iter::successors(Some(start), |crossing| next.remove(crossing));
            // Half of the points are as smooth, and make half the script.
            contours.push(crossings.step_by(2).map(point).collect::<Vec<_>>());
        }
        contours.retain(|contour| contour.len() >= 3);
        contours
    }
}

fn brightness([red, green, blue, _]: &[f64; 4]) -> f64 {
    0.3 * red + 0.59 * green + 0.11 * blue
}
