//! A timeline, and the operations that make one revision from another.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::subtitles::Captions;
use crate::{Clip, Dissolve, Effects, Fit, Kind, Placed, Rate, Removal, Sound, Source, Span};

/// A dissolve lasts this long where there is footage for it.
pub(crate) const DISSOLVE_SECONDS: f64 = 0.3;

#[derive(Debug, Clone, PartialEq)]
pub struct Timeline {
    pub format: Format,
    pub sources: Vec<Source>,
    pub clips: Vec<Clip>,
    pub subtitles: Option<Captions>,
    pub music: Option<Music>,
    /// Set once a shape or a fit has been asked for.
    pub fit: Option<Fit>,
    pub effects: Effects,
    pub sound: Sound,
    pub removals: Vec<Removal>,
    /// Footage that a choice of moments passed over and that has not been shown since. A longer cut can draw on it,
    /// and so brings back nothing that the user took out.
    pub spare: Vec<Clip>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format {
    pub width: u32,
    pub height: u32,
    pub rate: Rate,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Music {
    pub path: PathBuf,
    pub digest: String,
    /// The part that plays, repeated if the picture is longer.
    pub span: Span,
}

/// Operations are stored in session logs, so they only ever gain fields and variants.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "op", rename_all = "snake_case")]
pub enum Operation {
    /// Starts afresh with the sources whole, one after another.
    Open {
        format: Format,
        sources: Vec<Source>,
    },
    SetClips {
        clips: Vec<Clip>,
    },
    /// Changes sources or adds to them. Each keeps its index.
    SetSources {
        sources: Vec<Source>,
    },
    SetSubtitles(Captions),
    SetFrame {
        format: Format,
        fit: Option<Fit>,
    },
    SetEffects {
        effects: Effects,
    },
    SetSound {
        sound: Sound,
    },
    SetRemovals {
        removals: Vec<Removal>,
    },
    SetSpare {
        spare: Vec<Clip>,
    },
    SetMusic {
        music: Music,
    },
    RemoveSubtitles,
    RemoveMusic,
}

impl Timeline {
    /// The revision that `operations` lead to; `None` if none of them opens a timeline.
    pub fn after(operations: impl IntoIterator<Item = Operation>) -> Option<Self> {
        operations.into_iter().fold(None, |timeline: Option<Self>, operation| match (timeline, operation) {
            (None, Operation::Open { format, sources }) => Some(Self::of(format, sources)),
            (mut timeline, operation) => {
                timeline.as_mut()?.apply(operation);
                timeline
            }
        })
    }

    pub fn apply(&mut self, operation: Operation) {
        match operation {
            Operation::Open { format, sources } => *self = Self::of(format, sources),
            Operation::SetClips { clips } => {
                self.clips = clips;
                self.spare = self.spare_not_shown();
            }
            Operation::SetSpare { spare } => self.spare = spare,
            Operation::SetSources { sources } => self.sources = sources,
            Operation::SetSubtitles(captions) => self.subtitles = Some(captions),
            Operation::SetFrame { format, fit } => (self.format, self.fit) = (format, fit),
            Operation::SetEffects { effects } => self.effects = effects,
            Operation::SetSound { sound } => self.sound = sound,
            Operation::SetRemovals { removals } => self.removals = removals,
            Operation::SetMusic { music } => self.music = Some(music),
            Operation::RemoveSubtitles => self.subtitles = None,
            Operation::RemoveMusic => self.music = None,
        }
    }

    pub fn of(format: Format, sources: Vec<Source>) -> Self {
        let clips = sources.iter().enumerate().map(|(index, source)| Clip::new(index, 0..source.frames)).collect();
        let (effects, sound, removals, spare) = Default::default();
        Self { format, sources, clips, subtitles: None, music: None, fit: None, effects, sound, removals, spare }
    }

    pub fn frames(&self) -> i64 {
        self.clips.iter().map(Clip::frames).sum()
    }

    pub fn seconds(&self) -> f64 {
        self.format.rate.time_of(self.frames())
    }

    pub fn placed(&self) -> impl Iterator<Item = Placed<'_>> {
        self.clips.iter().scan(0, |at, clip| Some(Placed { clip, at: std::mem::replace(at, *at + clip.frames()) }))
    }

    /// The clips with each stretch where a source runs on made one.
    pub fn runs(&self) -> Vec<Clip> {
        let mut runs: Vec<Clip> = Vec::new();
        for clip in &self.clips {
            match runs.last_mut() {
                // At another speed the lengths are rounded one by one.
                Some(last) if last.runs_into(clip) && clip.speed == 1.0 => {
                    last.end = clip.end;
                    last.reasons.extend(&clip.reasons);
                }
                _ => runs.push(clip.clone()),
            }
        }
        runs
    }

    /// The parts of this source that the clips use, in the source's order and time.
    pub fn used_of(&self, source: usize) -> Vec<Span> {
        let clips = self.clips.iter().filter(|clip| clip.source == source);
        Span::merged(clips.map(|clip| clip.span(self.format.rate)), 0.0)
    }

    /// The clips that fill these stretches of the timeline, in the order given. A dissolve stays where its join does,
    /// and enough is left on both sides of it.
    pub fn clips_within(&self, stretches: impl IntoIterator<Item = Range<i64>>) -> Vec<Clip> {
        let mut clips = Vec::new();
        for stretch in stretches {
            let mut frames_before = 0;
            for Placed { clip, at } in self.placed() {
                let (from, to) = ((stretch.start - at).max(0), (stretch.end - at).min(clip.frames()));
                if from < to {
                    let shorter_side = std::mem::replace(&mut frames_before, to - from).min(to - from);
                    let dissolve =
                        clip.dissolve.filter(|dissolve| 2 * dissolve.before.max(dissolve.after) <= shorter_side);
                    let start = clip.source_frame(from).min(clip.end - 1);
                    clips.push(Clip { start, end: clip.source_frame(to).max(start + 1), dissolve, ..clip.clone() });
                }
            }
        }
        clips
    }

    /// The clips with a dissolve at each join that shows no frame from outside them.
    pub fn dissolved(&self) -> Vec<Clip> {
        let mut clips = self.clips.clone();
        for (earlier, clip) in self.clips.iter().zip(clips.iter_mut().skip(1)) {
            let after = self.format.rate.frame_at(DISSOLVE_SECONDS).min(clip.frames() / 2);
            clip.dissolve =
                (after > 0 && !earlier.runs_into(clip)).then_some(Dissolve { before: 0, after, holds: true });
        }
        clips
    }

    /// Whether the sound is a new mix, to be brought to the loudness target. A plain trim keeps its levels.
    pub fn needs_mastering(&self) -> bool {
        self.music.is_some()
            || self.sound.level
            || self.clips.iter().any(|clip| !clip.reasons.is_empty() || clip.short.is_some())
    }

    /// A recording with no picture gets a plain one only when a shape is asked for.
    pub fn has_picture(&self) -> bool {
        self.fit.is_some() || self.clips.iter().any(|clip| self.sources[clip.source].kind != Kind::Sound)
    }

    /// From 0 to 1: how far this frame is out of the fade in, and not yet into the fade out.
    pub fn brightness_at(&self, frame: i64, total: i64) -> f64 {
        let risen = |frames: i64, fade: f64| if fade > 0.0 { self.format.rate.time_of(frames) / fade } else { 1.0 };
        risen(frame, self.effects.fade_in).min(risen(total - 1 - frame, self.effects.fade_out)).min(1.0)
    }

    pub fn has_sound(&self) -> bool {
        let is_heard = |source: &Source| source.has_sound || source.synced.iter().any(|other| other.is_heard);
        self.music.is_some() || !self.sound.mute && self.clips.iter().any(|clip| is_heard(&self.sources[clip.source]))
    }

    /// The videos that it makes: itself, or each of its shorts.
    pub fn videos(&self) -> Vec<Self> {
        let video = |clips: &[Clip]| {
            let mut clips = clips.to_vec();
            clips[0].dissolve = None;
            Self { clips, ..self.clone() }
        };
        self.clips_by_video().map(video).collect()
    }

    /// The seconds of each of [`Self::videos`].
    pub fn video_lengths(&self) -> impl Iterator<Item = f64> {
        self.clips_by_video().map(|clips| self.format.rate.time_of(clips.iter().map(Clip::frames).sum()))
    }

    fn clips_by_video(&self) -> impl Iterator<Item = &[Clip]> {
        self.clips.chunk_by(|a, b| a.short == b.short)
    }
}
