//! The most that one edit takes. All of it is judged from names, sizes and headers, before hashing or decoding.

use std::path::{Path, PathBuf};

use clipwright_messages::message;
use clipwright_timeline::LONGEST_HOURS;

use super::photo::Header;
use super::{Report, number};
use crate::{Error, Input, Job, Media, Result};

const MOST_FILES: usize = 2000;
const MOST_TERABYTES: u64 = 2;
/// 16K, the widest picture that H.264 holds.
const WIDEST_PIXELS: u32 = 16384;
/// A smaller file is hashed sooner than `ffprobe` starts.
pub(crate) const SLOW_TO_HASH_BYTES: u64 = 256 << 20;

/// Refuses too many files, or too many bytes in all.
pub fn check_sizes(files: &[PathBuf]) -> Result<()> {
    if files.len() > MOST_FILES {
        return Err(Error::BadInput(message!("media.limit.files", limit = MOST_FILES, count = files.len())));
    }
    if files.iter().map(|path| bytes_of(path)).fold(0, u64::saturating_add) > MOST_TERABYTES * 10_u64.pow(12) {
        return Err(Error::BadInput(message!("media.limit.terabytes", limit = MOST_TERABYTES)));
    }
    Ok(())
}

/// Refuses a file whose header is past a limit. What else may be wrong with it shows when it is opened.
pub fn check_limits(path: &Path, job: &Job) -> Result<()> {
    let job = &job.unqueued();
    check_sizes(&[path.to_owned()])?;
    match Header::of(path) {
        Some(header) => header.check_size(path),
        None if bytes_of(path) < SLOW_TO_HASH_BYTES => Ok(()),
        None => match Report::of(path, job) {
            Ok(report) => check_header(path, &report),
            // The probe says why it cannot be read.
            Err(_) => Media::probe(&Input { path: path.to_owned(), digest: String::new() }, job).map(|_| ()),
        },
    }
}

pub(super) fn check_header(path: &Path, report: &Report) -> Result<()> {
    let mut pictures = report.streams.iter().filter(|stream| stream.is_moving_picture()).peekable();
    // Without a picture, the header's length may be a guess from the bit rate.
    let claimed = pictures.peek().and(number(report.format.duration.as_deref()));
    if pictures.any(|stream| stream.width.max(stream.height) > WIDEST_PIXELS) {
        return Err(Error::BadInput(message!("media.limit.pixels", path, limit = WIDEST_PIXELS)));
    }
    check_length(path, claimed.unwrap_or(0.0))
}

pub(super) fn check_length(path: &Path, seconds: f64) -> Result<()> {
    if seconds > LONGEST_HOURS * 3600.0 {
        return Err(Error::BadInput(message!("media.limit.hours", path, limit = LONGEST_HOURS)));
    }
    Ok(())
}

fn bytes_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}
