//! A cheap analysis of all of a large video, at about a frame a second.

use std::sync::atomic::{AtomicU32, Ordering};

use clipwright_inference::vision::Vision;
use clipwright_messages::message;
use clipwright_timeline::{Picture, Span};
use serde::{Deserialize, Serialize};

use super::flow::Pyramid;
use super::frames::{self, Skip};
use super::measure::{self, FrameMetrics};
use super::shake::Projections;
use super::steady;
use crate::sight::{FrameEmbedder, FrameEmbeddings, Pace};
use crate::{Job, Media, MediaEngine, Result};

/// Key frames that lie further apart than this miss too much.
const WIDEST_KEY_FRAME_GAP: f64 = 2.6;
const CACHE_KIND: &str = "survey5";

#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    pub(super) picture: Picture,
    /// The gaps between key frames that show the same.
    pub(super) between_alike: Vec<Span>,
}

impl MediaEngine {
    pub(super) fn survey_large(&self, media: &Media, job: &Job) -> Result<Survey> {
        let compute = || Ok(survey(media, self.skip_for(media, job)?, None, job)?.0);
        self.cache.get_or_compute(CACHE_KIND, &media.input.digest, compute)
    }

    pub(super) fn survey_and_see_large(&self, media: &Media, vision: &Vision, job: &Job) -> Result<FrameEmbeddings> {
        let (survey, sight) = survey(media, self.skip_for(media, job)?, Some(vision), job)?;
        self.cache.put(CACHE_KIND, &media.input.digest, &survey).map(|()| sight)
    }

    fn skip_for(&self, media: &Media, job: &Job) -> Result<Skip> {
        Ok(if self.has_frequent_key_frames(media, job)? { Skip::AllButKeyFrames } else { Skip::UnreferencedFrames })
    }

    pub(super) fn has_frequent_key_frames(&self, media: &Media, job: &Job) -> Result<bool> {
        self.cache.get_or_compute("keyed1", &media.input.digest, || {
            let keys = steady::packets(media, "%+60", job)?.iter().filter(|packet| packet.is_key).count();
            Ok(keys as f64 * WIDEST_KEY_FRAME_GAP >= media.duration.min(60.0))
        })
    }
}

/// A decoder that skips frames keeps only one core busy, so each core takes a part of the file.
fn survey(media: &Media, skip: Skip, vision: Option<&Vision>, job: &Job) -> Result<(Survey, FrameEmbeddings)> {
    let parts = clipwright_jobs::cores() as u32;
    let (length, seen) = (media.duration / f64::from(parts), AtomicU32::new(0));
    let sample = |part: u32| {
        let (mut measured, mut motion, mut compared) = (Vec::new(), Vec::new(), None::<(f64, Pyramid)>);
        let mut embedder = vision.map(|vision| FrameEmbedder::new(vision, Pace::SURVEY_OF_LARGE));
        frames::sample(media, Span::new(0.0, length).shifted(f64::from(part) * length), skip, job, |at, frame| {
            let (metrics, now) = (FrameMetrics::of(frame), Pyramid::of(frame));
            embedder.iter_mut().try_for_each(|embedder| embedder.add(at, frame, &metrics, job))?;
            measured.push((at, (metrics, Projections::of(frame))));
            motion.extend(compared.take().map(|(then, earlier)| earlier.motion_to(&now, Span::new(then, at))));
            compared = Some((at, now));
            job.report(message!("stage.looking"), f64::from(seen.fetch_add(1, Ordering::Relaxed)), media.duration);
            Ok(())
        })?;
        Ok((measured, motion, embedder.map(|embedder| embedder.finish(job)).transpose()?))
    };
    let parts: Result<Vec<_>> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..parts).map(|part| scope.spawn(move || sample(part))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let (parts, motion, sights): (Vec<_>, Vec<_>, Vec<_>) = parts?.into_iter().collect();
    let mut all: Vec<_> = parts.iter().flatten().collect();
    // Two frames that meet across parts would look like a frozen second.
    all.dedup_by(|later, earlier| later.0 - earlier.0 < 0.85);
    let (samples, projections): (Vec<_>, Vec<_>) =
        all.into_iter().map(|(at, (measured, projection))| ((*at, measured), projection)).unzip();
    let flaws = measure::flaws_between(&samples, Span::new(0.0, media.duration));
    let between_alike = match skip {
        Skip::AllButKeyFrames => steady::between_alike(&samples, &projections),
        Skip::UnreferencedFrames => Vec::new(),
    };
    let (features, rough_motion) = (measure::frame_features(&samples), motion.concat());
    let picture = Picture { features, flaws, rough_motion, ..Picture::default() };
    Ok((Survey { picture, between_alike }, FrameEmbeddings::joined(sights.into_iter().flatten())))
}
