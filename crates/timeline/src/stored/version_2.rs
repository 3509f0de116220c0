//! Version 2 of the stored timeline: each operation holds the difference from the revision before it.
//!
//! Fields may be added, with a default. Any other change here, or to the serde form of a type used here, needs a new
//! version and an upgrader.

use std::path::PathBuf;
use std::sync::Arc;

use clipwright_messages::{Message, message};
use serde::{Deserialize, Serialize};

use super::Revision;
use super::check::check;
use super::delta::{self, Delta};
use super::phrases::PackedPhrases;
use crate::selection::Reason;
use crate::subtitles::{CueEdit, SubtitleSettings, Translation};
use crate::{AudioSettings, Clip, ClipId, Dissolve, Edge, Effects, ExportSettings, Fit, Format, Generator};
use crate::{GeneratorKind, Kind, Origin, Removal, RemovalKind, Sequence, Source, SourceRange, Span, SyncedRecording};
use crate::{Timeline, Track, Transcript};

pub(crate) const VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Operation {
    /// The difference from nothing.
    Open(Change),
    Change(Change),
    Undo {
        to: Revision,
    },
    Redo {
        to: Revision,
    },
    Revert {
        to: Revision,
    },
}

/// What is left out has not changed.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Change {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sources: Delta<Vec<StoredSource>>,
    sequences: Vec<SequenceChange>,
    /// An empty list takes it off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    generator: Option<Vec<StoredGenerator>>,
    last_id: ClipId,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct SequenceChange {
    /// The index of the earlier sequence that it differs from.
    base: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    settings: Option<Settings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    clips: Delta<Vec<StoredClip>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tracks: Option<Vec<Track>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subtitles: Option<SubtitleSettings>,
    #[serde(skip_serializing_if = "Option::is_none")]
    removals: Delta<Vec<StoredRemoval>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct Settings {
    format: Format,
    native_format: Format,
    fit: Option<Fit>,
    shows_subtitles: Option<bool>,
    effects: Effects,
    audio: AudioSettings,
    export: ExportSettings,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StoredClip {
    #[serde(flatten)]
    footage: SourceRange,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    speed: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dissolve: Option<Dissolve>,
    #[serde(flatten)]
    facts: ClipFacts,
}

/// What OTIO has no place for of a clip.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ClipFacts {
    id: ClipId,
    #[serde(skip_serializing_if = "is_default")]
    gain: f64,
    #[serde(skip_serializing_if = "is_default")]
    origin: Origin,
    #[serde(skip_serializing_if = "is_default")]
    is_pinned: bool,
    #[serde(skip_serializing_if = "is_default")]
    has_speech: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub(crate) reasons: Vec<Reason>,
    #[serde(skip_serializing_if = "is_default")]
    subject: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StoredRemoval {
    number: usize,
    clip: StoredClip,
    kind: RemovalKind,
    text: String,
    follows: Option<Edge>,
    precedes: Option<Edge>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StoredSource {
    path: PathBuf,
    digest: String,
    kind: Kind,
    frames: i64,
    has_sound: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    tracks: Option<Vec<usize>>,
    #[serde(default, skip_serializing_if = "is_default")]
    synced: Vec<SyncedRecording>,
    #[serde(default, skip_serializing_if = "is_default")]
    language: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    transcript: Option<TranscriptChange>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct TranscriptChange {
    /// The index of the earlier source whose transcript it differs from.
    base: Option<usize>,
    file: Option<PathBuf>,
    excerpt: Option<Vec<Span>>,
    heard: Delta<Vec<Span>>,
    phrases: Delta<PackedPhrases>,
    translations: Delta<Vec<Translation>>,
    edits: Delta<Vec<CueEdit>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct StoredGenerator {
    kind: GeneratorKind,
    bpm: Option<f64>,
    dissolves: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    theme: Option<String>,
    pool: Vec<SourceRange>,
    excluded: Vec<SourceRange>,
    chosen: Vec<SourceRange>,
}

impl Change {
    pub(crate) fn between(before: Option<&Timeline>, after: &Timeline) -> Self {
        let (sources, sequences) = before.map_or((&[][..], &[][..]), |it| (it.sources(), &it.sequences[..]));
        let store = |added: &[Source]| added.iter().map(|source| StoredSource::of(source, sources)).collect();
        let has_new_generator = before.and_then(|before| before.generator.as_ref()) != after.generator.as_ref();
        Self {
            sources: delta::between(sources, after.sources(), |source| source.path.clone(), store),
            sequences: after.sequences.iter().map(|sequence| SequenceChange::of(sequence, sequences)).collect(),
            generator: has_new_generator.then(|| after.generator.iter().map(StoredGenerator::of).collect()),
            last_id: after.last_id,
        }
    }

    /// The error says what is wrong with the change.
    pub(crate) fn applied_to(self, before: Option<Timeline>) -> Result<Timeline, Message> {
        let (mut earlier, generator) = before.map(|it| (it.sequences, it.generator)).unwrap_or_default();
        // With no other holder of the sources, their transcripts are not copied to be changed.
        let mut sources = Arc::default();
        earlier.iter_mut().for_each(|sequence| sources = std::mem::take(&mut sequence.sources));
        if self.sources.is_some() {
            let restore =
                |added: Vec<StoredSource>, old: &[Source]| added.into_iter().map(|it| it.restored(old)).collect();
            delta::apply(self.sources, Arc::make_mut(&mut sources), restore)?;
        }
        let sequence =
            |change: SequenceChange| Ok(Sequence { sources: Arc::clone(&sources), ..change.applied_to(&earlier)? });
        let timeline = Timeline {
            sequences: self.sequences.into_iter().map(sequence).collect::<Result<_, Message>>()?,
            generator: self.generator.map_or(generator, |mut stored| stored.pop().map(StoredGenerator::restored)),
            last_id: self.last_id,
        };
        check(&timeline).map(|()| timeline)
    }
}

impl SequenceChange {
    fn of(new: &Sequence, earlier: &[Sequence]) -> Self {
        let holds_a_clip =
            |old: &Sequence| old.clips.iter().any(|clip| Some(clip.id) == new.clips.first().map(|it| it.id));
        let base = earlier.iter().position(holds_a_clip).unwrap_or(0);
        let blank = Sequence::of(new.format, Vec::new());
        let (old, settings) = (earlier.get(base).unwrap_or(&blank), Settings::of(new));
        let removal_key = |removal: &Removal| (removal.number, removal.clip.start);
        Self {
            base,
            settings: (earlier.is_empty() || settings != Settings::of(old)).then_some(settings),
            clips: delta::between(&old.clips, &new.clips, |clip| clip.id, |it| it.iter().map(StoredClip::of).collect()),
            tracks: (old.tracks != new.tracks).then(|| new.tracks.clone()),
            subtitles: (old.subtitle_settings != new.subtitle_settings).then(|| new.subtitle_settings.clone()),
            removals: delta::between(&old.removals, &new.removals, removal_key, |it| {
                it.iter().map(StoredRemoval::of).collect()
            }),
        }
    }

    fn applied_to(self, earlier: &[Sequence]) -> Result<Sequence, Message> {
        let blank = || Some(Sequence::of(self.settings.as_ref()?.format, Vec::new())).filter(|_| earlier.is_empty());
        let mut sequence =
            earlier.get(self.base).cloned().or_else(blank).ok_or_else(|| message!("stored.no_such_sequence"))?;
        if let Some(Settings { format, native_format, fit, shows_subtitles, effects, audio, export }) = self.settings {
            sequence = Sequence { format, native_format, fit, shows_subtitles, effects, audio, export, ..sequence };
        }
        delta::apply(self.clips, &mut sequence.clips, |added, _| {
            Ok(added.into_iter().map(StoredClip::restored).collect())
        })?;
        delta::apply(self.removals, &mut sequence.removals, |added, _| {
            Ok(added.into_iter().map(StoredRemoval::restored).collect())
        })?;
        sequence.tracks = self.tracks.unwrap_or(sequence.tracks);
        sequence.subtitle_settings = self.subtitles.unwrap_or(sequence.subtitle_settings);
        Ok(sequence)
    }
}

impl Settings {
    fn of(sequence: &Sequence) -> Self {
        let Sequence { format, native_format, fit, shows_subtitles, audio, .. } = *sequence;
        let (effects, export) = (sequence.effects.clone(), sequence.export.clone());
        Self { format, native_format, fit, shows_subtitles, effects, audio, export }
    }
}

impl StoredClip {
    fn of(clip: &Clip) -> Self {
        let speed = Some(clip.speed).filter(|speed| *speed != 1.0);
        Self { footage: clip.source_range(), speed, dissolve: clip.dissolve, facts: ClipFacts::of(clip) }
    }

    fn restored(self) -> Clip {
        self.facts.on(Clip { speed: self.speed.unwrap_or(1.0), dissolve: self.dissolve, ..self.footage.clip() })
    }
}

impl ClipFacts {
    pub(crate) fn of(clip: &Clip) -> Self {
        let Clip { id, gain, origin, is_pinned, has_speech, .. } = *clip;
        Self { id, gain, origin, is_pinned, has_speech, reasons: clip.reasons.clone(), subject: clip.subject.clone() }
    }

    pub(crate) fn on(self, clip: Clip) -> Clip {
        let Self { id, gain, origin, is_pinned, has_speech, reasons, subject } = self;
        Clip { id, gain, origin, is_pinned, has_speech, reasons, subject, ..clip }
    }
}

impl StoredRemoval {
    fn of(removal: &Removal) -> Self {
        let Removal { number, clip, kind, text, follows, precedes } = removal.clone();
        Self { number, clip: StoredClip::of(&clip), kind, text, follows, precedes }
    }

    fn restored(self) -> Removal {
        let Self { number, clip, kind, text, follows, precedes } = self;
        Removal { number, clip: clip.restored(), kind, text, follows, precedes }
    }
}

impl StoredSource {
    fn of(source: &Source, earlier: &[Source]) -> Self {
        let has_transcript = source.transcript != Transcript::default();
        Self {
            path: source.path.clone(),
            digest: source.digest.clone(),
            kind: source.kind,
            frames: source.frames,
            has_sound: source.has_sound,
            tracks: source.tracks.clone(),
            synced: source.synced.clone(),
            language: source.language.clone(),
            transcript: has_transcript.then(|| TranscriptChange::of(source, earlier)),
        }
    }

    fn restored(self, earlier: &[Source]) -> Result<Source, Message> {
        let Self { path, digest, kind, frames, has_sound, tracks, synced, language, transcript } = self;
        let transcript = transcript.map(|change| change.applied_to(earlier)).transpose()?.unwrap_or_default();
        Ok(Source { path, digest, kind, frames, has_sound, tracks, synced, language, transcript })
    }
}

impl TranscriptChange {
    fn of(source: &Source, earlier: &[Source]) -> Self {
        let (base, blank) = (earlier.iter().position(|old| old.path == source.path), Transcript::default());
        let (old, new) = (base.map_or(&blank, |base| &earlier[base].transcript), &source.transcript);
        let start = |span: &Span| span.start.to_bits();
        Self {
            base,
            file: new.file.clone(),
            excerpt: new.excerpt.clone(),
            heard: delta::between(&old.heard, &new.heard, start, <[_]>::to_vec),
            phrases: delta::between(
                &old.phrases,
                &new.phrases,
                |it| (start(&it.span), it.language.clone()),
                PackedPhrases::of,
            ),
            translations: delta::between(
                &old.translations,
                &new.translations,
                |it| (start(&it.span), it.language.clone()),
                <[_]>::to_vec,
            ),
            edits: delta::between(&old.edits, &new.edits, |edit| edit.text.clone(), <[_]>::to_vec),
        }
    }

    fn applied_to(self, earlier: &[Source]) -> Result<Transcript, Message> {
        let base =
            self.base.map(|base| earlier.get(base).ok_or_else(|| message!("stored.no_such_source"))).transpose()?;
        let old = base.map(|source| source.transcript.clone()).unwrap_or_default();
        let mut transcript = Transcript { file: self.file, excerpt: self.excerpt, ..old };
        delta::apply(self.heard, &mut transcript.heard, |added, _| Ok(added))?;
        delta::apply(self.phrases, &mut transcript.phrases, |added, _| added.unpacked())?;
        delta::apply(self.translations, &mut transcript.translations, |added, _| Ok(added))?;
        delta::apply(self.edits, &mut transcript.edits, |added, _| Ok(added))?;
        Ok(transcript)
    }
}

impl StoredGenerator {
    fn of(generator: &Generator) -> Self {
        let Generator { kind, bpm, dissolves, theme, pool, excluded, chosen } = generator.clone();
        Self { kind, bpm, dissolves, theme, pool: pool.iter().collect(), excluded: excluded.iter().collect(), chosen }
    }

    fn restored(self) -> Generator {
        let Self { kind, bpm, dissolves, theme, pool, excluded, chosen } = self;
        let (pool, excluded) = (pool.into_iter().collect(), excluded.into_iter().collect());
        Generator { kind, bpm, dissolves, theme, pool, excluded, chosen }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
