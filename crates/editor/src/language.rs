//! The user's language, where the request has not been parsed.

use clipwright_harness::{Request, is_chinese};
use clipwright_messages::{Language, locale};
use clipwright_timeline::subtitles::{Script, script_of};

/// A call by hand is in no language, so the locale decides.
pub(crate) fn language_of(request: &Request) -> Language {
    if request.call.is_some() { Language::of_locale() } else { language_of_text(&request.text) }
}

pub(crate) fn language_of_text(text: &str) -> Language {
    match () {
        () if is_chinese(text) => Language::Chinese,
        () if has_words(text) => Language::English,
        () => Language::of_locale(),
    }
}

/// A bare "20s" has none.
pub(crate) fn has_words(text: &str) -> bool {
    text.chars().filter(char::is_ascii_alphabetic).count() > 3
}

/// The tag of the language that the user's text files are likely to be in. English says little of its writer, so it gives
/// way to the language that they named as spoken, and then to their locale.
pub(crate) fn language_of_files(request: &str, language: Language, spoken: Option<&str>) -> Option<String> {
    match language {
        Language::Chinese if script_of(request) == Script::Traditional => Some("zh-TW".to_owned()),
        Language::Chinese => Some(locale().filter(|locale| locale.starts_with("zh")).unwrap_or("zh".to_owned())),
        Language::English => spoken.map(str::to_owned).or_else(locale),
    }
}

#[test]
fn files_are_read_in_the_language_of_the_request_or_else_of_the_speech() {
    assert_eq!(language_of_files("幫我加上字幕", Language::Chinese, None).unwrap(), "zh-TW");
    assert_eq!(language_of_files("add subtitles", Language::English, Some("ko")).unwrap(), "ko");
}
