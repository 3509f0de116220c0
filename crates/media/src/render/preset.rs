//! What a render is for, and so how it is encoded.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use clipwright_messages::message;
use clipwright_timeline::{Format, Preset, Rate, Sequence};
use serde::Deserialize;

use super::sound::{AudioEncoding, Codec};
use crate::{Error, Result};

const LONGEST_GIF_SECONDS: f64 = 120.0;
/// The longer side of a picture over its shorter one.
const USUAL_SHAPES: [f64; 3] = [16.0 / 9.0, 4.0 / 3.0, 5.0 / 4.0];
/// 48 frames a second, or its NTSC twin.
const LOWEST_REDUCED_RATE: f64 = 47.9;

/// A container is named as its files end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Container {
    Mp4,
    M4v,
    Mov,
    Gif,
    M4a,
    Mp3,
    Wav,
    Flac,
}

/// The file that a render makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ExportTarget {
    pub preset: Preset,
    pub container: Container,
    pub has_picture: bool,
}

/// See `data/presets.yaml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Encoding {
    container: Container,
    pub(super) x264: String,
    pub(super) crf: u8,
    kbps: u32,
    loudness: Option<f64>,
    shorter_side: Option<u32>,
    longer_side: Option<u32>,
    highest_rate: Option<u32>,
    #[serde(default)]
    pub(super) is_draft: bool,
}

impl Encoding {
    pub(super) fn of(preset: Preset) -> &'static Self {
        static ALL: LazyLock<BTreeMap<Preset, Encoding>> = LazyLock::new(|| {
            serde_saphyr::from_str(include_str!("../../data/presets.yaml")).expect("the presets are valid")
        });
        &ALL[&preset]
    }
}

impl Container {
    pub const ALL: [Self; 8] =
        [Self::Mp4, Self::M4v, Self::Mov, Self::Gif, Self::M4a, Self::Mp3, Self::Wav, Self::Flac];

    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::ALL.into_iter().find(|container| extension.eq_ignore_ascii_case(container.extension()))
    }

    pub fn extension(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Whether it can hold picture, sound and subtitles together.
    pub fn is_movie(self) -> bool {
        matches!(self, Self::Mp4 | Self::M4v | Self::Mov)
    }
}

impl ExportTarget {
    /// `named` is the container that the user's name for the file asks for.
    pub fn new(sequence: &Sequence, preset: Preset, named: Option<Container>) -> Result<Self> {
        let container = match (preset, named, Encoding::of(preset).container) {
            (Preset::Gif, ..) => Container::Gif,
            (Preset::Podcast | Preset::Audio, Some(Container::Gif), usual) => usual,
            (_, Some(named), _) => named,
            (_, None, usual) if usual.is_movie() && !sequence.has_picture() => Container::M4a,
            (_, None, usual) => usual,
        };
        let is_gif = container == Container::Gif;
        let has_picture = sequence.has_picture() && preset != Preset::Audio && (container.is_movie() || is_gif);
        if is_gif && !has_picture {
            return Err(Error::BadInput(message!("render.gif.no_picture")));
        } else if is_gif && sequence.seconds() > LONGEST_GIF_SECONDS {
            return Err(Error::BadInput(message!("render.gif.too_long", minutes = LONGEST_GIF_SECONDS / 60.0)));
        } else if !has_picture && !sequence.has_sound() {
            return Err(Error::BadInput(message!("render.no_sound")));
        }
        Ok(Self { preset: if is_gif { Preset::Gif } else { preset }, container, has_picture })
    }

    /// The rate at which footage of this rate is encoded. Where it can, it keeps every second frame, or third, and so
    /// on, since motion judders at a rate that does not divide the footage's.
    pub fn rate_for(self, rate: Rate) -> Rate {
        let highest = Encoding::of(self.preset)
            .highest_rate
            .filter(|highest| self.has_picture && rate.per_second() > f64::from(*highest));
        let Some(highest) = highest else { return rate };
        let step = (rate.per_second() / f64::from(highest)).ceil() as u32;
        match rate.numerator.is_multiple_of(step) && rate.per_second() / f64::from(step) >= LOWEST_REDUCED_RATE {
            true => Rate::new(rate.numerator / step, rate.denominator),
            false => Rate::new(highest, 1),
        }
    }

    /// The size at which a sequence of this format is encoded.
    pub(super) fn sized(self, format: Format) -> Format {
        let Encoding { shorter_side, longer_side, .. } = *Encoding::of(self.preset);
        let ratio = |wanted: u32, side: u32| f64::from(wanted) / f64::from(side);
        let exact = shorter_side.map(|wanted| ratio(wanted, format.width.min(format.height)));
        let at_most = longer_side.map(|most| ratio(most, format.width.max(format.height)).min(1.0));
        let scale = exact.or(at_most).unwrap_or(1.0);
        let scaled = |side: u32| {
            let pixels = f64::from(side) * scale;
            // The sequence's sides were rounded to even numbers, and scaling must not make 1080x1922 of 9:16.
            let mut usual = shorter_side.into_iter().flat_map(|side| USUAL_SHAPES.map(|shape| f64::from(side) * shape));
            let pixels = usual.find(|usual| (pixels / usual - 1.0).abs() < 0.01).unwrap_or(pixels);
            ((pixels / 2.0).round() as u32).max(1) * 2
        };
        let [width, height] = [format.width, format.height].map(scaled);
        Format { width, height, ..format }
    }

    /// `None` for a file that holds no sound.
    pub(super) fn audio_encoding(self) -> Option<AudioEncoding> {
        let Encoding { kbps, loudness, is_draft, .. } = *Encoding::of(self.preset);
        let coder = if is_draft { "fast" } else { "twoloop" };
        let codec = match self.container {
            Container::Gif => return None,
            Container::Mp3 => Codec::Mp3,
            Container::Wav => Codec::Wav,
            Container::Flac => Codec::Flac,
            Container::Mp4 | Container::M4v | Container::Mov | Container::M4a => Codec::Aac { kbps, coder },
        };
        Some(AudioEncoding { codec, loudness })
    }
}

#[test]
fn a_platforms_size_is_exact_though_the_sequence_was_rounded() {
    let target = ExportTarget { preset: Preset::Douyin, container: Container::Mp4, has_picture: true };
    for (sequence, wanted) in [((268, 478), (1080, 1920)), ((854, 480), (1920, 1080)), ((300, 600), (1080, 2160))] {
        let sized = target.sized(Format { width: sequence.0, height: sequence.1, rate: Rate::new(30, 1) });
        assert_eq!((sized.width, sized.height), wanted);
    }
}
