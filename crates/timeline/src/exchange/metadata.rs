//! What OTIO has no place for. It stands under `clipwright` in the `metadata` of the timeline and of each clip.

use clipwright_messages::{Message, message};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::stored::check::check_times;
use crate::stored::version_1;
use crate::stored::version_2::{Change, ClipFacts, VERSION};
use crate::subtitles::Cue;
use crate::{Clip, Sequence, Timeline};

#[derive(Debug, Clone)]
pub struct Metadata {
    /// It has no clips, which the file's tracks hold, and no words that were cut out.
    pub sequence: Sequence,
    /// Whether it was rendered with any cue.
    pub has_cues: bool,
    /// The digests of the subtitle files that were written with it.
    pub subtitle_digests: Vec<String>,
    is_version_1: bool,
}

impl Metadata {
    /// `cues` are there for other programs to read.
    pub(super) fn stored(sequence: &Sequence, cues: &[Cue], subtitle_digests: &[String]) -> Value {
        let mut shown = Sequence { removals: Vec::new(), ..sequence.clone() };
        shown.retain_connected(|clip| sequence.span_of(&clip.anchor).is_some());
        shown.forget_unshown_words();
        if shown.subtitles().is_none() {
            shown.subtitle_settings = Default::default();
        }
        let (used, mut timeline) = (shown.shown_sources(), Timeline::of(shown));
        timeline.retain_sources(|source| used.contains(&source));
        timeline.sequences[0].clips.clear();
        let stored = Change::between(None, &timeline);
        json!({"version": VERSION, "timeline": stored, "subtitles": cues, "subtitle_digests": subtitle_digests})
    }

    /// `None` for a timeline that another program wrote.
    pub fn of(otio: &Value) -> Result<Option<Self>, Message> {
        let Some(stored) = otio.pointer("/metadata/clipwright") else { return Ok(None) };
        let unparsed = |why: serde_json::Error| Message::verbatim(why.to_string());
        let sequence = match stored["version"].as_u64() {
            Some(1) => version_1::Layers::deserialize(stored).map(version_1::Layers::upgraded).map_err(unparsed),
            Some(later) if later > VERSION => return Err(message!("otio.later_release")),
            _ => Change::deserialize(&stored["timeline"])
                .map_err(unparsed)
                .and_then(|change| Ok(change.applied_to(None)?.sequences.swap_remove(0))),
        };
        let sequence = sequence.and_then(|sequence| check_times(std::slice::from_ref(&sequence)).map(|()| sequence));
        Ok(Some(Self {
            sequence: sequence.map_err(|why| message!("otio.damaged_metadata", why))?,
            has_cues: stored["subtitles"].as_array().is_some_and(|cues| !cues.is_empty()),
            subtitle_digests: Vec::deserialize(&stored["subtitle_digests"]).unwrap_or_default(),
            is_version_1: stored["version"] == 1,
        }))
    }

    /// Gives a clip what its own metadata says.
    pub(super) fn describe(own: Option<&Self>, facts: ClipFacts, clip: Clip) -> Clip {
        if own.is_some_and(|own| !own.is_version_1) { facts.on(clip) } else { clip.chosen_for(facts.reasons) }
    }

    /// Completes the sequence that was read, once it has its clips.
    pub(super) fn finish(own: Option<&Self>, sequence: &mut Sequence) {
        if own.is_none_or(|own| own.is_version_1) {
            version_1::finish(sequence);
        }
    }
}
