//! How a source's picture comes to fill a frame of another shape.

use std::collections::BTreeMap;

use clipwright_timeline::camera::{Axis, Camera, CameraShot, Key, View, Window};
use clipwright_timeline::plan::followed_spans;
use clipwright_timeline::{Fit, Format, Sequence, Span};

use super::frames::even;
use crate::{Job, Media, MediaEngine, Result, VideoTrack};

/// A crop that keeps this much of the picture only trims its edges, and needs no subject.
const NEARLY_ALL: f64 = 0.97;
/// The shorter side of the copy that is blurred. Most of the blur comes from enlarging it.
const BLURRED_PIXELS: f64 = 54.0;

/// `crop` runs first, the picture is then scaled to `width` by `height`, and `surround` fills the rest of the frame.
#[derive(Debug, Clone)]
pub(crate) struct Fitting {
    pub(super) crop: String,
    pub(super) width: u32,
    pub(super) height: u32,
    pub(super) surround: String,
}

impl MediaEngine {
    /// For each of the sequence's sources, the camera that crops it, if one does. Only the shown `sources` are read.
    pub fn cameras(&self, sequence: &Sequence, sources: &[Media], job: &Job) -> Result<Vec<Option<Camera>>> {
        self.cameras_over(&followed_spans(sequence), sequence.format, sources, job)
    }

    /// `followed` has the spans to plan each camera over, by source.
    pub(crate) fn cameras_over(
        &self,
        followed: &BTreeMap<usize, Vec<Span>>,
        format: Format,
        sources: &[Media],
        job: &Job,
    ) -> Result<Vec<Option<Camera>>> {
        let camera = |(index, media): (usize, &Media)| {
            let Some(spans) = followed.get(&index) else { return Ok(None) };
            let window = window(media.picture()?, format);
            if window.share >= NEARLY_ALL {
                return Ok(None);
            }
            let watched = self.detect_subjects(media, spans, format.rate, job)?;
            let has_company = watched.detections.iter().any(|detection| detection.faces.len() > 1);
            let voice = if has_company { self.analyze_audio(media, job)?.voice } else { Vec::new() };
            Ok(Some(Camera::plan(&watched, spans, &voice, window)))
        };
        sources.iter().enumerate().map(camera).collect()
    }
}

impl Fitting {
    /// `spans` are what one decoder shows, and `t` in the filters counts from the start of the first.
    pub(crate) fn new(
        video: &VideoTrack,
        spans: &[Span],
        request: super::DecodeRequest,
        fit: Fit,
        camera: Option<&Camera>,
    ) -> Self {
        let format = request.format;
        match fit {
            Fit::Letterbox => Self::between_bars(video, format),
            Fit::Blur => Self::over_blur(video, format),
            Fit::Follow => {
                let shown = spans.first().zip(spans.last()).map(|(first, last)| Span::new(first.start, last.end));
                let shown = shown.unwrap_or_default();
                let takes = camera.map_or(&[][..], |camera| camera.takes_in(shown));
                Self::following(
                    video,
                    CropExpressions { takes, shown, frame: request.time_of(1) - request.start },
                    format,
                )
            }
        }
    }

    pub(super) fn between_bars(video: &VideoTrack, format: Format) -> Self {
        let scale =
            (f64::from(format.width) / f64::from(video.width)).min(f64::from(format.height) / f64::from(video.height));
        let [width, height] = [video.width, video.height].map(|pixels| even(f64::from(pixels) * scale));
        let is_full = (width, height) == (format.width, format.height);
        let surround = if is_full { String::new() } else { format!("pad={}:{}:-1:-1", format.width, format.height) };
        Self { crop: String::new(), width, height, surround }
    }

    fn over_blur(video: &VideoTrack, format: Format) -> Self {
        let bars = Self::between_bars(video, format);
        if bars.surround.is_empty() {
            return bars;
        }
        let scale = BLURRED_PIXELS / f64::from(format.width.min(format.height));
        let [across, down] = [format.width, format.height].map(|pixels| even(f64::from(pixels) * scale));
        let surround = format!(
            "split[sharp][soft];[soft]{},scale={across}:{down}:flags=area,gblur=sigma=2.5,\
             lutyuv=y='16+(val-16)*0.75':u='128+(val-128)*0.75':v='128+(val-128)*0.75',\
             scale={}:{}:flags=bilinear[behind];[behind][sharp]overlay=(W-w)/2:(H-h)/2",
            crop(video, format, "0.5"),
            format.width,
            format.height,
        );
        Self { surround, ..bars }
    }

    fn following(video: &VideoTrack, expressions: CropExpressions<'_>, format: Format) -> Self {
        let Format { width, height, .. } = format;
        let (crop, whole) = (crop(video, format, &expressions.middle()), Self::over_blur(video, format));
        match expressions.takes.iter().filter(|take| take.view == View::Whole).count() {
            0 => Self { crop, width, height, surround: String::new() },
            all if all == expressions.takes.len() => whole,
            // Both pictures are made of every frame: an overlay that is starved of one holds all of the other in memory.
            _ => {
                let scale = (f64::from(width.min(height)) / f64::from(video.width.min(video.height))).min(1.0);
                let [kept_width, kept_height] = [video.width, video.height].map(|side| even(f64::from(side) * scale));
                let surround = format!(
                    "split[near][far];[near]{crop},scale={width}:{height}:flags=bicubic[cropped];\
                     [far]scale={}:{}:flags=bicubic,{}[whole];[cropped][whole]overlay=enable='{}'",
                    whole.width,
                    whole.height,
                    whole.surround,
                    expressions.is_whole(),
                );
                Self { crop: String::new(), width: kept_width, height: kept_height, surround }
            }
        }
    }
}

/// Takes, as FFmpeg expressions of the time from the start of `shown`.
#[derive(Clone, Copy)]
struct CropExpressions<'a> {
    takes: &'a [CameraShot],
    shown: Span,
    /// The source's seconds from one frame to the next.
    frame: f64,
}

impl CropExpressions<'_> {
    fn middle(self) -> String {
        let mut pieces = Vec::new();
        for take in self.takes {
            let View::Crop(keys) = &take.view else { continue };
            let first = keys.partition_point(|key| key.at <= self.shown.start).saturating_sub(1);
            let keys = &keys[first..keys.len().min(keys.partition_point(|key| key.at < self.shown.end) + 1)];
            pieces.extend(keys.first().map(|key| (self.start_of(take), format!("{:.4}", key.middle))));
            for (from, to) in keys.iter().zip(keys.iter().skip(1)) {
                pieces.push((from.at - self.shown.start, self.between(*from, *to)));
            }
        }
        by_time(&pieces).unwrap_or_else(|| "0.5".to_owned())
    }

    fn is_whole(self) -> String {
        let piece = |take: &CameraShot| (self.start_of(take), u8::from(take.view == View::Whole).to_string());
        by_time(&self.takes.iter().map(piece).collect::<Vec<_>>()).unwrap_or_default()
    }

    /// The decoder shows a cut at the nearest frame, and at the later of two that are as near.
    fn start_of(self, take: &CameraShot) -> f64 {
        take.span.start - self.shown.start - self.frame * 0.48
    }

    fn between(self, from: Key, to: Key) -> String {
        let (start, seconds, way) = (from.at - self.shown.start, to.at - from.at, to.middle - from.middle);
        format!("{:.4}{way:+.4}*min((t{:+.3})/{seconds:.3},1)", from.middle, -start)
    }
}

fn window(video: &VideoTrack, format: Format) -> Window {
    Window::between(video.aspect_ratio(), f64::from(format.width) / f64::from(format.height))
}

/// The crop is given in shares, since the pixels may not be square. It moves by single pixels, or a slow pan would stutter.
fn crop(video: &VideoTrack, format: Format, middle: &str) -> String {
    let (Window { axis, share }, shape) = (window(video, format), video.aspect_ratio());
    // The shares are of the picture with the bars that it gets if it changes its shape in mid-file.
    let (side, place, whole) = match axis == Axis::Across {
        true => ('w', 'x', format!("iw*max(1,{shape:.6}/dar)")),
        false => ('h', 'y', format!("ih*max(1,dar/{shape:.6})")),
    };
    format!(
        "crop={side}='max(2,min(i{side},round({whole}*{share:.6}/2)*2))':\
         {place}='{whole}*(({middle})-0.5)+(i{side}-o{side})/2':exact=1"
    )
}

/// The expression of the last piece that has started. A balanced tree, since FFmpeg limits how deep one may nest.
fn by_time(pieces: &[(f64, String)]) -> Option<String> {
    if pieces.len() < 2 {
        return pieces.first().map(|(_, only)| only.clone());
    }
    let (earlier, later) = pieces.split_at(pieces.len() / 2);
    Some(format!("if(lt(t,{:.4}),{},{})", later[0].0, by_time(earlier)?, by_time(later)?))
}
