//! The tools that cut where they are told: `concat_videos`, `trim_video` and `split_scenes`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_media::footage::{FileOrder, Gathered, Skipped};
use clipwright_timeline::{Kind, Operation, Picture, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::{Edit, Fault};
use super::{Bench, Result, TimelineView, VideoTool};
use crate::Range;

/// Starts a timeline with these videos, photos or recordings, whole, one after another. A photo shows for 3 seconds. A
/// folder gives its footage in the order in which it was shot. Most of the videos set the size and the frame rate.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ConcatVideos {
    #[schemars(length(min = 1))]
    video_paths: Vec<PathBuf>,
    /// Dissolve at the joins.
    #[serde(default)]
    dissolve: bool,
    #[serde(default)]
    order: FileOrder,
}

/// Keeps or removes parts of the timeline, to the frame. A negative time counts back from the end.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TrimVideo {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// Keep from this second on.
    start: Option<f64>,
    /// Keep up to this second.
    end: Option<f64>,
    /// Keep these parts, in this order.
    #[serde(default)]
    keep: Vec<Range>,
    /// Leave these parts out.
    #[serde(default)]
    remove: Vec<Range>,
    /// Dissolve at the joins.
    #[serde(default)]
    dissolve: bool,
}

/// Splits the timeline's clips at every change of shot. Nothing is removed.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SplitScenes {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Joined {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    /// In order. Like `skipped`, it is missing from the earliest logs.
    #[serde(default)]
    pub(crate) sources: Vec<PathBuf>,
    #[serde(default)]
    pub(crate) skipped: Vec<Skipped>,
    /// The sources whose subtitle track is left out.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) subtitled: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Trimmed {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    /// Whether a time lay outside the footage.
    pub(crate) is_clamped: bool,
}

#[derive(Serialize)]
pub(super) struct Split {
    duration: f64,
    scenes: Vec<super::view::ClipView>,
}

impl VideoTool for ConcatVideos {
    const NAME: &'static str = "concat_videos";
    type Data = Joined;

    fn run(self, bench: &Bench) -> Result<Output<Joined>> {
        let Gathered { media, skipped } = bench.gather(&self.video_paths, self.order)?;
        let mut edit = Edit::of(&media)?;
        bench.check_can_render(&edit.timeline)?;
        let timeline = finish(&mut edit, self.dissolve);
        let mut content = timeline.summary();
        if !skipped.is_empty() {
            content += &format!(" {} file(s) in folders were skipped.", skipped.len());
        }
        let subtitled = media.iter().filter(|media| media.has_subtitle_track);
        let subtitled: Vec<_> = subtitled.map(|media| media.input.path.clone()).collect();
        if !subtitled.is_empty() {
            content += &format!(" The subtitle track of {} file(s) is left out.", subtitled.len());
        }
        let sources = media.into_iter().map(|media| media.input.path).collect();
        edit.output(content, Joined { timeline, sources, skipped, subtitled })
    }
}

impl VideoTool for TrimVideo {
    const NAME: &'static str = "trim_video";
    type Data = Trimmed;

    fn run(mut self, bench: &Bench) -> Result<Output<Trimmed>> {
        let mut edit = bench.edit(self.video_path)?;
        let (whole, rate) = (Span::new(0.0, edit.timeline.seconds()), edit.timeline.format.rate);
        if self.keep.is_empty() || self.start.or(self.end).is_some() {
            self.keep.insert(0, Range { start: self.start.unwrap_or(0.0), end: self.end });
        }
        let mut is_clamped = false;
        let mut resolve = |range: &Range| {
            let span = range.resolved(whole.end);
            let inside = span.intersection(whole).ok_or_else(|| {
                let (Span { start, end }, length) = (span, whole.end);
                Fault::bad_input(format!(
                    "nothing lies from {start:.1} s to {end:.1} s of {length:.1} s of footage; name times within it"
                ))
            })?;
            is_clamped |= span.length() - inside.length() > 0.1;
            Ok(inside)
        };
        let mut gone: Vec<_> = self.remove.iter().map(&mut resolve).collect::<Result<_>>()?;
        let mut kept = Vec::new();
        for range in &self.keep {
            let span = resolve(range)?;
            kept.extend(span.without(gone.iter().copied()));
            // What two ranges share is shown once.
            gone.push(span);
        }
        let clips =
            edit.timeline.clips_within(kept.iter().map(|span| rate.frame_at(span.start)..rate.frame_at(span.end)));
        if clips.is_empty() {
            return Err(Fault::bad_input("not one frame would be left; keep more of the footage"));
        }
        edit.apply(Operation::SetClips { clips });
        let timeline = finish(&mut edit, self.dissolve);
        edit.output(timeline.summary(), Trimmed { timeline, is_clamped })
    }
}

impl VideoTool for SplitScenes {
    const NAME: &'static str = "split_scenes";
    type Data = Split;

    fn run(self, bench: &Bench) -> Result<Output<Split>> {
        let mut edit = bench.edit(self.video_path)?;
        let (timeline, rate) = (&edit.timeline, edit.timeline.format.rate);
        let examine = |(index, media): (usize, &Media)| match media.kind() {
            Kind::Video => bench.engine.examine(media, &timeline.used_of(index), &bench.job),
            Kind::Photo | Kind::Sound => Ok(Picture::default()),
        };
        let pictures: Vec<_> = bench.sources(timeline)?.iter().enumerate().map(examine).collect::<Result<_, _>>()?;
        let clips =
            timeline.split_at(|clip| pictures[clip.source].changes_in(clip.span(rate)).map(|time| rate.frame_at(time)));
        edit.apply(Operation::SetClips { clips });
        let view = TimelineView::of(&edit.timeline);
        edit.output(view.summary(), Split { duration: view.duration, scenes: view.clips })
    }
}

fn finish(edit: &mut Edit, dissolve: bool) -> TimelineView {
    if dissolve {
        edit.apply(Operation::SetClips { clips: edit.timeline.dissolved() });
    }
    TimelineView::of(&edit.timeline)
}
