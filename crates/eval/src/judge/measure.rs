//! Measurements of a media file, by FFmpeg.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;

use crate::expect::{Frame, Level};
use crate::program::Program;

const SHEET_TILES: f64 = 6.0;
const SHEET_HEIGHT_PIXELS: u32 = 96;
/// The level that is reported for digital silence.
const SILENCE_DB: f64 = -120.0;

#[derive(Debug, Deserialize)]
pub(crate) struct Probe {
    pub(crate) streams: Vec<Stream>,
    format: Format,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Stream {
    pub(crate) codec_type: String,
    pub(crate) codec_name: String,
    pub(crate) width: u32,
    pub(crate) height: u32,
    r_frame_rate: String,
}

#[derive(Debug, Deserialize)]
struct Format {
    duration: Option<String>,
}

impl Probe {
    pub(crate) fn of(path: &Path) -> Result<Self, String> {
        let ffprobe = Program::new("ffprobe").map_err(|error| error.to_string())?;
        let printed =
            ffprobe.args(["-v", "error", "-show_streams", "-show_format", "-of", "json"]).input(path).run()?;
        serde_json::from_slice(&printed.out).map_err(|error| format!("ffprobe: {error}"))
    }

    pub(crate) fn seconds(&self) -> f64 {
        self.format.duration.as_ref().and_then(|seconds| seconds.parse().ok()).unwrap_or(0.0)
    }

    pub(crate) fn picture(&self) -> Option<&Stream> {
        self.streams.iter().find(|stream| stream.codec_type == "video")
    }
}

impl Stream {
    pub(super) fn fps(&self) -> Option<f64> {
        let (frames, seconds) = self.r_frame_rate.split_once('/')?;
        Some(frames.parse::<f64>().ok()? / seconds.parse::<f64>().ok()?)
    }
}

/// Integrated loudness and true peak.
pub(super) fn loudness(path: &Path) -> Result<(f64, f64), String> {
    let log =
        ffmpeg()?.input(path).args(["-vn", "-af", "ebur128=peak=true:framelog=verbose", "-f", "null", "-"]).run()?.log;
    let last = |label: &str| log.rsplit_once(label)?.1.split_whitespace().next()?.parse().ok();
    last(" I:").zip(last("Peak:")).ok_or_else(|| "its loudness cannot be measured".to_owned())
}

pub(super) fn level(path: &Path, level: &Level) -> Result<f64, String> {
    let band = level.hertz.map(|hertz| format!("bandpass=f={hertz}:t=q:w=8,").repeat(2)).unwrap_or_default();
    let filter = format!("{band}atrim={}:{}", level.during[0], level.during[1]);
    let bytes = ffmpeg()?.input(path).args(["-vn", "-af", &filter, "-f", "f32le", "-"]).run()?.out;
    let samples = bytes.as_chunks().0;
    if samples.is_empty() {
        return Err(format!("it has no sound during {:?}", level.during));
    }
    let power = samples.iter().map(|bytes| f64::from(f32::from_le_bytes(*bytes)).powi(2)).sum::<f64>();
    Ok((10.0 * (power / samples.len() as f64).log10()).max(SILENCE_DB))
}

/// The red, green and blue of each pixel in the frame's area.
pub(super) fn pixels(path: &Path, at: f64, frame: &Frame) -> Result<Vec<[u8; 3]>, String> {
    let [left, top, width, height] = frame.area.unwrap_or([0.0, 0.0, 1.0, 1.0]);
    let crop = format!("format=rgb24,crop=iw*{width}:ih*{height}:iw*{left}:ih*{top}");
    let grab = ffmpeg()?.args(["-ss", &at.to_string()]).input(path);
    let bytes = grab.args(["-vf", &crop, "-frames:v", "1", "-f", "rawvideo", "-"]).run()?.out;
    if bytes.is_empty() { Err(format!("it has no frame at {at} s")) } else { Ok(bytes.as_chunks().0.to_vec()) }
}

/// Frames from across the file in one row, as a JPEG in Base64.
pub(crate) fn contact_sheet(path: &Path) -> Option<String> {
    let seconds = Probe::of(path).ok().filter(|probe| probe.picture().is_some())?.seconds();
    let rate = SHEET_TILES / seconds;
    let filter = format!(
        "fps={rate}:eof_action=pass,scale=-2:{SHEET_HEIGHT_PIXELS},tile={SHEET_TILES}x1:padding=2,format=yuvj420p"
    );
    let sheet = ffmpeg().ok()?.input(path).args(["-vf", &filter, "-frames:v", "1", "-q:v", "6", "-f", "mjpeg", "-"]);
    sheet.run().ok().filter(|printed| !printed.out.is_empty()).map(|printed| BASE64_STANDARD.encode(printed.out))
}

fn ffmpeg() -> Result<Program, String> {
    Program::ffmpeg().map_err(|error| error.to_string())
}
