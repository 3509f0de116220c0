//! A measured stretch of a recording.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Seconds from the start of a recording. Measurements use it; an edit counts whole frames.
#[derive(Debug, Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
pub struct Span {
    /// Seconds.
    pub start: f64,
    /// Seconds.
    pub end: f64,
}

impl Span {
    pub const fn new(start: f64, end: f64) -> Self {
        Self { start, end }
    }

    pub fn length(self) -> f64 {
        self.end - self.start
    }

    pub fn middle(self) -> f64 {
        f64::midpoint(self.start, self.end)
    }

    pub fn contains(self, time: f64) -> bool {
        (self.start..self.end).contains(&time)
    }

    /// Seconds shared with `other`.
    pub fn overlap(self, other: Self) -> f64 {
        self.intersection(other).map_or(0.0, Self::length)
    }

    pub fn intersection(self, other: Self) -> Option<Self> {
        Some(Self::new(self.start.max(other.start), self.end.min(other.end))).filter(|shared| shared.length() > 0.0)
    }

    /// The shortest span that holds both.
    pub fn hull(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }

    pub fn padded(self, seconds: f64) -> Self {
        Self::new(self.start - seconds, self.end + seconds)
    }

    pub fn shifted(self, seconds: f64) -> Self {
        Self::new(self.start + seconds, self.end + seconds)
    }

    /// The `items`, which are in order and apart, that overlap this span or meet it.
    pub fn touching<T>(self, items: &[T], span_of: impl Fn(&T) -> Self) -> &[T] {
        let later = &items[items.partition_point(|item| span_of(item).end < self.start)..];
        &later[..later.partition_point(|item| span_of(item).start <= self.end)]
    }

    /// Sorts the spans and joins those that are at most `gap` seconds apart.
    pub fn merged(spans: impl IntoIterator<Item = Self>, gap: f64) -> Vec<Self> {
        let mut spans: Vec<_> = spans.into_iter().collect();
        spans.sort_by(|a, b| a.start.total_cmp(&b.start));
        let mut merged: Vec<Self> = Vec::new();
        for span in spans {
            match merged.last_mut() {
                Some(last) if span.start - last.end <= gap => last.end = last.end.max(span.end),
                _ => merged.push(span),
            }
        }
        merged
    }

    /// The parts of this span that none of `holes` covers, in order.
    pub fn without(self, holes: impl IntoIterator<Item = Self>) -> Vec<Self> {
        let mut parts = Vec::new();
        let mut from = self.start;
        for hole in Self::merged(holes.into_iter().filter_map(|hole| hole.intersection(self)), 0.0) {
            parts.push(Self::new(from, hole.start));
            from = hole.end;
        }
        parts.push(Self::new(from, self.end));
        parts.retain(|part| part.length() > 1e-9);
        parts
    }
}
