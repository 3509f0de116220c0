//! `restore_removals`, and what the tools that make removals share.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_media::speech::AsrQuality;
use clipwright_timeline::talk::Heading;
use clipwright_timeline::{Operation, Phrase, Removal, RemovalKind, Span, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::{Edit, Fault};
use super::{Bench, Result, TimelineView, VideoTool};

/// Puts back what `tighten`, `edit_by_words` or `apply_transcript` removed, each part in its place.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct RestoreRemovals {
    /// As those tools listed them. Without any, all whose surroundings are still on the timeline.
    #[serde(default)]
    numbers: Vec<usize>,
    /// With no numbers: only those of these kinds.
    #[serde(default)]
    kinds: Vec<RemovalKind>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Restored {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) restored: Vec<Removed>,
    pub(crate) still_removed: Vec<Removed>,
}

/// A removal as tools report it. One that runs across sources is listed once for each.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Removed {
    pub(crate) number: usize,
    pub(crate) kind: RemovalKind,
    pub(crate) source: PathBuf,
    /// In the source.
    #[serde(flatten)]
    pub(crate) span: Span,
    /// Of the timeline. Less than the span if parts of that were already gone.
    pub(crate) seconds: f64,
    /// "…" for a hesitation that was heard but not spelt.
    pub(crate) text: String,
}

impl VideoTool for RestoreRemovals {
    const NAME: &'static str = "restore_removals";
    type Data = Restored;

    fn run(self, bench: &Bench) -> Result<Output<Restored>> {
        let mut edit = bench.edit(None)?;
        let (mut timeline, before) = (edit.timeline.clone(), edit.timeline.removals.clone());
        let known: BTreeSet<_> = before.iter().map(|removal| removal.number).collect();
        if let Some(number) = self.numbers.iter().find(|number| !known.contains(number)) {
            let remedy = match known.last() {
                Some(last) => format!("name one of the {} that are left, of which the last is {last}", known.len()),
                None => "nothing is left to restore".to_owned(),
            };
            return Err(Fault::bad_input(format!("there is no removal {number}, or it is already back; {remedy}")));
        }
        if self.numbers.is_empty() {
            let is_wanted = |removal: &Removal| self.kinds.is_empty() || self.kinds.contains(&removal.kind);
            let others: Vec<_> = timeline.removals.extract_if(.., |removal| !is_wanted(removal)).collect();
            timeline.restore_all();
            timeline.removals.extend(others);
            timeline.removals.sort_by_key(|removal| removal.number);
        } else {
            timeline.restore(&self.numbers)
        }
        let left: BTreeSet<_> = timeline.removals.iter().map(|removal| (removal.number, removal.clip.start)).collect();
        let back: Vec<_> = before.into_iter().filter(|it| !left.contains(&(it.number, it.clip.start))).collect();
        let (restored, still_removed) = (Removed::list(&back, &timeline), Removed::list(&timeline.removals, &timeline));
        let timeline = edit.take_over(timeline)?;
        let content =
            format!("Restored {}; {} stay removed. {}", restored.len(), still_removed.len(), timeline.summary());
        edit.output(content, Restored { timeline, restored, still_removed })
    }
}

impl Removed {
    /// Those of the timeline from this number on.
    pub(super) fn since(first: usize, timeline: &Timeline) -> Vec<Self> {
        Self::list(&timeline.removals, timeline).into_iter().filter(|removed| removed.number >= first).collect()
    }

    pub(super) fn summary(removed: &[Self], timeline: &TimelineView) -> String {
        let seconds = removed.iter().fold(0.0, |sum, removed| sum + removed.seconds);
        format!("Removed {} part(s), {seconds:.2} s in all. {}", removed.len(), timeline.summary())
    }

    fn list(removals: &[Removal], timeline: &Timeline) -> Vec<Self> {
        let rate = timeline.format.rate;
        let view = |parts: &[Removal]| {
            let spans = parts.iter().map(|part| part.clip.span(rate));
            Self {
                number: parts[0].number,
                kind: parts[0].kind,
                source: timeline.sources[parts[0].clip.source].path.clone(),
                span: spans.reduce(|a, b| Span::new(a.start.min(b.start), a.end.max(b.end))).unwrap_or_default(),
                seconds: rate.time_of(parts.iter().map(|part| part.clip.frames()).sum()),
                text: parts[0].text.clone(),
            }
        };
        removals.chunk_by(|a, b| (a.number, a.clip.source) == (b.number, b.clip.source)).map(view).collect()
    }
}

impl Edit {
    /// Takes the clips and removals of a changed copy of the timeline.
    pub(super) fn take_over(&mut self, changed: Timeline) -> Result<TimelineView> {
        if changed.clips.is_empty() {
            return Err(Fault::bad_input("not one frame would be left; keep more of the footage"));
        }
        if changed != self.timeline {
            self.apply(Operation::SetClips { clips: changed.clips });
            self.apply(Operation::SetRemovals { removals: changed.removals });
        }
        Ok(TimelineView::of(&self.timeline))
    }
}

impl Bench {
    /// What is said in these parts of each source, with words that can be cut between.
    pub(super) fn speech(&self, sources: &[Media], heard: &[Vec<Span>], care: AsrQuality) -> Result<Vec<Vec<Phrase>>> {
        let transcribe = |(media, parts): (&Media, &Vec<Span>)| {
            // A timeline's last frame seldom ends exactly with the file; asking alike shares one transcript.
            let parts = match parts[..] {
                [only] if only.length() > media.duration - 0.1 => vec![Span::new(0.0, media.duration)],
                _ => parts.iter().copied().map(Heading::rounded).collect(),
            };
            Ok(self.engine.transcribe_for_cutting(media, &parts, care, &self.job)?)
        };
        sources.iter().zip(heard).map(transcribe).collect()
    }
}
