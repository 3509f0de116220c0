//! Composites the plan's layers, and feeds the frames to one encoder, which draws the image and the text over them.
//!
//! Every frame is counted, so the picture cannot drift from the sound.

use std::collections::BTreeMap;
use std::sync::mpsc;

use clipwright_messages::message;
use clipwright_timeline::Format;
use clipwright_timeline::plan::{LayerContent, RenderPlan, Segment};

use super::decoders::Decoders;
use super::{Damage, Render, encoder, verify};
use crate::picture::{Frame, Thumbnail};
use crate::{Job, Result};

/// What the encoder was given, to check the result against.
pub(super) struct EncodedPicture {
    pub(super) format: Format,
    /// The stretches that are checked: the first frame of each, and its frames without text or marks.
    pub(super) samples: Vec<(i64, Vec<Thumbnail>)>,
    /// The subtitle renderer's complaints about characters that it could not draw.
    pub(super) missing_glyphs: Vec<String>,
    pub(super) damage: Vec<Damage>,
}

pub(super) struct Compositor {
    /// The frame of each solid layer, by its luma.
    solids: BTreeMap<u8, Frame>,
    canvas: Frame,
}

impl EncodedPicture {
    /// A copied picture has been checked before, so nothing is kept of it.
    pub(super) fn copied(format: Format) -> Self {
        Self { format, samples: Vec::new(), missing_glyphs: Vec::new(), damage: Vec::new() }
    }
}

pub(super) fn encode(render: Render<'_>, job: &Job) -> Result<EncodedPicture> {
    let (plan, format) = (render.plan, render.target.sized(render.plan.format));
    let (mut decoders, mut compositor) = (Decoders::new(render, format, job)?, Compositor::new(plan, format));
    let (complaints, missing_glyphs) = mpsc::channel();
    let mut encoder = encoder::picture(render, format, job)?.start_reading_log(job, move |line| {
        line.contains("failed to find any fallback") && complaints.send(line.to_owned()).is_ok()
    })?;
    let stretches = verify::stretches(plan);
    let mut samples: Vec<_> = stretches.iter().map(|frames| (frames.start, Vec::new())).collect();
    for segment in &plan.segments {
        for number in segment.frames.clone() {
            decoders.advance_to(number)?;
            let frame = compositor.composite(segment, number, &decoders);
            if let Some(index) = stretches.iter().position(|frames| frames.contains(&number)) {
                samples[index].1.push(Thumbnail::of(frame));
            }
            job.report(message!("stage.rendering"), (number + 1) as f64, plan.frames as f64);
            encoder.feed(&frame.bytes)?;
        }
    }
    let damage = decoders.finish();
    encoder.finish()?;
    Ok(EncodedPicture { format, samples, missing_glyphs: missing_glyphs.try_iter().collect(), damage })
}

impl Compositor {
    pub(super) fn new(plan: &RenderPlan, Format { width, height, .. }: Format) -> Self {
        let mut solids = BTreeMap::new();
        for layer in plan.segments.iter().flat_map(|segment| &segment.layers) {
            if let LayerContent::Solid { luma } = layer.content {
                solids.entry(luma).or_insert_with(|| Frame::plain(width, height, luma));
            }
        }
        Self { solids, canvas: Frame::new(width, height) }
    }

    /// A frame with one layer is that layer's own, and is not copied.
    pub(super) fn composite<'a>(&'a mut self, segment: &Segment, frame: i64, decoders: &'a Decoders<'_>) -> &'a Frame {
        let Self { solids, canvas } = self;
        let solids = &*solids;
        let layers = segment.layers.iter().filter_map(|layer| {
            let picture = match &layer.content {
                LayerContent::Footage(footage) => decoders.picture_of(footage),
                LayerContent::Solid { luma } => &solids[luma],
                LayerContent::Image { .. } => return None,
            };
            Some((picture, layer.opacity.at(frame, &segment.frames)))
        });
        let mut layers = layers.peekable();
        let (bottom, _) = layers.next().expect("a segment has an opaque layer");
        if layers.peek().is_none() {
            return bottom;
        }
        canvas.bytes.copy_from_slice(&bottom.bytes);
        layers.for_each(|(picture, opacity)| blend(canvas, picture, opacity));
        canvas
    }
}

fn blend(canvas: &mut Frame, layer: &Frame, opacity: f64) {
    let weight = (opacity * 256.0).round() as u16;
    for (under, over) in canvas.bytes.iter_mut().zip(&layer.bytes) {
        *under = ((u16::from(*under) * (256 - weight) + u16::from(*over) * weight + 128) >> 8) as u8;
    }
}
