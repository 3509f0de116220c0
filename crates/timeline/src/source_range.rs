//! Parts of the footage, whatever the cut does with them.

use std::ops::Range;

use rangemap::RangeSet;
use serde::{Deserialize, Serialize};

use crate::{Clip, Kind, Placed, Rate, Sequence, Span};

/// A frame boundary in a source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Edge {
    pub source: usize,
    pub frame: i64,
}

/// Frames of one source, at the timeline's rate.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceRange {
    pub source: usize,
    #[serde(flatten)]
    pub frames: Range<i64>,
}

/// A set of frames of any sources.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct SourceRanges(RangeSet<Edge>);

impl SourceRange {
    pub fn of_span(source: usize, span: Span, rate: Rate) -> Self {
        Self { source, frames: rate.frame_at(span.start)..rate.frame_at(span.end) }
    }

    pub fn span(&self, rate: Rate) -> Span {
        Span::new(rate.time_of(self.frames.start), rate.time_of(self.frames.end))
    }

    pub fn clip(&self) -> Clip {
        Clip::new(self.source, self.frames.clone())
    }

    fn edges(&self) -> Range<Edge> {
        Edge { source: self.source, frame: self.frames.start }..Edge { source: self.source, frame: self.frames.end }
    }

    fn between(edges: &Range<Edge>) -> Self {
        Self { source: edges.start.source, frames: edges.start.frame..edges.end.frame }
    }
}

impl SourceRanges {
    /// The ranges come in the order of the footage.
    pub fn iter(&self) -> impl Iterator<Item = SourceRange> {
        self.0.iter().map(SourceRange::between)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[must_use]
    pub fn with(mut self, others: impl IntoIterator<Item = SourceRange>) -> Self {
        self.0.extend(others.into_iter().filter(|range| !range.frames.is_empty()).map(|range| range.edges()));
        self
    }

    #[must_use]
    pub fn without(mut self, others: impl IntoIterator<Item = SourceRange>) -> Self {
        others.into_iter().filter(|range| !range.frames.is_empty()).for_each(|range| self.0.remove(range.edges()));
        self
    }

    /// The parts of `range` that it holds.
    pub fn within(&self, range: &SourceRange) -> impl Iterator<Item = Range<i64>> {
        let Range { start, end } = range.frames;
        self.0.overlapping(range.edges()).map(move |edges| edges.start.frame.max(start)..edges.end.frame.min(end))
    }

    pub fn spans_of(&self, source: usize, rate: Rate) -> Vec<Span> {
        let frames = self.within(&SourceRange { source, frames: 0..i64::MAX }).collect::<Vec<_>>();
        frames.into_iter().map(|frames| SourceRange { source, frames }.span(rate)).collect()
    }
}

impl FromIterator<SourceRange> for SourceRanges {
    fn from_iter<I: IntoIterator<Item = SourceRange>>(ranges: I) -> Self {
        Self::default().with(ranges)
    }
}

impl Sequence {
    pub fn whole(&self, source: usize) -> SourceRange {
        SourceRange { source, frames: 0..self.sources[source].frames }
    }

    /// The footage that a clip uses up. That is all of a photo, however briefly it shows.
    pub fn used_by(&self, clip: &Clip) -> SourceRange {
        if self.sources[clip.source].kind == Kind::Photo { self.whole(clip.source) } else { clip.source_range() }
    }

    /// The footage that plays in these frames of the sequence.
    pub fn footage_in(&self, frames: Range<i64>) -> Vec<SourceRange> {
        self.clips_within([frames]).iter().map(Clip::source_range).collect()
    }

    /// The frames of the sequence in which this footage plays, in order.
    pub fn frames_showing(&self, footage: &SourceRanges) -> Vec<Range<i64>> {
        let mut frames = RangeSet::new();
        for placed in self.placed() {
            let parts = footage.within(&placed.clip.source_range()).collect::<Vec<_>>().into_iter();
            let shown = parts.map(|part| placed.frame_of(part.start)..placed.frame_of(part.end));
            frames.extend(shown.filter(|shown| !shown.is_empty()));
        }
        frames.into_iter().collect()
    }
}

impl Placed<'_> {
    /// The sequence's frame at which this frame of the clip's source shows.
    pub fn frame_of(&self, source_frame: i64) -> i64 {
        let into_clip = ((source_frame - self.clip.start) as f64 / self.clip.speed).round() as i64;
        self.at + if source_frame == self.clip.end { self.clip.frames() } else { into_clip }
    }
}
