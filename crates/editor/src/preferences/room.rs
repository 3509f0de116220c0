//! Which fields of a brief are open to preferences.

use std::sync::LazyLock;

use clipwright_media::render::{Container, Preset};
use serde::Deserialize;

use crate::given::Kinds;
use crate::wishes::Transcript;
use crate::{Brief, Order};

/// What preferences may still decide.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Room {
    sound: bool,
    picture: bool,
    captions: bool,
    /// Music comes onto a timeline that had none, and the brief's mood is only the usual one.
    pub(super) mood: bool,
}

#[derive(Deserialize)]
pub(super) struct Table {
    sound: Vec<String>,
    picture: Vec<String>,
    captions: Vec<String>,
    pub(super) adding: Vec<String>,
}

pub(super) static TABLE: LazyLock<Table> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../../data/preferences.yaml")).expect("the built-in table is valid")
});

impl Room {
    pub(super) const ALL: Self = Self { sound: true, picture: true, captions: true, mood: true };

    /// For an edit from the footage. A preference must not turn a transcript into a video, or reframe a recording.
    pub(crate) fn afresh(
        Order { brief, footage, .. }: &Order,
        kinds: &Kinds,
        output: Option<Option<Container>>,
    ) -> Self {
        let renders =
            Brief { transcript: None, ..brief.clone() }.asks_for_work() || brief.transcript != Some(Transcript::Export);
        let is_edit = renders
            && output != Some(None)
            && (brief.export.render != Some(false) || !brief.export.timelines.is_empty());
        let is_movie = output.flatten().is_none_or(Container::is_movie)
            && !matches!(brief.export.preset, Some(Preset::Audio | Preset::Podcast));
        let picture = is_edit && is_movie && !footage.iter().all(|path| kinds.is_sound(path));
        Self { sound: is_edit, picture, captions: true, mood: false }
    }

    /// A timeline stays as the user has seen it, so only the style of what is new on it is open.
    pub(crate) fn on_timeline(asked: &Brief, earlier: Option<&Order>) -> Self {
        let standing = earlier.map(|earlier| earlier.brief.clone().with_defaults()).unwrap_or_default();
        let has_subtitles = standing.subtitles.unwrap_or(earlier.is_some_and(|earlier| earlier.has_subtitles));
        let mood =
            asked.music == Some(true) && asked.mood.is_none() && !asked.other_music && standing.music != Some(true);
        Self { sound: false, picture: false, captions: !has_subtitles, mood }
    }

    pub(super) fn has(self, field: &str) -> bool {
        let groups = [(self.sound, &TABLE.sound), (self.picture, &TABLE.picture), (self.captions, &TABLE.captions)];
        groups.iter().any(|(is_open, fields)| *is_open && fields.iter().any(|start| field.starts_with(start)))
            || self.mood && field == "/mood"
    }
}
