//! One video of a timeline.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::subtitles::SubtitleSettings;
use crate::{AudioSettings, Clip, Dissolve, Effects, ExportSettings, Fit, Kind, PUBLISHING_LUFS, Placed, Rate};
use crate::{Removal, Source, Span, Track};

/// A dissolve lasts this long where there is footage for it.
pub(crate) const DISSOLVE_SECONDS: f64 = 0.3;

/// A sequence holds all that a render needs.
#[derive(Debug, Clone, PartialEq)]
pub struct Sequence {
    /// The sequences of a timeline share them; see [`crate::Timeline::edit_sources`].
    pub sources: Arc<Vec<Source>>,
    pub format: Format,
    /// The footage's own format. Every aspect ratio is worked out from it, so no rounding adds up.
    pub native_format: Format,
    /// The fit is set once an aspect ratio or a fit has been asked for.
    pub fit: Option<Fit>,
    /// The main track. It is magnetic: each clip starts where the one before it ends, and brings its own sound.
    pub clips: Vec<Clip>,
    /// What hangs on the main track, from the bottom up. None is empty.
    pub tracks: Vec<Track>,
    /// `None` until the user has said.
    pub shows_subtitles: Option<bool>,
    /// The settings stay while the subtitles are off.
    pub subtitle_settings: SubtitleSettings,
    pub effects: Effects,
    pub audio: AudioSettings,
    pub export: ExportSettings,
    pub removals: Vec<Removal>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format {
    pub width: u32,
    pub height: u32,
    pub rate: Rate,
}

impl Sequence {
    /// The sources whole, one after another.
    pub fn of(format: Format, sources: Vec<Source>) -> Self {
        Self {
            clips: sources.iter().enumerate().map(|(index, source)| Clip::new(index, 0..source.frames)).collect(),
            sources: Arc::new(sources),
            format,
            native_format: format,
            fit: None,
            tracks: Vec::new(),
            shows_subtitles: None,
            subtitle_settings: SubtitleSettings::default(),
            effects: Effects::default(),
            audio: AudioSettings::default(),
            export: ExportSettings::default(),
            removals: Vec::new(),
        }
    }

    /// Changes the sources of a sequence that stands alone, outside any timeline.
    pub fn sources_mut(&mut self) -> &mut Vec<Source> {
        Arc::make_mut(&mut self.sources)
    }

    /// `None` while they are off.
    pub fn subtitles(&self) -> Option<&SubtitleSettings> {
        (self.shows_subtitles == Some(true)).then_some(&self.subtitle_settings)
    }

    /// The sources that the clips use, in the order in which they first show.
    pub fn shown_sources(&self) -> Vec<usize> {
        let mut seen = BTreeSet::new();
        self.clips.iter().map(|clip| clip.source).filter(|source| seen.insert(*source)).collect()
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
                Some(last) if last.can_join(clip) && clip.speed == 1.0 => {
                    last.end = clip.end;
                    last.origin = if last.origin == crate::Origin::User { clip.origin } else { last.origin };
                    last.has_speech = last.has_speech.zip(clip.has_speech).map(|(earlier, later)| earlier || later);
                }
                _ => runs.push(clip.clone()),
            }
        }
        runs
    }

    /// The frames at which the picture jumps, with the start and the end.
    pub(crate) fn edit_points(&self) -> Vec<i64> {
        let joins = self.clips.iter().zip(self.placed().skip(1));
        let jumps =
            joins.filter(|(earlier, later)| (earlier.source, earlier.end) != (later.clip.source, later.clip.start));
        [0].into_iter().chain(jumps.map(|(_, later)| later.at)).chain([self.frames()]).collect()
    }

    /// The parts of this source that the clips use, in the source's order and time.
    pub fn used_of(&self, source: usize) -> Vec<Span> {
        let clips = self.clips.iter().filter(|clip| clip.source == source);
        Span::merged(clips.map(|clip| clip.span(self.format.rate)), 0.0)
    }

    /// The clips that fill these stretches of the sequence, in the order given. A dissolve stays where its join does,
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

    /// The LUFS that a new mix is brought to. `None` for a plain edit, which keeps its levels.
    pub fn loudness_target(&self) -> Option<f64> {
        self.audio.loudness.or((self.audio.level || self.music().is_some()).then_some(PUBLISHING_LUFS))
    }

    /// A recording with no picture gets a plain one only when a shape is asked for.
    pub fn has_picture(&self) -> bool {
        self.fit.is_some() || self.clips.iter().any(|clip| self.sources[clip.source].kind != Kind::Sound)
    }

    /// How far this frame is out of the fade in, and not yet into the fade out, from 0 to 1.
    pub fn brightness_at(&self, frame: i64, total: i64) -> f64 {
        let risen = |frames: i64, fade: f64| if fade > 0.0 { self.format.rate.time_of(frames) / fade } else { 1.0 };
        risen(frame, self.effects.fade_in).min(risen(total - 1 - frame, self.effects.fade_out)).min(1.0)
    }

    pub fn has_sound(&self) -> bool {
        let is_heard = |source: &Source| source.has_sound || source.synced.iter().any(|other| other.is_heard);
        self.music().is_some() || !self.audio.mute && self.clips.iter().any(|clip| is_heard(&self.sources[clip.source]))
    }
}
