//! `set_spoken_language`.

use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::speech::knows_language;
use clipwright_timeline::subtitles::{language_code, language_name};
use clipwright_timeline::{Operation, Source};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::{Edit, Fault};
use super::{Bench, Result, TimelineView, VideoTool, subtitles_speech};
use crate::wishes::DETECTED_LANGUAGE;

/// Names the language that is spoken in the timeline's footage, for every tool that listens from then on. Call it only
/// if the user says which it is.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct SetSpokenLanguage {
    /// Start a new timeline from this video or recording.
    video_path: Option<PathBuf>,
    /// An ISO 639-1 code, or "auto" to detect it again.
    language: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SpokenLanguage {
    #[serde(flatten)]
    timeline: TimelineView,
    /// None if it is detected.
    pub(crate) language: Option<String>,
}

impl VideoTool for SetSpokenLanguage {
    const NAME: &'static str = "set_spoken_language";
    type Data = SpokenLanguage;

    fn run(self, bench: &Bench) -> Result<Output<SpokenLanguage>> {
        let (mut edit, language) = (bench.edit(self.video_path)?, spoken_code(&self.language)?);
        edit.set_spoken_language(Some(&self.language), bench)?;
        let content = match &language {
            Some(code) => format!("Speech is transcribed as {}.", language_name(code)),
            None => "The spoken language is detected.".to_owned(),
        };
        edit.output(content, SpokenLanguage { timeline: TimelineView::of(&edit.timeline), language })
    }
}

impl Edit {
    /// Does nothing without a name. Subtitles that were transcribed in another language are transcribed again.
    pub(super) fn set_spoken_language(&mut self, name: Option<&str>, bench: &Bench) -> Result<()> {
        let Some(language) = name.map(spoken_code).transpose()? else { return Ok(()) };
        if self.timeline.sources.iter().all(|source| source.language == language) {
            return Ok(());
        }
        let spoken = |source: &Source| Source { language: language.clone(), ..source.clone() };
        self.apply(Operation::SetSources { sources: self.timeline.sources.iter().map(spoken).collect() });
        if let Some(mut captions) = self.timeline.subtitles.clone() {
            subtitles_speech::update(bench, &self.timeline, &[], &mut captions)?;
            self.apply(Operation::SetSubtitles(captions));
        }
        Ok(())
    }
}

/// For a code or an English name. `None` has the language detected.
pub(super) fn spoken_code(name: &str) -> Result<Option<String>> {
    if name.trim().eq_ignore_ascii_case(DETECTED_LANGUAGE) {
        return Ok(None);
    }
    match language_code(name) {
        // Whisper has Bokmål under the code of Norwegian.
        Some("nb") => Ok(Some("no".to_owned())),
        Some(code) if knows_language(code) => Ok(Some(code.to_owned())),
        _ => Err(Fault::bad_input(format!(
            "speech in `{name}` cannot be transcribed; give a code such as en, zh or de, or {DETECTED_LANGUAGE}"
        ))),
    }
}
