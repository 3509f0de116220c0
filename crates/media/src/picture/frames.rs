//! Decoded pictures, streamed as planar 4:2:0.

use std::ops::Range;
use std::sync::mpsc;

use clipwright_messages::message;
use clipwright_timeline::{Format, Rate, Span};

use super::Fitting;
use super::conform::{Resize, chain, conform, is_bt601, normalise};
use crate::damage::{DamageFinder, LogEntry};
use crate::ffmpeg::Call;
use crate::probe::number;
use crate::{Error, Job, Media, Result, VideoTrack};
use clipwright_jobs::Process;

/// Frames are measured at this size on their longer side, or at their own if that is smaller.
const MEASURED_PIXELS: u32 = 480;
/// A decoder may end this much early before the file counts as damaged.
const EARLY_END_TOLERANCE: f64 = 0.5;

#[derive(Debug, Clone)]
pub(crate) struct Frame {
    pub(crate) width: usize,
    pub(crate) height: usize,
    pub(crate) bytes: Vec<u8>,
}

/// What one decoder is asked for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct DecodeRequest {
    /// The source's second at its first frame.
    pub(crate) start: f64,
    pub(crate) frames: i64,
    pub(crate) speed: f64,
    pub(crate) format: Format,
}

/// A span of a video, decoded at a constant rate. After its last frame it holds that frame.
pub(crate) struct Frames<'a> {
    media: &'a Media,
    process: Process,
    /// The decoder's log, with times from the start of the request.
    entries: mpsc::Receiver<LogEntry>,
    frame: Frame,
    request: DecodeRequest,
    /// The request's frames that are still to be decoded.
    pending: Range<i64>,
    has_frame: bool,
    /// A photo's one decoded frame, from which all are drawn.
    still: Option<Frame>,
    /// The decoder gives BT.601, which is converted here.
    is_bt601: bool,
}

/// Which frames the decoder may pass over.
#[derive(Debug, Clone, Copy)]
pub(super) enum Skip {
    AllButKeyFrames,
    UnreferencedFrames,
}

impl Frame {
    pub(crate) fn new(width: u32, height: u32) -> Self {
        let (width, height) = (width as usize, height as usize);
        Self { width, height, bytes: vec![0; width * height * 3 / 2] }
    }

    /// A frame of one grey, given as a level of luma.
    pub(crate) fn plain(width: u32, height: u32, level: u8) -> Self {
        let mut frame = Self::new(width, height);
        frame.bytes.fill(128);
        frame.bytes[..frame.width * frame.height].fill(level);
        frame
    }

    pub(crate) fn luma(&self) -> &[u8] {
        &self.bytes[..self.width * self.height]
    }

    /// The Cb and Cr planes, each half as wide and half as high as the picture.
    pub(crate) fn chroma(&self) -> (&[u8], &[u8]) {
        self.bytes[self.width * self.height..].split_at(self.width * self.height / 4)
    }
}

impl DecodeRequest {
    /// A request for these frames, at the format's rate.
    pub(crate) fn of(frames: Range<i64>, format: Format) -> Self {
        Self { start: format.rate.time_of(frames.start), frames: frames.end - frames.start, speed: 1.0, format }
    }

    /// The source's second at this frame of the request.
    pub(crate) fn time_of(self, frame: i64) -> f64 {
        self.start + self.format.rate.time_of(frame) * self.speed
    }
}

impl<'a> Frames<'a> {
    /// Decodes frames for the encoder: upright, progressive, BT.709, fitted and graded. `call` may read what `grade`
    /// names.
    pub(crate) fn to_render(
        call: Call,
        media: &'a Media,
        request: DecodeRequest,
        fitting: &Fitting,
        grade: &str,
        scaler: &str,
        job: &Job,
    ) -> Result<Self> {
        let video = media.picture()?;
        let frames = Self::decode(call, media, request, &conform(video, fitting, grade, scaler), job)?;
        Ok(Self { is_bt601: is_bt601(video), ..frames })
    }

    /// Decodes frames in their true colours, and uncropped.
    pub(crate) fn to_show(media: &'a Media, frames: Range<i64>, format: Format, job: &Job) -> Result<Self> {
        let fitting = Fitting::between_bars(media.picture()?, format);
        Self::to_render(Call::ffmpeg()?, media, DecodeRequest::of(frames, format), &fitting, "", "bicubic", job)
    }

    /// Decodes small frames, with shortcuts that seldom show at that size.
    pub(crate) fn to_measure(media: &'a Media, frames: Range<i64>, format: Format, job: &Job) -> Result<Self> {
        let call = Call::ffmpeg()?.args(["-skip_loop_filter", "all"]);
        Self::decode(call, media, DecodeRequest::of(frames, format), &shrink(media.picture()?, format), job)
    }

    /// Decodes small frames without shortcuts, whose errors can add up from one key frame to the next.
    pub(crate) fn to_measure_exactly(media: &'a Media, frames: Range<i64>, format: Format, job: &Job) -> Result<Self> {
        Self::decode(Call::ffmpeg()?, media, DecodeRequest::of(frames, format), &shrink(media.picture()?, format), job)
    }

    pub(crate) fn next_frame(&mut self) -> Result<&Frame> {
        let Some(number) = self.pending.next() else { return Ok(&self.frame) };
        if self.still.is_none() {
            if self.process.fill(&mut self.frame.bytes)? == self.frame.bytes.len() {
                self.has_frame = true;
                if self.is_bt601 {
                    super::colour::bt601_to_bt709(&mut self.frame);
                }
            } else {
                self.ended_early(number)?;
            }
        }
        if self.media.is_photo() {
            let still = self.still.get_or_insert_with(|| self.frame.clone());
            super::photo::zoom(still, self.request.time_of(number), &mut self.frame);
        }
        Ok(&self.frame)
    }

    /// The frame that [`Self::next_frame`] gave last.
    pub(crate) fn current(&self) -> &Frame {
        &self.frame
    }

    /// Stops the decoder, and gives the damage that it met, in the source's time.
    pub(crate) fn damage(self) -> Vec<Span> {
        let Self { media, process, entries, request, .. } = self;
        drop(process);
        let frame_seconds = media.video.as_ref().map_or(0.0, |video| video.rate.time_of(1));
        let mut finder = DamageFinder::new(0.0, frame_seconds * 0.6);
        entries.iter().for_each(|entry| finder.add(entry));
        finder.spans().into_iter().map(|span| span.shifted(request.start)).collect()
    }

    fn decode(call: Call, media: &'a Media, request: DecodeRequest, filters: &str, job: &Job) -> Result<Self> {
        let (video, rate) = (media.picture()?, request.format.rate);
        if let Some(photo) = media.photo {
            let call = photo.decode(call, &media.input.path, video, filters).args(["-f", "rawvideo", "-"]);
            return Ok(Self::of(media, call.start(job)?, mpsc::channel().1, request));
        }
        // Where the sound outlasts the picture, the last frame stands in.
        let last = rate.time_of((rate.frame_at(video.end) - 1).max(0));
        let request = if request.start > last {
            DecodeRequest { start: last, frames: 1, speed: 1.0, ..request }
        } else {
            request
        };
        let deinterlace = if video.interlaced { "bwdif=mode=send_frame" } else { "" };
        let (origin, speed) = (media.timestamp(request.start), request.speed);
        // FFmpeg builds the filters anew when the picture changes its size, so none of them counts frames. The output's
        // constant rate fills what they leave open.
        let graph = chain([
            &format!("setpts=PTS-({origin:.6})/TB,settb=AVTB,showinfo=checksum=0"),
            deinterlace,
            &format!("fps={rate}/{speed}:eof_action=pass,trim=start_pts=0"),
            &normalise(video),
            filters,
        ]);
        let call = raw_output(call, media, request.start, &graph, "cfr")?.args([
            "-frames:v",
            &request.frames.to_string(),
            "-",
        ]);
        let (process, entries) = start_reporting(call, video.rate, job)?;
        Ok(Self::of(media, process, entries, request))
    }

    fn of(media: &'a Media, process: Process, entries: mpsc::Receiver<LogEntry>, request: DecodeRequest) -> Self {
        let (frame, pending) = (Frame::new(request.format.width, request.format.height), 0..request.frames);
        Self { media, process, entries, frame, request, pending, has_frame: false, still: None, is_bt601: false }
    }

    fn ended_early(&mut self, missing: i64) -> Result<()> {
        self.process.finish()?;
        let at = self.request.time_of(missing);
        let wanted = self.request.time_of(self.request.frames).min(self.media.picture()?.end);
        self.pending = 0..0;
        if self.has_frame && wanted - at <= EARLY_END_TOLERANCE * self.request.speed.max(1.0) {
            return Ok(());
        }
        Err(Error::BadInput(message!(
            "media.file.picture_stops",
            path = &self.media.input.path,
            seconds = format!("{at:.1}")
        )))
    }
}

/// The size at which a video is measured, at its own rate.
pub(super) fn measured_format(video: &VideoTrack) -> Format {
    scaled_format(video, MEASURED_PIXELS)
}

/// The video's format, scaled down to at most `longer_side` pixels.
pub(super) fn scaled_format(video: &VideoTrack, longer_side: u32) -> Format {
    let scale = (f64::from(longer_side) / f64::from(video.width.max(video.height))).min(1.0);
    let [width, height] = [video.width, video.height].map(|pixels| even(f64::from(pixels) * scale));
    Format { width, height, rate: video.rate }
}

/// Hands `on_frame` about a frame a second of `span` with its time, on one core.
pub(super) fn sample(
    media: &Media,
    span: Span,
    skip: Skip,
    job: &Job,
    mut on_frame: impl FnMut(f64, &Frame) -> Result<()>,
) -> Result<()> {
    let video = media.picture()?;
    let format = measured_format(video);
    let (unread, skipped) = match skip {
        Skip::AllButKeyFrames => ("nokey", "nokey"),
        Skip::UnreferencedFrames => ("default", "noref"),
    };
    let (origin, start, end) = (media.timestamp(0.0), span.start - 0.001, span.end - 0.001);
    let graph = format!(
        "setpts=PTS-({origin:.6})/TB,trim=start={start:.3}:end={end:.3},\
         select='isnan(prev_selected_t)+gte(t-prev_selected_t,0.9)',{},settb=AVTB,showinfo=checksum=0",
        chain([&normalise(video), &shrink(video, format)]),
    );
    let options = ["-threads", "1", "-skip_frame", skipped, "-skip_loop_filter", "all", "-discard", unread];
    let call = raw_output(Call::ffmpeg()?.args(options), media, span.start, &graph, "passthrough")?.args(["-"]);
    let (mut process, entries) = start_reporting(call, video.rate, job)?;
    let mut frame = Frame::new(format.width, format.height);
    let mut times = entries.iter().filter_map(|entry| match entry {
        LogEntry::Frame { span, .. } => Some(span.start),
        LogEntry::Loss | LogEntry::CorruptFrame => None,
    });
    // A frame's line is in the log before its pixels are written.
    while process.fill(&mut frame.bytes)? == frame.bytes.len() {
        times.next().map_or(Ok(()), |at| on_frame(at, &frame))?;
    }
    process.finish()
}

fn raw_output(call: Call, media: &Media, from: f64, graph: &str, fps_mode: &str) -> Result<Call> {
    // `showinfo` needs this level. However many frames are lost, the rest are wanted.
    let call = call.args(["-v", "level+info", "-max_error_rate", "1"]);
    Ok(media.read_picture_from(call, from)?.args(["-vf", graph, "-fps_mode", fps_mode, "-f", "rawvideo"]))
}

/// Starts the call, and reads from its log each frame that `showinfo` lists and each fault.
fn start_reporting(call: Call, rate: Rate, job: &Job) -> Result<(Process, mpsc::Receiver<LogEntry>)> {
    let (sender, entries) = mpsc::channel();
    let process = call.start_reading_log(job, move |line| {
        // Other lines of information quote the file's name and tags.
        let fault = || LogEntry::of_fault(line).filter(|_| !line.contains("[info]"));
        frame_in(line, rate).or_else(fault).inspect(|entry| _ = sender.send(*entry));
        !["[error]", "[fatal]"].iter().any(|level| line.contains(level))
    })?;
    Ok((process, entries))
}

fn frame_in(line: &str, rate: Rate) -> Option<LogEntry> {
    let field = |name: &str| line.split_once(name)?.1.split_whitespace().next();
    let (start, is_key) = (number(field(" pts:"))? / 1e6, field(" iskey:")? == "1");
    Some(LogEntry::Frame { span: Span::new(start, start + rate.time_of(1)), is_key })
}

fn shrink(video: &VideoTrack, format: Format) -> String {
    let Resize { scale, pad } = Resize::to(format.width, format.height, video.aspect_ratio(), "area");
    format!("{scale}:out_range=tv,format=yuv420p,{pad}")
}

pub(crate) fn even(pixels: f64) -> u32 {
    ((pixels / 2.0).round() as u32 * 2).max(2)
}
