//! A cheap analysis of all of a large video, at about a frame a second.

use std::sync::atomic::{AtomicU32, Ordering};

use clipwright_messages::message;
use clipwright_timeline::{Picture, Span};
use serde::{Deserialize, Serialize};

use super::frames::{self, Skip};
use super::measure::{self, FrameMetrics};
use super::shake::Projections;
use super::steady;
use crate::{Job, Media, MediaEngine, Result};

/// Key frames that lie further apart than this miss too much.
const WIDEST_KEY_FRAME_GAP: f64 = 2.6;

#[derive(Serialize, Deserialize)]
pub(super) struct Survey {
    pub(super) picture: Picture,
    /// The gaps between key frames that show the same.
    pub(super) between_alike: Vec<Span>,
}

impl MediaEngine {
    pub(super) fn survey_large(&self, media: &Media, job: &Job) -> Result<Survey> {
        self.cache.get_or_compute("survey4", &media.input.digest, || {
            match self.has_frequent_key_frames(media, job)? {
                true => survey(media, Skip::AllButKeyFrames, job),
                false => survey(media, Skip::UnreferencedFrames, job),
            }
        })
    }

    pub(super) fn has_frequent_key_frames(&self, media: &Media, job: &Job) -> Result<bool> {
        self.cache.get_or_compute("keyed1", &media.input.digest, || {
            let keys = steady::packets(media, "%+60", job)?.iter().filter(|packet| packet.is_key).count();
            Ok(keys as f64 * WIDEST_KEY_FRAME_GAP >= media.duration.min(60.0))
        })
    }
}

/// A decoder that skips frames keeps only one core busy, so each core takes a part of the file.
fn survey(media: &Media, skip: Skip, job: &Job) -> Result<Survey> {
    let parts = std::thread::available_parallelism().map_or(1, usize::from).min(8) as u32;
    let (length, seen) = (media.duration / f64::from(parts), AtomicU32::new(0));
    let sample = |part: u32| {
        let mut measured = Vec::new();
        let times =
            frames::sample(media, Span::new(0.0, length).shifted(f64::from(part) * length), skip, job, |frame| {
                measured.push((FrameMetrics::of(frame), Projections::of(frame)));
                job.report(message!("stage.looking"), f64::from(seen.fetch_add(1, Ordering::Relaxed)), media.duration);
            })?;
        Ok(times.into_iter().zip(measured).collect::<Vec<_>>())
    };
    let parts: Result<Vec<_>> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..parts).map(|part| scope.spawn(move || sample(part))).collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    let parts = parts?;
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
    let picture = Picture { features: measure::frame_features(&samples), flaws, ..Picture::default() };
    Ok(Survey { picture, between_alike })
}
