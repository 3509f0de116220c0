//! Feeds the sequence's frames to one encoder.
//!
//! At most three decoders live at once, so memory does not grow with the number of cuts, and every frame is counted, so
//! the picture cannot drift from the sound.

use std::ops::Range;
use std::sync::mpsc;

use clipwright_messages::message;
use clipwright_timeline::camera::Camera;
use clipwright_timeline::{Dissolve, Format, Kind};

use super::passes::{self, NO_DISSOLVE, Pass};
use super::preset::Encoding;
use super::{Damage, Render, Text, encoder, grade, verify};
use crate::ffmpeg::Call;
use crate::picture::{Fitting, Frame, Frames, Thumbnail};
use crate::{Job, Result};

const MOST_DECODER_THREADS: usize = 16;
const BLACK: u8 = 16;
/// What a recording with no picture shows.
const DARK_GREY: u8 = 36;

/// What the encoder was given, to check the result against.
pub(super) struct Fed {
    pub(super) format: Format,
    /// The stretches that are checked: the first frame of each, and its frames without text or marks.
    pub(super) samples: Vec<(i64, Vec<Thumbnail>)>,
    /// The subtitle renderer's complaints about characters that it could not draw.
    pub(super) missing_glyphs: Vec<String>,
    pub(super) damage: Vec<Damage>,
}

/// The frames that a pass shows. After the last it holds that one.
enum Reel<'a> {
    Decoded { frames: Box<Frames<'a>>, next: i64, shown: std::iter::Flatten<std::vec::IntoIter<Range<i64>>> },
    Plain(Frame),
}

impl Fed {
    /// For a picture that has been checked before.
    pub(super) fn copied(format: Format) -> Self {
        Self { format, samples: Vec::new(), missing_glyphs: Vec::new(), damage: Vec::new() }
    }
}

pub(super) fn encode(render: Render<'_>, text: &Text, job: &Job) -> Result<Fed> {
    let Render { sequence, target, folder, .. } = render;
    let (format, total) = (target.sized(sequence.format), sequence.frames());
    let cameras = render.engine.cameras(sequence, render.sources, job)?;
    let grade = grade::filters(&sequence.effects, folder, job)?;
    let (complaints, missing_glyphs) = mpsc::channel();
    let mut encoder = encoder::picture(render, format, text, job)?.start_reading_log(job, move |line| {
        line.contains("failed to find any fallback") && complaints.send(line.to_owned()).is_ok()
    })?;

    let stretches = verify::stretches(sequence);
    let mut samples: Vec<_> = stretches.iter().map(|frames| (frames.start, Vec::new())).collect();
    let [black, mut faded, mut blended] = [BLACK; 3].map(|level| Frame::plain(format.width, format.height, level));
    let mut done = 0;
    let mut emit = |frame: &Frame| {
        let brightness = sequence.brightness_at(done, total);
        let frame = if brightness < 1.0 { blend(&black, frame, brightness, &mut faded) } else { frame };
        if let Some(index) = stretches.iter().position(|frames| frames.contains(&done)) {
            samples[index].1.push(Thumbnail::of(frame));
        }
        done += 1;
        job.report(message!("stage.rendering"), done as f64, total as f64);
        encoder.feed(&frame.bytes)
    };

    let passes = passes::of(sequence, format);
    let mut reels =
        passes.iter().map(|pass| Reel::open(pass, render, cameras[pass.source].as_ref(), &grade, job)).peekable();
    let (mut previous, mut damage) = (None::<Reel<'_>>, Vec::new());
    for (index, pass) in passes.iter().enumerate() {
        let Some(mut current) = reels.next().transpose()? else { break };
        let overlap = pass.dissolve.before + pass.dissolve.after;
        if let Some(mut previous) = previous.take() {
            for step in 1..=overlap {
                let share = step as f64 / (overlap + 1) as f64;
                emit(blend(previous.next_frame()?, current.next_frame()?, share, &mut blended))?;
            }
            damage.extend(previous.damage(&passes[index - 1]));
        }
        // Starts the next decoder now, so that the encoder never waits for it.
        reels.peek();
        let Dissolve { before, after, holds } = passes.get(index + 1).map_or(NO_DISSOLVE, |next| next.dissolve);
        for _ in 0..pass.frames() - overlap - before - if holds { 0 } else { after } {
            emit(current.next_frame()?)?;
        }
        previous = Some(current);
    }
    if let (Some(reel), Some(pass)) = (previous, passes.last()) {
        damage.extend(reel.damage(pass));
    }
    encoder.finish()?;
    Ok(Fed { format, samples, missing_glyphs: missing_glyphs.try_iter().collect(), damage })
}

impl<'a> Reel<'a> {
    fn open(pass: &Pass, render: Render<'a>, camera: Option<&Camera>, grade: &str, job: &Job) -> Result<Self> {
        let Render { sequence, sources, target, folder, .. } = render;
        let (media, format) = (&sources[pass.source], pass.take.format);
        if sequence.sources[pass.source].kind == Kind::Sound {
            return Ok(Self::Plain(Frame::plain(format.width, format.height, DARK_GREY)));
        }
        let fitting =
            Fitting::new(media.picture()?, &pass.spans(), pass.take, sequence.fit.unwrap_or_default(), camera);
        let (shortcuts, scaler) = match Encoding::of(target.preset).is_draft {
            true => (&["-skip_loop_filter", "all"][..], "area"),
            false => (&[][..], "bicubic"),
        };
        let mut call = Call::ffmpeg()?.works_in(folder).args(shortcuts);
        // Unless it has more to do than the encoder, half of the cores keep it ahead, and more only add overhead.
        let video = media.picture()?;
        if video.width * video.height <= format.width * format.height && pass.take.speed <= 1.0 {
            let cores = std::thread::available_parallelism().map_or(1, usize::from);
            call = call.args(["-threads", &cores.div_ceil(2).min(MOST_DECODER_THREADS).to_string()]);
        }
        let frames = Box::new(Frames::to_render(call, media, pass.take, &fitting, grade, scaler, job)?);
        Ok(Self::Decoded { frames, next: 0, shown: pass.shown.clone().into_iter().flatten() })
    }

    fn damage(self, pass: &Pass) -> Vec<Damage> {
        match self {
            Self::Plain(_) => Vec::new(),
            Self::Decoded { frames, .. } => Damage::within(pass.source, frames.damage().into_iter(), &pass.spans()),
        }
    }

    fn next_frame(&mut self) -> Result<&Frame> {
        match self {
            Self::Plain(frame) => Ok(frame),
            Self::Decoded { frames, next, shown } => {
                let wanted = shown.next().unwrap_or(*next);
                for _ in std::mem::replace(next, wanted + 1)..wanted {
                    frames.next_frame()?;
                }
                frames.next_frame()
            }
        }
    }
}

/// `share` is that of `to`.
fn blend<'a>(from: &Frame, to: &Frame, share: f64, blended: &'a mut Frame) -> &'a Frame {
    let weight = (share * 256.0).round() as u16;
    for ((out, from), to) in blended.bytes.iter_mut().zip(&from.bytes).zip(&to.bytes) {
        *out = ((u16::from(*from) * (256 - weight) + u16::from(*to) * weight + 128) >> 8) as u8;
    }
    blended
}
