//! A photo on the timeline: decoded once, and then zoomed into slowly.
//!
//! FFmpeg's `zoompan` moves by whole pixels, which at this pace shows as a tremble.

use clipwright_timeline::{Picture, Span};

use super::frames::measured_format;
use super::measure::{self, FrameMetrics};
use super::{Frame, Frames};
use crate::{Job, Media, MediaEngine, Result};

/// The zoom nears this limit, however long the photo shows. After three seconds it is 5%.
const MOST_GROWTH: f64 = 0.2;
const EASING_SECONDS: f64 = 10.0;
/// The weights of a [`Taps`] add up to 2 to this power.
const WEIGHT_BITS: u32 = 8;

/// The four pixels of a line that make one of the zoomed line, with their weights.
type Taps = [(usize, i32); 4];

impl MediaEngine {
    /// One frame tells all there is to tell of a photo, for as long as it shows.
    pub(super) fn examine_photo(&self, media: &Media, spans: &[Span], job: &Job) -> Result<Picture> {
        let mut picture: Picture = self.cache.get_or_compute("photo2", &media.input.digest, || {
            let mut frames = Frames::to_measure(media, 0..1, measured_format(media.picture()?), job)?;
            let only = [(0.0, &FrameMetrics::of(frames.next_frame()?))];
            let flaws = measure::flaws_between(&only, Span::new(0.0, media.duration));
            Ok(Picture { features: measure::frame_features(&only), flaws, ..Picture::default() })
        })?;
        let end = spans.iter().map(|span| span.end).fold(media.duration, f64::max);
        picture.flaws.iter_mut().for_each(|flawed| flawed.span.end = end);
        Ok(Picture { examined: vec![Span::new(0.0, end)], ..picture })
    }
}

/// Draws `still` as it shows after `seconds`.
pub(super) fn zoom(still: &Frame, seconds: f64, frame: &mut Frame) {
    let scale = 1.0 + MOST_GROWTH * (1.0 - (-seconds.max(0.0) / EASING_SECONDS).exp());
    let (luma, chroma) = frame.bytes.split_at_mut(still.luma().len());
    let ((blue, red), (still_blue, still_red)) = (chroma.split_at_mut(chroma.len() / 2), still.chroma());
    enlarge(still.luma(), still.width, scale, luma);
    enlarge(still_blue, still.width / 2, scale, blue);
    enlarge(still_red, still.width / 2, scale, red);
}

/// Enlarges a plane about its centre.
fn enlarge(plane: &[u8], width: usize, scale: f64, enlarged: &mut [u8]) {
    let (across, mut mixed) = (taps(width, scale), vec![0_i32; width]);
    for (line, down) in enlarged.chunks_exact_mut(width).zip(taps(plane.len() / width, scale)) {
        mixed.fill(0);
        for (row, weight) in down {
            mixed.iter_mut().zip(&plane[row * width..]).for_each(|(sum, pixel)| *sum += weight * i32::from(*pixel));
        }
        for (pixel, taps) in line.iter_mut().zip(&across) {
            let sum: i32 = taps.iter().map(|(column, weight)| weight * mixed[*column]).sum();
            *pixel = ((sum + (1 << (2 * WEIGHT_BITS - 1))) >> (2 * WEIGHT_BITS)).clamp(0, 255) as u8;
        }
    }
}

/// The taps are Catmull-Rom, which is about as sharp between two pixels as on one, so fine detail does not shimmer.
fn taps(length: usize, scale: f64) -> Vec<Taps> {
    let (centre, whole) = ((length - 1) as f64 / 2.0, 1 << WEIGHT_BITS);
    let of_pixel = |pixel: usize| {
        let at = centre + (pixel as f64 - centre) / scale;
        let (past, short) = (at.fract(), 1.0 - at.fract());
        let outer = [-0.5 * past * short * short, past * (0.5 + past * (2.0 - 1.5 * past)), -0.5 * past * past * short];
        let [before, next, after] = outer.map(|weight| (weight * f64::from(whole)).round() as i32);
        let weights = [before, whole - before - next - after, next, after];
        std::array::from_fn(|tap| ((at as usize + tap).saturating_sub(1).min(length - 1), weights[tap]))
    };
    (0..length).map(of_pixel).collect()
}

#[test]
fn an_edge_glides_outward_by_fractions_of_a_pixel() {
    let mut still = Frame::plain(200, 4, 40);
    still.bytes[..800].chunks_mut(200).for_each(|line| line[150..].fill(200));
    let mut frame = still.clone();
    let mut edge_at = |number: u32| {
        zoom(&still, f64::from(number) / 30.0, &mut frame);
        frame.luma()[..200].iter().map(|level| (200.0 - f64::from(*level)) / 160.0).sum::<f64>()
    };
    let edges: Vec<_> = (0..90).map(&mut edge_at).collect();
    assert!(edges[0] == 150.0 && (152.3..152.9).contains(&edges[89]), "{edges:?}");
    assert!(edges.windows(2).all(|pair| (0.0..0.06).contains(&(pair[1] - pair[0]))), "{edges:?}");
    assert!(frame.bytes[800..].iter().all(|level| *level == 128));
}
