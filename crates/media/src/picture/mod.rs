//! What a recording looks like: cheaply for all of it, and closely where it matters.

mod black;
mod colour;
mod conform;
mod faces;
mod fitting;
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

use clipwright_messages::message;
use clipwright_timeline::{Flaw, Flawed, Picture, ShotChange, Span};

use crate::{Job, Media, MediaEngine, Result};
pub use black::write_black_photo;
pub(crate) use fitting::Fitting;
pub(crate) use frames::{DecodeRequest, Frame, Frames};
use measure::FrameMetrics;
pub use sheet::contact_sheet;
use survey::Survey;
pub(crate) use thumbnail::Thumbnail;

/// A video with no more pixels than 30 s of 1080p at 30 frames a second has every frame looked at.
const CHEAP_PIXELS: f64 = 1920.0 * 1080.0 * 900.0;
/// A long span is examined, and cached, in parts of this length, which bounds memory.
const PART_SECONDS: f64 = 120.0;
/// A decoder reports a corrupt frame up to this many frames early, so a clip that ended nearer would count as damaged.
const FRAMES_BEFORE_DAMAGE: i64 = 10;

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
        let parts_of = |span: &Span| {
            let (count, start) = ((span.length() / PART_SECONDS).ceil(), span.start);
            let first = Span::new(0.0, span.length() / count);
            let context = if count > 1.0 { shots::CONTEXT_SECONDS } else { 0.1 };
            (0..count as u32).map(move |index| (first.shifted(start + f64::from(index) * first.length()), context))
        };
        let parts: Vec<_> = spans.iter().flat_map(parts_of).collect();
        let examine_part = |&(part, context): &(Span, f64), job: &Job| {
            let key = (&media.input.digest, part, context);
            self.cache.get_or_compute("examine2", &key, || examine(media, part, context, job))
        };
        let mut picture = Picture::default();
        for mut seen in job.each(message!("stage.looking_closely"), &parts, examine_part)? {
            picture.features.append(&mut seen.features);
            picture.learn(seen);
        }
        Ok(picture)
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

fn is_large(media: &Media) -> Result<bool> {
    let video = media.picture()?;
    let pixels = f64::from(video.width) * f64::from(video.height) * video.rate.per_second() * media.duration;
    Ok(!media.is_photo() && pixels > CHEAP_PIXELS)
}

/// Decodes `context` seconds more on each side, so that changes at the edges of `span` are found too.
fn examine(media: &Media, span: Span, context: f64, job: &Job) -> Result<Picture> {
    let format = frames::measured_format(media.picture()?);
    let rate = format.rate;
    let first = rate.frame_at((span.start - context).clamp(0.0, media.duration));
    let end = rate.frame_at((span.end + context).min(media.duration)).max(first + 1);
    let mut frames = Frames::to_measure(media, first..end, format, job)?;
    let (mut measured, mut camera) = (Vec::new(), shake::ShakeTracker::default());
    for index in 0..end - first {
        let frame = frames.next_frame()?;
        measured.push(FrameMetrics::of(frame));
        camera.add(frame);
        job.report(message!("stage.looking_closely"), index as f64, (end - first) as f64);
    }
    let (start, frame_seconds) = (rate.time_of(first), rate.time_of(1));
    let time_of = |index: usize| rate.time_of(first + index as i64);
    let each_second = measured.iter().enumerate().step_by((rate.per_second().round() as usize).max(1));
    let mut features =
        measure::frame_features(&each_second.map(|(index, frame)| (time_of(index), frame)).collect::<Vec<_>>());
    features.retain(|features| span.contains(features.at));
    let changes = shots::changes(&measured, rate.per_second()).into_iter();
    let changes = changes.map(|(index, transition)| ShotChange { at: time_of(index), transition });
    let with_margin = |damage: Span| Span::new(damage.start - rate.time_of(FRAMES_BEFORE_DAMAGE), damage.end);
    let examined = Span::new(start, rate.time_of(end));
    let damage = frames.damage().into_iter().filter_map(|damage| with_margin(damage).intersection(examined));
    let damage = damage.map(|span| Flawed { flaw: Flaw::Damaged, span }).collect();
    let flaws =
        [measure::flaws_in(&measured, start, frame_seconds), camera.flaws(start, frame_seconds), damage].concat();
    Ok(Picture {
        features,
        flaws: Flawed::merged(flaws),
        changes: changes.filter(|change| span.contains(change.at)).collect(),
        examined: vec![span],
    })
}
