//! A part of a source, and its place on the sequence.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::selection::Reason;
use crate::{Rate, SourceRange, Span};

/// Names a clip through all edits. Of a clip that is split, the first part keeps it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClipId(pub u32);

/// A source range on the main track, in frames at the sequence's rate.
#[derive(Debug, Clone, PartialEq)]
pub struct Clip {
    /// A new clip has the default one until [`crate::Timeline::assign_ids`].
    pub id: ClipId,
    /// An index into [`crate::Sequence::sources`].
    pub source: usize,
    pub start: i64,
    /// The first frame that is not in it.
    pub end: i64,
    /// 2 plays it in half the time.
    pub speed: f64,
    /// The gain in decibels, on top of any levelling.
    pub gain: f64,
    /// The dissolve into it from the clip before.
    pub dissolve: Option<Dissolve>,
    pub origin: Origin,
    /// The user set its edges or asked for it, so a generator keeps it as it is.
    pub is_pinned: bool,
    /// `None` if nobody has listened for that.
    pub has_speech: Option<bool>,
    /// Why it was chosen. They are only shown.
    pub reasons: Vec<Reason>,
    /// The English name of what it shows, if a generator saw that. It is only shown.
    pub subject: Option<String>,
}

/// Who put a clip in the cut. Chosen clips have their voices brought to one level.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    #[default]
    User,
    /// A generator chose it as good footage.
    Chosen,
    /// A generator took it for want of better.
    Fallback,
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

/// A clip and the sequence frame at which it starts.
#[derive(Debug, Clone, Copy)]
pub struct Placed<'a> {
    pub clip: &'a Clip,
    pub at: i64,
}

impl Clip {
    pub fn new(source: usize, frames: Range<i64>) -> Self {
        Self {
            id: ClipId::default(),
            source,
            start: frames.start,
            end: frames.end,
            speed: 1.0,
            gain: 0.0,
            dissolve: None,
            origin: Origin::User,
            is_pinned: false,
            has_speech: None,
            reasons: Vec::new(),
            subject: None,
        }
    }

    /// The clip as a generator that chose it for these reasons makes it.
    #[must_use]
    pub fn chosen_for(self, reasons: Vec<Reason>) -> Self {
        let has_any = |wanted: &[Reason]| wanted.iter().any(|reason| reasons.contains(reason));
        let (origin, has_speech) = match () {
            () if reasons.is_empty() => (Origin::User, None),
            () if has_any(&[Reason::AllThereIs, Reason::BestAvailable]) => (Origin::Fallback, None),
            () => (Origin::Chosen, Some(has_any(&[Reason::WholeThought, Reason::SpokenPassage, Reason::Voice]))),
        };
        Self { origin, has_speech, reasons, ..self }
    }

    pub fn source_range(&self) -> SourceRange {
        SourceRange { source: self.source, frames: self.start..self.end }
    }

    /// How long it lasts on the sequence.
    pub fn frames(&self) -> i64 {
        (((self.end - self.start) as f64 / self.speed).round() as i64).max((self.end - self.start).min(1))
    }

    /// The clip's times in its source.
    pub fn span(&self, rate: Rate) -> Span {
        Span::new(rate.time_of(self.start), rate.time_of(self.end))
    }

    /// The source's frame that shows `frames` into the clip.
    pub fn source_frame(&self, frames: i64) -> i64 {
        if frames == self.frames() { self.end } else { self.start + (frames as f64 * self.speed).round() as i64 }
    }

    /// Whether its picture was found good, and has not been changed by the user since.
    pub fn is_vouched_for(&self) -> bool {
        self.origin == Origin::Chosen && !self.is_pinned
    }

    pub fn runs_into(&self, next: &Self) -> bool {
        (self.source, self.end, self.speed) == (next.source, next.start, next.speed)
    }

    /// Whether the two could be one clip, and play the same.
    pub(crate) fn can_join(&self, next: &Self) -> bool {
        self.runs_into(next) && self.gain == next.gain
    }

    pub(crate) fn pin(&mut self) {
        (self.is_pinned, self.has_speech) = (true, None);
    }
}

impl Placed<'_> {
    /// When this stretch of the clip's source plays on the sequence.
    pub fn when(&self, in_source: Span, rate: Rate) -> Span {
        let time = |seconds: f64| rate.time_of(self.at) + (seconds - rate.time_of(self.clip.start)) / self.clip.speed;
        Span::new(time(in_source.start), time(in_source.end))
    }
}
