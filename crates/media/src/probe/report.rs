//! What `ffprobe` says of a recording.

use std::collections::BTreeMap;
use std::path::Path;

use clipwright_messages::message;
use clipwright_timeline::Rate;
use serde::Deserialize;

use super::VideoTrack;
use crate::ffmpeg::Call;
use crate::{Error, Job, Result};

const COMMON_RATES: [Rate; 8] = [
    Rate::new(24000, 1001),
    Rate::new(24, 1),
    Rate::new(25, 1),
    Rate::new(30000, 1001),
    Rate::new(30, 1),
    Rate::new(50, 1),
    Rate::new(60000, 1001),
    Rate::new(60, 1),
];
/// How the names of the pixel formats with an alpha channel begin. A palette may hold transparent colours.
const ALPHA_FORMATS: [&str; 10] = ["yuva", "ayuv", "vuya", "ya", "gbrap", "rgba", "bgra", "argb", "abgr", "pal8"];

/// The part of `ffprobe`'s output that is used.
#[derive(Debug, Deserialize)]
pub(crate) struct Report {
    pub(crate) streams: Vec<Stream>,
    pub(super) format: Format,
}

#[derive(Debug, Deserialize)]
pub(super) struct Format {
    pub(super) format_name: String,
    pub(super) start_time: Option<String>,
    pub(super) duration: Option<String>,
    #[serde(default)]
    tags: BTreeMap<String, String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Stream {
    pub(super) index: u32,
    pub(crate) codec_type: String,
    pub(crate) codec_name: String,
    pub(super) codec_tag_string: String,
    pub(crate) pix_fmt: String,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(super) channels: u32,
    pub(super) channel_layout: String,
    pub(super) sample_rate: String,
    sample_fmt: String,
    sample_aspect_ratio: String,
    r_frame_rate: String,
    pub(super) avg_frame_rate: String,
    field_order: String,
    color_transfer: Option<String>,
    color_space: Option<String>,
    pub(super) start_time: Option<String>,
    pub(crate) duration: Option<String>,
    disposition: BTreeMap<String, u8>,
    side_data_list: Vec<SideData>,
    tags: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
struct SideData {
    rotation: Option<f64>,
}

impl Report {
    pub(crate) fn of(path: &Path, job: &Job) -> Result<Self> {
        let json = Call::ffprobe()?.args(["-show_format", "-show_streams", "-of", "json"]).input(path).text(job)?;
        serde_json::from_str(&json)
            .map_err(|error| Error::Failed(message!("media.ffmpeg.unreadable_report", error = error.to_string())))
    }
}

impl Format {
    pub(super) fn tag(&self, name: &str) -> Option<&str> {
        tag(&self.tags, name)
    }
}

impl Stream {
    pub(super) fn tag(&self, name: &str) -> Option<&str> {
        tag(&self.tags, name)
    }

    pub(super) fn is(&self, disposition: &str) -> bool {
        self.disposition.get(disposition) == Some(&1)
    }

    pub(super) fn is_moving_picture(&self) -> bool {
        self.codec_type == "video" && self.width > 0 && !self.is("attached_pic")
    }

    pub(super) fn is_sound(&self) -> bool {
        self.codec_type == "audio"
    }

    /// FFmpeg knows some codecs by name alone, such as the iPhone's spatial sound. Only a decoder tells a sample format.
    pub(super) fn can_be_decoded(&self) -> bool {
        self.channels > 0 && !self.codec_name.is_empty() && !["", "unknown"].contains(&self.sample_fmt.as_str())
    }

    /// A motion photo's stills are larger than its video, so moving counts before size.
    pub(super) fn rank(&self) -> (bool, u64) {
        let moves = fraction(&self.avg_frame_rate).is_none_or(|rate| rate.per_second() >= 5.0);
        (moves, u64::from(self.width) * u64::from(self.height))
    }

    pub(super) fn video_track(&self, end: f64) -> VideoTrack {
        let stretch = fraction(&self.sample_aspect_ratio).map_or(1.0, Rate::per_second);
        let even = |pixels: f64| (pixels.round() as u32 & !1).max(2);
        let (wide, tall) = (even(f64::from(self.width) * stretch), even(f64::from(self.height)));
        let rotation = self.side_data_list.iter().find_map(|data| data.rotation).unwrap_or(0.0);
        let (width, height) = if (rotation / 90.0).round() as i64 % 2 == 0 { (wide, tall) } else { (tall, wide) };
        // WebM keeps the alpha channel beside the picture, where only libvpx looks for it.
        let decoder = match (self.codec_name.as_str(), self.tag("alpha_mode")) {
            ("vp8", Some("1")) => Some("libvpx".to_owned()),
            ("vp9", Some("1")) => Some("libvpx-vp9".to_owned()),
            _ => None,
        };
        VideoTrack {
            index: self.index,
            width,
            height,
            rate: constant_rate(fraction(&self.r_frame_rate), fraction(&self.avg_frame_rate)),
            end,
            interlaced: ["tt", "bb", "tb", "bt"].contains(&self.field_order.as_str()),
            has_alpha: decoder.is_some() || ALPHA_FORMATS.iter().any(|format| self.pix_fmt.starts_with(format)),
            decoder,
            transfer: self.color_transfer.clone(),
            matrix: self.color_space.clone(),
        }
    }
}

/// `base` is the finest grid that the timestamps fit: the true rate of most files, but a field rate or a mere time
/// base in others, where only the average tells.
fn constant_rate(base: Option<Rate>, average: Option<Rate>) -> Rate {
    let plausible = |rate: &Rate| rate.per_second() <= 241.0;
    let (base, average) = (base.filter(plausible), average.filter(plausible));
    let Some(mean) = average.or(base).map(Rate::per_second) else { return Rate::new(30, 1) };
    match base {
        Some(base) if (0.999..1.3).contains(&(base.per_second() / mean)) => base,
        Some(base) if COMMON_RATES.contains(&base) && (1.0..1.9).contains(&(base.per_second() / mean)) => base,
        _ => {
            let distance = |rate: &Rate| (rate.per_second() / mean).ln().abs();
            COMMON_RATES.into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(Rate::new(30, 1))
        }
    }
}

/// The timestamp at which each stream really ends, from the packets after `from`.
pub(super) fn stream_ends(path: &Path, from: f64, job: &Job) -> Result<BTreeMap<u32, f64>> {
    let list = |interval: &str| {
        let entries = "packet=stream_index,pts_time,dts_time,duration_time";
        let call = Call::ffprobe()?.args(["-show_entries", entries, "-of", "csv=p=0", "-read_intervals", interval]);
        call.input(path).text(job)
    };
    // A seek fails in a file that has no index or is cut short; then all of it is read.
    let tail = (from > 0.0).then(|| list(&format!("{from:.3}%")).ok()).flatten().filter(|tail| !tail.trim().is_empty());
    let mut ends = BTreeMap::new();
    for line in tail.map_or_else(|| list("%"), Ok)?.lines() {
        let mut fields = line.split(',');
        let index = fields.next().and_then(|field| field.parse().ok());
        let (shown, decoded, length) = (number(fields.next()), number(fields.next()), number(fields.next()));
        if let (Some(index), Some(time)) = (index, shown.or(decoded)) {
            let end = ends.entry(index).or_insert(f64::MIN);
            *end = end.max(time + length.unwrap_or(0.0));
        }
    }
    Ok(ends)
}

/// Whether a stream's timestamps go back and run on from there, as where recordings were joined byte by byte. FFmpeg
/// can neither seek in such a file nor tell its length.
pub(super) fn clock_restarts(path: &Path, stream: u32, job: &Job) -> Result<bool> {
    let options = ["-select_streams", &stream.to_string(), "-show_entries", "packet=dts_time", "-of", "csv=p=0"];
    let listed = Call::ffprobe()?.args(options).input(path).text(job)?;
    let times: Vec<_> = listed.lines().filter_map(|line| number(line.split(',').next())).collect();
    // A damaged packet can have any time, but its neighbours then disagree with it.
    let runs_on = |earlier: f64, later: f64| (0.0..1.0).contains(&(later - earlier));
    Ok(times.array_windows().any(|&[a, b, c, d]| runs_on(a, b) && c < b - 1.0 && runs_on(c, d)))
}

pub(crate) fn number(text: Option<&str>) -> Option<f64> {
    text?.parse().ok().filter(|value: &f64| value.is_finite())
}

/// Containers differ in the case of their tags' names.
fn tag<'a>(tags: &'a BTreeMap<String, String>, name: &str) -> Option<&'a str> {
    tags.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

pub(super) fn fraction(text: &str) -> Option<Rate> {
    let (above, below) = text.split_once(['/', ':'])?;
    Some(Rate::new(above.parse().ok()?, below.parse().ok()?)).filter(|rate| rate.numerator > 0 && rate.denominator > 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_the_rate_that_was_meant() {
        for (base, average, expected) in [
            ("30000/1001", "30000/1001", "30000/1001"),
            ("10/1", "10/1", "10/1"),
            ("30/1", "2803/100", "30/1"),
            ("15/1", "141/10", "15/1"),
            ("120/1", "1153/10", "120/1"),
            ("50/1", "25/1", "25/1"),
            ("120/1", "2988/100", "30000/1001"),
            ("1000/1", "0/0", "30/1"),
            ("90000/1", "6006/100", "60/1"),
        ] {
            assert_eq!(constant_rate(fraction(base), fraction(average)).to_string(), expected, "{base} {average}");
        }
    }
}
