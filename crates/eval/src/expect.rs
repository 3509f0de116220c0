//! What must be true after a turn.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Seconds from and to, or the least and the most of a measure.
pub(crate) type Bounds = [f64; 2];

/// Whatever it says, the turn's sources must be unchanged and nothing may be written outside its output.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    pub(crate) status: TurnStatus,
    pub(crate) answer: TextExpectation,
    /// Calls that must have succeeded.
    pub(crate) calls: Vec<Call>,
    pub(crate) never_calls: Vec<String>,
    /// Endings that the names of new files must have. An empty list allows no new file.
    pub(crate) files: Option<Vec<String>>,
    /// What must be true of each new video or sound file.
    pub(crate) video: Option<Video>,
    pub(crate) subtitles: Option<Subtitles>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TurnStatus {
    #[default]
    Completed,
    /// The turn waits for an answer or an approval.
    Waiting,
    /// The request was refused as bad input.
    Refused,
    Failed,
    Cancelled,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TextExpectation {
    pub(crate) contains: Vec<String>,
    pub(crate) lacks: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Call {
    pub(crate) tool: String,
    /// The call has these, and may have more.
    #[serde(default)]
    pub(crate) args: Map<String, Value>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(untagged, expecting = "true, false, or an object with `contains` and `lacks`")]
pub(crate) enum Subtitles {
    Present(bool),
    Saying(TextExpectation),
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Video {
    /// How many such files are expected. By default 1.
    pub(crate) count: Option<usize>,
    pub(crate) seconds: Option<Bounds>,
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) aspect: Option<[u32; 2]>,
    pub(crate) fps: Option<f64>,
    /// FFmpeg's name for the picture's.
    pub(crate) codec: Option<String>,
    /// The kinds of stream, such as `["video", "audio"]`, in any order.
    pub(crate) streams: Option<Vec<String>>,
    /// The integrated loudness, in LUFS.
    pub(crate) loudness: Option<Bounds>,
    /// The highest true peak, in dBTP.
    pub(crate) peak: Option<f64>,
    pub(crate) frames: Vec<Frame>,
    pub(crate) levels: Vec<Level>,
    /// The rest is read from the OTIO file beside it. These are all of the source ranges, in order.
    pub(crate) ranges: Option<Vec<Bounds>>,
    pub(crate) covers: Vec<Bounds>,
    pub(crate) avoids: Vec<Bounds>,
    /// Stretches of the source, each as its start, its end and how good it is. They are scored against, and cannot fail.
    pub(crate) ratings: Vec<[f64; 3]>,
    /// The names of the files used, in order.
    pub(crate) sources: Option<Vec<String>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Frame {
    /// A negative time counts from the end.
    pub(crate) at: f64,
    /// Left, top, width and height, as shares of the picture.
    pub(crate) area: Option<[f64; 4]>,
    /// The mean red, green and blue.
    pub(crate) colour: Option<[u8; 3]>,
    /// Whether it is of one colour, and so has no text on it.
    pub(crate) plain: Option<bool>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Level {
    pub(crate) during: Bounds,
    /// Hear only what is near this pitch.
    pub(crate) hertz: Option<f64>,
    /// RMS, in dB below full scale.
    pub(crate) db: Bounds,
}

impl TurnStatus {
    pub(crate) fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}
