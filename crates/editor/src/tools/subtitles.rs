//! `generate_subtitles` and `translate_subtitles`.

use std::collections::HashSet;
use std::path::PathBuf;

use clipwright_harness::Output;
use clipwright_media::render::Text;
use clipwright_timeline::Operation;
use clipwright_timeline::subtitles::{
    Captions, Correction, Cue, Dialogue, Script, Translation, language_code, read_glossary,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::bench::{Edit, Fault};
use super::{Bench, Result, VideoTool, subtitles_speech};
use crate::wishes::CaptionWishes;

/// Characters.
const LONGEST_TRANSLATION: usize = 4000;

/// Subtitles what the timeline's clips say, from subtitle files or by listening. What is left out stays as it is, so
/// call it again to change one thing or to cover new clips.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct GenerateSubtitles {
    /// Start a new timeline from this video.
    video_path: Option<PathBuf>,
    /// SRT, VTT or ASS files, timed to the uncut footage. They pair with it by name, or else in order.
    subtitle_paths: Option<Vec<PathBuf>>,
    /// A text file of names and terms: one a line, or `wrong = right`.
    glossary_path: Option<PathBuf>,
    /// The ISO 639-1 code of the language that is spoken, if the user says which. It holds for later calls too.
    spoken_language: Option<String>,
    #[serde(flatten)]
    wishes: CaptionWishes,
}

/// Stores your translations of the sentences that generate_subtitles listed in `to_translate`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct TranslateSubtitles {
    /// One for each, in the same order. Null gives up, and shows what is said in its own language.
    translations: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Subtitled {
    pub(crate) cues: Vec<Cue>,
    /// For each clip.
    pub(crate) said: Vec<String>,
    /// Whether the cues hold every letter that is to be shown.
    is_complete: bool,
    /// The subtitle files in use.
    #[serde(default)]
    pub(crate) imported: Vec<PathBuf>,
    #[serde(default)]
    pub(crate) corrections: Vec<Correction>,
    /// ISO 639-1 codes of those shown, the commonest first.
    #[serde(default)]
    pub(crate) languages: Vec<String>,
    #[serde(default)]
    pub(crate) to_translate: Vec<ToTranslate>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ToTranslate {
    pub(crate) text: String,
    /// The ISO 639-1 code of the language to put it into.
    pub(crate) language: String,
}

impl VideoTool for GenerateSubtitles {
    const NAME: &'static str = "generate_subtitles";
    type Data = Subtitled;

    fn run(self, bench: &Bench) -> Result<Output<Subtitled>> {
        let mut edit = bench.edit(self.video_path)?;
        edit.set_spoken_language(self.spoken_language.as_deref(), bench)?;
        let mut captions = edit.timeline.subtitles.clone().unwrap_or_default();
        if let Some(path) = &self.glossary_path {
            captions.glossary.extend(subtitles_speech::read(bench, &edit.timeline, path, read_glossary)?.1);
        }
        grant(self.wishes, &mut captions)?;
        subtitles_speech::update(bench, &edit.timeline, &self.subtitle_paths.unwrap_or_default(), &mut captions)?;
        edit.apply(Operation::SetSubtitles(captions));
        report(&edit)
    }
}

impl VideoTool for TranslateSubtitles {
    const NAME: &'static str = "translate_subtitles";
    type Data = Subtitled;

    fn run(self, bench: &Bench) -> Result<Output<Subtitled>> {
        let mut edit = bench.edit(None)?;
        let captions = edit.timeline.subtitles.clone();
        let mut captions =
            captions.ok_or_else(|| Fault::bad_input("the timeline has no subtitles; call generate_subtitles first"))?;
        let Some(given) = self.translations else {
            edit.apply(Operation::SetSubtitles(Captions { language: None, bilingual: false, ..captions }));
            return report(&edit);
        };
        let wanted = Dialogue::of(&edit.timeline).untranslated;
        if wanted.len() != given.len() {
            let (wanted, given) = (wanted.len(), given.len());
            return Err(Fault::bad_input(format!(
                "{given} translation(s) for {wanted} sentence(s); give one for each in generate_subtitles' to_translate"
            )));
        }
        if let Some(index) = given.iter().position(|text| !is_translation(text)) {
            let number = index + 1;
            return Err(Fault::bad_input(format!("translation {number} needs 1 to {LONGEST_TRANSLATION} characters")));
        }
        captions
            .translations
            .extend(wanted.into_iter().zip(given).map(|(wanted, text)| Translation { text, ..wanted }));
        edit.apply(Operation::SetSubtitles(captions));
        report(&edit)
    }
}

pub(crate) fn is_translation(text: &str) -> bool {
    (1..=LONGEST_TRANSLATION).contains(&text.trim().chars().count())
}

fn grant(wishes: CaptionWishes, captions: &mut Captions) -> Result<()> {
    let CaptionWishes { style, colour, size, position, delivery, formats, script, glossary, language, bilingual } =
        wishes;
    captions.lettering = style.unwrap_or(captions.lettering);
    captions.colour = colour.unwrap_or(captions.colour);
    captions.size = size.unwrap_or(captions.size);
    captions.position = position.unwrap_or(captions.position);
    captions.delivery = delivery.unwrap_or(captions.delivery);
    captions.bilingual = bilingual.unwrap_or(captions.bilingual);
    captions.script = script.or(language.as_deref().and_then(script_in)).or(captions.script);
    if let Some(name) = language {
        let unknown = || Fault::bad_input(format!("`{name}` is no language code; give one such as en, zh or ja"));
        captions.language = Some(language_code(&name).ok_or_else(unknown)?.to_owned());
    }
    if !formats.is_empty() {
        captions.formats = formats;
        captions.formats.sort();
        captions.formats.dedup();
    }
    if let Some(term) = glossary.iter().find(|term| !term.is_usable()) {
        let spelling: String = term.spelling.chars().take(40).collect();
        return Err(Fault::bad_input(format!("the glossary's {spelling:?} is not a name or term; correct it")));
    }
    // The last mention of a term counts.
    let mut seen = HashSet::new();
    let terms = std::mem::take(&mut captions.glossary).into_iter().chain(glossary).rev();
    captions.glossary = terms.filter(|term| seen.insert(term.clone())).collect();
    captions.glossary.reverse();
    Ok(())
}

/// That of a tag such as `zh-TW`.
fn script_in(tag: &str) -> Option<Script> {
    match tag.to_lowercase().split(['-', '_']).collect::<Vec<_>>()[..] {
        ["zh", "hant" | "tw" | "hk" | "mo", ..] => Some(Script::Traditional),
        ["zh", "hans" | "cn" | "sg", ..] => Some(Script::Simplified),
        _ => None,
    }
}

pub(super) fn report(edit: &Edit) -> Result<Output<Subtitled>> {
    let (dialogue, cues) = (Dialogue::of(&edit.timeline), Text::of(&edit.timeline)?.cues);
    let is_complete = letters([&dialogue.text()]) == letters(cues.iter().flat_map(|cue| &cue.lines));
    let languages = dialogue.languages();
    let origins = edit.timeline.subtitles.iter().flat_map(|captions| &captions.origins);
    let mut imported: Vec<_> = origins.filter_map(|origin| origin.file.clone()).collect();
    imported.dedup();
    let Dialogue { said, corrections, untranslated, .. } = dialogue;
    let to_translate: Vec<_> = untranslated
        .into_iter()
        .map(|Translation { said, language, .. }| ToTranslate { text: said, language })
        .collect();
    let content = match (cues.len(), to_translate.len()) {
        (0, _) => "Nobody speaks, so there are no subtitles.".to_owned(),
        (cues, 0) => format!("{cues} cue(s)."),
        (cues, left) => format!("{cues} cue(s). Translate the {left} in to_translate, and call translate_subtitles."),
    };
    edit.output(content, Subtitled { cues, said, is_complete, imported, corrections, languages, to_translate })
}

/// Sorted, since the lines of two languages take turns.
fn letters<'a>(texts: impl IntoIterator<Item = &'a String>) -> Vec<char> {
    let mut letters: Vec<_> =
        texts.into_iter().flat_map(|text| text.chars()).filter(|it| it.is_alphanumeric()).collect();
    letters.sort_unstable();
    letters
}
