//! Plays recordings that were made at the same time together, on a timeline.

use std::path::PathBuf;

use clipwright_timeline::{Source, SourceRange, Span, SyncedRecording, Timeline};
use serde::{Deserialize, Serialize};

use super::SyncGroup;
use crate::footage::timeline_of;
use crate::{Media, Result};

#[derive(Serialize, Deserialize)]
pub struct Pairing {
    pub path: PathBuf,
    /// The source that it was recorded beside.
    pub with: PathBuf,
    /// The second of that source at which it starts.
    pub offset: f64,
    /// Seconds an hour by which it would run ahead, if that were not corrected.
    pub drift: f64,
    pub is_heard: bool,
}

/// The sources, and any recordings that an earlier call folded into them.
pub fn each_alone(timeline: &Timeline) -> Vec<Source> {
    let mut sources: Vec<_> =
        timeline.sources().iter().map(|source| Source { synced: Vec::new(), ..source.clone() }).collect();
    for SyncedRecording { path, digest, .. } in timeline.sources().iter().flat_map(|source| &source.synced) {
        if sources.iter().all(|source| source.path != *path) {
            sources.push(Source { path: path.clone(), digest: digest.clone(), ..Source::default() });
        }
    }
    sources
}

/// A new timeline, on which each event stands where its first file stood.
pub fn synced_timeline(
    before: &Timeline,
    sources: &[Source],
    files: &[Media],
    events: &[SyncGroup],
) -> Result<Timeline> {
    let (mut seen, mut parts) = (Vec::new(), Vec::new());
    for (file, media) in files.iter().enumerate() {
        match events.iter().find(|event| event.files.contains(&file)) {
            Some(event) if event.files[0] != file => {}
            Some(event) => {
                seen.extend(event.sources.iter().cloned());
                parts.extend(&event.parts);
            }
            None => {
                seen.push((file, Vec::new()));
                parts.push((file, Span::new(0.0, media.duration)));
            }
        }
    }
    let mut sequence = timeline_of(&seen.iter().map(|(file, _)| files[*file].clone()).collect::<Vec<_>>())?.stringout();
    let clip = |(file, span): (usize, Span)| {
        let mut clip =
            SourceRange::of_span(seen.iter().position(|it| it.0 == file)?, span, sequence.format.rate).clip();
        clip.end = clip.end.max(clip.start + 1);
        Some(clip)
    };
    (sequence.clips, sequence.audio) = (parts.into_iter().filter_map(clip).collect(), before.first().audio);
    for (source, (file, synced)) in sequence.sources_mut().iter_mut().zip(seen) {
        (source.tracks, source.language, source.synced) =
            (sources[file].tracks.clone(), sources[file].language.clone(), synced);
    }
    let mut timeline = Timeline::of(sequence);
    timeline.set_dissolves(before.clips().any(|clip| clip.dissolve.is_some()));
    Ok(timeline)
}

/// Two cameras that are both seen are named once, the lesser with the better.
pub fn pairings(event: &SyncGroup, sources: &[Source]) -> Vec<Pairing> {
    let mut pairings = Vec::new();
    for (rank, (file, synced)) in event.sources.iter().enumerate() {
        let is_named = |path| event.sources[..=rank].iter().any(|(better, _)| sources[*better].path == path);
        pairings.extend(synced.iter().filter(|other| !is_named(other.path.as_path())).map(|other| Pairing {
            path: other.path.clone(),
            with: sources[*file].path.clone(),
            offset: other.offset,
            drift: other.drift * 3600.0,
            is_heard: other.is_heard,
        }));
    }
    pairings
}
