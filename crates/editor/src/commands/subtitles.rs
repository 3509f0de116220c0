//! `generate_subtitles`, `translate_subtitles` and `mend_subtitle`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::render::Text;
use clipwright_messages::{Message, message};
use clipwright_timeline::Timeline;
use clipwright_timeline::subtitles::{Colour, Correction, Cue, Delivery, Dialogue, FileFormat, Lettering, Position};
use clipwright_timeline::subtitles::{Script, Size, SubtitleSettings, Term, Translation, language_code, read_glossary};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::spoken_language::set_spoken_language;
use super::view::MOST_LISTED;
use super::{Command, Context, Edit, ExportVideo, Reply, Result, Stage, transcribe};
use crate::plan::TRANSLATE;
use crate::reply::tenths;

// Characters.
const LONGEST_TRANSLATION: usize = 4000;
const LONGEST_CUE: usize = 500;
const MOST_NAMED_CORRECTIONS: usize = 12;

/// Subtitles what the timeline's clips say, from subtitle files or by listening. What is left out stays as it is, so
/// call it again to change one thing.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct GenerateSubtitles {
    /// SRT, VTT or ASS files, timed to the uncut footage. They pair with it by name, or else in order.
    pub(crate) subtitle_paths: Option<Vec<PathBuf>>,
    /// A text file of names and terms: one a line, or `wrong = right`.
    pub(crate) glossary_path: Option<PathBuf>,
    /// The ISO 639-1 code of the language that is spoken, if the user says which. It holds for later calls too.
    pub(crate) spoken_language: Option<String>,
    pub(crate) style: Option<Lettering>,
    pub(crate) colour: Option<Colour>,
    pub(crate) size: Option<Size>,
    pub(crate) position: Option<Position>,
    pub(crate) delivery: Option<Delivery>,
    pub(crate) formats: Option<Vec<FileFormat>>,
    pub(crate) script: Option<Script>,
    pub(crate) glossary: Option<Vec<Term>>,
    /// The ISO 639-1 code of the language to show. Speech in another is translated.
    pub(crate) language: Option<String>,
    /// Show what is said together with its translation.
    pub(crate) bilingual: Option<bool>,
}

/// Stores your translations of the sentences that generate_subtitles listed in `to_translate`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TranslateSubtitles {
    /// One for each, in the same order. Null gives up, and shows what is said in its own language.
    translations: Option<Vec<String>>,
}

/// Replaces the text of one subtitle. It stays so through later edits.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct MendSubtitle {
    /// A second of the timeline at which it is up.
    at: f64,
    /// For a subtitle in two languages, a line for each.
    text: String,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Subtitled {
    cue_count: usize,
    #[serde(skip_deserializing)]
    cues: Vec<Cue>,
    /// For each clip.
    pub(super) said: Vec<String>,
    /// Whether the cues hold every letter that is to be shown.
    is_complete: bool,
    /// The subtitle files in use.
    imported: Vec<PathBuf>,
    corrections: Vec<Correction>,
    /// ISO 639-1 codes of those shown, the commonest first.
    languages: Vec<String>,
    to_translate: Vec<ToTranslate>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ToTranslate {
    pub(crate) text: String,
    /// The ISO 639-1 code of the language to put it into.
    pub(crate) language: String,
}

impl Command for GenerateSubtitles {
    const NAME: &'static str = "generate_subtitles";
    const IS_COMMON: bool = true;
    const TAKES_VIDEO: bool = true;
    const STAGE: Stage = Stage::Subtitles;
    type Data = Subtitled;

    fn run(mut self, edit: &mut Edit, context: &Context) -> Result<Output<Subtitled>> {
        let timeline = edit.timeline()?;
        set_spoken_language(timeline, self.spoken_language.as_deref(), context)?;
        let mut settings = timeline.first().subtitle_settings.clone();
        if let Some(path) = &self.glossary_path {
            settings.glossary.extend(
                transcribe::read(context, transcribe::spoken_language(timeline).as_deref(), path, read_glossary)?.1,
            );
        }
        transcribe::cover(timeline, &self.subtitle_paths.take().unwrap_or_default(), context)?;
        self.apply_to(&mut settings)?;
        timeline
            .sequences
            .iter_mut()
            .for_each(|it| (it.shows_subtitles, it.subtitle_settings) = (Some(true), settings.clone()));
        report(timeline)
    }

    fn reply(&self, data: &Value, reply: &mut Reply<'_>) -> serde_json::Result<()> {
        let translated = reply.data::<TranslateSubtitles>();
        let Subtitled { cue_count, imported, corrections, .. } =
            translated.map_or_else(|| Subtitled::deserialize(data), Ok)?;
        if cue_count == 0 {
            reply.say(if imported.is_empty() {
                message!("subtitles.no_speech")
            } else {
                message!("subtitles.none_in_cut")
            });
            return Ok(());
        }
        let delivery = reply.data::<ExportVideo>().map_or(Delivery::File, |exported| exported.subtitles);
        reply.say(Message::of_variant("subtitles", &delivery).with("count", cue_count));
        reply.say_files("subtitles.imported", &imported);
        let changes: BTreeSet<_> = corrections.iter().map(|it| format!("{} → {}", it.from, it.to)).collect();
        if changes.is_empty() && (self.glossary.is_some() || self.glossary_path.is_some()) {
            reply.say(message!("subtitles.no_corrections"));
        }
        reply.say_list("subtitles.corrected", changes.into_iter().take(MOST_NAMED_CORRECTIONS).map(Message::verbatim));
        match reply.results.get(TRANSLATE).map(|result| result.data["translations"].as_array().map(Vec::len)) {
            Some(None) => reply.say(message!("subtitles.untranslated")),
            Some(Some(count @ 1..)) => reply.say(message!("subtitles.translated", count)),
            Some(Some(0)) | None => {}
        }
        Ok(())
    }
}

impl GenerateSubtitles {
    fn apply_to(self, settings: &mut SubtitleSettings) -> Result<()> {
        settings.lettering = self.style.unwrap_or(settings.lettering);
        settings.colour = self.colour.unwrap_or(settings.colour);
        settings.size = self.size.unwrap_or(settings.size);
        settings.position = self.position.unwrap_or(settings.position);
        settings.delivery = self.delivery.unwrap_or(settings.delivery);
        settings.bilingual = self.bilingual.unwrap_or(settings.bilingual);
        settings.script = self.script.or(self.language.as_deref().and_then(Script::of_tag)).or(settings.script);
        // Bilingual subtitles with no language named are Chinese and English.
        settings.language.take_if(|code| self.bilingual == Some(true) && ["zh", "en"].contains(&code.as_str()));
        if let Some(name) = &self.language {
            settings.language = Some(language_code(name).ok_or_else(|| message!("language.unknown", name))?.to_owned());
        }
        if let Some(formats) = self.formats.filter(|formats| !formats.is_empty()) {
            settings.formats = BTreeSet::from_iter(formats).into_iter().collect();
        }
        Ok(settings.add_terms(self.glossary.unwrap_or_default())?)
    }
}

impl Command for TranslateSubtitles {
    const NAME: &'static str = "translate_subtitles";
    const STAGE: Stage = Stage::Subtitles;
    type Data = Subtitled;

    fn run(self, edit: &mut Edit, _: &Context) -> Result<Output<Subtitled>> {
        let timeline = edit.timeline()?;
        timeline.first().subtitles().ok_or_else(|| message!("subtitles.off"))?;
        let Some(given) = self.translations else {
            let all = timeline.sequences.iter_mut().map(|sequence| &mut sequence.subtitle_settings);
            all.for_each(|settings| (settings.language, settings.bilingual) = (None, false));
            return report(timeline);
        };
        let wanted: Vec<_> =
            timeline.sequences.iter().flat_map(|sequence| Dialogue::of(sequence).untranslated).collect();
        if wanted.len() != given.len() {
            return Err(message!("translation.count", given = given.len(), wanted = wanted.len()).into());
        }
        if let Some(index) = given.iter().position(|text| !is_translation(text)) {
            return Err(message!("translation.length", number = index + 1, most = LONGEST_TRANSLATION).into());
        }
        timeline.edit_sources(|sources| {
            for ((source, wanted), text) in wanted.into_iter().zip(given) {
                sources[source].transcript.translations.push(Translation { text, ..wanted });
            }
        });
        report(timeline)
    }
}

impl Command for MendSubtitle {
    const NAME: &'static str = "mend_subtitle";
    const IS_QUICK: bool = true;
    const STAGE: Stage = Stage::Subtitles;
    type Data = Subtitled;

    fn run(self, edit: &mut Edit, _: &Context) -> Result<Output<Subtitled>> {
        if !self.text.contains(char::is_alphanumeric) || self.text.chars().count() > LONGEST_CUE {
            return Err(message!("cue.length", most = LONGEST_CUE).into());
        }
        let timeline = edit.timeline()?;
        let (index, at) = timeline.find_time(self.at);
        let sequence = &timeline.sequences[index];
        let cue = Text::of(sequence)?.cues.into_iter().find(|cue| cue.span.contains(at));
        let cue = cue.ok_or_else(|| message!("cue.none_there", at = tenths(self.at)))?;
        let edits = Dialogue::of(sequence)
            .edits_for_cue(&cue, &self.text, sequence)
            .ok_or_else(|| message!("cue.lacks_a_line"))?;
        timeline.edit_sources(|sources| {
            edits.into_iter().for_each(|(source, it)| sources[source].transcript.edits.push(it))
        });
        let mut output = report(timeline)?;
        if output.data.cue_count > MOST_LISTED {
            let changed = cue.span.shifted(self.at - at);
            output.data.cues.retain(|cue| cue.span.overlap(changed) > 0.0);
            (output.data.said, output.data.corrections) = Default::default();
        }
        Ok(output)
    }
}

pub(crate) fn is_translation(text: &str) -> bool {
    (1..=LONGEST_TRANSLATION).contains(&text.trim().chars().count())
}

fn report(timeline: &Timeline) -> Result<Output<Subtitled>> {
    let mut data = Subtitled { is_complete: true, ..Subtitled::default() };
    for (at, sequence) in timeline.placed_sequences() {
        let (cues, start) = (Text::of(sequence)?.cues, timeline.rate().time_of(at));
        let dialogue = Dialogue::of(sequence);
        data.is_complete &= dialogue.is_all_in(&cues);
        data.cues.extend(cues.into_iter().map(|cue| Cue { span: cue.span.shifted(start), ..cue }));
        data.languages
            .extend(dialogue.languages().into_iter().filter(|it| !data.languages.contains(it)).collect::<Vec<_>>());
        data.said.extend(dialogue.said);
        data.corrections.extend(dialogue.corrections.into_iter().map(|it| Correction { at: it.at + start, ..it }));
        let wanted = dialogue.untranslated.into_iter();
        data.to_translate
            .extend(wanted.map(|(_, Translation { said, language, .. })| ToTranslate { text: said, language }));
    }
    data.cue_count = data.cues.len();
    data.imported = timeline.sources().iter().filter_map(|source| source.transcript.file.clone()).collect();
    data.imported.dedup();
    let content = match (data.cue_count, data.to_translate.len()) {
        (0, _) => "Nobody speaks, so there are no subtitles.".to_owned(),
        (cues, 0) => format!("{cues} cue(s)."),
        (cues, left) => format!("{cues} cue(s). Translate the {left} in to_translate, and call translate_subtitles."),
    };
    Ok(Output::new(content, data))
}
