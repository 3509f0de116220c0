//! A part of a source, and its place on the timeline.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::selection::Reason;
use crate::{Rate, Span};

/// A source range, in frames at the timeline's rate.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Clip {
    /// An index into [`crate::Timeline::sources`].
    pub source: usize,
    pub start: i64,
    /// The first frame that is not in it.
    pub end: i64,
    /// 2 plays it in half the time.
    #[serde(default = "usual_speed", skip_serializing_if = "is_usual_speed")]
    pub speed: f64,
    /// From the clip before.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dissolve: Option<Dissolve>,
    /// Why it was chosen; empty if the user named it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<Reason>,
    /// Where a timeline holds several videos, which one it belongs to, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub short: Option<usize>,
    /// Its edges were set by hand, so a later choice of moments keeps it as it is.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_pinned: bool,
}

/// A dissolve of the picture around a join. It uses frames from beyond the two clips, so no length changes and the
/// sound still cuts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dissolve {
    /// Frames before the join in which the later clip already shows.
    pub before: i64,
    /// Frames after the join in which the earlier clip still shows.
    pub after: i64,
    /// The earlier clip holds its last frame, because what follows it must not be seen.
    pub holds: bool,
}

/// A clip and the timeline frame at which it starts.
#[derive(Debug, Clone, Copy)]
pub struct Placed<'a> {
    pub clip: &'a Clip,
    pub at: i64,
}

impl Clip {
    pub fn new(source: usize, frames: Range<i64>) -> Self {
        let (start, end) = (frames.start, frames.end);
        Self {
            source,
            start,
            end,
            speed: usual_speed(),
            dissolve: None,
            reasons: Vec::new(),
            short: None,
            is_pinned: false,
        }
    }

    /// How long it lasts on the timeline.
    pub fn frames(&self) -> i64 {
        (((self.end - self.start) as f64 / self.speed).round() as i64).max((self.end - self.start).min(1))
    }

    /// In its source.
    pub fn span(&self, rate: Rate) -> Span {
        Span::new(rate.time_of(self.start), rate.time_of(self.end))
    }

    /// The source's frame that shows `frames` into the clip.
    pub fn source_frame(&self, frames: i64) -> i64 {
        if frames == self.frames() { self.end } else { self.start + (frames as f64 * self.speed).round() as i64 }
    }

    /// Whether it was chosen as good footage, and not named or changed by the user or taken for want of better.
    pub fn is_vouched_for(&self) -> bool {
        !self.reasons.is_empty() && !self.is_pinned && !self.has_any([Reason::AllThereIs, Reason::BestAvailable])
    }

    /// Whether it was chosen as a moment in which nobody speaks.
    pub fn is_known_wordless(&self) -> bool {
        self.is_vouched_for() && !self.has_any([Reason::WholeThought, Reason::SpokenPassage, Reason::Voice])
    }

    pub(crate) fn runs_into(&self, next: &Self) -> bool {
        (self.source, self.end, self.speed, self.short) == (next.source, next.start, next.speed, next.short)
    }

    fn has_any<const COUNT: usize>(&self, reasons: [Reason; COUNT]) -> bool {
        reasons.iter().any(|reason| self.reasons.contains(reason))
    }
}

impl Placed<'_> {
    /// When this stretch of the clip's source plays on the timeline.
    pub fn when(&self, in_source: Span, rate: Rate) -> Span {
        let time = |seconds: f64| rate.time_of(self.at) + (seconds - rate.time_of(self.clip.start)) / self.clip.speed;
        Span::new(time(in_source.start), time(in_source.end))
    }
}

fn usual_speed() -> f64 {
    1.0
}

fn is_usual_speed(speed: &f64) -> bool {
    *speed == usual_speed()
}
