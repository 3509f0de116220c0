//! `make_montage`, and the evidence that `arrange_clips` shares with it.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::sound::AudioAnalysis;
use clipwright_media::{Job, Media};
use clipwright_messages::{Message, message};
use clipwright_timeline::montage::{Goal, Montage, MontageSource, Unused, make, unexamined};
use clipwright_timeline::selection::Footage;
use clipwright_timeline::{Clip, Fit, GeneratorKind, Kind, Picture, Rate, Sequence, Span, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::highlight::{tell_moments, tell_shortfall};
use super::{Command, Context, Edit, Reply, Result, Stage};
use crate::limits::{LONGEST_MONTAGE, SHORTEST_CUT};
use crate::reply::remark;

/// If the choice is still changing after this many close looks, all of the footage that it uses is examined.
const MOST_LOOKS: usize = 8;
/// A close look takes in this much more, so that a clip can shift or grow without another.
const LOOK_MARGIN_SECONDS: f64 = 1.0;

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
}

#[derive(Serialize, Deserialize)]
pub(crate) struct MontageReport {
    pub(crate) bpm: Option<f64>,
    pub(crate) unused: Vec<UnusedSource>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct UnusedSource {
    pub(crate) path: PathBuf,
    pub(crate) reason: Unused,
}

impl Command for MakeMontage {
    const NAME: &'static str = "make_montage";
    type Data = MontageReport;

    fn stage(&self) -> Stage {
        Stage::Choose
    }

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<MontageReport>> {
        let timeline = edit.timeline()?;
        let earlier = timeline.generator.clone().filter(|generator| generator.kind == GeneratorKind::Montage);
        let bpm = self.bpm.or(earlier.as_ref().and_then(|it| it.bpm).filter(|_| timeline.first().music().is_some()));
        let candidates = timeline.candidates(GeneratorKind::Montage, self.duration.unwrap_or(timeline.seconds()));
        let sources = context.sources(&candidates.from)?;
        let mut materials = materials(context, &sources, &candidates.from)?;
        let goal = Goal {
            seconds: self.duration.map(|_| candidates.seconds),
            rate: timeline.rate(),
            bpm: bpm.map(|it| candidates.bpm_for(it)),
        };
        let mut unused = Vec::new();
        let clips = choose_closely(context, &sources, &mut materials, goal.rate, |materials| {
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
            follow_the_beat(timeline, bpm, context)?;
        }
        blur_behind_other_orientations(timeline, &sources);
        let path_of =
            |(source, reason): (usize, Unused)| UnusedSource { path: sources[source].input.path.clone(), reason };
        let unused: Vec<_> = unused.into_iter().map(path_of).collect();
        Ok(Output::new(format!("{} source(s) are unused.", unused.len()), MontageReport { bpm, unused }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let (MontageReport { bpm, unused }, count) = (MontageReport::deserialize(data)?, reply.cut.clip_count);
        tell_shortfall(self.duration, reply);
        reply.say(if bpm.is_some() { message!("montage", count) } else { message!("montage.no_beat", count) });
        tell_moments(&[], reply);
        reply.say_list("left_out", unused.iter().map(|it| remark(&it.path, Message::of_variant("unused", &it.reason))));
        Ok(())
    }
}

/// The cheap look at the footage that `offered` shows, in its order. It needs no speech recognition.
pub(super) fn materials(context: &Context, sources: &[Media], offered: &Sequence) -> Result<Vec<MontageSource>> {
    let material = |source: &usize, job: &Job| {
        let media = &sources[*source];
        let picture = if media.video.is_some() { context.analyzer.survey(media, job)? } else { Picture::default() };
        let mut footage = Footage {
            ranges: offered.used_of(*source),
            picture,
            excitement_step: AudioAnalysis::STEP,
            ..Footage::default()
        };
        if !media.sounds.is_empty() {
            let AudioAnalysis { excitement, voice, damage, .. } = context.analyzer.analyze_audio(media, job)?;
            (footage.excitement, footage.unheard) = (excitement, voice);
            footage.picture.add_damage(&damage);
        }
        Ok(MontageSource { source: *source, kind: media.kind(), footage })
    };
    context.job.each(message!("stage.looking"), &offered.shown_sources(), material)
}

/// Chooses, looks at every frame of the choice, and chooses again until it holds.
pub(super) fn choose_closely(
    context: &Context,
    sources: &[Media],
    materials: &mut [MontageSource],
    rate: Rate,
    mut choose: impl FnMut(&[MontageSource]) -> Vec<Clip>,
) -> Result<Vec<Clip>> {
    let mut looks = 0;
    loop {
        let clips = choose(materials);
        let unseen = unexamined(materials, &clips, rate).into_iter().enumerate();
        let unseen: Vec<_> = unseen.filter(|(_, spans)| !spans.is_empty()).collect();
        if unseen.is_empty() {
            return Ok(clips);
        }
        let examine = |(index, spans): &(usize, Vec<Span>), job: &Job| {
            let MontageSource { source, footage, .. } = &materials[*index];
            let near = Span::merged(spans.iter().map(|span| span.padded(LOOK_MARGIN_SECONDS)), 0.0);
            let near = near.iter().flat_map(|span| footage.ranges.iter().filter_map(|range| range.intersection(*span)));
            let wanted = if looks < MOST_LOOKS { near.collect() } else { footage.ranges.clone() };
            let new = wanted.iter().flat_map(|span| span.without(footage.picture.examined.iter().copied()));
            context.analyzer.examine(&sources[*source], &new.collect::<Vec<_>>(), job)
        };
        for ((index, _), closer) in
            unseen.iter().zip(context.job.each(message!("stage.looking_closely"), &unseen, examine)?)
        {
            materials[*index].footage.picture.learn(closer);
        }
        looks += 1;
    }
}

/// Moves a montage's cuts onto another beat. A clip grows only into footage that is as clean as its own.
pub(super) fn follow_the_beat(timeline: &mut Timeline, bpm: f64, context: &Context) -> Result<()> {
    let (cut, rate) = (timeline.first(), timeline.rate());
    let (sources, reach) = (context.sources(cut)?, |clip: &Clip| clip.span(rate).padded(2.0 * clip.speed * 60.0 / bpm));
    let examine = |(index, media): &(usize, &Media), job: &Job| {
        let own = cut.clips.iter().filter(|clip| clip.source == *index && media.kind() == Kind::Video);
        let near = Span::merged(own.filter_map(|clip| reach(clip).intersection(cut.whole(*index).span(rate))), 0.0);
        if near.is_empty() { Ok(Picture::default()) } else { context.analyzer.examine(media, &near, job) }
    };
    let pictures =
        context.job.each(message!("stage.looking_closely"), &Vec::from_iter(sources.iter().enumerate()), examine)?;
    let lengths: Vec<_> = cut.sources.iter().map(|source| source.frames).collect();
    timeline.sequences[0].cut_to_beats(bpm, |clip| {
        let (picture, near) = (&pictures[clip.source], reach(clip));
        let flaws = picture.flaws.iter().flat_map(|flawed| [flawed.span.start, flawed.span.end]);
        let edges = flaws.chain(picture.changes_in(near)).chain([near.start, near.end]).map(|time| rate.frame_at(time));
        let (before, after): (Vec<_>, Vec<_>) = edges.partition(|edge| *edge <= clip.start);
        let last = after.into_iter().filter(|edge| *edge >= clip.end).fold(lengths[clip.source], i64::min);
        before.into_iter().fold(0, i64::max)..last.max(clip.end)
    });
    timeline.generator.iter_mut().for_each(|generator| generator.bpm = Some(bpm));
    Ok(())
}

/// Black bars that come and go with each cut look like a fault. A fit that was asked for stays.
pub(super) fn blur_behind_other_orientations(timeline: &mut Timeline, files: &[Media]) {
    let (cut, format) = (timeline.stringout(), timeline.first().format);
    let shown: Vec<_> = cut.shown_sources().into_iter().map(|source| &cut.sources[source].path).collect();
    let mut pictures =
        files.iter().filter(|it| shown.contains(&&it.input.path)).filter_map(|media| media.video.as_ref());
    if pictures.any(|picture| picture.width.cmp(&picture.height) != format.width.cmp(&format.height)) {
        timeline.sequences.iter_mut().for_each(|sequence| sequence.fit = sequence.fit.or(Some(Fit::Blur)));
    }
}
