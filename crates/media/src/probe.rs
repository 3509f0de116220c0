//! What a media file holds.

mod builders;
mod captured;
mod limits;
mod photo;
mod report;
mod sound;
mod timecode;

use std::path::{Path, PathBuf};

use clipwright_messages::message;
use clipwright_timeline::{Kind, Rate, Source, Timecode};
use serde::{Deserialize, Serialize};

use crate::ffmpeg::Call;
use crate::render::MADE_WITH;
use crate::sound::{AudioRouting, choose_downmix};
use crate::{Error, Job, MediaEngine, Result};
pub(crate) use captured::CaptureTime;
use clipwright_jobs::logged;
pub(crate) use limits::SLOW_TO_HASH_BYTES;
pub use limits::{check_limits, check_sizes};
pub(crate) use photo::{Photo, is_heif};
pub(crate) use report::{Report, number};
use report::{Stream, clock_restarts, stream_ends};
pub use sound::SoundTrack;
pub(crate) use sound::{Downmix, Role};

/// A file, and the hash of its content by which analyses are cached.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Input {
    /// The path is absolute.
    pub path: PathBuf,
    pub digest: String,
}

/// A file that FFmpeg can read to its end. All times count from its start, as a player shows them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Media {
    pub input: Input,
    /// The length in seconds. For a photo, how long a plain join shows it.
    pub duration: f64,
    /// A photo has a video track too.
    pub video: Option<VideoTrack>,
    pub(crate) photo: Option<Photo>,
    pub(crate) captured: Option<CaptureTime>,
    /// Whether the file is one of our own renders.
    pub(crate) is_ours: bool,
    /// The sound tracks that can be decoded.
    pub sounds: Vec<SoundTrack>,
    /// Whether the file has sound, but none that this FFmpeg can decode.
    pub has_only_undecodable_sound: bool,
    pub timecode: Option<Timecode>,
    /// No render carries a subtitle track over.
    pub has_subtitle_track: bool,
    /// The container's timestamp at time zero.
    origin: f64,
    /// Whether the container has no index, so that a seek can land after the wanted time.
    seeks_roughly: bool,
    is_transport_stream: bool,
    #[serde(skip)]
    pub(crate) routing: AudioRouting,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VideoTrack {
    /// The index among all of the file's streams.
    pub index: u32,
    /// The display size: upright, in square pixels, and even.
    pub width: u32,
    pub height: u32,
    /// The constant frame rate that suits the track.
    pub rate: Rate,
    /// The second at which the last frame ends.
    pub end: f64,
    pub(crate) interlaced: bool,
    pub(crate) has_alpha: bool,
    /// The decoder to use, where FFmpeg's usual one would drop the alpha channel.
    pub(crate) decoder: Option<String>,
    /// FFmpeg's names for the transfer curve and the colour matrix, where the file gives them.
    pub(crate) transfer: Option<String>,
    pub(crate) matrix: Option<String>,
}

impl VideoTrack {
    /// The transfer curve, if it is PQ or HLG.
    pub(crate) fn hdr_transfer(&self) -> Option<&str> {
        self.transfer.as_deref().filter(|transfer| ["smpte2084", "arib-std-b67"].contains(transfer))
    }

    pub(crate) fn aspect_ratio(&self) -> f64 {
        f64::from(self.width) / f64::from(self.height)
    }
}

impl MediaEngine {
    /// Refuses what is not media, points at other files, or is cut short.
    pub fn open(&self, input: &Input, job: &Job) -> Result<Media> {
        let media: Media = self.cache.get_or_compute("probe4", &input.digest, || {
            let mut media = Media::probe(input, &job.unqueued())?;
            let probed = media.clone();
            for track in media.sounds.iter_mut().filter(|track| track.may_be_discrete) {
                track.downmix = choose_downmix(&probed, track, job)?;
            }
            Ok(media)
        })?;
        Ok(Media { input: input.clone(), ..media })
    }
}

impl Media {
    pub fn is_photo(&self) -> bool {
        self.photo.is_some()
    }

    pub fn kind(&self) -> Kind {
        match &self.video {
            Some(_) if self.is_photo() => Kind::Photo,
            Some(_) => Kind::Video,
            None => Kind::Sound,
        }
    }

    /// The file as a source of a timeline with this frame rate.
    pub fn as_source(&self, rate: Rate) -> Source {
        Source {
            path: self.input.path.clone(),
            digest: self.input.digest.clone(),
            kind: self.kind(),
            frames: rate.frame_at(self.duration).max(1),
            has_sound: !self.sounds.is_empty(),
            ..Source::default()
        }
    }

    /// The picture, or an error that says the file has none.
    pub fn picture(&self) -> Result<&VideoTrack> {
        self.video.as_ref().ok_or_else(|| Error::BadInput(message!("media.file.no_picture", path = &self.input.path)))
    }

    /// Starts a call that reads from a little before `from`. Its filters see the container's own timestamps, and
    /// subtract [`Self::timestamp`] from them, so streams that start at different times stay in step.
    pub(crate) fn read_from(&self, call: Call, from: f64) -> Call {
        let seek = from - if self.seeks_roughly { 12.0 } else { 0.15 };
        let (call, timestamp) = (call.args(["-copyts", "-noaccurate_seek"]), format!("{:.6}", self.timestamp(seek)));
        if seek > 0.0 { call.args(["-seek_timestamp", "1", "-ss", &timestamp]) } else { call }.input(&self.input.path)
    }

    /// Like [`Self::read_from`], with the picture as the call's one output stream.
    pub(crate) fn read_picture_from(&self, call: Call, from: f64) -> Result<Call> {
        let VideoTrack { index, decoder, .. } = self.picture()?;
        let call = call.args(decoder.iter().flat_map(|decoder| [format!("-c:{index}"), decoder.clone()]));
        // A broadcast changes the shape of its pixels between programmes. From version 7, FFmpeg gives every frame the
        // shape that it found in its first look at the file.
        let call = call.args(self.is_transport_stream.then_some("-nofind_stream_info"));
        Ok(self.read_from(call, from).args(["-map", &format!("0:{index}")]))
    }

    pub(crate) fn timestamp(&self, time: f64) -> f64 {
        self.origin + time
    }

    /// The picture of one of our own renders, whose header is believed.
    pub(crate) fn rendered(path: &Path, report: &Report, duration: f64) -> Self {
        let picture = report.streams.iter().find(|stream| stream.codec_type == "video");
        Self {
            input: Input { path: path.to_owned(), digest: String::new() },
            duration,
            video: picture.map(|stream| stream.video_track(duration)),
            origin: number(report.format.start_time.as_deref()).unwrap_or(0.0),
            ..Self::default()
        }
    }

    pub(crate) fn probe(input: &Input, job: &Job) -> Result<Self> {
        let path = input.path.as_path();
        if let Some(header) = photo::Header::of(path) {
            return header.probe(input, job);
        }

        let report = Report::of(path, job).map_err(|error| match error {
            Error::Failed(message) if logged(&message, "moov atom not found") && has_mp4_header(path) => {
                Error::BadInput(message!("media.file.index_missing", path))
            }
            Error::Failed(_) => Error::BadInput(message!("media.file.not_media", path)),
            other => other,
        })?;
        limits::check_header(path, &report)?;
        let origin = number(report.format.start_time.as_deref()).unwrap_or(0.0);
        let claimed = number(report.format.duration.as_deref());
        let ends = stream_ends(path, origin + claimed.map_or(0.0, |seconds| seconds - 5.0), job)?;
        let end_of = |stream: &Stream| {
            let declared = || Some(number(stream.start_time.as_deref())? + number(stream.duration.as_deref())?);
            ends.get(&stream.index).copied().or_else(declared).map_or(0.0, |end| end - origin)
        };
        let reached = ends.values().fold(0.0, |latest, end| (end - origin).max(latest));
        let picture = report.streams.iter().filter(|stream| stream.is_moving_picture()).max_by_key(|s| s.rank());
        let sounds = sound::tracks(&report.streams);
        let has_only_undecodable_sound = sounds.is_empty() && report.streams.iter().any(Stream::is_sound);
        if has_only_undecodable_sound && picture.is_none() {
            return Err(Error::BadInput(message!("media.file.undecodable_sound", path)));
        }
        let seeks_roughly = ["mpegts", "mpeg"].contains(&report.format.format_name.as_str());
        let leading = picture.map(|stream| stream.index).or(sounds.first().map(|track| track.index));
        if let Some(stream) = leading.filter(|_| seeks_roughly)
            && clock_restarts(path, stream, job)?
        {
            return Err(Error::BadInput(message!("media.file.clock_restarts", path)));
        }
        // An MP3's length is only estimated from its bit rate.
        if picture.is_some() && claimed.is_some_and(|claimed| reached + origin.max(0.0) < claimed - 2.0) {
            return Err(Error::BadInput(message!("media.file.ends_early", path)));
        }
        // An edit list can hide packets at the end, so the header is the ceiling.
        let ceiling = claimed.filter(|_| picture.is_some()).unwrap_or(f64::INFINITY);
        let video = picture.map(|stream| stream.video_track(end_of(stream).min(ceiling)));
        let heard = report.streams.iter().filter(|stream| sounds.iter().any(|track| track.index == stream.index));
        let sound_end = heard.map(end_of).fold(0.0, f64::max).min(ceiling);
        // Sound often outlasts the picture by a packet or two; only a real excess holds the last frame.
        let duration = video.as_ref().map(|video| video.end).filter(|end| sound_end < end + 0.5).unwrap_or(sound_end);
        if duration <= 0.0 && has_mp4_header(path) {
            return Err(Error::BadInput(message!("media.file.index_incomplete", path)));
        } else if duration <= 0.0 {
            return Err(Error::BadInput(message!("media.file.empty", path)));
        }
        limits::check_length(path, duration)?;
        Ok(Self {
            input: input.clone(),
            duration,
            timecode: timecode::of(&report, video.as_ref().map(|video| video.rate)),
            video,
            photo: None,
            captured: CaptureTime::of_recording(&report.format),
            is_ours: report.format.tag("comment") == Some(MADE_WITH),
            sounds,
            has_only_undecodable_sound,
            has_subtitle_track: report.streams.iter().any(|stream| stream.codec_type == "subtitle"),
            origin,
            seeks_roughly,
            is_transport_stream: report.format.format_name == "mpegts",
            routing: AudioRouting::default(),
        })
    }
}

/// FFmpeg misses the index in any file named `.mp4`, a text file too.
fn has_mp4_header(path: &Path) -> bool {
    let mut head = [0; 8];
    let read = std::fs::File::open(path).and_then(|mut file| std::io::Read::read_exact(&mut file, &mut head));
    read.is_ok() && head.ends_with(b"ftyp")
}
