//! `set_spoken_language`.

use clipwright_harness::Output;
use clipwright_media::speech::knows_language;
use clipwright_messages::message;
use clipwright_timeline::Timeline;
use clipwright_timeline::subtitles::{language_code, language_name};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Command, Context, Edit, Reply, Result, Stage, transcribe};

/// In place of a spoken language's code, it has the language detected.
pub(crate) const DETECTED_LANGUAGE: &str = "auto";

/// Names the language that is spoken in the timeline's footage, for every tool that listens from then on. Call it only
/// if the user says which it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct SetSpokenLanguage {
    /// An ISO 639-1 code, or "auto" to detect it again.
    pub(crate) language: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SpokenLanguage {
    /// None if it is detected.
    pub(crate) language: Option<String>,
}

impl Command for SetSpokenLanguage {
    const NAME: &'static str = "set_spoken_language";
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Listen;
    type Data = SpokenLanguage;

    fn is_work(&self) -> bool {
        false
    }

    fn run(self, edit: &mut Edit, context: &Context) -> Result<Output<SpokenLanguage>> {
        set_spoken_language(edit.timeline()?, Some(&self.language), context)?;
        let language = spoken_code(&self.language)?;
        let content = match &language {
            Some(code) => format!("Speech is transcribed as {}.", language_name(code)),
            None => "The spoken language is detected.".to_owned(),
        };
        Ok(Output::new(content, SpokenLanguage { language }))
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let named = SpokenLanguage::deserialize(data)?.language;
        reply.say(
            named.map_or(message!("spoken.detected"), |code| message!("spoken.named", language = language_name(&code))),
        );
        Ok(())
    }
}

/// Does nothing without a name. Subtitles that were transcribed in another language are transcribed again.
pub(super) fn set_spoken_language(timeline: &mut Timeline, name: Option<&str>, context: &Context) -> Result<()> {
    let Some(language) = name.map(spoken_code).transpose()? else { return Ok(()) };
    timeline.edit_sources(|sources| {
        for source in sources.iter_mut().filter(|source| source.language != language) {
            source.language.clone_from(&language);
            source.transcript.forget_what_was_heard();
        }
    });
    if timeline.first().subtitles().is_some() { transcribe::cover(timeline, &[], context) } else { Ok(()) }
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
        _ => Err(message!("language.unheard", name, auto = DETECTED_LANGUAGE).into()),
    }
}
