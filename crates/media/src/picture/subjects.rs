//! Detects faces, motion, other subjects and cuts. It works, and caches, in fixed blocks, so a changed edit reuses most of them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::{Arc, mpsc};

use clipwright_inference::vision::Network;
use clipwright_messages::message;
use clipwright_timeline::camera::{Detection, SubjectDetections};
use clipwright_timeline::{Format, Rate, Span};

use super::faces::{self, FaceDetector};
use super::measure::FrameMetrics;
use super::plane::{Patch, Plane};
use super::{Frame, Frames, frames, motion, shots};
use crate::sight::saliency;
use crate::{Error, Job, Media, MediaEngine, Result};

const CACHE_KIND: &str = "watch3";
/// The pixels on a frame's longer side. Faces are found from a sixteenth of it, and in a quick search from an eighth.
const PIXELS: usize = 640;
const QUICK_PIXELS: usize = 320;
const SAMPLES_PER_BLOCK: i64 = 10;
/// The whole picture is searched once in so many samples. In the others, only the places of known faces are.
const SAMPLES_PER_SEARCH: usize = 5;
/// Where no face of this share of the picture's height shows, a model looks for the subject in one of so many samples.
const PLAIN_FACE: f64 = 0.12;
const SAMPLES_PER_SALIENCY: i64 = 2;
/// Seconds on either side of a block that are needed to tell a cut at its edge.
const CONTEXT_SECONDS: f64 = 0.2;

/// How a video's frames divide into samples and blocks.
#[derive(Debug, Clone, Copy)]
struct SamplingGrid {
    rate: Rate,
    frames: i64,
    /// The frames from one sample to the next, and to the neighbours with which a sample is compared.
    interval: i64,
    neighbour: i64,
    context: i64,
}

/// A block's frames and their context.
struct FrameBlock {
    block: i64,
    first: i64,
    measured: Vec<FrameMetrics>,
    /// Only sampled frames and their neighbours have a picture.
    pictures: Vec<Option<Arc<Plane>>>,
    /// The frames in which a model may look for the subject, each with its number.
    in_colour: Vec<(i64, Frame)>,
}

impl MediaEngine {
    /// The detections cover at least `spans`. Cuts fall on frames of `rate`.
    pub fn detect_subjects(&self, media: &Media, spans: &[Span], rate: Rate, job: &Job) -> Result<SubjectDetections> {
        // A photo is looked at once, and not through its zoom.
        let grid = SamplingGrid::new(rate, if media.is_photo() { 0.0 } else { media.picture()?.end });
        let key = |block: i64| (&media.input.digest, rate, block, self.vision.is_some());
        let wanted: BTreeSet<_> =
            spans.iter().flat_map(|span| grid.block_at(span.start + 1e-6)..=grid.block_at(span.end - 1e-6)).collect();
        let mut blocks: BTreeMap<i64, SubjectDetections> =
            wanted.iter().filter_map(|block| Some((*block, self.cache.get(CACHE_KIND, &key(*block))?))).collect();
        let missing: Vec<_> = wanted.into_iter().filter(|block| !blocks.contains_key(block)).collect();
        if !missing.is_empty() {
            let (sender, frame_blocks) = mpsc::sync_channel::<FrameBlock>(1);
            let detect = |job: &Job| {
                let mut detector = FaceDetector::new()?;
                for (done, frame_block) in frame_blocks.into_iter().enumerate() {
                    let mut watched = frame_block.detect(grid, &mut detector);
                    // What lacks the model's part is not kept, or it would outlast the model's absence.
                    if self.add_saliency(&mut watched, &frame_block, rate, job)? {
                        self.cache.put(CACHE_KIND, &key(frame_block.block), &watched)?;
                    }
                    blocks.insert(frame_block.block, watched);
                    job.report(message!("stage.looking_for_subject"), (done + 1) as f64, missing.len() as f64);
                }
                Ok(())
            };
            job.join(detect, |job| decode(media, &missing, grid, sender, job))?;
        }
        let mut all = SubjectDetections::default();
        for SubjectDetections { detections, cuts } in blocks.into_values() {
            all.detections.extend(detections);
            all.cuts.extend(cuts);
        }
        Ok(all)
    }

    /// False if the model is wanted and cannot be had.
    fn add_saliency(&self, watched: &mut SubjectDetections, block: &FrameBlock, rate: Rate, job: &Job) -> Result<bool> {
        let faceless =
            watched.detections.iter_mut().filter(|it| it.faces.iter().all(|it| it.region.height < PLAIN_FACE));
        let frame_of = |at: f64| block.in_colour.iter().find(|(number, _)| *number == rate.frame_at(at));
        let (frames, detections): (Vec<_>, Vec<_>) = faceless.filter_map(|it| Some((&frame_of(it.at)?.1, it))).unzip();
        if frames.is_empty() || self.vision.is_none() {
            return Ok(true);
        }
        let found = self.with_vision(Network::Saliency, job, |vision| saliency::of_frames(&frames, vision, job))?;
        let Ok(found) = found else { return Ok(false) };
        detections.into_iter().zip(found).for_each(|(detection, saliency)| detection.saliency = Some(saliency));
        Ok(true)
    }
}

/// Blocks that follow one another share a decoder.
fn decode(
    media: &Media,
    blocks: &[i64],
    grid: SamplingGrid,
    frame_blocks: mpsc::SyncSender<FrameBlock>,
    job: &Job,
) -> Result<()> {
    let format = Format { rate: grid.rate, ..frames::scaled_format(media.picture()?, PIXELS as u32) };
    for run in blocks.chunk_by(|earlier, later| earlier + 1 == *later) {
        let mut next = grid.with_context(run[0]).start;
        let mut frames = Frames::to_measure(media, next..grid.with_context(run[run.len() - 1]).end, format, job)?;
        let (mut recent, mut in_colour) = (VecDeque::new(), Vec::new());
        for &block in run {
            let needed = grid.with_context(block);
            for number in next..needed.end {
                let frame = frames.next_frame()?;
                let picture = (number % grid.neighbour == 0).then(|| Arc::new(Plane::of(frame)));
                in_colour
                    .extend((number % (grid.interval * SAMPLES_PER_SALIENCY) == 0).then(|| (number, frame.clone())));
                recent.push_back((FrameMetrics::roughly(frame), picture));
            }
            next = needed.end;
            recent.drain(..recent.len() - (needed.end - needed.start) as usize);
            let (measured, pictures) = recent.iter().cloned().unzip();
            let in_colour = in_colour.extract_if(.., |(number, _)| *number < grid.frames_of(block).end).collect();
            frame_blocks
                .send(FrameBlock { block, first: needed.start, measured, pictures, in_colour })
                .map_err(|_| Error::Cancelled)?;
        }
    }
    Ok(())
}

impl SamplingGrid {
    fn new(rate: Rate, seconds: f64) -> Self {
        let half = rate.frame_at(Detection::STEP / 2.0);
        let (interval, neighbour) = ((2 * half).max(1), half.max(1));
        let context = rate.frame_at(CONTEXT_SECONDS).max(neighbour);
        Self { rate, frames: rate.frame_at(seconds).max(1), interval, neighbour, context }
    }

    fn block_at(self, time: f64) -> i64 {
        ((time * self.rate.per_second()) as i64).clamp(0, self.frames - 1) / (self.interval * SAMPLES_PER_BLOCK)
    }

    fn frames_of(self, block: i64) -> Range<i64> {
        block * self.interval * SAMPLES_PER_BLOCK..((block + 1) * self.interval * SAMPLES_PER_BLOCK).min(self.frames)
    }

    fn with_context(self, block: i64) -> Range<i64> {
        let own = self.frames_of(block);
        (own.start - self.context).max(0)..(own.end + self.context).min(self.frames)
    }
}

impl FrameBlock {
    fn detect(&self, grid: SamplingGrid, detector: &mut FaceDetector) -> SubjectDetections {
        let changes = shots::changes(&self.measured, grid.rate.per_second());
        let cuts: Vec<_> = changes.into_iter().map(|(index, _)| self.first + index as i64).collect();
        let shot_of = |frame: i64| cuts.partition_point(|cut| *cut <= frame);
        let picture = |frame: i64| self.pictures.get(usize::try_from(frame - self.first).ok()?)?.as_deref();
        let own = grid.frames_of(self.block);
        let samples: Vec<_> =
            own.clone().step_by(grid.interval as usize).filter_map(|frame| Some((frame, picture(frame)?))).collect();
        let mut detections = Vec::new();
        for shot in samples.chunk_by(|earlier, later| shot_of(earlier.0) == shot_of(later.0)) {
            let found = find_faces(&shot.iter().map(|(_, picture)| *picture).collect::<Vec<_>>(), detector);
            for (&(frame, now), found) in shot.iter().zip(found) {
                let [before, after] = [frame - grid.neighbour, frame + grid.neighbour]
                    .map(|other| picture(other).filter(|_| shot_of(other) == shot_of(frame)));
                let neighbours: Vec<_> = before.into_iter().chain(after).collect();
                detections.push(Detection {
                    at: grid.rate.time_of(frame),
                    faces: found.into_iter().map(|face| faces::describe(face, now, &neighbours)).collect(),
                    motion: motion::between(before.unwrap_or(now), after.unwrap_or(now)),
                    saliency: None,
                });
            }
        }
        let cuts = cuts.iter().filter(|cut| own.contains(cut)).map(|cut| grid.rate.time_of(*cut)).collect();
        SubjectDetections { detections, cuts }
    }
}

/// The faces in each of these samples of one shot: searched for in a few, and tracked from there both ways.
fn find_faces(samples: &[&Plane], detector: &mut FaceDetector) -> Vec<Vec<Patch>> {
    let (mut found, mut last) = (vec![Vec::new(); samples.len()], Vec::<Patch>::new());
    let first_search = (samples.len() - 1).min(SAMPLES_PER_SEARCH / 2);
    for (index, sample) in samples.iter().enumerate().skip(first_search) {
        let known = &mut found[index];
        last.iter().filter_map(|face| detector.near(sample, *face)).for_each(|face| faces::add(known, face));
        if (index - first_search).is_multiple_of(SAMPLES_PER_SEARCH) {
            detector.add_all(sample, if index == first_search { PIXELS } else { QUICK_PIXELS }, known);
        }
        // A face that was missed once is looked for again where it was.
        let mut next = known.clone();
        last.into_iter().for_each(|face| faces::add(&mut next, face));
        last = next;
    }
    for index in (0..samples.len() - 1).rev() {
        for later in found[index + 1].clone() {
            if !found[index].iter().any(|face| face.holds(later)) {
                detector.near(samples[index], later).into_iter().for_each(|face| faces::add(&mut found[index], face));
            }
        }
    }
    found
}
