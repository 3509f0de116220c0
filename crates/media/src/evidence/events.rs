//! Finds a source's events: coarsely in all of it, and then closely round the peaks.

use clipwright_timeline::selection::{Events, Footage};
use clipwright_timeline::{Kind, Span};

use crate::picture::cheap_seconds;
use crate::sight::FrameEmbeddings;
use crate::{Analyzer, Job, Media, Result};

/// Raw footage needs little of Whisper, so every frame's motion is measured in so many times what is cheap. An event can
/// be over between two key frames.
const MOTION_BUDGET: f64 = 6.0;
const MOTION_PIECE_SECONDS: f64 = 10.0;
/// The model sees closely this share of raw footage, within these bounds in seconds, and so many seconds of narrated footage.
const CLOSE_SHARE: f64 = 0.3;
const CLOSE_SECONDS: [f64; 2] = [45.0, 120.0];
const CLOSE_NARRATED_SECONDS: f64 = 6.0;
const CLOSE_PIECE_SECONDS: f64 = 6.0;

/// Fills in what the footage shows and its events, and gives `sight` with the closer look in it.
pub(super) fn find_events(
    analyzer: &dyn Analyzer,
    media: &Media,
    footage: &mut Footage,
    sight: FrameEmbeddings,
    job: &Job,
) -> Result<FrameEmbeddings> {
    footage.seen = sight.seen_frames();
    footage.events = Events::of(footage);
    if media.kind() != Kind::Video {
        return Ok(sight);
    }
    let (rawness, seconds) =
        (1.0 - footage.narration(), footage.ranges.iter().map(|range| range.length()).sum::<f64>());
    let unexamined = |footage: &Footage, spans: &[Span]| -> Vec<_> {
        spans.iter().flat_map(|span| span.without(footage.picture.examined.iter().copied())).collect()
    };
    let budget = rawness * MOTION_BUDGET * cheap_seconds(media)?;
    let lively = unexamined(footage, &footage.events.around_peaks(&footage.ranges, MOTION_PIECE_SECONDS, budget));
    if !lively.is_empty() {
        footage.picture.revise(analyzer.examine(media, &lively, job)?);
        footage.events = Events::of(footage);
    }
    let [least, most] = CLOSE_SECONDS;
    let budget = (rawness * (CLOSE_SHARE * seconds).clamp(least, most)).max(CLOSE_NARRATED_SECONDS);
    let peaks = footage.events.around_peaks(&footage.ranges, CLOSE_PIECE_SECONDS, budget);
    let sight = sight.refined(analyzer.see_closely(media, &peaks, job)?, &peaks);
    footage.picture.revise(analyzer.examine(media, &unexamined(footage, &peaks), job)?);
    footage.seen = sight.seen_frames();
    footage.events = Events::of(footage);
    Ok(sight)
}
