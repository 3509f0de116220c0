//! The evidence from which a montage's clips are chosen, and moved onto a beat.

use clipwright_messages::{Message, message};
use clipwright_timeline::montage::{MontageSource, unexamined};
use clipwright_timeline::selection::{Events, Footage};
use clipwright_timeline::{Clip, Kind, Picture, Rate, Sequence, Span, Timeline};

use crate::sight::FrameEmbeddings;
use crate::sound::AudioAnalysis;
use crate::{Analyzer, Job, Media, Result};

/// If the choice is still changing after this many close looks, all of the footage that it uses is examined.
const MOST_LOOKS: usize = 8;
/// A close look takes in this much more, so that a clip can shift or grow without another.
const LOOK_MARGIN_SECONDS: f64 = 1.0;

/// The cheap look at the footage that `offered` shows, in its order. It needs no speech recognition. The message says
/// why it was not seen, if it was not.
pub fn survey_for_montage(
    analyzer: &dyn Analyzer,
    sources: &[Media],
    offered: &Sequence,
    job: &Job,
) -> Result<(Vec<MontageSource>, Option<Message>)> {
    if offered.shown_sources().iter().any(|source| sources[*source].video.is_some()) {
        analyzer.fetch_sight(job)?;
    }
    let material = |source: &usize, job: &Job| {
        let media = &sources[*source];
        let sight = if media.video.is_some() { analyzer.see(media, job)? } else { FrameEmbeddings::default() };
        let picture = if media.video.is_some() { analyzer.survey(media, job)? } else { Picture::default() };
        let mut footage = Footage {
            ranges: offered.used_of(*source),
            picture,
            excitement_step: AudioAnalysis::STEP,
            seen: sight.seen_frames(),
            ..Footage::default()
        };
        if !media.sounds.is_empty() {
            let AudioAnalysis { excitement, voice, damage, .. } = analyzer.analyze_audio(media, job)?;
            (footage.excitement, footage.unheard) = (excitement, voice);
            footage.picture.add_damage(&damage);
        }
        if media.kind() == Kind::Video {
            footage.events = Events::of(&footage);
        }
        Ok((MontageSource { source: *source, kind: media.kind(), footage }, sight.blindness))
    };
    let (materials, blindness): (_, Vec<_>) =
        job.each(message!("stage.looking"), &offered.shown_sources(), material)?.into_iter().unzip();
    Ok((materials, blindness.into_iter().flatten().next()))
}

/// Chooses, looks at every frame of the choice, and chooses again until it holds.
pub fn choose_closely(
    analyzer: &dyn Analyzer,
    sources: &[Media],
    materials: &mut [MontageSource],
    rate: Rate,
    job: &Job,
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
            analyzer.examine(&sources[*source], &new.collect::<Vec<_>>(), job)
        };
        for ((index, _), closer) in unseen.iter().zip(job.each(message!("stage.looking_closely"), &unseen, examine)?) {
            materials[*index].footage.picture.learn(closer);
        }
        looks += 1;
    }
}

/// Moves a montage's cuts onto another beat. A clip grows only into footage that is as clean as its own.
pub fn follow_the_beat(
    analyzer: &dyn Analyzer,
    sources: &[Media],
    timeline: &mut Timeline,
    bpm: f64,
    job: &Job,
) -> Result<()> {
    let (cut, rate) = (timeline.first(), timeline.rate());
    let reach = |clip: &Clip| clip.span(rate).padded(2.0 * clip.speed * 60.0 / bpm);
    let examine = |(index, media): &(usize, &Media), job: &Job| {
        let own = cut.clips.iter().filter(|clip| clip.source == *index && media.kind() == Kind::Video);
        let near = Span::merged(own.filter_map(|clip| reach(clip).intersection(cut.whole(*index).span(rate))), 0.0);
        if near.is_empty() { Ok(Picture::default()) } else { analyzer.examine(media, &near, job) }
    };
    let pictures = job.each(message!("stage.looking_closely"), &Vec::from_iter(sources.iter().enumerate()), examine)?;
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
