//! The source ranges that an OpenTimelineIO file lists.

use std::path::Path;

use serde_json::Value;

use super::name_of;
use crate::expect::{Bounds, Video};

/// A frame at 20 fps, or a little more than one at the usual rates.
const TOLERANCE_SECONDS: f64 = 0.05;

pub(crate) struct Clip {
    source: String,
    pub(crate) range: Bounds,
}

/// The clips of the first video track, or else of the first track. Contiguous clips are merged.
pub(crate) fn clips_beside(render: &Path) -> Result<Vec<Clip>, String> {
    let path = render.with_extension("otio");
    let otio = std::fs::read(&path).ok().and_then(|bytes| serde_json::from_slice::<Value>(&bytes).ok());
    let otio = otio.ok_or_else(|| format!("there is no readable {}", name_of(&path)))?;
    let tracks = otio["tracks"]["children"].as_array().map_or(&[][..], Vec::as_slice);
    let track = tracks.iter().find(|track| track["kind"] == "Video").or(tracks.first());
    let seconds = |time: &Value| Some(time["value"].as_f64()? / time["rate"].as_f64()?);
    let clip = |item: &Value| {
        item["OTIO_SCHEMA"].as_str().filter(|schema| schema.starts_with("Clip."))?;
        let timecode = seconds(&item["media_reference"]["available_range"]["start_time"]).unwrap_or(0.0);
        let start = seconds(&item["source_range"]["start_time"])? - timecode;
        Some(Clip {
            source: item["name"].as_str()?.to_owned(),
            range: [start, start + seconds(&item["source_range"]["duration"])?],
        })
    };
    let mut clips: Vec<Clip> = Vec::new();
    for clip in track.and_then(|track| track["children"].as_array()).into_iter().flatten().filter_map(clip) {
        match clips.last_mut() {
            Some(last) if last.source == clip.source && (last.range[1] - clip.range[0]).abs() < 1e-3 => {
                last.range[1] = clip.range[1];
            }
            _ => clips.push(clip),
        }
    }
    Ok(clips)
}

impl Video {
    /// How well the rated footage was chosen: 0 as by chance, and 1 if it is the best-rated of its length.
    pub(super) fn moment_score(&self, render: &Path) -> Option<f64> {
        let clips = clips_beside(render).ok().filter(|_| !self.ratings.is_empty())?;
        moment_score(&clips.iter().map(|clip| clip.range).collect::<Vec<_>>(), &self.ratings)
    }

    pub(super) fn timeline_faults(&self, render: &Path) -> Result<Vec<String>, String> {
        let Self { ranges, covers, avoids, sources, .. } = self;
        if ranges.is_none() && sources.is_none() && covers.is_empty() && avoids.is_empty() {
            return Ok(Vec::new());
        }
        let (clips, mut faults) = (clips_beside(render)?, Vec::new());
        let used: Vec<_> = clips.iter().map(|clip| clip.range).collect();
        let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= TOLERANCE_SECONDS;
        if let Some(ranges) = ranges
            && !(ranges.len() == used.len() && ranges.iter().flatten().zip(used.iter().flatten()).all(is_near))
        {
            faults.push(format!("it uses {used:.2?}, not {ranges:?}"));
        }
        let shared = |[from, to]: &Bounds| {
            used.iter().map(|[start, end]| (end.min(*to) - start.max(*from)).max(0.0)).sum::<f64>()
        };
        let lost = covers.iter().filter(|range| shared(range) < range[1] - range[0] - TOLERANCE_SECONDS);
        faults.extend(lost.map(|range| format!("it lacks some of {range:?}, using {used:.2?}")));
        let kept = avoids.iter().filter(|range| shared(range) > TOLERANCE_SECONDS);
        faults.extend(kept.map(|range| format!("it has some of {range:?}, using {used:.2?}")));
        let mut names: Vec<_> = clips.into_iter().map(|clip| clip.source).collect();
        names.dedup();
        faults.extend(
            sources
                .iter()
                .filter(|wanted| **wanted != names)
                .map(|wanted| format!("it uses {names:?}, not {wanted:?}")),
        );
        Ok(faults)
    }
}

/// `None` if no choice of that length could have been better than another.
fn moment_score(used: &[Bounds], ratings: &[[f64; 3]]) -> Option<f64> {
    // Each is seconds and their rating.
    let mean = |parts: &[(f64, f64)]| {
        parts.iter().map(|(seconds, rating)| seconds * rating).sum::<f64>() / parts.iter().map(|it| it.0).sum::<f64>()
    };
    let taken = |[from, to, rating]: &[f64; 3]| {
        let shared: f64 = used.iter().map(|[start, end]| (end.min(*to) - start.max(*from)).max(0.0)).sum();
        (shared.min(to - from), *rating)
    };
    let chosen: Vec<_> = ratings.iter().map(taken).collect();
    let mut all: Vec<_> = ratings.iter().map(|[from, to, rating]| (to - from, *rating)).collect();
    all.sort_by(|a, b| b.1.total_cmp(&a.1));
    let mut left: f64 = chosen.iter().map(|(seconds, _)| seconds).sum();
    let mut best = Vec::new();
    for (seconds, rating) in &all {
        best.push((seconds.min(left), *rating));
        left = (left - seconds).max(0.0);
    }
    let room = mean(&best) - mean(&all);
    (room > 1e-9).then(|| (mean(&chosen) - mean(&all)) / room)
}

#[test]
fn a_choice_scores_0_at_the_mean_and_1_at_the_best_of_its_length() {
    let ratings = [[0.0, 10.0, 1.0], [10.0, 20.0, 5.0], [20.0, 30.0, 3.0]];
    let scores = [
        &[[12.0, 16.0]][..],
        &[[20.0, 25.0]],
        &[[0.0, 2.0]],
        &[[8.0, 12.0]],
        &[[10.0, 30.0]],
        &[[0.0, 30.0]],
        &[[40.0, 50.0]],
    ];
    let expected = [Some(1.0), Some(0.0), Some(-1.0), Some(0.0), Some(1.0), None, None];
    assert_eq!(scores.map(|used| moment_score(used, &ratings)), expected);
}
