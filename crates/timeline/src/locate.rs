//! Finds the frames that a user's times mean.

use std::ops::Range;

use clipwright_messages::{Message, message};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Sequence, SourceRange, SourceRanges, Span, Timeline};

/// A range may reach this many seconds past an end without that being worth a word.
const SLIGHT_OVERSHOOT: f64 = 0.1;

/// In seconds. A negative time counts back from the end: the last ten seconds start at -10.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TimeRange {
    pub start: f64,
    /// Without one, the end.
    pub end: Option<f64>,
}

/// What times count in: the `cut` as it stands, the uncut `footage`, one file after another, or each video as it was
/// when the `request` was made.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Clock {
    #[default]
    Cut,
    Footage,
    Request,
}

/// A part of a timeline.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Located {
    /// For each sequence, its frames, in order.
    pub frames: Vec<Vec<Range<i64>>>,
    /// What plays there, and any footage that was meant but is not in the cut.
    pub footage: SourceRanges,
    /// Whether the times reached past an end.
    pub is_clamped: bool,
}

impl TimeRange {
    pub const ALL: Self = Self { start: 0.0, end: None };

    /// Where it lies in something of this length. It may reach beyond either end.
    pub fn resolved(self, seconds: f64) -> Span {
        let time = |time: f64| if time < 0.0 { seconds + time } else { time };
        Span::new(time(self.start), self.end.map_or(seconds, time))
    }

    /// The error for a range that lies outside something of this length.
    pub fn outside(self, seconds: f64) -> Message {
        let Span { start, end } = self.resolved(seconds);
        let [start, end, length] = [start, end, seconds].map(|time| format!("{time:.1}"));
        message!("time.outside", start, end, length)
    }

    /// Its frames in the sequence, and whether it reached beyond that.
    fn frames_in(self, sequence: &Sequence) -> Result<(Range<i64>, bool), Message> {
        let (rate, seconds) = (sequence.format.rate, sequence.seconds());
        let span = self.resolved(seconds);
        let inside = span.intersection(Span::new(0.0, seconds)).ok_or_else(|| self.outside(seconds))?;
        Ok((rate.frame_at(inside.start)..rate.frame_at(inside.end), span.length() - inside.length() > SLIGHT_OVERSHOOT))
    }
}

impl Located {
    pub fn is_empty(&self) -> bool {
        self.frames.iter().all(Vec::is_empty)
    }
}

impl Timeline {
    /// `seen` is the timeline as it was when the request was made.
    pub fn locate(&self, range: TimeRange, clock: Clock, seen: &Self) -> Result<Located, Message> {
        match clock {
            Clock::Cut => {
                let (all, is_clamped) = range.frames_in(&self.stringout())?;
                let own =
                    self.placed_sequences().map(|(at, it)| (all.start - at).max(0)..(all.end - at).min(it.frames()));
                Ok(Located { is_clamped, ..self.locate_frames(own) })
            }
            Clock::Footage => self.locate_in_sources(range, 0..self.sources().len()),
            Clock::Request => {
                let each: Vec<_> = seen.sequences.iter().map(|sequence| range.frames_in(sequence)).collect();
                if let Some(Err(outside)) = each.first().filter(|_| each.iter().all(Result::is_err)) {
                    return Err(outside.clone());
                }
                let is_clamped = each.iter().flatten().any(|(_, is_clamped)| *is_clamped);
                let then = seen.locate_frames(each.into_iter().map(|found| found.unwrap_or_default().0));
                Ok(Located { is_clamped, ..self.follow(then, seen) })
            }
        }
    }

    /// The times count through these sources, uncut.
    pub fn locate_in_sources(
        &self,
        range: TimeRange,
        sources: impl Iterator<Item = usize>,
    ) -> Result<Located, Message> {
        let clips = sources.map(|source| self.first().whole(source).clip()).collect();
        let uncut = Sequence { clips, ..self.first().clone() };
        let (frames, is_clamped) = range.frames_in(&uncut)?;
        Ok(Located { is_clamped, ..self.locate_footage(uncut.footage_in(frames).into_iter().collect()) })
    }

    /// `number` counts from 1, or back from -1.
    pub fn locate_clip(&self, number: i64) -> Result<Located, Message> {
        let (own, placed) = self.find_clip(number)?;
        let frames = |index| if index == own { placed.at..placed.at + placed.clip.frames() } else { 0..0 };
        Ok(self.locate_frames((0..self.sequences.len()).map(frames)))
    }

    pub fn locate_footage(&self, footage: SourceRanges) -> Located {
        let frames = self.sequences.iter().map(|sequence| sequence.frames_showing(&footage)).collect();
        Located { frames, footage, is_clamped: false }
    }

    /// Where a part of an earlier revision is now.
    pub fn follow(&self, part: Located, earlier: &Self) -> Located {
        if self.clips().eq(earlier.clips()) && self.sequences.len() == earlier.sequences.len() {
            return part;
        }
        let own_index = |source: usize| {
            let is_same = |index: &usize| self.sources()[*index].path == earlier.sources()[source].path;
            std::iter::once(source)
                .filter(|index| *index < self.sources().len())
                .chain(0..self.sources().len())
                .find(is_same)
        };
        let footage =
            part.footage.iter().filter_map(|range| Some(SourceRange { source: own_index(range.source)?, ..range }));
        self.locate_footage(footage.collect())
    }

    /// `each` has a range for each sequence, which may be empty.
    fn locate_frames(&self, each: impl Iterator<Item = Range<i64>>) -> Located {
        let frames: Vec<Vec<_>> =
            each.map(|frames| (!frames.is_empty()).then_some(frames).into_iter().collect()).collect();
        let clips =
            self.sequences.iter().zip(&frames).flat_map(|(sequence, frames)| sequence.clips_within(frames.clone()));
        Located { footage: clips.map(|clip| clip.source_range()).collect(), frames, is_clamped: false }
    }
}
