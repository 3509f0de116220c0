//! The commands that cut where they are told: `trim_video`, `nudge_clip` and `split_scenes`.

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_messages::message;
use clipwright_timeline::{Clock, Kind, Located, Picture, TimeRange, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::view::ClipView;
use super::{Command, Context, Edit, Reply, Result, Stage, TimelineView};
use crate::defaults::chooses;
use crate::reply::clock;
use crate::target::locate_range;

/// Seconds by which a range must pass the end of a trim to be taken for times of the original.
const CLEAR_OVERSHOOT: f64 = 0.5;

/// Keeps or removes parts of the timeline, to the frame. A negative time counts back from the end.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TrimVideo {
    /// Keep from this second on.
    start: Option<f64>,
    /// Keep up to this second.
    end: Option<f64>,
    /// Keep these parts, in this order.
    pub(crate) keep: Vec<TimeRange>,
    /// Leave these parts out.
    pub(crate) remove: Vec<TimeRange>,
    /// By the `footage`, what is to be kept comes back if it had been cut.
    pub(crate) clock: Clock,
    /// Dissolve at the joins.
    dissolve: bool,
}

/// Moves a clip's start or end within its source, and pins it: select_segments and make_montage then keep it as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct NudgeClip {
    /// Counted from 1, or back from -1.
    clip: i64,
    /// Seconds later; negative is earlier.
    #[serde(default)]
    #[schemars(range(min = -21600, max = 21600))]
    start_by: f64,
    /// Seconds later; negative is earlier.
    #[serde(default)]
    #[schemars(range(min = -21600, max = 21600))]
    end_by: f64,
}

/// Splits the timeline's clips at every change of shot. Nothing is removed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SplitScenes {}

#[derive(Serialize, Deserialize)]
pub(crate) struct Trimmed {
    /// Whether a time lay outside the footage.
    is_clamped: bool,
}

#[derive(Serialize)]
pub(crate) struct Split {
    scenes: Vec<ClipView>,
}

impl Command for TrimVideo {
    const NAME: &'static str = "trim_video";
    const IS_COMMON: bool = true;
    const TAKES_VIDEO: bool = true;
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Trim;
    type Data = Trimmed;

    fn run(mut self, edit: &mut Edit, context: &Context) -> Result<Output<Trimmed>> {
        let timeline = edit.timeline()?;
        if self.start.or(self.end).is_some() {
            self.keep.insert(0, TimeRange { start: self.start.unwrap_or(0.0), end: self.end });
        }
        let clock = if self.outgrows_a_plain_trim(timeline) { Clock::Footage } else { self.clock };
        let locate = |ranges: &[TimeRange], timeline: &Timeline| -> Result<Vec<Located>> {
            ranges.iter().map(|range| locate_range(*range, clock, timeline, context)).collect()
        };
        for kept in locate(&self.keep, timeline)?.into_iter().filter(|_| clock == Clock::Footage) {
            let removed: Vec<_> = timeline.removals().map(|removal| removal.clip.source_range()).collect();
            timeline.insert_footage(&kept.footage.without(removed));
        }
        let (keep, remove) = (locate(&self.keep, timeline)?, locate(&self.remove, timeline)?);
        for (index, sequence) in timeline.sequences.iter_mut().enumerate() {
            let [mut kept, removed] =
                [&keep, &remove].map(|parts| parts.iter().flat_map(|it| it.frames[index].clone()).collect::<Vec<_>>());
            kept.extend(keep.is_empty().then(|| 0..sequence.frames()));
            sequence.trim(&kept, &removed);
        }
        if clock == Clock::Footage
            && !keep.is_empty()
            && context.planned.as_ref().is_some_and(|it| chooses(&it.commands))
        {
            let kept = timeline.shown();
            timeline.generator.iter_mut().for_each(|generator| generator.pool = kept.clone());
        }
        if self.dissolve {
            timeline.set_dissolves(true);
        }
        Ok(Output::new("", Trimmed { is_clamped: keep.iter().chain(&remove).any(|part| part.is_clamped) }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let parts: Vec<_> = reply.cut.clips.iter().map(|clip| reply.place(&clip.source, clip.span)).collect();
        match reply.cut.is_whole() {
            true => reply.say_list("trimmed", parts),
            false => reply.say(message!("clips.counted", count = reply.cut.clip_count)),
        }
        if Trimmed::deserialize(data)?.is_clamped {
            reply.say(message!("trimmed.clamped", end = clock(reply.footage)));
        }
        Ok(())
    }
}

impl TrimVideo {
    /// "Keep the first 10 seconds", after "keep the first 8", can only mean those of the original.
    fn outgrows_a_plain_trim(&self, timeline: &Timeline) -> bool {
        let is_plain = timeline.generator.is_none() && timeline.sources().len() == 1;
        let is_one_part = matches!(&timeline.first().runs()[..], [only] if only.speed == 1.0);
        let reaches_past = |it: &TimeRange| it.end.unwrap_or(it.start) > timeline.seconds() + CLEAR_OVERSHOOT;
        self.clock == Clock::Request && is_plain && is_one_part && self.keep.iter().any(reaches_past)
    }
}

impl Command for NudgeClip {
    const NAME: &'static str = "nudge_clip";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Arrange;
    type Data = ();

    fn run(self, edit: &mut Edit, _: &Context) -> Result<Output<()>> {
        edit.timeline()?.nudge(self.clip, self.start_by, self.end_by)?;
        Ok(Output::new("", ()))
    }
}

impl Command for SplitScenes {
    const NAME: &'static str = "split_scenes";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Arrange;
    type Data = Split;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Split>> {
        let timeline = edit.timeline()?;
        let (all, rate) = (timeline.stringout(), timeline.rate());
        let examine = |(index, media): (usize, &Media)| match media.kind() {
            Kind::Video => context.analyzer.examine(media, &all.used_of(index), &context.job),
            Kind::Photo | Kind::Sound => Ok(Picture::default()),
        };
        let pictures: Vec<_> = context.sources(&all)?.iter().enumerate().map(examine).collect::<Result<_, _>>()?;
        for sequence in &mut timeline.sequences {
            sequence.clips =
                sequence.split_at(|it| pictures[it.source].changes_in(it.span(rate)).map(|at| rate.frame_at(at)));
        }
        Ok(Output::new("", Split { scenes: TimelineView::of(timeline, &Default::default()).clips }))
    }
}
