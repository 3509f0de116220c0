//! What the user asked for, as data.

use clipwright_media::music::Mood;
use clipwright_media::render::Preset;
use clipwright_timeline::{AspectRatio, Fit, Look, Span};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::wishes::{CaptionWishes, ClipChange, EffectWishes, ExportWishes, Shorts, SoundWishes, Tighten, Transcript};

/// A request, understood. Null and empty lists mean that it did not say.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Brief {
    /// The language of the request, and so of the reply.
    pub language: Language,
    /// Choose the best moments. Asking for a length asks for this too.
    pub highlight: bool,
    /// The length of the result in seconds.
    pub length: Option<f64>,
    /// Whether the length was given as "under" or "at most". Only a follow-up to shorts tells the two apart.
    #[serde(skip)]
    pub length_is_limit: bool,
    /// Use only these parts of the footage.
    pub keep: Vec<Range>,
    /// Leave these parts out.
    pub remove: Vec<Range>,
    /// Put the files one after another.
    pub join: bool,
    pub subtitles: Option<bool>,
    pub music: Option<bool>,
    pub mood: Option<Mood>,
    /// Replace the music with another piece of the same mood.
    pub other_music: bool,
    pub transitions: Option<bool>,
    /// The ISO 639-1 code of the language that the request says is spoken in the footage, or "auto" for several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spoken_language: Option<String>,
    pub tighten: Tighten,
    /// Put these removals back, by their numbers in the reply. An empty list means all.
    pub restore: Option<Vec<usize>>,
    /// Use only where these words are said.
    pub keep_words: Vec<String>,
    /// Leave out where these words are said.
    pub remove_words: Vec<String>,
    /// Use only where these topics, such as "food", are talked about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub keep_topics: Vec<String>,
    /// Leave out where these topics are talked about.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub remove_topics: Vec<String>,
    pub transcript: Option<Transcript>,
    /// Make several short videos.
    pub shorts: Option<Shorts>,
    /// How the subtitles look and what they say.
    pub captions: CaptionWishes,
    pub shape: Option<AspectRatio>,
    pub fit: Option<Fit>,
    /// Show a little of every file, cut on the music's beats. `length` then needs no `highlight`.
    pub montage: bool,
    pub clips: Vec<ClipChange>,
    pub sound: SoundWishes,
    pub effects: EffectWishes,
    pub export: ExportWishes,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Language {
    #[default]
    English,
    Chinese,
}

/// A part of the footage, in seconds. A negative time counts back from the end: the last ten seconds start at -10.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Range {
    pub start: f64,
    /// Without one, the end of the footage.
    pub end: Option<f64>,
}

impl Range {
    /// Where it lies in footage of this length. It may reach beyond either end.
    pub(crate) fn resolved(self, seconds: f64) -> Span {
        let time = |time: f64| if time < 0.0 { seconds + time } else { time };
        Span::new(time(self.start), self.end.map_or(seconds, time))
    }
}

impl Brief {
    /// With what its jobs imply, where the request is silent.
    pub(crate) fn with_defaults(mut self) -> Self {
        let is_for_phones = self.shorts.is_some() || self.export.preset == Some(Preset::Douyin);
        self.shape = self.shape.or(is_for_phones.then_some(AspectRatio::Vertical));
        self.subtitles = self.subtitles.or(self.shorts.map(|_| true));
        self.music = self.music.or(self.montage.then_some(true));
        self.highlight &= !self.montage && self.shorts.is_none();
        self
    }

    /// Whether it asks for anything that the footage does not already have.
    pub(crate) fn asks_for_work(&self) -> bool {
        let Self { tighten, sound, effects, export, .. } = self;
        let switches = [
            self.subtitles,
            self.music,
            self.transitions,
            tighten.silences,
            tighten.fillers,
            tighten.retakes,
            sound.level,
            sound.denoise,
            sound.mute,
            sound.align,
            effects.lut,
            effects.watermark,
            export.render,
        ];
        let has_effect = [effects.fade_in, effects.fade_out].iter().flatten().any(|seconds| *seconds > 0.0)
            || effects.look.is_some_and(|look| look != Look::Natural)
            || effects.titles.as_ref().is_some_and(|titles| !titles.is_empty())
            || effects.watermark_text.is_some()
            || !effects.speed.is_empty();
        let has_job = [
            self.highlight,
            self.join,
            self.montage,
            self.shorts.is_some(),
            self.transcript.is_some(),
            self.reshapes(),
        ];
        let has_export = export.preset.is_some() || !export.timelines.is_empty();
        switches.contains(&Some(true))
            || has_job.contains(&true)
            || has_effect
            || has_export
            || sound.tracks.is_some()
            || self.points_at_the_cut()
    }

    pub(crate) fn reshapes(&self) -> bool {
        self.shape.is_some()
            || self.fit.is_some()
            || self.shorts.is_some()
            || self.export.preset == Some(Preset::Douyin)
    }

    /// The factor that applies to the whole video, if one was asked for.
    pub(crate) fn overall_speed(&self) -> Option<f64> {
        self.effects.speed.iter().rfind(|speed| speed.range.is_none()).map(|speed| speed.factor)
    }

    pub(crate) fn has_topics(&self) -> bool {
        !self.keep_topics.is_empty() || !self.remove_topics.is_empty()
    }

    /// Times, words and numbers in a follow-up are those of the video that the user has just watched.
    pub(crate) fn points_at_the_cut(&self) -> bool {
        let has_times = !self.keep.is_empty()
            || !self.remove.is_empty()
            || self.effects.speed.iter().any(|speed| speed.range.is_some());
        let has_words =
            !self.keep_words.is_empty() || !self.remove_words.is_empty() || self.transcript == Some(Transcript::Apply);
        has_times || has_words || self.has_topics() || !self.clips.is_empty() || self.restore.is_some()
    }
}
