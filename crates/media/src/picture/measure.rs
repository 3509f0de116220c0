//! Sharpness, exposure, colour and motion, and the flaws that a single frame or a still run shows.

use clipwright_timeline::{Flaw, Flawed, FrameFeatures, Span};

use super::thumbnail::{BLACK_LEVEL, LUMA_RANGE, distance};
use super::{Frame, Thumbnail};

/// Focus and darkness are judged by this share of the pixels: the strongest edges, the brightest spots. A sharp
/// subject before a soft background, or a lit face at night, is thus no flaw.
const TOP_SHARE: f64 = 0.005;
/// An edge's full height is measured over this many pixels.
const EDGE_REACH: usize = 12;
/// Edges fainter than this, in levels, tell nothing about focus.
const FAINTEST_EDGE: f64 = 14.0;
const OUT_OF_FOCUS_BELOW: f64 = 0.19;
const SHARP_FROM: f64 = 0.55;
/// No cell of a frozen picture changes by more than this many levels.
const STILL_LEVELS: u8 = 2;

/// One frame, measured.
#[derive(Debug, Clone)]
pub(crate) struct FrameMetrics {
    pub(crate) thumbnail: Thumbnail,
    /// The share of its height that an edge climbs in one pixel; `None` in a picture without edges.
    steepness: Option<f64>,
    pub(super) is_black: bool,
}

impl FrameMetrics {
    pub(super) fn of(frame: &Frame) -> Self {
        let (luma, width) = (frame.luma(), frame.width);
        let across =
            |reach: usize| luma.chunks_exact(width).step_by(2).map(move |line| (line, &line[reach.min(width)..]));
        let down = |reach: usize| luma.chunks_exact(width).zip(luma.chunks_exact(width).skip(reach)).step_by(2);
        let step = |reach| {
            let pairs = across(reach).chain(down(reach));
            top_mean(pairs.flat_map(|(a, b)| a.iter().zip(b).map(|(a, b)| a.abs_diff(*b))))
        };
        let (thumbnail, height) = (Thumbnail::of(frame), step(EDGE_REACH));
        let highlights = (top_mean(luma.iter().copied().step_by(3)) - BLACK_LEVEL) / LUMA_RANGE;
        Self {
            steepness: (height >= FAINTEST_EDGE).then(|| step(1) / height),
            is_black: highlights < 0.1 || thumbnail.peak() < 0.04,
            thumbnail,
        }
    }

    /// Measures only what is needed to find changes of shot.
    pub(super) fn roughly(frame: &Frame) -> Self {
        let thumbnail = Thumbnail::of(frame);
        Self { steepness: None, is_black: thumbnail.peak() < 0.04, thumbnail }
    }

    /// See [`super::shots::difference`].
    pub(crate) fn difference(&self, other: &Self) -> f64 {
        super::shots::difference(&self.thumbnail, &other.thumbnail)
    }

    pub(crate) fn flaw(&self) -> Option<Flaw> {
        let is_blurred = self.steepness.is_some_and(|steepness| steepness < OUT_OF_FOCUS_BELOW);
        self.is_black.then_some(Flaw::Black).or(is_blurred.then_some(Flaw::OutOfFocus))
    }
}

/// `samples` are about a second apart.
pub(super) fn frame_features(samples: &[(f64, &FrameMetrics)]) -> Vec<FrameFeatures> {
    let change = |pair: &[(f64, &FrameMetrics)]| distance(&pair[0].1.thumbnail.luma, &pair[1].1.thumbnail.luma);
    let changes: Vec<_> = samples.windows(2).map(change).collect();
    let features = |(index, (at, measured)): (usize, &(f64, &FrameMetrics))| {
        // A cut lies on one side only, so the lesser change is the motion.
        let around = changes[index.saturating_sub(1)..(index + 1).min(changes.len())].iter().copied();
        let (change, thumbnail) = (around.reduce(f64::min).unwrap_or(0.0), &measured.thumbnail);
        let sharpness = (measured.steepness.unwrap_or(0.0) - OUT_OF_FOCUS_BELOW) / (SHARP_FROM - OUT_OF_FOCUS_BELOW);
        let lit = (1.0 - ((thumbnail.brightness() - 0.5).abs() - 0.2).max(0.0) / 0.3).max(0.0);
        FrameFeatures {
            at: *at,
            sharpness: sharpness.clamp(0.0, 1.0),
            exposure: lit * (0.5 + thumbnail.contrast() / 50.0).min(1.0),
            motion: change / (change + 6.0),
            colour: (thumbnail.saturation() / 16.0).min(1.0),
            look: thumbnail.look(),
        }
    };
    samples.iter().enumerate().map(features).collect()
}

/// Flaws from samples about a second apart. Each reaches to the nearest sample that is clean, since it may.
pub(super) fn flaws_between(samples: &[(f64, &FrameMetrics)], whole: Span) -> Vec<Flawed> {
    let reach = |first: usize, last: usize| {
        let before = first.checked_sub(1).map_or(whole.start, |index| samples[index].0);
        Span::new(before, samples.get(last + 1).map_or(whole.end, |(at, _)| *at))
    };
    let mut flaws = Vec::new();
    for (index, (_, measured)) in samples.iter().enumerate() {
        flaws.extend(measured.flaw().map(|flaw| Flawed { flaw, span: reach(index, index) }));
        if samples.get(index + 1).is_some_and(|(_, next)| is_frozen(measured, next)) {
            flaws.push(Flawed { flaw: Flaw::Frozen, span: reach(index, index + 1) });
        }
    }
    Flawed::merged(flaws)
}

/// Flaws from consecutive frames, the first of which starts at `start`.
pub(super) fn flaws_in(frames: &[FrameMetrics], start: f64, frame_seconds: f64) -> Vec<Flawed> {
    let span = |first: usize, count: usize| {
        Span::new(0.0, count as f64 * frame_seconds).shifted(start + first as f64 * frame_seconds)
    };
    let second = (1.0 / frame_seconds).ceil() as usize;
    let mut flaws = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        flaws.extend(frame.flaw().map(|flaw| Flawed { flaw, span: span(index, 1) }));
        if frames
            .get(index + 1..=index + second)
            .is_some_and(|later| later.iter().rev().all(|later| is_frozen(frame, later)))
        {
            flaws.push(Flawed { flaw: Flaw::Frozen, span: span(index, second + 1) });
        }
    }
    let mut flaws = Flawed::merged(flaws);
    // A whip of the camera blurs a few frames, and nobody minds.
    flaws.retain(|flawed| flawed.flaw != Flaw::OutOfFocus || flawed.span.length() >= 0.4);
    flaws
}

pub(super) fn is_frozen(earlier: &FrameMetrics, later: &FrameMetrics) -> bool {
    earlier.flaw().is_none() && earlier.thumbnail.largest_change(&later.thumbnail) <= STILL_LEVELS
}

/// The mean of the highest values.
fn top_mean(values: impl Iterator<Item = u8>) -> f64 {
    let mut counts = [0_u32; 256];
    values.for_each(|value| counts[usize::from(value)] += 1);
    let wanted = (f64::from(counts.iter().sum::<u32>()) * TOP_SHARE).max(1.0);
    let (mut sum, mut left) = (0.0, wanted);
    for (value, count) in counts.iter().enumerate().rev() {
        let taken = f64::from(*count).min(left);
        sum += taken * value as f64;
        left -= taken;
    }
    sum / wanted
}
