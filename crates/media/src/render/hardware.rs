//! Which encoder makes the picture, and whether it works on this machine.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::{LazyLock, mpsc};

use clipwright_messages::{Message, message};
use clipwright_timeline::{Format, Preset, Rate};
use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use super::preset::Encoding;
use crate::ffmpeg::{Call, Feature, missing_from, require};
use crate::{Error, Job, Result};

/// Bits for each pixel of each frame at CRF 20, for an encoder that takes only a bit rate: 12 Mb/s for 1080p at 30 fps.
const BITS_A_PIXEL: f64 = 0.2;
/// The bit rate halves for each of these steps of CRF.
const CRF_STEPS_TO_HALVE: f64 = 6.0;

/// Words in FFmpeg's complaint, and the id of what they mean. For any other complaint no cause is guessed.
const DIAGNOSES: [(&str, &str); 5] = [
    ("Cannot load lib", "render.encoder.no_library"),
    ("Driver does not support", "render.encoder.old_driver"),
    ("CUDA_ERROR_NO_DEVICE", "render.encoder.no_card"),
    ("CUDA_ERROR_OPERATING_SYSTEM", "render.encoder.denied"),
    // The driver would run the remedy itself, but a confined process cannot gain root's rights.
    ("CUDA_ERROR_UNKNOWN", "render.encoder.no_device_file"),
];

/// An H.264 encoder. All but `x264` need a graphics card or Apple's chips.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Encoder {
    #[default]
    X264,
    Nvenc,
    Qsv,
    Vaapi,
    Amf,
    Videotoolbox,
}

/// See `data/encoders.yaml`.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Usage {
    codec: String,
    options: Vec<String>,
    filters: String,
}

/// An encoder with options that this machine accepts.
pub(super) struct Setup {
    encoder: Encoder,
    options: String,
}

impl Encoder {
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(crate) fn feature(self) -> Feature<'static> {
        Feature::Encoder(&self.usage().codec)
    }

    /// Fails unless it can encode 1080p.
    pub(crate) fn check(self, job: &Job) -> Result<()> {
        self.set_up(Format { width: 1920, height: 1080, rate: Rate::new(30, 1) }, Preset::Standard, job).map(drop)
    }

    /// A hardware encoder is tried on a few frames, since FFmpeg lists it whether or not the machine has the hardware.
    pub(super) fn set_up(self, format: Format, preset: Preset, job: &Job) -> Result<Setup> {
        let setup = |options: &str| Setup { encoder: self, options: filled_in(options, format, preset) };
        let Usage { codec, options, .. } = self.usage();
        if self == Self::X264 {
            return require(&[self.feature()], job).map(|()| setup(&options[0]));
        }
        if !missing_from(&[self.feature()], job)?.is_empty() {
            return Err(Error::Unavailable(message!("render.encoder.not_built", name = self.name(), codec)));
        }
        let mut complaint = String::new();
        for setup in options.iter().map(|options| setup(options)) {
            match setup.try_out(format, job)? {
                Some(why) => complaint = why,
                None => return Ok(setup),
            }
        }
        Err(self.refusal(format, &complaint))
    }

    fn refusal(self, Format { width, height, .. }: Format, complaint: &str) -> Error {
        let name = self.name();
        Error::Unavailable(match DIAGNOSES.iter().find(|(sign, _)| complaint.contains(sign)) {
            Some((_, id)) => {
                message!("render.encoder.fails_because", name, width, height, complaint, why = Message::new(*id))
            }
            None => message!("render.encoder.fails", name, width, height, complaint),
        })
    }

    fn usage(self) -> &'static Usage {
        static ALL: LazyLock<BTreeMap<Encoder, Usage>> = LazyLock::new(|| {
            serde_saphyr::from_str(include_str!("../../data/encoders.yaml")).expect("the encoders are valid")
        });
        &ALL[&self]
    }
}

impl Setup {
    /// Has `call` encode what `graph` gives.
    pub(super) fn encode(&self, call: Call, graph: &str) -> Call {
        let Usage { codec, filters, .. } = self.encoder.usage();
        let call = if self.encoder == Encoder::X264 { call } else { call.uses_graphics() };
        call.args(["-filter_complex", &format!("{graph},{filters}"), "-profile:v", "high", "-c:v", codec])
            .args(self.options.split(' '))
    }

    /// FFmpeg's complaint, if a few frames cannot be encoded.
    fn try_out(&self, Format { width, height, .. }: Format, job: &Job) -> Result<Option<String>> {
        let call = Call::ffmpeg()?.args(["-f", "lavfi", "-i", &format!("color=size={width}x{height}:duration=0.2")]);
        let call = self.encode(call, "[0]format=yuv420p").args(["-f", "null", "-"]);
        let (sender, lines) = mpsc::channel();
        let process = call.start_reading_log(job, move |line| sender.send(without_tags(line).to_owned()).is_err())?;
        match process.output() {
            Ok(_) => Ok(None),
            // The first line gives the cause, and the others only its consequences.
            Err(Error::Failed(ending)) => {
                Ok(Some(lines.try_iter().find(|line| !line.is_empty()).unwrap_or(ending.to_string())))
            }
            Err(other) => Err(other),
        }
    }
}

fn filled_in(options: &str, Format { width, height, rate }: Format, preset: Preset) -> String {
    let Encoding { x264, crf, .. } = Encoding::of(preset);
    let pixels_a_second = f64::from(width) * f64::from(height) / rate.time_of(1);
    let bit_rate = pixels_a_second * BITS_A_PIXEL * ((20.0 - f64::from(*crf)) / CRF_STEPS_TO_HALVE).exp2();
    options.replace("{speed}", x264).replace("{crf}", &crf.to_string()).replace("{bit_rate}", &format!("{bit_rate:.0}"))
}

/// FFmpeg begins a line with the parts that it comes from, as in `[h264_nvenc @ 0x55f4f820a000]`.
fn without_tags(mut line: &str) -> &str {
    while let Some((_, rest)) = line.strip_prefix('[').and_then(|line| line.split_once("] ")) {
        line = rest;
    }
    line.trim()
}

impl FromStr for Encoder {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.to_lowercase().trim_start_matches("h264_").into_deserializer())
    }
}

#[test]
fn an_encoder_that_works_is_set_up_and_one_that_does_not_is_named() {
    let job = Job::unwatched();
    Encoder::X264.check(&job).unwrap();
    // No card encodes a picture this wide as H.264.
    let format = Format { width: 20_000, height: 2, rate: Rate::new(30, 1) };
    for name in ["nvenc", "qsv", "h264_vaapi", "AMF", "videotoolbox"] {
        let encoder: Encoder = name.parse().unwrap();
        let refusal = encoder.set_up(format, Preset::Standard, &job).err().unwrap();
        assert!(matches!(&refusal, Error::Unavailable(why) if why.to_string().contains(&encoder.name())), "{refusal}");
    }
}
