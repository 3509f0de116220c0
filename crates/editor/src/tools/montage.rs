//! `make_montage`, and the evidence that `arrange_clips` shares with it.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::sound::AudioAnalysis;
use clipwright_media::{Job, Media};
use clipwright_messages::message;
use clipwright_timeline::montage::{Goal, Material, Montage, Unused, make, unexamined};
use clipwright_timeline::selection::Footage;
use clipwright_timeline::{Clip, Fit, Kind, Operation, Picture, Rate, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::{Edit, Fault};
use super::{Bench, Result, TimelineView, VideoTool};
use crate::plan::limits::{LONGEST_MONTAGE, SHORTEST_CUT};

/// If the choice is still changing after this many close looks, all of the footage that it uses is examined.
const MOST_LOOKS: usize = 8;
/// A close look takes in this much more, so that a clip can shift or grow without another.
const LOOK_MARGIN_SECONDS: f64 = 1.0;

/// Cuts the timeline down to a good part of each of its videos and photos, in order, each a whole number of beats long.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct MakeMontage {
    /// Seconds. By default 2.5 for each source, and at least 15 if the footage allows.
    #[schemars(range(min = SHORTEST_CUT, max = LONGEST_MONTAGE))]
    duration: Option<f64>,
    /// Land every cut on a beat of this tempo, the first of which falls on the first frame.
    #[schemars(range(min = 20, max = 400))]
    bpm: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Montaged {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) bpm: Option<f64>,
    pub(crate) unused: Vec<UnusedSource>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct UnusedSource {
    pub(crate) path: PathBuf,
    pub(crate) reason: Unused,
}

impl VideoTool for MakeMontage {
    const NAME: &'static str = "make_montage";
    type Data = Montaged;

    fn run(self, bench: &Bench) -> Result<Output<Montaged>> {
        let mut edit = bench.edit(None)?;
        let offer = edit.timeline.offer_for_montage(self.duration.unwrap_or(edit.timeline.seconds()));
        let (timeline, sources) = (&offer.from, bench.sources(&edit.timeline)?);
        let offered = timeline.shown_sources().into_iter().map(|source| (source, timeline.used_of(source)));
        let mut materials = materials(bench, &sources, &offered.collect::<Vec<_>>())?;
        let goal = Goal {
            seconds: self.duration.map(|_| offer.seconds),
            rate: timeline.format.rate,
            bpm: self.bpm.map(|bpm| offer.bpm_for(bpm)),
        };
        let mut unused = Vec::new();
        let clips = choose_closely(bench, &sources, &mut materials, goal.rate, |materials| {
            let montage = if materials.is_empty() { Montage::default() } else { make(materials, &goal) };
            unused = montage.unused;
            montage.clips
        })?;
        edit.choose(offer, clips, false, bench)?;
        if edit.timeline.clips.is_empty() {
            return Err(Fault::bad_input(
                "nothing here has a picture that lasts a beat; name longer videos, or photos",
            ));
        }
        let path_of =
            |(source, reason): (usize, Unused)| UnusedSource { path: sources[source].input.path.clone(), reason };
        let unused: Vec<_> = unused.into_iter().map(path_of).collect();
        blur_behind_other_orientations(&mut edit, &sources);
        let timeline = TimelineView::of(&edit.timeline);
        let content = format!("{} {} source(s) are unused.", timeline.summary(), unused.len());
        edit.output(content, Montaged { timeline, bpm: self.bpm, unused })
    }
}

/// The cheap look at each source, given by its index and the ranges that may be used. It needs no speech recognition.
pub(super) fn materials(bench: &Bench, sources: &[Media], offered: &[(usize, Vec<Span>)]) -> Result<Vec<Material>> {
    let material = |(source, ranges): &(usize, Vec<Span>), job: &Job| {
        let media = &sources[*source];
        let picture = if media.video.is_some() { bench.engine.survey(media, job)? } else { Picture::default() };
        let mut footage =
            Footage { ranges: ranges.clone(), picture, excitement_step: AudioAnalysis::STEP, ..Footage::default() };
        if !media.sounds.is_empty() {
            let AudioAnalysis { excitement, voice, damage, .. } = bench.engine.analyze_audio(media, job)?;
            (footage.excitement, footage.unheard) = (excitement, voice);
            footage.picture.add_damage(&damage);
        }
        Ok(Material { source: *source, kind: media.kind(), footage })
    };
    bench.job.each(message!("stage.looking"), offered, material)
}

/// Chooses, looks at every frame of the choice, and chooses again until it holds.
pub(super) fn choose_closely(
    bench: &Bench,
    sources: &[Media],
    materials: &mut [Material],
    rate: Rate,
    mut choose: impl FnMut(&[Material]) -> Vec<Clip>,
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
            let Material { source, footage, .. } = &materials[*index];
            let near = Span::merged(spans.iter().map(|span| span.padded(LOOK_MARGIN_SECONDS)), 0.0);
            let near = near.iter().flat_map(|span| footage.ranges.iter().filter_map(|range| range.intersection(*span)));
            let wanted = if looks < MOST_LOOKS { near.collect() } else { footage.ranges.clone() };
            let new = wanted.iter().flat_map(|span| span.without(footage.picture.examined.iter().copied()));
            bench.engine.examine(&sources[*source], &new.collect::<Vec<_>>(), job)
        };
        for ((index, _), closer) in
            unseen.iter().zip(bench.job.each(message!("stage.looking_closely"), &unseen, examine)?)
        {
            materials[*index].footage.picture.learn(closer);
        }
        looks += 1;
    }
}

/// Black bars that come and go with each cut look like a fault. A fit that was asked for stays.
pub(super) fn blur_behind_other_orientations(edit: &mut Edit, sources: &[Media]) {
    let (timeline, format) = (&edit.timeline, edit.timeline.format);
    let shown = timeline.shown_sources().into_iter().filter(|source| timeline.sources[*source].kind != Kind::Sound);
    let mut pictures = shown.filter_map(|source| sources[source].video.as_ref());
    let is_mixed = pictures.any(|picture| picture.width.cmp(&picture.height) != format.width.cmp(&format.height));
    if is_mixed && timeline.fit.is_none() {
        edit.apply(Operation::SetFrame { format, fit: Some(Fit::Blur) });
    }
}
