//! A sequence as other editors see one: tracks of items.

use std::path::Path;

use super::{Details, FileDetails};
use crate::{Clip, Kind, Placed, Sequence, SyncedRecording, Timecode, file_name};

pub(super) const MUSIC: &str = "Music";

#[derive(Debug, Clone)]
pub(super) struct Track<'a> {
    pub(super) name: String,
    pub(super) is_picture: bool,
    /// One that is off holds what the render leaves out, ready to be switched on.
    pub(super) is_on: bool,
    /// The items are in order, and may have gaps between them.
    pub(super) items: Vec<Item<'a>>,
}

#[derive(Debug, Clone)]
pub(super) struct Item<'a> {
    pub(super) file: File<'a>,
    pub(super) at: i64,
    pub(super) clip: Clip,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct File<'a> {
    pub(super) path: &'a Path,
    pub(super) kind: Kind,
    pub(super) has_sound: bool,
    /// The file's length, as far as it is known.
    pub(super) frames: i64,
    details: Option<&'a FileDetails>,
}

/// The first two are the clips' picture and their own sound. Synced recordings and music follow.
pub(super) fn of<'a>(sequence: &'a Sequence, details: &'a Details) -> Vec<Track<'a>> {
    let own: Vec<_> = sequence.placed().map(|placed| Item::of(placed, sequence, details)).collect();
    let sound = own.iter().filter(|item| item.file.has_sound).map(Item::without_dissolve).collect();
    let is_dubbed = |source: &crate::Source| source.synced.iter().any(|recording| recording.is_heard);
    let is_heard = !sequence.audio.mute && !sequence.sources.iter().all(is_dubbed);
    let track = |name: &str, is_picture, is_on, items| Track { name: name.to_owned(), is_picture, is_on, items };
    let mut tracks = vec![track("Picture", true, sequence.has_picture(), own), track("Sound", false, is_heard, sound)];
    for (index, source) in sequence.sources.iter().enumerate() {
        for recording in &source.synced {
            let clips = sequence.placed().filter(|placed| placed.clip.source == index);
            let items: Vec<_> = clips.filter_map(|placed| Item::beside(placed, recording, sequence, details)).collect();
            let name = file_name(&recording.path);
            tracks.extend((recording.kind == Kind::Video).then(|| track(&name, true, false, items.clone())));
            tracks.push(track(&name, false, recording.is_heard && !sequence.audio.mute, items));
        }
    }
    if let Some(music) = sequence.music() {
        let (rate, total) = (sequence.format.rate, sequence.frames());
        let (start, length) = (rate.frame_at(music.span.start), rate.frame_at(music.span.length()).max(1));
        let details = details.get(&music.digest);
        let file = File { path: &music.path, kind: Kind::Sound, has_sound: true, frames: start + length, details };
        let repeat = |at: i64| Item { file, at, clip: Clip::new(0, start..start + length.min(total - at)) };
        tracks.push(track(MUSIC, false, true, (0..total).step_by(length as usize).map(repeat).collect()));
    }
    tracks
}

/// Each file once, in the order of first use.
pub(super) fn files<'a>(tracks: &[Track<'a>]) -> Vec<File<'a>> {
    let mut seen = std::collections::BTreeSet::new();
    tracks.iter().flat_map(|track| &track.items).map(|item| item.file).filter(|file| seen.insert(file.path)).collect()
}

impl<'a> File<'a> {
    pub(super) fn timecode(self) -> Option<Timecode> {
        self.details?.timecode
    }

    pub(super) fn channels(self) -> usize {
        self.details.map_or(if self.has_sound { 2 } else { 0 }, |details| details.channels)
    }

    pub(super) fn heard_channels(self) -> &'a [usize] {
        self.details.map_or(&[0, 1], |details| &details.heard_channels)
    }
}

impl<'a> Item<'a> {
    pub(super) fn end(&self) -> i64 {
        self.at + self.clip.frames()
    }

    /// XML formats count a source's frames as they are after the change of speed.
    pub(super) fn retimed(&self, frames: i64) -> i64 {
        (frames as f64 / self.clip.speed).round() as i64
    }

    fn of(Placed { clip, at }: Placed<'_>, sequence: &'a Sequence, details: &'a Details) -> Self {
        let source = &sequence.sources[clip.source];
        // A photo lasts as long as any clip needs it to.
        let frames =
            if source.kind == Kind::Photo { source.frames.max(sequence.frames()) + clip.start } else { source.frames };
        let details = details.get(&source.digest);
        let file = File { path: &source.path, kind: source.kind, has_sound: source.has_sound, frames, details };
        Self { file, at, clip: clip.clone() }
    }

    /// What the recording recorded during this clip, if anything.
    fn beside(
        Placed { clip, at }: Placed<'_>,
        recording: &'a SyncedRecording,
        sequence: &Sequence,
        details: &'a Details,
    ) -> Option<Self> {
        let rate = sequence.format.rate;
        let (offset, frames) = (rate.frame_at(recording.offset), rate.frame_at(recording.seconds));
        let (start, end) = (clip.start.max(offset), clip.end.min(offset + frames));
        let details = details.get(&recording.digest);
        let file = File { path: &recording.path, kind: recording.kind, has_sound: true, frames, details };
        let part = Clip { speed: clip.speed, ..Clip::new(0, start - offset..end - offset) };
        (start < end).then(|| Self { file, at: at + ((start - clip.start) as f64 / clip.speed) as i64, clip: part })
    }

    fn without_dissolve(&self) -> Self {
        Self { clip: Clip { dissolve: None, ..self.clip.clone() }, ..self.clone() }
    }
}
