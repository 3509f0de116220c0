//! Renders a sequence to a file, and checks that file.

mod encoder;
mod fonts;
mod grade;
mod hardware;
mod master;
mod meter;
mod mix;
mod pace;
mod passes;
mod picture;
mod preset;
mod sound;
mod text;
mod verify;
mod voice;

use std::path::{Path, PathBuf};

use clipwright_timeline::{AudioSettings, Format, Sequence, Span};
use serde::{Deserialize, Serialize};

use crate::samples::Layout;
use crate::{Job, Media, MediaEngine, Result};
pub use fonts::Fonts;
pub use grade::check_lut;
pub use hardware::Encoder;
pub use preset::{Container, ExportTarget};
pub use text::Text;

/// The comment in every render, by which it is known in a folder of footage.
pub(crate) const MADE_WITH: &str = "Made with Clipwright";
const STEREO: Layout = Layout { rate: 48_000, channels: 2 };
/// Fifty milliseconds.
const BLOCK_FRAMES: usize = 2400;

/// One render in the making.
#[derive(Clone, Copy)]
struct Render<'a> {
    engine: &'a MediaEngine,
    sequence: &'a Sequence,
    sources: &'a [Media],
    target: ExportTarget,
    folder: &'a Path,
    same_picture: Option<&'a Path>,
}

/// An encoded file, and what went into it.
struct Encoded {
    path: PathBuf,
    picture: Option<picture::Fed>,
    sound: Option<sound::Fed>,
}

/// What was measured in a rendered file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// Seconds.
    pub duration: f64,
    /// LUFS.
    pub loudness: Option<f64>,
    /// dBTP.
    pub true_peak: Option<f64>,
    pub checks: Vec<Check>,
    /// The size and rate of its picture, if it has one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub format: Option<Format>,
}

/// A render's file, what was measured in it, and the damage in the footage that it shows.
pub struct Rendered {
    pub path: PathBuf,
    pub verdict: Verdict,
    pub damage: Vec<Damage>,
}

/// A stretch of a source whose picture or sound could not be decoded.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Damage {
    /// An index into the sequence's sources.
    pub source: usize,
    pub span: Span,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub passed: bool,
    pub detail: String,
}

impl Damage {
    /// The parts of `found` that lie in `used`.
    fn within(source: usize, found: impl Iterator<Item = Span>, used: &[Span]) -> Vec<Self> {
        let parts = found.flat_map(|damage| used.iter().filter_map(move |used| used.intersection(damage)));
        parts.map(|span| Self { source, span }).collect()
    }
}

impl Check {
    fn new(name: &str, passed: bool, detail: impl Into<String>) -> Self {
        Self { name: name.to_owned(), passed, detail: detail.into() }
    }
}

impl MediaEngine {
    /// Equal for two renders that differ in nothing but their sound. `None` where the picture cannot be used again.
    pub fn picture_key(&self, sequence: &Sequence, text: &Text, target: ExportTarget) -> Option<String> {
        let mut silent = Sequence { audio: AudioSettings::default(), ..sequence.clone() };
        silent.set_music(None);
        let all = (env!("CARGO_PKG_VERSION"), self.encoder, target.preset, silent, text.script());
        let is_video = target.has_picture && target.container.is_movie();
        is_video.then(|| blake3::hash(format!("{all:?}").as_bytes()).to_string())
    }

    /// Renders into `folder`, which is empty and the caller's to remove.
    ///
    /// `same_picture` is an earlier render that passed its checks and had this one's [key](Self::picture_key). Its
    /// picture is copied.
    pub fn render(
        &self,
        sequence: &Sequence,
        text: &Text,
        target: ExportTarget,
        same_picture: Option<&Path>,
        folder: &Path,
        job: &Job,
    ) -> Result<Rendered> {
        let mut sources = vec![Media::default(); sequence.sources.len()];
        for index in sequence.shown_sources() {
            sources[index] = self.open_source(&sequence.sources[index], job)?;
        }
        let render = Render { engine: self, sequence, sources: &sources, target, folder, same_picture };
        let encoded = render.encode(text, job)?;
        let mut verdict = verify::check(&encoded, sequence, job)?;
        let Encoded { path, picture, sound } = encoded;
        let mut damage = picture.map(|fed| fed.damage).unwrap_or_default();
        damage.extend(sound.into_iter().flat_map(|fed| fed.damage));
        if target.container != Container::Gif {
            return Ok(Rendered { path, verdict, damage });
        }
        let gif = encoder::gif(render, job)?;
        verdict.checks.push(verify::check_gif(&gif, sequence, job)?);
        Ok(Rendered { path: gif, verdict, damage })
    }
}

impl Render<'_> {
    fn encode(self, text: &Text, job: &Job) -> Result<Encoded> {
        let Self { engine, sequence, sources, target, folder, same_picture } = self;
        let sound = |job: &Job| {
            target.voicing().map_or(Ok(None), |voicing| sound::encode(engine, sequence, sources, voicing, folder, job))
        };
        let (picture, sound) = match target.has_picture {
            true if same_picture.is_some() => (Some(picture::Fed::copied(target.sized(sequence.format))), sound(job)?),
            true => job.join(|job| picture::encode(self, text, job).map(Some), sound)?,
            false => (None, sound(job)?),
        };
        let path = encoder::mux(self, sound.as_ref().map(|sound| sound.codec), text, job)?;
        Ok(Encoded { path, picture, sound })
    }
}
