//! Reads OpenTimelineIO into what a timeline can hold.

use std::path::{Path, PathBuf};

use clipwright_messages::{Message, message};
use serde_json::{Value, json};

use super::flatten::{SLIVER, children, flatten, schema};
use super::{Details, FlatClip, Loss, Lost, Metadata, tracks};
use crate::placement::LONGEST_PHOTO;
use crate::{Clip, Dissolve, Kind, LONGEST_HOURS, Rate, Source, Span, Timecode, file_name};

const MOST_PIECES: usize = 20_000;

#[derive(Debug, Clone)]
pub struct Imported {
    /// The pieces are in order and apart, and there is at least one. Each is shown with its own sound.
    pub pieces: Vec<FlatClip>,
    /// The first repeat of the music.
    pub music: Option<FlatClip>,
    /// Whether it has sound tracks, and the picture's own sound is on none of them.
    pub is_muted: bool,
    /// `None` if it counts in sound samples.
    pub rate: Option<Rate>,
    pub own: Option<Metadata>,
    pub lost: Vec<Lost>,
}

impl Imported {
    /// The error goes on from the file's name.
    pub fn read(text: &str) -> Result<Self, Message> {
        let file: Value =
            serde_json::from_str(text).map_err(|error| message!("otio.not_json", why = error.to_string()))?;
        let otio = match (schema(&file), children(&file)) {
            ("SerializableCollection", [only]) => only,
            _ => &file,
        };
        if schema(otio) != "Timeline" {
            return Err(message!("otio.not_one_timeline"));
        }
        let (own, mut lost) = (Metadata::of(otio)?, Vec::new());
        let on = children(&otio["tracks"]).iter().filter(|track| track["enabled"] != false);
        let (sounds, pictures): (Vec<_>, Vec<_>) = on.partition(|track| track["kind"] == "Audio");
        let mut in_stack = |tracks: &[&Value]| {
            let stack = &otio["tracks"];
            flatten(
                &json!({"OTIO_SCHEMA": "Stack.1", "children": tracks, "source_range": stack["source_range"]}),
                &mut lost,
            )
            .0
        };
        let mut pieces = in_stack(&pictures);
        let mut sounds: Vec<_> = sounds.iter().map(|track| (*track, in_stack(&[track]))).collect();
        sounds.retain(|(_, pieces)| !pieces.is_empty());
        if let Some((_, first)) = sounds.first().filter(|_| pieces.is_empty()) {
            pieces = first.clone();
        }
        let seconds = pieces.last().ok_or_else(|| message!("otio.no_media"))?.span.end;
        if seconds > LONGEST_HOURS * 3600.0 || pieces.len() > MOST_PIECES {
            return Err(message!("otio.too_long", hours = LONGEST_HOURS, clips = MOST_PIECES));
        }
        for (list, what) in [("markers", Loss::Marker), ("effects", Loss::Effect)] {
            lost.extend(otio["tracks"][list].as_array().into_iter().flatten().map(|item| Lost::of(what, item)));
        }

        let synced = own.iter().flat_map(|own| own.sequence.sources.iter()).flat_map(|source| &source.synced);
        let synced: Vec<_> = synced.map(|recording| file_name(&recording.path)).collect();
        let (mut music, mut others) = (None, 0);
        for (track, heard) in &sounds {
            let is_synced = synced.iter().any(|name| track["name"] == **name);
            if is_synced || heard.iter().all(|piece| is_in_step(piece, &pieces)) {
                continue;
            }
            let is_music = heard[0].span.start < SLIVER
                && heard
                    .iter()
                    .all(|piece| piece.target == heard[0].target && (piece.start - heard[0].start).abs() < SLIVER)
                && (track["name"] == tracks::MUSIC || pieces.iter().all(|piece| piece.target != heard[0].target))
                && heard.last().is_some_and(|last| last.span.end > seconds - 1.0);
            if is_music && music.is_none() {
                (music, others) = (Some(heard[0].clone()), others + 1);
            } else {
                lost.push(Lost::of(Loss::SoundTrack, track));
            }
        }
        let is_muted = others > 0 && others == sounds.len();
        let rate = own.as_ref().map(|own| own.sequence.format.rate).or_else(|| rate_of(otio));
        Ok(Self { pieces, music, is_muted, rate, own, lost })
    }

    /// Every file that a render of it reads, as it names them.
    pub fn targets(&self) -> Vec<String> {
        let mut targets: Vec<_> = self.pieces.iter().chain(&self.music).map(|piece| piece.target.clone()).collect();
        let own_files = self.own.iter().flat_map(|own| {
            let synced = own.sequence.sources.iter().flat_map(|source| &source.synced).map(|recording| &recording.path);
            synced.chain(own.sequence.assets().map(|asset| &asset.path))
        });
        targets.extend(own_files.map(|path| path.to_string_lossy().into_owned()));
        let mut seen = std::collections::BTreeSet::new();
        targets.retain(|target| seen.insert(target.clone()));
        targets
    }

    /// Where a target may be, for a timeline file in `folder`: where it says, or beside the file.
    pub fn places(target: &str, folder: &Path) -> [PathBuf; 2] {
        let url = url::Url::parse(target).ok().filter(|url| url.scheme() == "file");
        let said = url.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| target.into());
        let name = said.to_string_lossy().rsplit(['/', '\\']).next().map(PathBuf::from).unwrap_or_default();
        [folder.join(&said), folder.join(name)]
    }

    /// `source_of` gives the index of a piece's source, or of what fills a gap. The error names a piece that reaches
    /// beyond its file.
    pub(super) fn clips(
        &mut self,
        sources: &[Source],
        details: &Details,
        rate: Rate,
        source_of: impl Fn(Option<&FlatClip>) -> usize,
    ) -> Result<Vec<Clip>, Message> {
        let (mut clips, mut reached) = (Vec::<Clip>::new(), 0);
        for piece in &self.pieces {
            let [from, to] = [piece.span.start, piece.span.end].map(|time| rate.frame_at(time));
            clips.extend((from > reached).then(|| Clip::new(source_of(None), 0..from - reached)));
            reached = to;
            let index = source_of(Some(piece));
            let exact = piece.source_frames.filter(|frames| (*frames as f64 / piece.speed).round() as i64 == to - from);
            let (source, frames) =
                (&sources[index], exact.unwrap_or(((to - from) as f64 * piece.speed).round() as i64));
            let timecode = details.get(&source.digest).and_then(|details| details.timecode);
            let seconds = start_in_file(piece, timecode, rate.time_of(source.frames));
            // Other programs give a photo any start. Ours is where the titles over it count from.
            let is_own_start = self.own.is_some() && (0.0..LONGEST_PHOTO).contains(&seconds);
            let start = if source.kind == Kind::Photo && !is_own_start { 0 } else { rate.frame_at(seconds) };
            let spare = if source.kind == Kind::Photo { i64::MAX / 2 } else { source.frames };
            if start < 0 || start.saturating_add(frames) > spare + rate.frame_at(0.5) {
                return Err(beyond_file(Span::new(0.0, rate.time_of(frames)).shifted(piece.start), &source.path));
            }
            let mut clip = Metadata::describe(
                self.own.as_ref(),
                piece.facts.clone(),
                Clip { speed: piece.speed, ..Clip::new(index, start..start + frames) },
            );
            if let Some((before, after, holds)) = piece.dissolve {
                let [before, after] = [before, after].map(|seconds| rate.frame_at(seconds).max(0));
                let room =
                    clips.last().map_or(0, |last| last.frames() - last.dissolve.map_or(0, |entering| entering.after));
                let fits = before <= room && after <= clip.frames() && before as f64 * clip.speed <= start as f64;
                clip.dissolve =
                    (fits && !clips.is_empty() && before + after > 0).then_some(Dissolve { before, after, holds });
                self.lost.extend((!fits).then(|| Lost { what: Loss::Transition, name: file_name(&source.path) }));
            }
            clips.extend((frames > 0).then_some(clip));
        }
        Ok(clips)
    }

    pub fn has_gaps(&self) -> bool {
        let ends = [0.0].into_iter().chain(self.pieces.iter().map(|piece| piece.span.end));
        self.pieces.iter().zip(ends).any(|(piece, reached)| piece.span.start - reached > 1e-6)
    }
}

pub(super) fn beyond_file(used: Span, path: &Path) -> Message {
    let [start, end] = [used.start, used.end].map(|time| format!("{time:.1}"));
    message!("otio.beyond_file", start, end, name = file_name(path))
}

/// Some programs count a clip from the camera's timecode, and give its file no range, or one from zero.
fn start_in_file(piece: &FlatClip, timecode: Option<Timecode>, file_seconds: f64) -> f64 {
    let in_file = Span::new(-SLIVER, file_seconds);
    let by_timecode =
        timecode.map(|timecode| piece.start - timecode.seconds()).filter(|start| in_file.contains(*start));
    by_timecode.filter(|_| !piece.has_origin || !in_file.contains(piece.start)).unwrap_or(piece.start)
}

/// Whether the picture shows this very sound's file, at the same moment of it, throughout.
fn is_in_step(sound: &FlatClip, pictures: &[FlatClip]) -> bool {
    let later = &pictures[pictures.partition_point(|picture| picture.span.end <= sound.span.start + SLIVER)..];
    let along = later.iter().take_while(|picture| picture.span.start < sound.span.end - SLIVER);
    let origin = |piece: &FlatClip| piece.start - piece.span.start * piece.speed;
    let matching =
        along.filter(|picture| picture.target == sound.target && (origin(picture) - origin(sound)).abs() < 0.05);
    matching.map(|picture| picture.span.overlap(sound.span)).sum::<f64>() > sound.span.length() - 0.05
}

/// Programs write 30000/1001 as 29.97 or with every digit.
fn rate_of(otio: &Value) -> Option<Rate> {
    let clips = children(&otio["tracks"]).iter().flat_map(children).map(|clip| &clip["source_range"]["duration"]);
    let times = [&otio["global_start_time"]].into_iter().chain(clips);
    let per_second = times.filter_map(|time| time["rate"].as_f64()).find(|rate| (5.0..=240.0).contains(rate))?;
    let whole = per_second.round();
    Some(match per_second / whole {
        1.0 => Rate::new(whole as u32, 1),
        0.9985..0.9995 => Rate::new(whole as u32 * 1000, 1001),
        _ => Rate::new((per_second * 1000.0).round() as u32, 1000),
    })
}
