//! `reframe_video`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_timeline::camera::Followed;
use clipwright_timeline::{AspectRatio, Fit, Format, Operation, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bench, Result, TimelineView, VideoTool};

/// Gives the frame another shape, or changes how pictures of another shape fill it. The cut stays as it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct ReframeVideo {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// `source` goes back to the frame that the timeline started with. Without a shape, the frame stays.
    shape: Option<AspectRatio>,
    /// By default the timeline's own, else `follow`.
    fit: Option<Fit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reframed {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) fit: Fit,
    pub(crate) followed: Followed,
}

impl VideoTool for ReframeVideo {
    const NAME: &'static str = "reframe_video";
    type Data = Reframed;

    fn run(self, bench: &Bench) -> Result<Output<Reframed>> {
        let opened = first_format(bench).filter(|_| self.video_path.is_none());
        let mut edit = bench.edit(self.video_path)?;
        let now = edit.timeline.format;
        // Every shape comes from the first frame, so no rounding adds up.
        let format =
            self.shape.map_or(now, |shape| shape.applied_to(Format { rate: now.rate, ..opened.unwrap_or(now) }));
        let usual = (self.shape != Some(AspectRatio::Source)).then(|| edit.timeline.fit.unwrap_or(Fit::Follow));
        edit.apply(Operation::SetFrame { format, fit: self.fit.or(usual) });

        let (timeline, followed) = (TimelineView::of(&edit.timeline), followed(bench, &edit.timeline)?);
        let Format { width, height, .. } = format;
        let shown = followed.named().into_iter().filter(|(_, seconds)| *seconds > 0.0);
        let shown: Vec<_> = shown.map(|(subject, seconds)| format!("{subject} {seconds:.1} s")).collect();
        let content = format!("{} The frame is {width}x{height} and shows: {}.", timeline.summary(), shown.join(", "));
        edit.output(content, Reframed { timeline, width, height, fit: edit.timeline.fit.unwrap_or_default(), followed })
    }
}

/// That with which the session's timeline was opened.
fn first_format(bench: &Bench) -> Option<Format> {
    bench.context.operations().iter().rev().find_map(|operation| match Operation::deserialize(operation) {
        Ok(Operation::Open { format, .. }) => Some(format),
        _ => None,
    })
}

fn followed(bench: &Bench, timeline: &Timeline) -> Result<Followed> {
    let (sources, mut followed) = (bench.sources(timeline)?, Followed::default());
    for video in timeline.videos() {
        let cameras = bench.engine.cameras(&video, &sources, &bench.job)?;
        for clip in &video.clips {
            let span = clip.span(video.format.rate);
            let uncropped = Followed { whole: span.length(), ..Followed::default() };
            let shown = cameras[clip.source].as_ref().map_or(uncropped, |camera| camera.followed_in(span));
            followed = followed.and(shown, clip.speed);
        }
    }
    Ok(followed)
}
