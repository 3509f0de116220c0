//! The picture as layers, and the stretches in which they stay the same.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Serialize;

use crate::{Asset, Clip, Corner, Dissolve, Fit, Kind, Look, Mark, Placed, Sequence, Watermark};

const BLACK: u8 = 16;
/// What a recording with no picture shows.
const DARK_GREY: u8 = 36;
const WATERMARK_OPACITY: f64 = 0.85;

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Layer {
    pub content: LayerContent,
    pub opacity: Opacity,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum LayerContent {
    Footage(Footage),
    /// One grey, as a level of limited-range luma.
    Solid {
        luma: u8,
    },
    Image {
        image: Asset,
        corner: Corner,
    },
}

/// A source range. Its length is the segment's, times the speed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Footage {
    /// Layers with the same number go on from one another, so one decoder can serve them. Numbers rise with time.
    pub run: usize,
    pub source: usize,
    /// The source's second at the segment's first frame.
    pub start: f64,
    /// At 0 the layer holds the run's last frame.
    pub speed: f64,
    pub fit: Fit,
    pub grade: Grade,
}

/// The LUT is applied before the look.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Grade {
    pub lut: Option<Asset>,
    pub look: Look,
}

/// From 0 to 1, at a segment's first and last frame. It changes evenly between them.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Opacity {
    pub first: f64,
    pub last: f64,
}

/// A clip with the frames beyond it that its dissolves show.
struct Run<'a> {
    clip: &'a Clip,
    /// The clip's own frames on the sequence.
    own: Range<i64>,
    visible: Range<i64>,
    /// The frames of the dissolve into it.
    entering: Range<i64>,
    holds_last_frame: bool,
}

impl Opacity {
    /// The opacity at `frame` of a segment that has these `frames`.
    pub fn at(self, frame: i64, frames: &Range<i64>) -> f64 {
        let progress = (frame - frames.start) as f64 / (frames.end - 1 - frames.start).max(1) as f64;
        self.first + (self.last - self.first) * progress
    }

    fn constant(opacity: f64) -> Self {
        Self { first: opacity, last: opacity }
    }

    fn over(frames: &Range<i64>, opacity_at: impl Fn(i64) -> f64) -> Self {
        Self { first: opacity_at(frames.start), last: opacity_at(frames.end - 1) }
    }
}

/// The frames and the layers of each segment.
pub(super) fn stretches(sequence: &Sequence) -> Vec<(Range<i64>, Vec<Layer>)> {
    let (runs, total) = (runs(sequence), sequence.frames());
    let mut edges = BTreeSet::from(fade_edges(sequence, total));
    for run in &runs {
        edges.extend([run.visible.start, run.visible.end]);
        edges.extend(run.holds_last_frame.then_some(run.own.end));
    }
    let stretch = |(start, end): (&i64, &i64)| {
        let frames = *start..*end;
        let first = runs.partition_point(|run| run.visible.end <= *start);
        let visible = (first..).zip(&runs[first..]).take_while(|(_, run)| run.visible.start < *end);
        let mut layers: Vec<_> = visible.map(|(number, run)| run.layer(number, &frames, sequence)).collect();
        let fade = Opacity::over(&frames, |frame| 1.0 - sequence.brightness_at(frame, total));
        if fade != Opacity::constant(0.0) {
            layers.push(Layer { content: LayerContent::Solid { luma: BLACK }, opacity: fade });
        }
        if let Some(Watermark { mark: Mark::Image(image), corner }) = sequence.watermark() {
            let content = LayerContent::Image { image: image.clone(), corner: *corner };
            layers.push(Layer { content, opacity: Opacity::constant(WATERMARK_OPACITY) });
        }
        (frames, layers)
    };
    edges.iter().zip(edges.iter().skip(1)).map(stretch).collect()
}

fn runs(sequence: &Sequence) -> Vec<Run<'_>> {
    let mut runs: Vec<Run<'_>> = Vec::new();
    for Placed { clip, at } in sequence.placed().filter(|placed| placed.clip.frames() > 0) {
        let (own, mut entering) = (at..at + clip.frames(), at..at);
        if let (Some(earlier), Some(Dissolve { before, after, holds })) = (runs.last_mut(), clip.dissolve) {
            // A dissolve that is longer than its clips is cut short.
            entering = (at - before).clamp(earlier.entering.end, at)..(at + after).clamp(at, own.end);
            (earlier.visible.end, earlier.holds_last_frame) = (entering.end, holds);
        }
        runs.push(Run { clip, visible: entering.start..own.end, own, entering, holds_last_frame: false });
    }
    runs
}

/// The frames at which the fade in ends and the fade out begins. Fades that overlap meet where they are equally dark.
fn fade_edges(sequence: &Sequence, total: i64) -> [i64; 2] {
    let (fade_in, fade_out) = (sequence.effects.fade_in.max(0.0), sequence.effects.fade_out.max(0.0));
    let frames_in = |seconds: f64| (seconds * sequence.format.rate.per_second()).ceil() as i64;
    let (risen, falling) = (frames_in(fade_in), total - frames_in(fade_out));
    if risen <= falling {
        return [risen, falling];
    }
    [((total - 1) as f64 * fade_in / (fade_in + fade_out)) as i64 + 1; 2]
}

impl Run<'_> {
    fn layer(&self, number: usize, frames: &Range<i64>, sequence: &Sequence) -> Layer {
        let (clip, rate, entering) = (self.clip, sequence.format.rate, &self.entering);
        let steps = (entering.end - entering.start + 1) as f64;
        let opacity = Opacity::over(frames, |frame| ((frame - entering.start + 1) as f64 / steps).min(1.0));
        if sequence.sources[clip.source].kind == Kind::Sound {
            return Layer { content: LayerContent::Solid { luma: DARK_GREY }, opacity };
        }
        let is_held = self.holds_last_frame && frames.start >= self.own.end;
        let (first, speed) = if is_held { (self.own.end - 1, 0.0) } else { (frames.start, clip.speed) };
        let footage = Footage {
            run: number,
            source: clip.source,
            start: rate.time_of(clip.start) + rate.time_of(first - self.own.start) * clip.speed,
            speed,
            fit: sequence.fit.unwrap_or_default(),
            grade: Grade { lut: sequence.effects.lut.clone(), look: sequence.effects.look },
        };
        Layer { content: LayerContent::Footage(footage), opacity }
    }
}
