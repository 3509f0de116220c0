//! What a recording looks like: cheaply for all of it, and closely where it matters.

mod black;
mod colour;
mod conform;
mod faces;
mod fitting;
mod flow;
mod frames;
mod measure;
mod motion;
mod photo;
mod plane;
mod shake;
mod sheet;
mod shots;
mod steady;
mod subjects;
mod survey;
pub(crate) mod thumbnail;

use clipwright_inference::vision::Vision;
use clipwright_messages::message;
use clipwright_timeline::{Flaw, Flawed, Picture, ShotChange, Span};

use crate::sight::{FrameEmbedder, FrameEmbeddings, Pace};
use crate::{Job, Media, MediaEngine, Result};
pub use black::write_black_photo;
pub(crate) use fitting::Fitting;
use flow::Pyramid;
pub(crate) use frames::{DecodeRequest, Frame, Frames, even};
pub(crate) use measure::FrameMetrics;
pub use sheet::contact_sheet;
use survey::Survey;
pub(crate) use thumbnail::Thumbnail;

/// A video with no more pixels than 30 s of 1080p at 30 frames a second has every frame looked at.
const CHEAP_PIXELS: f64 = 1920.0 * 1080.0 * 900.0;
/// A long span is examined, and cached, in parts of this length, which bounds memory.
const PART_SECONDS: f64 = 120.0;
/// A decoder reports a corrupt frame up to this many frames early, so a clip that ended nearer would count as damaged.
const FRAMES_BEFORE_DAMAGE: i64 = 10;
/// Motion is measured between frames that are about so many seconds apart.
const MOTION_SECONDS: f64 = 0.2;
const CACHE_KIND: &str = "examine3";

impl MediaEngine {
    /// Measures about a frame a second. It misses shake and shot changes, unless the video is small.
    pub fn survey(&self, media: &Media, job: &Job) -> Result<Picture> {
        match is_large(media)? {
            true => Ok(self.survey_large(media, job)?.picture),
            false => self.examine(media, &[Span::new(0.0, media.duration)], job),
        }
    }

    /// Measures every frame of these spans.
    pub fn examine(&self, media: &Media, spans: &[Span], job: &Job) -> Result<Picture> {
        if media.is_photo() {
            return self.examine_photo(media, spans, job);
        }
        let parts: Vec<_> = spans.iter().flat_map(|span| parts_of(*span)).collect();
        let examine_part = |&(part, context): &(Span, f64), job: &Job| {
            let key = (&media.input.digest, part, context);
            self.cache.get_or_compute(CACHE_KIND, &key, || examine(media, part, context, None, job))
        };
        let mut picture = Picture::default();
        for mut seen in job.each(message!("stage.looking_closely"), &parts, examine_part)? {
            picture.features.append(&mut seen.features);
            picture.learn(seen);
        }
        Ok(picture)
    }

    /// Decodes as [`Self::survey`] does, shows the frames to the model, and leaves the survey in the cache.
    pub(crate) fn survey_and_see(&self, media: &Media, vision: &Vision, job: &Job) -> Result<FrameEmbeddings> {
        if media.is_photo() {
            let mut embedder = FrameEmbedder::new(vision, Pace::SURVEY);
            let mut frames = Frames::to_measure(media, 0..1, frames::measured_format(media.picture()?), job)?;
            let frame = frames.next_frame()?;
            embedder.add(0.0, frame, &FrameMetrics::of(frame), job)?;
            embedder.finish(job)
        } else if is_large(media)? {
            self.survey_and_see_large(media, vision, job)
        } else {
            self.examine_and_see(media, Span::new(0.0, media.duration), vision, Pace::SURVEY, job)
        }
    }

    /// Decodes as [`Self::examine`] does, shows the frames to the model, and leaves what was examined in the cache.
    pub(crate) fn examine_and_see(
        &self,
        media: &Media,
        span: Span,
        vision: &Vision,
        pace: Pace,
        job: &Job,
    ) -> Result<FrameEmbeddings> {
        let see_part = |&(part, context): &(Span, f64), job: &Job| {
            let mut embedder = FrameEmbedder::new(vision, pace);
            let picture = examine(media, part, context, Some(&mut embedder), job)?;
            self.cache.put(CACHE_KIND, &(&media.input.digest, part, context), &picture)?;
            embedder.finish(job)
        };
        Ok(FrameEmbeddings::joined(job.each(message!("stage.looking"), &parts_of(span), see_part)?))
    }

    /// The shot changes and flaws of the whole video. It skips what a [survey](Self::survey) shows to be steady, so
    /// what goes into an edit is given to [`Self::examine`] instead.
    pub fn shots(&self, media: &Media, job: &Job) -> Result<Picture> {
        let whole = Span::new(0.0, media.duration);
        if !is_large(media)? || !self.has_frequent_key_frames(media, job)? {
            return self.examine(media, &[whole], job);
        }
        let Survey { picture, between_alike } = self.survey_large(media, job)?;
        let steady = steady::stretches(&between_alike, &steady::packets(media, "%", job)?);
        let mut found = self.examine(media, &whole.without(steady.iter().copied()), job)?;
        for passed_over in steady {
            let within = |flawed: &Flawed| Some(Flawed { span: flawed.span.intersection(passed_over)?, ..*flawed });
            found.learn(Picture { flaws: picture.flaws.iter().filter_map(within).collect(), ..Picture::default() });
        }
        Ok(found)
    }
}

/// How many seconds of this video are cheap to examine.
pub(crate) fn cheap_seconds(media: &Media) -> Result<f64> {
    let video = media.picture()?;
    Ok(CHEAP_PIXELS / (f64::from(video.width) * f64::from(video.height) * video.rate.per_second()))
}

fn is_large(media: &Media) -> Result<bool> {
    Ok(!media.is_photo() && media.duration > cheap_seconds(media)?)
}

/// Each part comes with the seconds of context that it needs.
fn parts_of(span: Span) -> Vec<(Span, f64)> {
    let count = (span.length() / PART_SECONDS).ceil();
    let first = Span::new(0.0, span.length() / count);
    let context = if count > 1.0 { shots::CONTEXT_SECONDS } else { 0.1 };
    (0..count as u32).map(|index| (first.shifted(span.start + f64::from(index) * first.length()), context)).collect()
}

/// Decodes `context` seconds more on each side, so that changes at the edges of `span` are found too.
fn examine(
    media: &Media,
    span: Span,
    context: f64,
    mut embedder: Option<&mut FrameEmbedder<'_>>,
    job: &Job,
) -> Result<Picture> {
    let format = frames::measured_format(media.picture()?);
    let rate = format.rate;
    let first = rate.frame_at((span.start - context).clamp(0.0, media.duration));
    let end = rate.frame_at((span.end + context).min(media.duration)).max(first + 1);
    let mut frames = Frames::to_measure(media, first..end, format, job)?;
    let (mut measured, mut camera) = (Vec::new(), shake::ShakeTracker::default());
    let (mut motion, mut compared) = (Vec::new(), None::<(f64, Pyramid)>);
    for index in 0..end - first {
        let (frame, at) = (frames.next_frame()?, rate.time_of(first + index));
        let metrics = FrameMetrics::of(frame);
        if let Some(embedder) = embedder.as_mut().filter(|_| span.contains(at + 1e-6)) {
            embedder.add(at, frame, &metrics, job)?;
        }
        measured.push(metrics);
        camera.add(frame);
        if index % rate.frame_at(MOTION_SECONDS).max(1) == 0 {
            let now = Pyramid::of(frame);
            motion.extend(compared.map(|(then, earlier)| earlier.motion_to(&now, Span::new(then, at))));
            compared = Some((at, now));
        }
        job.report(message!("stage.looking_closely"), index as f64, (end - first) as f64);
    }
    let (start, frame_seconds) = (rate.time_of(first), rate.time_of(1));
    let time_of = |index: usize| rate.time_of(first + index as i64);
    let each_second = measured.iter().enumerate().step_by((rate.per_second().round() as usize).max(1));
    let mut features =
        measure::frame_features(&each_second.map(|(index, frame)| (time_of(index), frame)).collect::<Vec<_>>());
    features.retain(|features| span.contains(features.at));
    let changes = shots::changes(&measured, rate.per_second()).into_iter();
    let changes: Vec<_> = changes.map(|(index, transition)| ShotChange { at: time_of(index), transition }).collect();
    let is_cut = |own: Span| changes.iter().any(|change| own.shifted(1e-6).contains(change.at));
    motion.retain(|motion| span.contains(motion.span.middle()) && !is_cut(motion.span));
    let with_margin = |damage: Span| Span::new(damage.start - rate.time_of(FRAMES_BEFORE_DAMAGE), damage.end);
    let examined = Span::new(start, rate.time_of(end));
    let damage = frames.damage().into_iter().filter_map(|damage| with_margin(damage).intersection(examined));
    let damage = damage.map(|span| Flawed { flaw: Flaw::Damaged, span }).collect();
    let flaws =
        [measure::flaws_in(&measured, start, frame_seconds), camera.flaws(start, frame_seconds), damage].concat();
    Ok(Picture {
        features,
        flaws: Flawed::merged(flaws),
        changes: changes.into_iter().filter(|change| span.contains(change.at)).collect(),
        examined: vec![span],
        motion,
        rough_motion: Vec::new(),
    })
}
