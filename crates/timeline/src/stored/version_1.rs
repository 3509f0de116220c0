//! Reads version 1 of the stored timeline, which had one list of clips and gave whole lists in each operation, and
//! upgrades it.

use std::path::PathBuf;

use clipwright_messages::Message;
use serde::Deserialize;

use super::check::check;
use crate::selection::Reason;
use crate::subtitles::{CueEdit, SubtitleSettings, Translation};
use crate::{Anchor, AudioSettings, Clip, ConnectedClip, Content, Dissolve, Edge, Effects, Fit, Format, Generator};
use crate::{GeneratorKind, Kind, Music, MusicChoice, Origin, PUBLISHING_LUFS, Phrase, Removal, RemovalKind, Sequence};
use crate::{Source, SourceRange, Span, SyncedRecording, Timeline, Title, TrackKind, Transcript, Watermark};

/// Within these seconds a title counts as touching an end of the video, or the title before it.
const TOUCHING: f64 = 0.05;

#[derive(Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub(super) enum Operation {
    Open { format: Format, sources: Vec<OldSource> },
    SetClips { clips: Vec<OldClip> },
    SetSources { sources: Vec<OldSource> },
    SetSubtitles(OldSubtitles),
    SetFrame { format: Format, fit: Option<Fit> },
    SetEffects { effects: OldEffects },
    SetSound { sound: AudioSettings },
    SetRemovals { removals: Vec<OldRemoval> },
    SetSpare { spare: Vec<OldClip> },
    SetMusic { music: Music },
    RemoveSubtitles,
    RemoveMusic,
}

/// All of a timeline but its clips. OTIO metadata held just this.
#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Layers {
    format: Format,
    fit: Option<Fit>,
    sources: Vec<OldSource>,
    music: Option<Music>,
    effects: OldEffects,
    sound: AudioSettings,
    captions: Option<OldSubtitles>,
}

pub(super) struct State {
    layers: Layers,
    native_format: Format,
    clips: Vec<OldClip>,
    removals: Vec<OldRemoval>,
    /// What a choice passed over, and has not been shown since.
    spare: crate::SourceRanges,
    /// The clips before they were last cut into shorts.
    uncut: Vec<SourceRange>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(super) struct OldSource {
    path: PathBuf,
    digest: String,
    kind: Kind,
    frames: i64,
    has_sound: bool,
    tracks: Option<Vec<usize>>,
    companions: Vec<SyncedRecording>,
    language: Option<String>,
}

#[derive(Clone, Deserialize)]
pub(super) struct OldClip {
    #[serde(flatten)]
    footage: SourceRange,
    speed: Option<f64>,
    dissolve: Option<Dissolve>,
    #[serde(default)]
    reasons: Vec<Reason>,
    /// The number of the short that it belongs to.
    short: Option<usize>,
    #[serde(default)]
    is_pinned: bool,
}

#[derive(Deserialize)]
pub(super) struct OldRemoval {
    number: usize,
    #[serde(flatten)]
    clip: OldClip,
    kind: RemovalKind,
    text: String,
    follows: Option<Edge>,
    precedes: Option<Edge>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct OldEffects {
    #[serde(flatten)]
    picture: Effects,
    titles: Vec<Title>,
    watermark: Option<Watermark>,
}

/// The lists go by the order of the sources.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct OldSubtitles {
    #[serde(flatten)]
    settings: SubtitleSettings,
    speech: Vec<Vec<Phrase>>,
    origins: Vec<OldOrigin>,
    translations: Vec<OfSource<Translation>>,
    mends: Vec<OfSource<CueEdit>>,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
struct OldOrigin {
    /// The source as it was when it was transcribed.
    source: OldSource,
    file: Option<PathBuf>,
    heard: Vec<Span>,
    excerpt: Option<Vec<Span>>,
}

#[derive(Debug, Clone, Deserialize)]
struct OfSource<T> {
    #[serde(default)]
    source: usize,
    #[serde(flatten)]
    item: T,
}

pub(super) fn apply(state: &mut Option<State>, operation: Operation) {
    match (operation, state) {
        (Operation::Open { format, sources }, state) => *state = Some(State::open(format, sources)),
        (_, None) => {}
        (Operation::SetClips { clips }, Some(state)) => state.set_clips(clips),
        (Operation::SetSources { sources }, Some(state)) => state.layers.sources = sources,
        (Operation::SetSubtitles(subtitles), Some(state)) => state.layers.captions = Some(subtitles),
        (Operation::SetFrame { format, fit }, Some(state)) => (state.layers.format, state.layers.fit) = (format, fit),
        (Operation::SetEffects { effects }, Some(state)) => state.layers.effects = effects,
        (Operation::SetSound { sound }, Some(state)) => state.layers.sound = sound,
        (Operation::SetRemovals { removals }, Some(state)) => state.removals = removals,
        (Operation::SetSpare { spare }, Some(state)) => state.spare = spare.into_iter().map(|it| it.footage).collect(),
        (Operation::SetMusic { music }, Some(state)) => state.layers.music = Some(music),
        (Operation::RemoveSubtitles, Some(state)) => state.layers.captions = None,
        (Operation::RemoveMusic, Some(state)) => state.layers.music = None,
    }
}

impl State {
    fn open(format: Format, sources: Vec<OldSource>) -> Self {
        let whole = |(source, it): (usize, &OldSource)| OldClip {
            footage: SourceRange { source, frames: 0..it.frames },
            speed: None,
            dissolve: None,
            reasons: Vec::new(),
            short: None,
            is_pinned: false,
        };
        let clips = sources.iter().enumerate().map(whole).collect();
        let (effects, sound, removals, spare, uncut) = Default::default();
        let layers = Layers { format, fit: None, sources, music: None, effects, sound, captions: None };
        Self { layers, native_format: format, clips, removals, spare, uncut }
    }

    fn set_clips(&mut self, clips: Vec<OldClip>) {
        if self.clips.iter().all(|clip| clip.short.is_none()) {
            self.uncut = self.clips.iter().map(|clip| clip.footage.clone()).collect();
        }
        let used = |OldClip { footage, .. }: &OldClip| match self.layers.sources.get(footage.source) {
            Some(OldSource { kind: Kind::Photo, .. }) => SourceRange { source: footage.source, frames: 0..i64::MAX },
            _ => footage.clone(),
        };
        self.spare = std::mem::take(&mut self.spare).without(clips.iter().map(used));
        self.clips = clips;
    }

    pub(super) fn upgraded(self) -> Result<Timeline, Message> {
        let Self { layers, native_format, clips, removals, spare, uncut } = self;
        let common = Sequence { native_format, ..layers.upgraded() };
        let videos: Vec<_> = clips.chunk_by(|a, b| a.short == b.short).collect();
        let video =
            |old: &&[OldClip]| Sequence { clips: old.iter().map(OldClip::upgraded).collect(), ..common.clone() };
        let mut timeline = Timeline::of(common.clone());
        timeline.sequences = videos.iter().map(video).collect();
        for OldRemoval { number, clip, kind, text, follows, precedes } in removals {
            let owner = timeline.sequences.iter_mut().zip(&videos).find(|(_, old)| old[0].short == clip.short);
            let removal = Removal { number, clip: clip.upgraded(), kind, text, follows, precedes };
            owner.into_iter().for_each(|(sequence, _)| sequence.removals.push(removal.clone()));
        }
        check(&timeline)?;
        timeline.tidy()?;
        timeline.sequences.iter_mut().for_each(finish);

        let (kind, pool) = match () {
            () if clips.iter().any(|clip| clip.short.is_some()) => {
                timeline.sequences.iter_mut().for_each(|sequence| sequence.audio.loudness = Some(PUBLISHING_LUFS));
                let longest = timeline.longest_seconds().ceil();
                let removed = timeline.removals().map(|removal| removal.clip.source_range());
                let pool = uncut.into_iter().collect::<crate::SourceRanges>().without(removed);
                (GeneratorKind::Shorts { shortest: longest / 2.0, longest }, pool)
            }
            () if timeline.clips().all(|clip| clip.origin == Origin::User) => return Ok(timeline),
            () if is_montage(timeline.first()) => (GeneratorKind::Montage, spare),
            () => (GeneratorKind::Highlight, spare),
        };
        let dissolves = timeline.clips().any(|clip| clip.dissolve.is_some()) || clips.len() == 1;
        let (pool, chosen) = (pool.with(timeline.shown().iter()), timeline.runs());
        timeline.generator =
            Some(Generator { kind, bpm: None, dissolves, theme: None, pool, excluded: Default::default(), chosen });
        check(&timeline).map(|()| timeline)
    }
}

impl Layers {
    /// It has no clips. Once it has, [`finish`] it.
    pub(crate) fn upgraded(self) -> Sequence {
        let Self { format, fit, sources, music, effects, sound, captions } = self;
        let source = |(index, old): (usize, OldSource)| {
            let transcript = captions.as_ref().map(|subtitles| subtitles.transcript(index, &old)).unwrap_or_default();
            let OldSource { path, digest, kind, frames, has_sound, tracks, companions, language } = old;
            Source { path, digest, kind, frames, has_sound, tracks, synced: companions, language, transcript }
        };
        let mut sequence = Sequence::of(format, sources.into_iter().enumerate().map(source).collect());
        (sequence.clips, sequence.fit, sequence.audio, sequence.effects) = (Vec::new(), fit, sound, effects.picture);
        sequence.shows_subtitles = captions.is_some().then_some(true);
        sequence.subtitle_settings = captions.map(|subtitles| subtitles.settings).unwrap_or_default();
        sequence.set_music(music.map(|music| Music { choice: choice_of(&music), ..music }));
        sequence.set_watermark(effects.watermark);
        let title = |Title { text, span }| {
            ConnectedClip::new(Anchor::Start { offset: span.start, seconds: span.length() }, Content::Title(text))
        };
        sequence.set_track(TrackKind::Titles, effects.titles.into_iter().map(title));
        sequence
    }
}

/// Titles stood at seconds of the output. Each is anchored to what it is over, unless it opens or closes the video. The
/// mix was mastered if any clip had reasons.
pub(crate) fn finish(sequence: &mut Sequence) {
    let (mut titles, mut opening) = (sequence.track(TrackKind::Titles).to_vec(), 0.0);
    for title in &mut titles {
        let Some(span) = sequence.span_of(&title.anchor) else { continue };
        if span.start <= opening + TOUCHING {
            opening = span.end.max(opening);
        } else if span.end >= sequence.seconds() - TOUCHING {
            title.anchor = Anchor::End { offset: sequence.seconds() - span.end, seconds: span.length() };
        } else if let Some(anchor) = sequence.anchor_to_footage(span) {
            title.anchor = anchor;
        }
    }
    sequence.set_track(TrackKind::Titles, titles);
    if sequence.clips.iter().any(|clip| clip.origin != Origin::User) {
        sequence.audio.loudness = Some(PUBLISHING_LUFS);
    }
}

/// A montage has several files, is cut hard, and knows nothing of what is said.
fn is_montage(sequence: &Sequence) -> bool {
    let is_of_a_highlight = |clip: &Clip| {
        clip.dissolve.is_some()
            || clip.reasons.iter().any(|it| matches!(it, Reason::WholeThought | Reason::SpokenPassage))
    };
    sequence.sources.len() > 1 && !sequence.clips.iter().any(is_of_a_highlight)
}

/// Composed music was named like `calm-30.000s-1f.wav`.
fn choice_of(music: &Music) -> Option<MusicChoice> {
    let (mood, rest) = music.path.file_name()?.to_str()?.split_once('-')?;
    rest.strip_suffix(".wav")?.split_once("s-")?.0.parse::<f64>().ok()?;
    Some(MusicChoice { mood: serde_json::from_value(mood.into()).ok()?, library: None, variation: 0 })
}

impl OldClip {
    fn upgraded(&self) -> Clip {
        let clip = Clip { speed: self.speed.unwrap_or(1.0), dissolve: self.dissolve, ..self.footage.clip() };
        let mut clip = clip.chosen_for(self.reasons.clone());
        if self.is_pinned {
            clip.pin();
        }
        clip
    }
}

impl OldSubtitles {
    fn transcript(&self, index: usize, source: &OldSource) -> Transcript {
        fn of_source<T: Clone>(all: &[OfSource<T>], index: usize) -> Vec<T> {
            all.iter().filter(|it| it.source == index).map(|it| it.item.clone()).collect()
        }
        let OldOrigin { source: then, file, heard, excerpt } = self.origins.get(index).cloned().unwrap_or_default();
        let sounds_the_same = (&then.tracks, &then.companions) == (&source.tracks, &source.companions);
        Transcript {
            phrases: self.speech.get(index).cloned().unwrap_or_default(),
            file,
            heard: if sounds_the_same { heard } else { Vec::new() },
            excerpt,
            translations: of_source(&self.translations, index),
            edits: of_source(&self.mends, index),
        }
    }
}
