//! A timeline as tools report it: in seconds, with file names.

use std::collections::HashMap;
use std::path::PathBuf;

use clipwright_timeline::selection::Reason;
use clipwright_timeline::{Clip, ClipId, Placed, Span, Timeline};
use serde::{Deserialize, Serialize};

/// Of more clips or cues than this, a result lists only those that the call changed. Every result stays in the log, so
/// whole lists would make each edit of a long cut slower than the one before.
pub(super) const MOST_LISTED: usize = 100;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct TimelineView {
    pub(crate) duration: f64,
    pub(crate) clip_count: usize,
    pub(crate) clips: Vec<ClipView>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ClipView {
    /// From 1.
    pub(crate) number: usize,
    pub(crate) source: PathBuf,
    /// In the source.
    #[serde(flatten)]
    pub(crate) span: Span,
    /// Where it starts on the timeline.
    pub(crate) at: f64,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) reasons: Vec<Reason>,
    /// In English.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) shows: Option<String>,
}

impl TimelineView {
    pub(super) fn clips_of(timeline: Option<&Timeline>) -> HashMap<ClipId, Clip> {
        timeline.into_iter().flat_map(Timeline::clips).map(|clip| (clip.id, clip.clone())).collect()
    }

    pub(super) fn of(timeline: &Timeline, earlier: &HashMap<ClipId, Clip>) -> Self {
        let (rate, all) = (timeline.rate(), timeline.stringout());
        let is_new = |clip: &Clip| earlier.get(&clip.id).is_none_or(|old| old.source_range() != clip.source_range());
        let listed = (1..).zip(all.placed()).filter(|(_, it)| all.clips.len() <= MOST_LISTED || is_new(it.clip));
        let view = |(number, Placed { clip, at })| ClipView {
            number,
            source: all.sources[clip.source].path.clone(),
            span: clip.span(rate),
            at: rate.time_of(at),
            reasons: clip.reasons.clone(),
            shows: clip.subject.clone(),
        };
        Self { duration: timeline.seconds(), clip_count: all.clips.len(), clips: listed.map(view).collect() }
    }

    pub(super) fn summary(&self) -> String {
        format!("The timeline has {} clip(s) and lasts {:.2} s.", self.clip_count, self.duration)
    }

    pub(super) fn is_whole(&self) -> bool {
        self.clips.len() == self.clip_count
    }
}
