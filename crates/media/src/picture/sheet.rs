//! A contact sheet: one frame from each of several moments, side by side in a JPEG.

use clipwright_messages::message;
use clipwright_timeline::Format;

use super::{Frame, Frames};
use crate::ffmpeg::Call;
use crate::{Job, Media, Result};

const TILE_PIXELS: u32 = 256;

/// The frames at `times`, of which there is at least one, fill the rows in order.
pub fn contact_sheet(media: &Media, times: &[f64], job: &Job) -> Result<Vec<u8>> {
    let format = super::frames::scaled_format(media.picture()?, TILE_PIXELS);
    let Format { width, height, rate } = format;
    let columns = (times.len() as f64).sqrt().ceil() as usize;
    let layout =
        format!("tile={columns}x{}:padding=4,scale=out_range=pc,format=yuvj420p", times.len().div_ceil(columns));
    let mut tiles = Vec::new();
    for time in times {
        job.report(message!("stage.making_contact_sheet"), tiles.len() as f64, times.len() as f64);
        let frame = rate.frame_at(*time);
        tiles.push(Frames::to_show(media, frame..frame + 1, format, job)?.next_frame()?.clone());
    }
    let raw = ["-f", "rawvideo", "-pix_fmt", "yuv420p", "-video_size", &format!("{width}x{height}"), "-i", "pipe:0"];
    let mut encoder = Call::ffmpeg()?
        .args(raw)
        .args(["-vf", &layout, "-frames:v", "1", "-q:v", "6", "-f", "mjpeg", "-"])
        .start(job)?;
    // The one picture comes out only after the last tile has gone in, so the pipes cannot block each other.
    tiles.iter().try_for_each(|tile: &Frame| encoder.feed(&tile.bytes))?;
    encoder.output()
}
