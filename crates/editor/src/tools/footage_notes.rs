//! What the user should know about the footage in an export.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clipwright_media::Media;
use clipwright_media::render::Damage;
use clipwright_timeline::{Span, Timeline};
use serde::{Deserialize, Serialize};

use super::{Bench, Result};

/// Damage that is this many seconds from the next is told as one stretch.
const SAME_DAMAGE_SECONDS: f64 = 1.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FootageNotes {
    /// The sources that are in the cut, in the order in which they first show.
    pub(crate) shown: Vec<PathBuf>,
    /// What the render shows of damaged footage.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) damaged: Vec<DamagedPart>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) undecodable_sound: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) alternative_tracks: Vec<AlternativeTracks>,
    /// The sources whose timecode Final Cut Pro cannot read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) rtmd_timecode: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct DamagedPart {
    pub(crate) path: PathBuf,
    /// In that file.
    #[serde(flatten)]
    pub(crate) span: Span,
}

/// A file's dubs and commentaries, which are not heard.
#[derive(Serialize, Deserialize)]
pub(crate) struct AlternativeTracks {
    pub(crate) path: PathBuf,
    /// Counted from 1; never empty.
    pub(crate) tracks: Vec<usize>,
}

impl FootageNotes {
    /// `sources` are the timeline's, opened.
    pub(super) fn of(timeline: &Timeline, sources: &[Media], damage: &[Damage], bench: &Bench) -> Result<Self> {
        let mut damage_by_source = BTreeMap::<usize, Vec<Span>>::new();
        damage.iter().for_each(|damage| damage_by_source.entry(damage.source).or_default().push(damage.span));
        let mut notes = Self::default();
        for index in timeline.shown_sources() {
            let (source, media) = (&timeline.sources[index], &sources[index]);
            let path = || source.path.clone();
            notes.shown.push(path());
            let damaged = Span::merged(damage_by_source.remove(&index).unwrap_or_default(), SAME_DAMAGE_SECONDS);
            notes.damaged.extend(damaged.into_iter().map(|span| DamagedPart { path: path(), span }));
            notes.rtmd_timecode.extend(media.timecode.is_some_and(|timecode| timecode.is_in_rtmd).then(path));
            if timeline.sound.mute || source.tracks.is_some() {
                continue;
            }
            notes.undecodable_sound.extend(media.has_only_undecodable_sound.then(path));
            let tracks: Vec<_> = bench.engine.alternative_tracks(media, &bench.job)?.iter().map(|it| it + 1).collect();
            notes.alternative_tracks.extend((!tracks.is_empty()).then(|| AlternativeTracks { path: path(), tracks }));
        }
        Ok(notes)
    }
}
