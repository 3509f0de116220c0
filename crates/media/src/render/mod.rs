//! Renders a sequence to a file, and checks that file.

mod decoders;
mod encoder;
mod fonts;
mod gain;
mod grade;
mod hardware;
mod master;
mod meter;
mod mix;
mod music;
mod pace;
mod picture;
mod preset;
mod schedule;
mod sound;
mod still;
mod text;
mod verify;
mod voice;

use std::path::{Path, PathBuf};

use clipwright_timeline::plan::RenderPlan;
use clipwright_timeline::{Format, Sequence, Span};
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
    plan: &'a RenderPlan,
    text: &'a Text,
    /// The opened sources. One that the plan does not show is `Media::default()`.
    sources: &'a [Media],
    target: ExportTarget,
    folder: &'a Path,
    same_picture: Option<&'a Path>,
}

/// An encoded file, and what went into it.
struct Encoded {
    path: PathBuf,
    picture: Option<picture::EncodedPicture>,
    sound: Option<sound::EncodedSound>,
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
    /// The key is equal for two renders that show the same frames. `None` where the picture cannot be used again.
    pub fn picture_key(&self, sequence: &Sequence, text: &Text, target: ExportTarget) -> Option<String> {
        (target.has_picture && target.container.is_movie()).then(|| {
            let segments: Vec<_> = text.plan(sequence).segments.into_iter().map(|segment| segment.key).collect();
            let all = serde_json::json!([env!("CARGO_PKG_VERSION"), self.encoder, target.preset, segments]);
            blake3::hash(all.to_string().as_bytes()).to_string()
        })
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
        let (sources, plan) = (self.open_shown(sequence, job)?, &text.plan(sequence));
        let render = Render { engine: self, plan, text, sources: &sources, target, folder, same_picture };
        let encoded = render.encode(job)?;
        let mut verdict = verify::check(&encoded, plan, job)?;
        let Encoded { path, picture, sound } = encoded;
        let mut damage = picture.map(|picture| picture.damage).unwrap_or_default();
        damage.extend(sound.into_iter().flat_map(|sound| sound.damage));
        if target.container != Container::Gif {
            return Ok(Rendered { path, verdict, damage });
        }
        let gif = encoder::gif(render, job)?;
        verdict.checks.push(verify::check_gif(&gif, plan, job)?);
        Ok(Rendered { path: gif, verdict, damage })
    }

    fn open_shown(&self, sequence: &Sequence, job: &Job) -> Result<Vec<Media>> {
        let mut sources = vec![Media::default(); sequence.sources.len()];
        for index in sequence.shown_sources() {
            sources[index] = self.open_source(&sequence.sources[index], job)?;
        }
        Ok(sources)
    }
}

impl Render<'_> {
    fn encode(self, job: &Job) -> Result<Encoded> {
        let Self { plan, target, same_picture, .. } = self;
        let audio = plan.audio.as_ref().zip(target.audio_encoding());
        let sound = |job: &Job| audio.map(|(graph, encoding)| sound::encode(self, graph, encoding, job)).transpose();
        let (picture, sound) = match target.has_picture {
            true if same_picture.is_some() => {
                (Some(picture::EncodedPicture::copied(target.sized(plan.format))), sound(job)?)
            }
            true => job.join(|job| picture::encode(self, job).map(Some), sound)?,
            false => (None, sound(job)?),
        };
        let path = encoder::mux(self, sound.as_ref().map(|sound| sound.codec), job)?;
        Ok(Encoded { path, picture, sound })
    }
}

#[test]
fn a_picture_is_used_again_only_if_its_frames_and_its_encoding_are_the_same() {
    use clipwright_timeline::{Look, Preset, Rate, Source};

    let engine = MediaEngine::new(crate::Settings { analyses: PathBuf::new(), speech: Default::default() });
    let key = |sequence: &Sequence, preset| {
        let target = ExportTarget::new(sequence, preset, None).unwrap();
        engine.picture_key(sequence, &Text::of(sequence).unwrap(), target)
    };
    let source = Source { frames: 100, has_sound: true, ..Source::default() };
    let mut sequence = Sequence::of(Format { width: 64, height: 36, rate: Rate::new(25, 1) }, vec![source]);
    let first = key(&sequence, Preset::Standard);
    (sequence.clips[0].gain, sequence.audio.level) = (-6.0, true);
    assert!(first.is_some() && first == key(&sequence, Preset::Standard));
    assert_ne!(first, key(&sequence, Preset::Preview));
    assert_eq!(key(&sequence, Preset::Audio), None);
    sequence.effects.look = Look::Warm;
    assert_ne!(first, key(&sequence, Preset::Standard));
}
