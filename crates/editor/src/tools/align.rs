//! `align_recordings`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::Media;
use clipwright_media::sound::{Folded, Search};
use clipwright_timeline::{Clip, Operation, Source, Span, SyncedRecording, Timeline};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::{Edit, Fault};
use super::{Bench, Result, TimelineView, VideoTool};

/// Finds which of the timeline's files were recorded at the same time, by their sound, and plays them together: the
/// best camera's picture with the best sound. If any were, it starts the timeline afresh, so call it right after
/// `concat_videos`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AlignRecordings {
    /// The user says that the files belong together: look harder, and fail if none do.
    required: bool,
    /// Fail if a recording with no picture matches none of the videos, since it would play over a blank frame.
    refuse_stray_sound: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Aligned {
    #[serde(flatten)]
    pub(crate) timeline: TimelineView,
    pub(crate) aligned: Vec<Pairing>,
    /// The files that stay on the timeline by themselves.
    pub(crate) unmatched: Vec<PathBuf>,
    /// What was recorded while no camera ran, or by a second camera while nobody spoke.
    pub(crate) left_out: Vec<Unseen>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Pairing {
    pub(crate) path: PathBuf,
    /// The source that it was recorded beside.
    pub(crate) with: PathBuf,
    /// The second of that source at which it starts.
    pub(crate) offset: f64,
    /// Seconds an hour by which it would run ahead, if that were not corrected.
    pub(crate) drift: f64,
    pub(crate) is_heard: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Unseen {
    pub(crate) path: PathBuf,
    #[serde(flatten)]
    pub(crate) span: Span,
}

impl VideoTool for AlignRecordings {
    const NAME: &'static str = "align_recordings";
    type Data = Aligned;

    fn run(self, bench: &Bench) -> Result<Output<Aligned>> {
        let mut edit = bench.edit(None)?;
        let sources = each_alone(&edit.timeline);
        let open = |source: &Source| {
            bench.reopen(&source.path, &source.digest)?;
            Ok(bench.engine.open_source(source, &bench.job)?)
        };
        let files: Vec<_> = sources.iter().map(open).collect::<Result<_>>()?;
        let search = if self.required { Search::Thorough } else { Search::InCase };
        let events = bench.engine.align(&files, search, &bench.job)?;
        if self.required && events.is_empty() {
            return Err(Fault::bad_input(
                "no two of the files have the same sound in them, so they cannot be aligned; \
                 give recordings that were made at the same time, each with sound",
            ));
        }
        if !events.is_empty() {
            edit = refolded(&edit.timeline, &sources, &files, &events)?;
        }
        if self.refuse_stray_sound {
            edit.check_no_stray_sound()?;
        }
        let path = |file: usize| sources[file].path.clone();
        let is_unmatched = |file: &usize| !events.iter().any(|event| event.files.contains(file));
        let left_out = events.iter().flat_map(|event| &event.left_out);
        let data = Aligned {
            timeline: TimelineView::of(&edit.timeline),
            aligned: events.iter().flat_map(|event| pairings(event, &sources)).collect(),
            unmatched: (0..files.len()).filter(is_unmatched).map(path).collect(),
            left_out: left_out.map(|(file, span)| Unseen { path: path(*file), span: *span }).collect(),
        };
        let (aligned, unmatched, summary) = (data.aligned.len(), data.unmatched.len(), data.timeline.summary());
        edit.output(format!("Aligned {aligned} recording(s); {unmatched} file(s) match no other. {summary}"), data)
    }
}

/// The sources, and any recordings that an earlier call folded into them.
fn each_alone(timeline: &Timeline) -> Vec<Source> {
    let mut sources: Vec<_> =
        timeline.sources.iter().map(|source| Source { synced: Vec::new(), ..source.clone() }).collect();
    for SyncedRecording { path, digest, .. } in timeline.sources.iter().flat_map(|source| &source.synced) {
        if sources.iter().all(|source| source.path != *path) {
            sources.push(Source { path: path.clone(), digest: digest.clone(), ..Source::default() });
        }
    }
    sources
}

/// A new timeline, on which each event stands where its first file stood.
fn refolded(before: &Timeline, sources: &[Source], files: &[Media], events: &[Folded]) -> Result<Edit> {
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
    let mut edit = Edit::of(&seen.iter().map(|(file, _)| files[*file].clone()).collect::<Vec<_>>())?;
    let rate = edit.timeline.format.rate;
    let clip = |(file, span): (usize, Span)| {
        let (source, start) = (seen.iter().position(|(seen, _)| *seen == file)?, rate.frame_at(span.start));
        Some(Clip::new(source, start..rate.frame_at(span.end).max(start + 1)))
    };
    edit.apply(Operation::SetClips { clips: parts.into_iter().filter_map(clip).collect() });
    let accompanied = |(source, (file, synced)): (&Source, (usize, _))| Source {
        tracks: sources[file].tracks.clone(),
        language: sources[file].language.clone(),
        synced,
        ..source.clone()
    };
    edit.apply(Operation::SetSources { sources: edit.timeline.sources.iter().zip(seen).map(accompanied).collect() });
    edit.apply(Operation::SetSound { sound: before.sound });
    if before.clips.iter().any(|clip| clip.dissolve.is_some()) {
        edit.apply(Operation::SetClips { clips: edit.timeline.dissolved() });
    }
    Ok(edit)
}

/// Two cameras that are both seen are named once, the lesser with the better.
fn pairings(event: &Folded, sources: &[Source]) -> Vec<Pairing> {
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
