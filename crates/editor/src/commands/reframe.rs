//! `reframe_video`.

use clipwright_harness::Output;
use clipwright_messages::{Message, message};
use clipwright_timeline::camera::FramingSeconds;
use clipwright_timeline::{AspectRatio, Fit, Format, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, ExportVideo, Reply, Result, Stage};
use crate::reply::tenths;

/// Gives the frame another shape, or changes how pictures of another shape fill it. The cut stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ReframeVideo {
    /// `source` goes back to the frame that the timeline started with. Without a shape, the frame stays.
    pub(crate) shape: Option<AspectRatio>,
    /// By default the timeline's own, else `follow`.
    pub(crate) fit: Option<Fit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Reframed {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) fit: Fit,
    pub(crate) followed: FramingSeconds,
}

impl Command for ReframeVideo {
    const NAME: &'static str = "reframe_video";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Picture;
    type Data = Reframed;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Reframed>> {
        let timeline = edit.timeline()?;
        for sequence in &mut timeline.sequences {
            sequence.format = self.shape.map_or(sequence.format, |shape| shape.applied_to(sequence.native_format));
            let usual = (self.shape != Some(AspectRatio::Source)).then(|| sequence.fit.unwrap_or(Fit::Follow));
            sequence.fit = self.fit.or(usual);
        }
        let (Format { width, height, .. }, followed) = (timeline.first().format, followed(context, timeline)?);
        let shown = followed.named().into_iter().filter(|(_, seconds)| *seconds > 0.0);
        let shown: Vec<_> = shown.map(|(subject, seconds)| format!("{subject} {seconds:.1} s")).collect();
        let content = format!("The frame is {width}x{height} and shows: {}.", shown.join(", "));
        Ok(Output::new(content, Reframed { width, height, fit: timeline.first().fit.unwrap_or_default(), followed }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let Reframed { width, height, fit, followed } = Reframed::deserialize(data)?;
        // A preset may render at another size than the timeline has.
        let rendered = reply.data::<ExportVideo>().and_then(|exported| exported.verdict.format);
        let (width, height) = rendered.map_or((width, height), |format| (format.width, format.height));
        let used = followed.named().into_iter().filter(|(_, seconds)| *seconds >= 0.05);
        let how: Vec<_> = match fit {
            Fit::Follow => {
                used.map(|(way, it)| Message::new(format!("followed.{way}")).with("seconds", tenths(it))).collect()
            }
            Fit::Letterbox if self.fit.is_none() => Vec::new(),
            Fit::Blur | Fit::Letterbox => vec![Message::of_variant("fit", &fit)],
        };
        reply.say(if how.is_empty() {
            message!("reframed.plain", width, height)
        } else {
            message!("reframed", width, height, how)
        });
        Ok(())
    }
}

fn followed(context: &Context, timeline: &Timeline) -> Result<FramingSeconds> {
    let (sources, mut followed) = (context.sources(&timeline.stringout())?, FramingSeconds::default());
    for video in &timeline.sequences {
        let cameras = context.analyzer.cameras(video, &sources, &context.job)?;
        for clip in &video.clips {
            let span = clip.span(video.format.rate);
            let uncropped = FramingSeconds { whole: span.length(), ..FramingSeconds::default() };
            let shown = cameras[clip.source].as_ref().map_or(uncropped, |camera| camera.followed_in(span));
            followed = followed.and(shown, clip.speed);
        }
    }
    Ok(followed)
}
