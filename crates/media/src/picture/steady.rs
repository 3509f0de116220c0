//! Finds the stretches in which nothing happens, so that their frames need not be decoded.
//!
//! Between two key frames that show the same picture, a change of shot would have to come and go again. That
//! costs the encoder a key frame, or packets of another size than their neighbours, and both show without decoding.

use clipwright_timeline::Span;

use super::measure::{FrameMetrics, is_frozen};
use super::shake::Projections;
use super::shots::{CUT_DIFFERENCE, difference};
use crate::ffmpeg::Call;
use crate::probe::number;
use crate::{Job, Media, Result};

/// The most seconds between two key frames whose gap may be skipped.
const WIDEST_GAP: f64 = 2.1;
/// A packet stands out if it is this much larger than `USUAL_SHARE` of those between the two key frames.
const SPIKE: f64 = 1.6;
const USUAL_SHARE: f64 = 0.85;
/// No packet stands out that is smaller than this share of its key frame's.
const NEGLIGIBLE_SHARE: f64 = 0.05;
/// An insert also shifts the level of the sizes. This many frames span an encoder's pattern of large and small ones.
const LEVEL_FRAMES: usize = 8;
/// Seconds at each end that are left to the decoder, since a gradual change begins unnoticeably.
const EDGE: f64 = 0.6;
/// Passing over less saves no more than a new decoder costs.
const SHORTEST_SECONDS: f64 = 2.5;

/// One encoded frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct Packet {
    at: f64,
    bytes: u32,
    pub(super) is_key: bool,
}

/// The video's packets in presentation order. `intervals` is in the form of ffprobe's `-read_intervals`.
pub(super) fn packets(media: &Media, intervals: &str, job: &Job) -> Result<Vec<Packet>> {
    let stream = media.picture()?.index.to_string();
    let options = ["-select_streams", &stream, "-show_entries", "packet=pts_time,size,flags", "-of", "csv=p=0"];
    let listed = Call::ffprobe()?.args(options).args(["-read_intervals", intervals]).input(&media.input.path);
    let packet = |line: &str| {
        let mut fields = line.split(',');
        let (at, bytes) = (number(fields.next())? - media.timestamp(0.0), fields.next()?.parse().ok()?);
        Some(Packet { at, bytes, is_key: fields.next()?.contains('K') })
    };
    let mut packets: Vec<_> = listed.text(job)?.lines().filter_map(packet).collect();
    packets.sort_by(|a, b| a.at.total_cmp(&b.at));
    Ok(packets)
}

/// The gaps between key frames that show the same. `key_frames` are in order, and `projections` are theirs.
pub(super) fn between_alike(key_frames: &[(f64, &FrameMetrics)], projections: &[&Projections]) -> Vec<Span> {
    let condition =
        |pair: &[(f64, &FrameMetrics)]| (pair[0].1.flaw(), pair[1].1.flaw(), is_frozen(pair[0].1, pair[1].1));
    let conditions: Vec<_> = key_frames.windows(2).map(condition).collect();
    let alike = |(index, pair): (usize, &[(f64, &FrameMetrics)])| {
        let gap = Span::new(pair[0].0, pair[1].0);
        // Where a flaw begins or ends, only every frame tells when.
        let around = &conditions[index.saturating_sub(1)..conditions.len().min(index + 2)];
        let is_alike = gap.length() <= WIDEST_GAP
            && around.iter().all(|other| *other == conditions[index] && other.0 == other.1)
            && difference(&pair[0].1.thumbnail, &pair[1].1.thumbnail) < CUT_DIFFERENCE / 2.0
            // A shaken camera is seldom in the same place, to the pixel, a second later.
            && projections[index].shift_to(projections[index + 1]) == [0.0; 2];
        is_alike.then_some(gap)
    };
    key_frames.windows(2).enumerate().filter_map(alike).collect()
}

/// The spans in which decoding every frame would find nothing more. `gaps` come from [`between_alike`].
pub(super) fn stretches(gaps: &[Span], packets: &[Packet]) -> Vec<Span> {
    let runs = Span::merged(gaps.iter().copied().filter(|gap| is_even(packets, *gap)), 1e-6).into_iter();
    runs.filter(|run| run.length() >= SHORTEST_SECONDS).map(|run| run.padded(-EDGE)).collect()
}

fn is_even(packets: &[Packet], gap: Span) -> bool {
    // The times of key frames are rounded to milliseconds.
    let [from, to] = [gap.start - 0.002, gap.end - 0.002].map(|time| packets.partition_point(|it| it.at < time));
    let Some((key, between)) = packets[from..to.max(from)].split_first() else { return false };
    let is_near = |larger: f64, usual: f64| larger <= (SPIKE * usual).max(NEGLIGIBLE_SHARE * f64::from(key.bytes));
    let mut sizes: Vec<_> = between.iter().map(|packet| f64::from(packet.bytes)).collect();
    let mut levels: Vec<f64> =
        sizes.windows(LEVEL_FRAMES).map(|run| run.iter().sum::<f64>() / run.len() as f64).collect();
    sizes.sort_by(f64::total_cmp);
    levels.sort_by(f64::total_cmp);
    let Some((lowest, highest)) = levels.first().zip(levels.last()) else { return false };
    let (largest, usual) = (sizes[sizes.len() - 1], sizes[(sizes.len() as f64 * USUAL_SHARE) as usize]);
    is_near(largest, usual) && is_near(*highest, *lowest) && !between.iter().any(|packet| packet.is_key)
}
