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
