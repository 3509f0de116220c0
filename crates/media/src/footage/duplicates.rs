//! Finds what a folder holds twice.

use std::collections::{BTreeMap, BTreeSet};

use jiff::tz::TimeZone;

use super::{OpenedFootage, SkipReason};
use crate::Media;
use crate::probe::CaptureTime;

const LONGEST_LIVE_SECONDS: f64 = 4.0;
/// Time zones differ by whole quarters of an hour.
const ZONE_STEP_SECONDS: i64 = 900;

/// The photo stays, being much the sharper. If it could not be read, its video has no partner here and stays instead.
pub(super) fn drop_live_halves(found: &mut OpenedFootage) {
    let stem = |media: &Media| media.input.path.with_extension("").to_string_lossy().to_lowercase();
    let photos = found.media.iter().filter(|media| media.is_photo());
    let photos: BTreeMap<_, _> = photos.map(|photo| (stem(photo), photo.captured)).collect();
    found.skip(SkipReason::LivePhoto, |media| {
        let is_brief = !media.is_photo() && media.duration <= LONGEST_LIVE_SECONDS;
        is_brief && photos.get(&stem(media)).is_some_and(|captured| is_shot_with(media, *captured))
    });
}

/// Of equal files the one with the shortest path stays, since a copy's name is made longer. `digests` are those of the
/// footage so far.
pub(super) fn drop_duplicates(found: &mut OpenedFootage, digests: &mut BTreeSet<String>) {
    found.media.sort_by_cached_key(|media| (media.input.path.as_os_str().len(), media.input.path.clone()));
    found.skip(SkipReason::Duplicate, |media| !digests.insert(media.input.digest.clone()));
}

/// Anyone may have a `1.jpg` and a short `1.mp4`, so a shared name is not enough.
fn is_shot_with(video: &Media, photo: Option<CaptureTime>) -> bool {
    let [Some(filmed), Some(taken)] = CaptureTime::instants(&[video.captured, photo], &TimeZone::UTC)[..] else {
        return video.input.path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mov"));
    };
    let apart = filmed.duration_since(taken).abs();
    let off_step = apart.as_secs() % ZONE_STEP_SECONDS;
    apart.as_hours() <= 14 && off_step.min(ZONE_STEP_SECONDS - off_step) as f64 <= 2.0 * LONGEST_LIVE_SECONDS
}
