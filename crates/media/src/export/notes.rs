//! What the user should know about the footage in an export.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clipwright_timeline::{Sequence, Span};
use serde::{Deserialize, Serialize};

use crate::render::Damage;
use crate::{Analyzer, Job, Media, Result};

/// Damage that is this many seconds from the next is told as one stretch.
const SAME_DAMAGE_SECONDS: f64 = 1.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct FootageNotes {
    /// The sources that are in the cut, in the order in which they first show.
    pub shown: Vec<PathBuf>,
    /// What the render shows of damaged footage.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub damaged: Vec<FilePart>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub undecodable_sound: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternative_tracks: Vec<AlternativeTracks>,
    /// The sources whose timecode Final Cut Pro cannot read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub rtmd_timecode: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub struct FilePart {
    pub path: PathBuf,
    /// In that file.
    #[serde(flatten)]
    pub span: Span,
}

/// A file's dubs and commentaries, which are not heard.
#[derive(Serialize, Deserialize)]
pub struct AlternativeTracks {
    pub path: PathBuf,
    /// Counted from 1; never empty.
    pub tracks: Vec<usize>,
}

impl FootageNotes {
    /// `sources` are the timeline's, opened.
    pub fn of(
        sequence: &Sequence,
        sources: &[Media],
        damage: &[Damage],
        analyzer: &dyn Analyzer,
        job: &Job,
    ) -> Result<Self> {
        let mut damage_by_source = BTreeMap::<usize, Vec<Span>>::new();
        damage.iter().for_each(|damage| damage_by_source.entry(damage.source).or_default().push(damage.span));
        let mut notes = Self::default();
        for index in sequence.shown_sources() {
            let (source, media) = (&sequence.sources[index], &sources[index]);
            let path = || source.path.clone();
            notes.shown.push(path());
            let damaged = Span::merged(damage_by_source.remove(&index).unwrap_or_default(), SAME_DAMAGE_SECONDS);
            notes.damaged.extend(damaged.into_iter().map(|span| FilePart { path: path(), span }));
            notes.rtmd_timecode.extend(media.timecode.is_some_and(|timecode| timecode.is_in_rtmd).then(path));
            if sequence.audio.mute || source.tracks.is_some() {
                continue;
            }
            notes.undecodable_sound.extend(media.has_only_undecodable_sound.then(path));
            let tracks: Vec<_> = analyzer.alternative_tracks(media, job)?.iter().map(|it| it + 1).collect();
            notes.alternative_tracks.extend((!tracks.is_empty()).then(|| AlternativeTracks { path: path(), tracks }));
        }
        Ok(notes)
    }
}
