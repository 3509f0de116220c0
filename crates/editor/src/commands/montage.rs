//! `make_montage`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::evidence::{choose_closely, follow_the_beat, survey_for_montage};
use clipwright_media::footage::blur_behind_other_orientations;
use clipwright_messages::{Message, message};
use clipwright_timeline::GeneratorKind;
use clipwright_timeline::montage::{Goal, Montage, Unused, make};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::highlight::tell_shortfall;
use super::{Command, Context, Edit, Reply, Result, Stage};
use crate::limits::{LONGEST_MONTAGE, SHORTEST_CUT};
use crate::reply::remark;

/// Cuts the timeline down to a good part of each of its videos and photos, in order, each a whole number of beats long.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct MakeMontage {
    /// Seconds. By default 2.5 for each source, and at least 15 if the footage allows.
    #[schemars(range(min = SHORTEST_CUT, max = LONGEST_MONTAGE))]
    pub(crate) duration: Option<f64>,
    /// Land every cut on a beat of this tempo, the first of which falls on the first frame.
    #[schemars(range(min = 20, max = 400))]
    pub(crate) bpm: Option<f64>,
    /// As recommend_bgm gave them. Fuller bars of the music get shorter clips.
    #[schemars(inner(range(min = 0, max = 1)))]
    pub(crate) energies: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MontageReport {
    pub(crate) bpm: Option<f64>,
    pub(crate) unused: Vec<UnusedSource>,
    /// Why the frames were not seen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blindness: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct UnusedSource {
    pub(crate) path: PathBuf,
    pub(crate) reason: Unused,
}

impl Command for MakeMontage {
    const NAME: &'static str = "make_montage";
    const STAGE: Stage = Stage::Choose;
    type Data = MontageReport;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<MontageReport>> {
        let timeline = edit.timeline()?;
        let earlier = timeline.generator.clone().filter(|generator| generator.kind == GeneratorKind::Montage);
        let bpm = self.bpm.or(earlier.as_ref().and_then(|it| it.bpm).filter(|_| timeline.first().music().is_some()));
        let candidates = timeline.candidates(GeneratorKind::Montage, self.duration.unwrap_or(timeline.seconds()));
        let sources = context.sources(&candidates.from)?;
        let (mut materials, blindness) =
            survey_for_montage(&*context.analyzer, &sources, &candidates.from, &context.job)?;
        let goal = Goal {
            seconds: self.duration.map(|_| candidates.seconds),
            rate: timeline.rate(),
            bpm: bpm.map(|it| candidates.bpm_for(it)),
            energies: self.energies,
        };
        let mut unused = Vec::new();
        let clips =
            choose_closely(&*context.analyzer, &sources, &mut materials, goal.rate, &context.job, |materials| {
                let montage = if materials.is_empty() { Montage::default() } else { make(materials, &goal) };
                unused = montage.unused;
                montage.clips
            })?;
        timeline.choose(candidates, clips, bpm, earlier.is_some_and(|generator| generator.dissolves));
        if timeline.clips().next().is_none() {
            return Err(message!("montage.no_picture").into());
        }
        // A pinned clip is no whole number of beats long.
        if let Some(bpm) = bpm.filter(|_| timeline.clips().any(|clip| clip.is_pinned)) {
            follow_the_beat(&*context.analyzer, &context.sources(timeline.first())?, timeline, bpm, &context.job)?;
        }
        blur_behind_other_orientations(timeline, &sources);
        let path_of =
            |(source, reason): (usize, Unused)| UnusedSource { path: sources[source].input.path.clone(), reason };
        let unused: Vec<_> = unused.into_iter().map(path_of).collect();
        let blindness = blindness.map(|why| why.in_language(context.language));
        Ok(Output::new(format!("{} source(s) are unused.", unused.len()), MontageReport { bpm, unused, blindness }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let (MontageReport { bpm, unused, blindness }, count) =
            (MontageReport::deserialize(data)?, reply.cut.clip_count);
        tell_shortfall(self.duration, reply);
        reply.say(if bpm.is_some() { message!("montage", count) } else { message!("montage.no_beat", count) });
        reply.say_what_is_shown(blindness);
        reply.say_clips(message!("moments"), &[]);
        reply.say_list("left_out", unused.iter().map(|it| remark(&it.path, Message::of_variant("unused", &it.reason))));
        Ok(())
    }
}
