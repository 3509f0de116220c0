//! Which encoder makes the picture, and whether it works on this machine.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use schemars::JsonSchema;
use serde::de::IntoDeserializer;
use serde::{Deserialize, Serialize};

use super::Preset;
use crate::ffmpeg::Call;
use crate::{Error, Job, Result};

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
    options: String,
    filters: String,
}

impl Encoder {
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Encodes a few frames of this size. FFmpeg lists an encoder whether or not the machine has its hardware.
    pub(crate) fn probe(self, width: u32, height: u32, job: &Job) -> Result<()> {
        let call = Call::ffmpeg()?.args(["-f", "lavfi", "-i", &format!("color=size={width}x{height}:duration=0.2")]);
        let tried = self.encode(call, "[0]format=yuv420p", Preset::Standard).args(["-f", "null", "-"]).text(job);
        tried.map(drop).map_err(|error| match error {
            Error::Failed(why) => Error::Unavailable(format!(
                "the encoder {} does not work here at {width}x{height}; choose x264, or check its driver ({why})",
                self.name()
            )),
            other => other,
        })
    }

    /// Has `call` encode what `graph` gives.
    pub(super) fn encode(self, call: Call, graph: &str, preset: Preset) -> Call {
        static ALL: LazyLock<BTreeMap<Encoder, Usage>> = LazyLock::new(|| {
            serde_saphyr::from_str(include_str!("../../data/encoders.yaml")).expect("the encoders are valid")
        });
        let (Usage { options, filters }, encoding) = (&ALL[&self], preset.encoding());
        let options = options.replace("{speed}", &encoding.x264).replace("{crf}", &encoding.crf.to_string());
        let call = if self == Self::X264 { call } else { call.uses_graphics() };
        call.args(["-filter_complex", &format!("{graph},{filters}"), "-profile:v", "high"]).args(options.split(' '))
    }
}

impl FromStr for Encoder {
    type Err = serde::de::value::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        Self::deserialize(name.to_lowercase().trim_start_matches("h264_").into_deserializer())
    }
}

#[test]
fn the_probe_passes_an_encoder_that_works_and_names_one_that_does_not() {
    let job = Job::unwatched();
    Encoder::X264.probe(64, 36, &job).unwrap();
    // No card encodes a picture this wide as H.264.
    for name in ["nvenc", "qsv", "h264_vaapi", "AMF", "videotoolbox"] {
        let encoder: Encoder = name.parse().unwrap();
        let refusal = encoder.probe(20_000, 2, &job).unwrap_err();
        assert!(matches!(&refusal, Error::Unavailable(why) if why.contains(&encoder.name())), "{refusal}");
    }
}
