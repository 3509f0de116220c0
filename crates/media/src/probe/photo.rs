//! Photos: known by their first bytes, and decoded once to see that they are whole.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::sync::mpsc;

use clipwright_messages::message;
use clipwright_timeline::{Format, Rate};
use exif::{Exif, In, Tag};
use imagesize::ImageType;
use serde::{Deserialize, Serialize};

use super::CaptureTime;
use crate::ffmpeg::Call;
use crate::{Error, Input, Job, Media, Result, VideoTrack};

const SHOWN_SECONDS: f64 = 3.0;
const MOST_MEGAPIXELS: usize = 100;
/// A larger photo is scaled down to this as it is read. It is twice what a 4K frame holds.
const KEPT_PIXELS: f64 = 16e6;
/// The filters that undo each EXIF orientation, from 1 to 8. From 5 on, the sides change places.
const UPRIGHT: [&str; 8] = [
    "null",
    "hflip",
    "hflip,vflip",
    "vflip",
    "transpose=cclock_flip",
    "transpose=clock",
    "transpose=clock_flip",
    "transpose=cclock",
];

/// How to decode a photo.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Photo {
    encoding: Encoding,
    /// An index into [`UPRIGHT`].
    orientation: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
enum Encoding {
    Jpeg,
    Png,
    Webp,
    Bmp,
    Tiff,
    Heif,
    /// A HEIF as phones write it: a grid of small pictures.
    TiledHeif,
}

pub(super) struct Header {
    encoding: Encoding,
    pixels: usize,
}

pub(crate) fn is_heif(path: &Path) -> bool {
    Header::of(path).is_some_and(|header| header.encoding == Encoding::Heif)
}

impl Media {
    /// An upright JPEG of this size, made without reading the file.
    pub fn of_photo(input: Input, width: u32, height: u32) -> Self {
        let mut media = Self::of_video(input, SHOWN_SECONDS, Format { width, height, rate: Rate::new(30, 1) });
        media.photo = Some(Photo { encoding: Encoding::Jpeg, orientation: 0 });
        media
    }
}

impl Photo {
    /// Goes on with a call whose output is this photo, upright and opaque at `video`'s size, after `filters`.
    pub(crate) fn decode(self, call: Call, path: &Path, video: &VideoTrack, filters: &str) -> Call {
        let (width, height) = self.turned((video.width, video.height));
        // What is transparent shows as black, like the rest of the frame. At 8 bits FFmpeg 9 would dim white to 254.
        let opaque = if self.encoding == Encoding::Jpeg { "" } else { "format=gbrap16,premultiply=inplace=1," };
        let upright = UPRIGHT[self.orientation];
        self.read(call, path, &format!("scale={width}:{height},{opaque}format=gbrp,{upright},setsar=1,{filters}"))
    }

    /// Goes on with a call whose output is this photo, upright and as transparent as it is, after `filters`.
    pub(crate) fn decode_as_it_is(self, call: Call, path: &Path, filters: &str) -> Call {
        self.read(call, path, &format!("format=rgba,{},setsar=1,{filters}", UPRIGHT[self.orientation]))
    }

    /// The demuxers here read one file as it is. `image2` would take a `%d` in its name for a pattern of other files.
    fn read(self, call: Call, path: &Path, filters: &str) -> Call {
        // Which formats' EXIF FFmpeg obeys depends on its version, but HEIF has an orientation of its own.
        let unturned = |call: Call, demuxer| (call.args(["-noautorotate"]).input_as(demuxer, path), "0:v:0");
        let (call, stream) = match self.encoding {
            Encoding::Jpeg => unturned(call, "jpeg_pipe"),
            Encoding::Png => unturned(call, "png_pipe"),
            Encoding::Webp => unturned(call, "webp_pipe"),
            Encoding::Bmp => unturned(call, "bmp_pipe"),
            Encoding::Tiff => unturned(call, "tiff_pipe"),
            Encoding::Heif => (call.input_as("mov", path), "0:v:0"),
            Encoding::TiledHeif => (call.input_as("mov", path), "0:g:0"),
        };
        call.args(["-filter_complex", &format!("[{stream}]{filters}"), "-frames:v", "1"])
    }

    fn turned(self, (width, height): (u32, u32)) -> (u32, u32) {
        if self.orientation >= 4 { (height, width) } else { (width, height) }
    }

    /// The photo's size, or `None` if it cannot be decoded to its end.
    fn decoded_size(self, path: &Path, job: &Job) -> Result<Option<(u32, u32)>> {
        let (sender, messages) = mpsc::channel();
        let call = self.read(Call::ffmpeg()?.args(["-v", "warning"]), path, "null").args(["-f", "framecrc", "-"]);
        let keep = move |line: &str| sender.send(line.to_owned()).is_ok();
        let listing = match call.start_reading_log(job, keep)?.output() {
            Ok(listing) => String::from_utf8_lossy(&listing).into_owned(),
            Err(Error::Failed(_)) => return Ok(None),
            Err(other) => return Err(other),
        };
        // Half a JPEG still gives a picture, with a grey band. Whole ones can draw either complaint, but not both.
        let log: String = messages.try_iter().collect();
        let is_cut_short = log.contains("EOI missing") && ["overread", "error "].iter().any(|sign| log.contains(sign));
        let is_whole = !is_cut_short && listing.lines().any(|line| !line.starts_with('#'));
        let size = listing.lines().find_map(|line| line.strip_prefix("#dimensions 0: ")?.split_once('x'));
        Ok(size.filter(|_| is_whole).and_then(|(width, height)| Some((width.parse().ok()?, height.parse().ok()?))))
    }
}

impl Header {
    /// `None` if the file is no photo.
    pub(super) fn of(path: &Path) -> Option<Self> {
        let mut file = BufReader::new(File::open(path).ok()?);
        let kind = imagesize::reader_type(&mut file).ok()?;
        let encoding = match kind {
            ImageType::Jpeg => Encoding::Jpeg,
            ImageType::Png => Encoding::Png,
            ImageType::Webp => Encoding::Webp,
            ImageType::Bmp => Encoding::Bmp,
            ImageType::Tiff => Encoding::Tiff,
            ImageType::Heif(_) => Encoding::Heif,
            _ => return None,
        };
        // A BMP that is stored from the top down has a negative height.
        let side = |pixels: usize| (pixels as i32).unsigned_abs() as usize;
        match kind.reader_size(&mut file) {
            Ok(size) => Some(Self { encoding, pixels: side(size.width).saturating_mul(side(size.height)) }),
            // An MP4 begins as a HEIF does.
            Err(_) => (encoding != Encoding::Heif).then_some(Self { encoding, pixels: 0 }),
        }
    }

    pub(super) fn check_size(&self, path: &Path) -> Result<()> {
        if self.pixels > MOST_MEGAPIXELS * 1_000_000 {
            return Err(Error::BadInput(message!("media.limit.megapixels", path, limit = MOST_MEGAPIXELS)));
        }
        Ok(())
    }

    pub(super) fn probe(self, input: &Input, job: &Job) -> Result<Media> {
        let path = input.path.as_path();
        self.check_size(path)?;
        let exif = exif_of(path);
        let (photo, size) = self.first_whole_reading(path, exif.as_ref(), job)?;
        let (width, height) = photo.turned(size);
        let scale = (KEPT_PIXELS / (f64::from(width) * f64::from(height))).sqrt().min(1.0);
        let [width, height] = [width, height].map(|pixels| ((f64::from(pixels) * scale) as u32 & !1).max(2));
        let captured = exif.as_ref().and_then(CaptureTime::of_photo);
        Ok(Media { photo: Some(photo), captured, ..Media::of_photo(input.clone(), width, height) })
    }

    /// An FFmpeg that cannot put a HEIF's tiles together gives one tile, or a thumbnail.
    fn first_whole_reading(&self, path: &Path, exif: Option<&Exif>, job: &Job) -> Result<(Photo, (u32, u32))> {
        let tagged = exif.and_then(|exif| exif.get_field(Tag::Orientation, In::PRIMARY)?.value.get_uint(0));
        let orientation = tagged.filter(|number| (1..=8).contains(number)).map_or(0, |number| number as usize - 1);
        let (readings, fault) = match self.encoding {
            Encoding::Heif => (
                [Encoding::TiledHeif, Encoding::Heif].map(|encoding| Photo { encoding, orientation: 0 }).to_vec(),
                message!("media.file.undecodable_heif", path),
            ),
            encoding => (vec![Photo { encoding, orientation }], message!("media.file.damaged_photo", path)),
        };
        for photo in readings {
            let is_all =
                |(width, height): &(u32, u32)| f64::from(*width) * f64::from(*height) > 0.8 * self.pixels as f64;
            if let Some(size) = photo.decoded_size(path, job)?.filter(is_all) {
                return Ok((photo, size));
            }
        }
        Err(Error::BadInput(fault))
    }
}

/// As much of the EXIF as can be read, since editors often leave a part of it broken.
fn exif_of(path: &Path) -> Option<Exif> {
    let mut file = BufReader::new(File::open(path).ok()?);
    let read = exif::Reader::new().continue_on_error(true).read_from_container(&mut file);
    read.or_else(|error| error.distill_partial_result(|_| ())).ok()
}
