//! `look_at`.

use std::fs;
use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use clipwright_harness::{Effect, Image, Output};
use clipwright_media::Error;
use clipwright_media::footage::timeline_of;
use clipwright_messages::message;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Command, Context, Edit, Result, Stage};
use crate::reply::tenths;

const MOST_FRAMES: usize = 12;
const DEFAULT_PIXELS: u32 = 1024;

/// Shows frames of a file, or of the present cut with its crop and text, each with its time beneath it. Changes nothing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct LookAt {
    /// Seconds. A negative time counts back from the end.
    #[schemars(length(min = 1, max = MOST_FRAMES))]
    times: Vec<f64>,
    /// Without one, the present cut.
    video_path: Option<PathBuf>,
    /// Of each frame's longer side; 1024 by default.
    #[schemars(range(min = 256, max = 2048))]
    pixels: Option<u32>,
}

#[derive(Serialize)]
pub(crate) struct Looked {
    frames: Vec<Still>,
}

#[derive(Serialize)]
struct Still {
    at: f64,
    /// The same image as a file, in the session's folder.
    path: PathBuf,
}

impl Command for LookAt {
    const NAME: &'static str = "look_at";
    const EFFECT: Effect = Effect::Reads;
    const ONLY_READS: bool = true;
    const STAGE: Stage = Stage::Prepare;
    type Data = Looked;

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<Looked>> {
        let own = self
            .video_path
            .map(|path| Ok::<_, crate::context::CommandError>(timeline_of(&[context.open(&path)?])?))
            .transpose()?;
        let timeline = match &own {
            Some(timeline) => timeline,
            None => edit.timeline()?,
        };
        let (rate, length) = (timeline.rate(), timeline.seconds());
        let mut places = Vec::new();
        for asked in self.times {
            let at = if asked < 0.0 { length + asked } else { asked };
            if !(0.0..=length + rate.time_of(1)).contains(&at) {
                return Err(message!("look.outside", at = asked, length = tenths(length)).into());
            }
            let (sequence, own_time) = timeline.find_time(at);
            places.push((sequence, (rate.frame_at(own_time).min(timeline.sequences[sequence].frames() - 1), at)));
        }
        let (folder, mut jpegs) = (context.call.folder().join("frames"), Vec::new());
        fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
        for own in places.chunk_by(|a, b| a.0 == b.0) {
            let (sequence, frames) =
                (&timeline.sequences[own[0].0], Vec::from_iter(own.iter().map(|(_, frame)| *frame)));
            context.sources(sequence)?;
            super::export::check_assets(sequence, context)?;
            let scratch = tempfile::tempdir_in(&folder).map_err(Error::at(&folder))?;
            let pixels = self.pixels.unwrap_or(DEFAULT_PIXELS);
            jpegs.extend(context.engine.stills(sequence, &frames, pixels, scratch.path(), &context.job)?);
        }
        let mut frames = Vec::new();
        for ((_, (_, at)), jpeg) in places.iter().zip(&jpegs) {
            let path = folder.join(format!("{at:.2}s-{:.8}.jpg", blake3::hash(jpeg).to_hex()));
            fs::write(&path, jpeg).map_err(Error::at(&path))?;
            frames.push(Still { at: *at, path });
        }
        let times: Vec<_> = frames.iter().map(|still| format!("{:.2} s", still.at)).collect();
        let content = format!("The frames at {}, of {length:.2} s.", times.join(", "));
        Ok(Output { images: jpegs.into_iter().map(jpeg).collect(), ..Output::new(content, Looked { frames }) })
    }
}

pub(super) fn jpeg(bytes: Vec<u8>) -> Image {
    Image { media_type: "image/jpeg".to_owned(), base64: BASE64_STANDARD.encode(bytes) }
}
