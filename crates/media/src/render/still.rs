//! Single frames of a sequence, as a render would show them, each with its time written beneath it.

use std::fs;
use std::path::Path;

use clipwright_messages::message;
use clipwright_timeline::plan::{Layer, LayerContent, Opacity, RenderPlan, Segment};
use clipwright_timeline::{Format, Preset, Sequence};

use super::decoders::Decoders;
use super::picture::Compositor;
use super::{Container, ExportTarget, Render, Text, encoder};
use crate::{Error, Job, MediaEngine, Result};

const LABEL_FILE: &str = "label.pgm";
/// The label's characters, each five dots wide and seven high. They need no font, which a machine may lack.
const GLYPHS: [(char, [u8; 7]); 12] = [
    ('0', [14, 17, 17, 17, 17, 17, 14]),
    ('1', [4, 12, 4, 4, 4, 4, 14]),
    ('2', [14, 17, 1, 2, 4, 8, 31]),
    ('3', [30, 1, 1, 14, 1, 1, 30]),
    ('4', [17, 17, 17, 31, 1, 1, 1]),
    ('5', [31, 16, 16, 30, 1, 1, 30]),
    ('6', [14, 16, 16, 30, 17, 17, 14]),
    ('7', [31, 1, 2, 4, 4, 4, 4]),
    ('8', [14, 17, 17, 14, 17, 17, 14]),
    ('9', [14, 17, 17, 15, 1, 1, 14]),
    ('.', [0, 0, 0, 0, 0, 12, 12]),
    ('s', [0, 0, 15, 16, 14, 1, 30]),
];
/// The pixels of a dot, and the dots of a character with the space around it.
const DOT: usize = 4;
const CELL: [usize; 2] = [6, 11];

impl MediaEngine {
    /// A JPEG of each of these frames, whose longer side has `pixels`. Each frame comes with the second to write beneath it.
    /// `folder` is empty, and the caller's to remove.
    pub fn stills(
        &self,
        sequence: &Sequence,
        frames: &[(i64, f64)],
        pixels: u32,
        folder: &Path,
        job: &Job,
    ) -> Result<Vec<Vec<u8>>> {
        let (text, sources) = (&Text::of(sequence)?, &self.open_shown(sequence, job)?);
        let (whole, target) =
            (text.plan(sequence), ExportTarget::new(sequence, Preset::Standard, Some(Container::Mp4))?);
        let scale = f64::from(pixels) / f64::from(whole.format.width.max(whole.format.height));
        let [width, height] =
            [whole.format.width, whole.format.height].map(|side| crate::picture::even(f64::from(side) * scale));
        let (format, mut stills) = (Format { width, height, ..whole.format }, Vec::new());
        for &(frame, seconds) in frames {
            job.report(message!("stage.looking"), stills.len() as f64, frames.len() as f64);
            let segment = whole.segments.iter().find(|segment| segment.frames.contains(&frame));
            let segment = segment.ok_or_else(|| Error::BadInput(message!("render.still.no_picture")))?;
            let plan = &RenderPlan { segments: vec![narrowed(segment, frame, format)], ..whole.clone() };
            let render = Render { engine: self, plan, text, sources, target, folder, same_picture: None };
            fs::write(folder.join(LABEL_FILE), label(seconds, width as usize)).map_err(Error::at(folder))?;
            stills.push(still(render, frame, format, job)?);
        }
        Ok(stills)
    }
}

fn still(render: Render<'_>, frame: i64, format: Format, job: &Job) -> Result<Vec<u8>> {
    let (mut decoders, mut compositor) = (Decoders::new(render, format, job)?, Compositor::new(render.plan, format));
    decoders.advance_to(frame)?;
    let (call, graph) = encoder::drawing_over(render, format, &format!("setpts=PTS+{frame},"), job)?;
    let label = 1 + usize::from(render.plan.image_overlay().is_some());
    let jpeg = "setpts=0,setsar=1,scale=in_color_matrix=bt709:out_color_matrix=bt601:out_range=pc,format=yuvj420p";
    let graph = format!("{graph},{jpeg}[frame];[{label}]{jpeg}[label];[frame][label]vstack");
    let output = ["-frames:v", "1", "-q:v", "4", "-f", "mjpeg", "-"];
    let mut process = call.args(["-i", LABEL_FILE, "-filter_complex", &graph]).args(output).start(job)?;
    // The picture comes out only after all of the frame has gone in, so the pipes cannot block each other.
    process.feed(&compositor.composite(&render.plan.segments[0], frame, &decoders).bytes)?;
    process.output()
}

/// The segment's one frame.
fn narrowed(segment: &Segment, frame: i64, format: Format) -> Segment {
    let layer = |layer: &Layer| {
        let (mut content, opacity) = (layer.content.clone(), layer.opacity.at(frame, &segment.frames));
        if let LayerContent::Footage(footage) = &mut content {
            footage.start += format.rate.time_of(frame - segment.frames.start) * footage.speed;
            footage.speed = 1.0;
        }
        Layer { content, opacity: Opacity { first: opacity, last: opacity } }
    };
    Segment { frames: frame..frame + 1, layers: segment.layers.iter().map(layer).collect(), ..segment.clone() }
}

/// A PGM image of a black strip with the time in white.
fn label(seconds: f64, width: usize) -> Vec<u8> {
    let (text, height): (Vec<_>, _) = (format!(" {seconds:.2} s").chars().collect(), CELL[1] * DOT);
    let is_lit = |x: usize, y: usize| {
        let (_, rows) = GLYPHS.iter().find(|(own, _)| Some(own) == text.get(x / CELL[0]))?;
        Some(rows.get(y.checked_sub(2)?)? << (x % CELL[0]) & 16 != 0)
    };
    let level = |pixel: usize| if is_lit(pixel % width / DOT, pixel / width / DOT) == Some(true) { 255 } else { 0 };
    format!("P5 {width} {height} 255\n").into_bytes().into_iter().chain((0..width * height).map(level)).collect()
}
