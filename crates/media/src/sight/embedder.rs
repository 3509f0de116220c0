//! Gives the model those of a decoder's frames that show something new.

use clipwright_inference::vision::{IMAGE_PATCH, Images, Vision};

use super::FrameEmbeddings;
use crate::picture::{Frame, FrameMetrics};
use crate::{Job, Result};

/// The size that the model was trained on. At 160 pixels it finds a tenth fewer photos by their captions.
const SIDE: usize = 14 * IMAGE_PATCH;
/// [`FrameMetrics::difference`] from which a frame shows another picture, and from which it has changed at all.
const NEW_PICTURE: f64 = 0.6;
const CHANGED: f64 = 0.12;
/// A cell of the thumbnail that changes by so many levels has something small moving in it.
const CHANGED_LEVELS: u8 = 24;

/// The seconds that must pass before the model is given a frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pace {
    new_picture: f64,
    changed: f64,
    unchanged: f64,
}

impl Pace {
    pub(crate) const SURVEY_OF_LARGE: Self = Self { new_picture: 0.9, changed: 3.9, unchanged: 7.9 };
    pub(crate) const SURVEY: Self = Self { new_picture: 0.9, changed: 1.9, unchanged: 3.9 };
    pub(crate) const CLOSE: Self = Self { new_picture: 0.38, changed: 0.38, unchanged: 1.9 };
}

pub(crate) struct FrameEmbedder<'a> {
    vision: &'a Vision,
    pace: Pace,
    /// The last frame that the model was given.
    last: Option<(f64, FrameMetrics)>,
    pending: Vec<u8>,
    given: usize,
    sight: FrameEmbeddings,
}

impl<'a> FrameEmbedder<'a> {
    pub(crate) fn new(vision: &'a Vision, pace: Pace) -> Self {
        Self { vision, pace, last: None, pending: Vec::new(), given: 0, sight: FrameEmbeddings::default() }
    }

    /// Frames come in order, at any rate. One that is too like the last one shares that one's embedding.
    pub(crate) fn add(&mut self, at: f64, frame: &Frame, metrics: &FrameMetrics, job: &Job) -> Result<()> {
        if self.sight.frames.last().is_some_and(|(last, _)| at - last < self.pace.new_picture) {
            return Ok(());
        }
        if self.last.as_ref().is_none_or(|(then, last)| at - then >= self.wait_for(last, metrics)) {
            self.last = Some((at, metrics.clone()));
            self.pending.append(&mut frame.rgb(SIDE, SIDE));
            self.given += 1;
        }
        self.sight.frames.push((at, self.given - 1));
        if self.given - self.sight.embeddings.len() >= 2 * clipwright_jobs::cores() {
            self.embed_pending(job)
        } else {
            Ok(())
        }
    }

    pub(crate) fn finish(mut self, job: &Job) -> Result<FrameEmbeddings> {
        self.embed_pending(job).map(|()| self.sight)
    }

    fn wait_for(&self, last: &FrameMetrics, now: &FrameMetrics) -> f64 {
        let difference = last.difference(now);
        if last.flaw().is_some() && now.flaw().is_some() {
            self.pace.unchanged
        } else if difference >= NEW_PICTURE {
            self.pace.new_picture
        } else if difference >= CHANGED || last.thumbnail.largest_change(&now.thumbnail) >= CHANGED_LEVELS {
            self.pace.changed
        } else {
            self.pace.unchanged
        }
    }

    fn embed_pending(&mut self, job: &Job) -> Result<()> {
        if !self.pending.is_empty() {
            let images = Images { width: SIDE, height: SIDE, rgb: std::mem::take(&mut self.pending) };
            self.sight.embeddings.append(&mut self.vision.embed_images(images, job)?);
        }
        Ok(())
    }
}
