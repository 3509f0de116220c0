//! Keeps Chinese to one script.

use std::sync::LazyLock;

use ferrous_opencc::OpenCC;
use ferrous_opencc::config::BuiltinConfig;

use super::sentences::Version;
use super::{Script, SubtitleSettings};
use crate::language::{is_hangul, is_kana};
use crate::{Source, is_wide};

static SIMPLIFY: LazyLock<OpenCC> = LazyLock::new(|| converter(BuiltinConfig::T2s));
/// Also knows the forms that only Taiwan uses, and so can spoil text that is already Simplified.
static FROM_TRADITIONAL: LazyLock<OpenCC> = LazyLock::new(|| converter(BuiltinConfig::Tw2s));
static TO_TRADITIONAL: LazyLock<OpenCC> = LazyLock::new(|| converter(BuiltinConfig::S2tw));

pub(super) struct ScriptConverter {
    wanted: Script,
    /// The script of the subtitle files.
    authors: Script,
}

/// The script that most of the text's Chinese is in.
pub fn script_of(text: &str) -> Script {
    let traditional = changes(&SIMPLIFY, text);
    if traditional > 0 && traditional > changes(&TO_TRADITIONAL, text) {
        Script::Traditional
    } else {
        Script::Simplified
    }
}

pub(super) fn simplified(text: &str) -> String {
    if text.contains(is_wide) { SIMPLIFY.convert(text) } else { text.to_owned() }
}

impl ScriptConverter {
    pub(super) fn of(settings: &SubtitleSettings, sources: &[Source]) -> Self {
        let files = sources.iter().map(|source| &source.transcript).filter(|transcript| transcript.file.is_some());
        let chinese = files.flat_map(|file| &file.phrases).filter(|phrase| is_chinese(&phrase.language));
        let authors = script_of(&chinese.map(|phrase| phrase.text()).collect::<String>());
        Self { wanted: settings.script.unwrap_or(authors), authors }
    }

    pub(super) fn rewrite(&self, version: &mut Version, is_authors: bool) {
        let text: String = version.words.iter().map(|word| word.text.as_str()).collect();
        // A Japanese or Korean line in a Chinese file keeps its own forms of the characters.
        if !is_chinese(&version.language) || text.contains(is_kana) || text.contains(is_hangul) {
            return;
        }
        let traditional = changes(&SIMPLIFY, &text);
        // Traditional text has characters, such as 台, that could be Simplified ones.
        let is_meant = is_authors && self.authors == Script::Traditional;
        let converter = match self.wanted {
            Script::Simplified if traditional > 0 => &FROM_TRADITIONAL,
            Script::Traditional if !is_meant || changes(&TO_TRADITIONAL, &text) > traditional.max(1) => &TO_TRADITIONAL,
            _ => return,
        };
        // The dictionaries map phrases to phrases of the same length.
        let converted = converter.convert(&text);
        let mut converted = converted.chars();
        for word in &mut version.words {
            word.text = word.text.chars().map(|own| converted.next().unwrap_or(own)).collect();
        }
    }
}

fn is_chinese(language: &str) -> bool {
    matches!(language, "zh" | "yue")
}

fn changes(converter: &LazyLock<OpenCC>, text: &str) -> usize {
    if !text.contains(is_wide) {
        return 0;
    }
    converter.convert(text).chars().zip(text.chars()).filter(|(new, old)| new != old).count()
}

fn converter(config: BuiltinConfig) -> OpenCC {
    OpenCC::from_config(config).expect("the dictionary is built in")
}
