//! The values that words carry.

use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::request) enum Verb {
    Want,
    With,
    Add,
    Keep,
    /// Keeps a range, but "extract the music" does not ask for music.
    Extract,
    Remove,
    /// Removes what stands before it: "subtitles off".
    Off,
    Not,
    InsteadOf,
    /// Removes a range, unless the rest is what goes: "除了前5秒，其他都删掉".
    Except,
    /// Says what the whole video should become: "make it".
    Make,
    Change,
    Shorten,
    /// Removes a range at either end, and may mean keep or remove between two times.
    Cut,
    /// Keeps a range between two times, and removes one at either end.
    Trim,
    /// Keeps a range between two times, and may mean either at an end.
    Edit,
}

/// What a request wants of something that is seen.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::request) enum Role {
    /// The clause's verb says.
    Part,
    First,
    Last,
    /// It is to be in the cut.
    Missed,
    Theme,
}

/// When a word names a mood.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::request) enum MoodUse {
    Always,
    /// "Slow" asks for another job unless it describes music.
    OfMusic,
    /// "Punchy" asks for nothing unless it describes music.
    Praise,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::request) struct Time {
    pub seconds: f64,
    /// The largest unit typed, in seconds; `None` for a clock time.
    pub unit: Option<f64>,
    /// It can only be a place in the footage, not a length.
    pub is_position: bool,
    pub bound: Option<Bound>,
}

impl Time {
    pub fn clock(seconds: f64) -> Self {
        Self { seconds, unit: None, is_position: false, bound: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::request) enum Bound {
    AtMost,
    AtLeast,
}

/// Bytes of the request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::request) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn of(bytes: &std::ops::Range<usize>) -> Self {
        Self { start: bytes.start, end: bytes.end }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::request) enum RangeForm {
    Positions,
    /// "The first 5 seconds", "after 1:00".
    Edge,
    /// "20-30 seconds" may also be the bounds of a length.
    Amounts,
}
