//! What the user should know about the footage in an export.

use std::collections::BTreeMap;
use std::path::PathBuf;

use clipwright_media::Media;
use clipwright_media::render::Damage;
use clipwright_messages::{Message, message};
use clipwright_timeline::{Sequence, Span, file_name};
use serde::{Deserialize, Serialize};

use super::{Context, Reply, Result};
use crate::reply::place_in;

const MOST_NAMED_DAMAGE: usize = 10;

/// Damage that is this many seconds from the next is told as one stretch.
const SAME_DAMAGE_SECONDS: f64 = 1.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FootageNotes {
    /// The sources that are in the cut, in the order in which they first show.
    pub(crate) shown: Vec<PathBuf>,
    /// What the render shows of damaged footage.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) damaged: Vec<FilePart>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) undecodable_sound: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) alternative_tracks: Vec<AlternativeTracks>,
    /// The sources whose timecode Final Cut Pro cannot read.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) rtmd_timecode: Vec<PathBuf>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct FilePart {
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

impl FilePart {
    pub(super) fn in_words(&self) -> Message {
        place_in(Some(&self.path), self.span)
    }
}

impl FootageNotes {
    pub(super) fn damage_in_words(&self) -> Option<Message> {
        let mut parts: Vec<_> = self.damaged.iter().take(MOST_NAMED_DAMAGE).map(FilePart::in_words).collect();
        let count = self.damaged.len() - parts.len();
        parts.extend((count > 0).then(|| message!("damaged.more", count)));
        (!parts.is_empty()).then(|| message!("damaged", parts))
    }

    pub(super) fn tell_unheard_sound(&self, reply: &mut Reply<'_>) {
        reply.say_files("undecodable_sound", &self.undecodable_sound);
        for AlternativeTracks { path, tracks } in &self.alternative_tracks {
            let numbers: Vec<_> = tracks.iter().copied().map(Message::verbatim).collect();
            reply.say(message!("alternative_tracks", name = file_name(path), numbers, first = tracks[0]));
        }
    }

    /// `sources` are the timeline's, opened.
    pub(super) fn of(sequence: &Sequence, sources: &[Media], damage: &[Damage], context: &Context) -> Result<Self> {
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
            let tracks: Vec<_> =
                context.analyzer.alternative_tracks(media, &context.job)?.iter().map(|it| it + 1).collect();
            notes.alternative_tracks.extend((!tracks.is_empty()).then(|| AlternativeTracks { path: path(), tracks }));
        }
        Ok(notes)
    }
}
