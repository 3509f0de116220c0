//! Watches for faces, motion and cuts. It works, and caches, in fixed blocks, so a changed edit reuses most of them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;
use std::sync::{Arc, mpsc};

use clipwright_messages::message;
use clipwright_timeline::camera::{Detection, Watched};
use clipwright_timeline::{Format, Rate, Span};

use super::faces::{self, Finder};
use super::measure::Measured;
use super::plane::{Patch, Plane};
use super::{Frames, frames, motion, shots};
use crate::{Error, Job, Media, MediaEngine, Result};

const CACHED: &str = "watch2";
/// Pixels on the longer side. Faces are found from a sixteenth of it, and in a quick search from an eighth.
const PIXELS: usize = 640;
const QUICK_PIXELS: usize = 320;
const LOOKS_A_BLOCK: i64 = 10;
/// The whole picture is searched once in so many looks. In the others, only the places of known faces are.
const LOOKS_A_SEARCH: usize = 5;
/// Seconds on either side of a block that are needed to tell a cut at its edge.
const CONTEXT_SECONDS: f64 = 0.2;

/// How a video's frames divide into looks and blocks.
#[derive(Debug, Clone, Copy)]
struct Grid {
    rate: Rate,
    frames: i64,
    /// Frames from one look to the next, and to the neighbours with which a look is compared.
    look: i64,
    neighbour: i64,
    context: i64,
}

/// A block's frames and their context.
struct Strip {
    block: i64,
    first: i64,
    measured: Vec<Measured>,
    /// Only looks and their neighbours have one.
    pictures: Vec<Option<Arc<Plane>>>,
}

impl MediaEngine {
    /// Covers at least `spans`. Cuts fall on frames of `rate`.
    pub fn watch(&self, media: &Media, spans: &[Span], rate: Rate, job: &Job) -> Result<Watched> {
        // A photo is looked at once, and not through its zoom.
        let grid = Grid::new(rate, if media.is_photo() { 0.0 } else { media.picture()?.end });
        let key = |block: i64| (&media.input.digest, rate, block);
        let wanted: BTreeSet<_> =
            spans.iter().flat_map(|span| grid.block_at(span.start + 1e-6)..=grid.block_at(span.end - 1e-6)).collect();
        let mut blocks: BTreeMap<i64, Watched> =
            wanted.iter().filter_map(|block| Some((*block, self.cache.get(CACHED, &key(*block))?))).collect();
        let missing: Vec<_> = wanted.into_iter().filter(|block| !blocks.contains_key(block)).collect();
        if !missing.is_empty() {
            let (sender, strips) = mpsc::sync_channel::<Strip>(1);
            let look = |job: &Job| {
                let mut finder = Finder::new()?;
                for (done, strip) in strips.into_iter().enumerate() {
                    let watched = strip.watch(grid, &mut finder);
                    self.cache.put(CACHED, &key(strip.block), &watched)?;
                    blocks.insert(strip.block, watched);
                    job.report(message!("stage.looking_for_subject"), (done + 1) as f64, missing.len() as f64);
                }
                Ok(())
            };
            job.join(look, |job| decode(media, &missing, grid, sender, job))?;
        }
        let mut all = Watched::default();
        for Watched { detections, cuts } in blocks.into_values() {
            all.detections.extend(detections);
            all.cuts.extend(cuts);
        }
        Ok(all)
    }
}

/// Blocks that follow one another share a decoder.
fn decode(media: &Media, blocks: &[i64], grid: Grid, strips: mpsc::SyncSender<Strip>, job: &Job) -> Result<()> {
    let format = Format { rate: grid.rate, ..frames::scaled_format(media.picture()?, PIXELS as u32) };
    for run in blocks.chunk_by(|earlier, later| earlier + 1 == *later) {
        let mut next = grid.with_context(run[0]).start;
        let mut frames = Frames::to_measure(media, next..grid.with_context(run[run.len() - 1]).end, format, job)?;
        let mut recent = VecDeque::new();
        for &block in run {
            let needed = grid.with_context(block);
            for number in next..needed.end {
                let frame = frames.next_frame()?;
                let picture = (number % grid.neighbour == 0).then(|| Arc::new(Plane::of(frame)));
                recent.push_back((Measured::roughly(frame), picture));
            }
            next = needed.end;
            recent.drain(..recent.len() - (needed.end - needed.start) as usize);
            let (measured, pictures) = recent.iter().cloned().unzip();
            strips.send(Strip { block, first: needed.start, measured, pictures }).map_err(|_| Error::Cancelled)?;
        }
    }
    Ok(())
}

impl Grid {
    fn new(rate: Rate, seconds: f64) -> Self {
        let half = rate.frame_at(Detection::STEP / 2.0);
        let (look, neighbour) = ((2 * half).max(1), half.max(1));
        let context = rate.frame_at(CONTEXT_SECONDS).max(neighbour);
        Self { rate, frames: rate.frame_at(seconds).max(1), look, neighbour, context }
    }

    fn block_at(self, time: f64) -> i64 {
        ((time * self.rate.per_second()) as i64).clamp(0, self.frames - 1) / (self.look * LOOKS_A_BLOCK)
    }

    fn frames_of(self, block: i64) -> Range<i64> {
        block * self.look * LOOKS_A_BLOCK..((block + 1) * self.look * LOOKS_A_BLOCK).min(self.frames)
    }

    fn with_context(self, block: i64) -> Range<i64> {
        let own = self.frames_of(block);
        (own.start - self.context).max(0)..(own.end + self.context).min(self.frames)
    }
}

impl Strip {
    fn watch(&self, grid: Grid, finder: &mut Finder) -> Watched {
        let changes = shots::changes(&self.measured, grid.rate.per_second());
        let cuts: Vec<_> = changes.into_iter().map(|(index, _)| self.first + index as i64).collect();
        let shot_of = |frame: i64| cuts.partition_point(|cut| *cut <= frame);
        let picture = |frame: i64| self.pictures.get(usize::try_from(frame - self.first).ok()?)?.as_deref();
        let own = grid.frames_of(self.block);
        let looks: Vec<_> =
            own.clone().step_by(grid.look as usize).filter_map(|frame| Some((frame, picture(frame)?))).collect();
        let mut detections = Vec::new();
        for shot in looks.chunk_by(|earlier, later| shot_of(earlier.0) == shot_of(later.0)) {
            let found = find_faces(&shot.iter().map(|(_, picture)| *picture).collect::<Vec<_>>(), finder);
            for (&(frame, now), found) in shot.iter().zip(found) {
                let [before, after] = [frame - grid.neighbour, frame + grid.neighbour]
                    .map(|other| picture(other).filter(|_| shot_of(other) == shot_of(frame)));
                let neighbours: Vec<_> = before.into_iter().chain(after).collect();
                detections.push(Detection {
                    at: grid.rate.time_of(frame),
                    faces: found.into_iter().map(|face| faces::describe(face, now, &neighbours)).collect(),
                    motion: motion::between(before.unwrap_or(now), after.unwrap_or(now)),
                });
            }
        }
        let cuts = cuts.iter().filter(|cut| own.contains(cut)).map(|cut| grid.rate.time_of(*cut)).collect();
        Watched { detections, cuts }
    }
}

/// The faces in each of these looks at one shot: searched for in a few, and followed from there both ways.
fn find_faces(looks: &[&Plane], finder: &mut Finder) -> Vec<Vec<Patch>> {
    let (mut found, mut last) = (vec![Vec::new(); looks.len()], Vec::<Patch>::new());
    let first_search = (looks.len() - 1).min(LOOKS_A_SEARCH / 2);
    for (index, look) in looks.iter().enumerate().skip(first_search) {
        let known = &mut found[index];
        last.iter().filter_map(|face| finder.near(look, *face)).for_each(|face| faces::add(known, face));
        if (index - first_search).is_multiple_of(LOOKS_A_SEARCH) {
            finder.add_all(look, if index == first_search { PIXELS } else { QUICK_PIXELS }, known);
        }
        // A face that was missed once is looked for again where it was.
        let mut next = known.clone();
        last.into_iter().for_each(|face| faces::add(&mut next, face));
        last = next;
    }
    for index in (0..looks.len() - 1).rev() {
        for later in found[index + 1].clone() {
            if !found[index].iter().any(|face| face.holds(later)) {
                finder.near(looks[index], later).into_iter().for_each(|face| faces::add(&mut found[index], face));
            }
        }
    }
    found
}
