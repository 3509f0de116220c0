//! What was seen of a recording's faces, motion and other subjects.

use serde::{Deserialize, Serialize};

use super::{Axis, during};
use crate::Span;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SubjectDetections {
    /// The detections are in order, about [`Detection::STEP`] apart wherever the recording was watched.
    pub detections: Vec<Detection>,
    /// When each new shot starts, in order.
    pub cuts: Vec<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Detection {
    pub at: f64,
    pub faces: Vec<Face>,
    /// What moves against the background, if that is only a part of the picture.
    pub motion: Option<Region>,
    /// Only some frames have it, and none in which a face is plain to see.
    pub saliency: Option<Saliency>,
}

/// Where a model of pictures looks: each column's share of its attention, and each row's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Saliency {
    pub across: Vec<f32>,
    pub down: Vec<f32>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Face {
    /// The region reaches from the crown to the chin, and from ear to ear.
    pub region: Region,
    /// How much more the mouth changes than the rest of the face, as a share of the face's contrast.
    pub mouth: f64,
}

/// A box by its top left corner and its size, as shares of the upright picture.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Region {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl SubjectDetections {
    /// Each shot with its detections. The first and the last are open-ended.
    pub fn shots(&self) -> impl Iterator<Item = (Span, &[Detection])> {
        // A cut can hide in a stretch that nobody watched.
        let unwatched = self.detections.windows(2).filter(|pair| pair[1].at - pair[0].at > Detection::LONGEST_STEP);
        let mut edges: Vec<_> = unwatched.map(|pair| pair[0].at.midpoint(pair[1].at)).collect();
        edges.extend(self.cuts.iter().chain(&[f64::NEG_INFINITY, f64::INFINITY]));
        edges.sort_by(f64::total_cmp);
        let shots = (1..edges.len()).map(move |index| Span::new(edges[index - 1], edges[index]));
        shots.map(|shot| (shot, during(&self.detections, shot, |detection| detection.at)))
    }
}

impl Detection {
    /// The seconds between two frames that are looked at.
    pub const STEP: f64 = 0.2;
    const LONGEST_STEP: f64 = 1.5;
}

impl Saliency {
    /// The share of the attention that lies in this stretch.
    pub(super) fn within(&self, extent: Extent, axis: Axis) -> f64 {
        let shares = if axis == Axis::Across { &self.across } else { &self.down };
        let size = 1.0 / shares.len() as f64;
        let covered = |index: usize| Extent::around((index as f64 + 0.5) * size, size / 2.0).shared(extent).size();
        shares.iter().enumerate().map(|(index, share)| f64::from(*share) * covered(index).max(0.0) / size).sum()
    }
}

impl Region {
    /// The part of the picture between these edges, to a thousandth.
    pub fn between([left, right]: [f64; 2], [top, bottom]: [f64; 2]) -> Self {
        let [left, right, top, bottom] = [left, right, top, bottom].map(|edge| (edge.clamp(0.0, 1.0) * 1000.0).round());
        Self { x: left / 1000.0, y: top / 1000.0, width: (right - left) / 1000.0, height: (bottom - top) / 1000.0 }
    }

    pub(super) fn along(self, axis: Axis) -> Extent {
        match axis {
            Axis::Across => Extent { low: self.x, high: self.x + self.width },
            Axis::Down => Extent { low: self.y, high: self.y + self.height },
        }
    }
}

/// A stretch of one axis of the picture.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Extent {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl Extent {
    pub(super) fn around(middle: f64, reach: f64) -> Self {
        Self { low: middle - reach, high: middle + reach }
    }

    /// Negative for what two extents share if they do not meet.
    pub(super) fn size(self) -> f64 {
        self.high - self.low
    }

    pub(super) fn middle(self) -> f64 {
        self.low.midpoint(self.high)
    }

    pub(super) fn joined(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(super) fn shared(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    pub(super) fn nearest_to(self, place: f64) -> f64 {
        place.max(self.low).min(self.high)
    }
}
