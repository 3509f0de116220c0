//! The studio's files, embedded in the program.

use clipwright_server::Page;

pub(crate) const STUDIO: Page = Page { index: include_str!("../studio/index.html"), assets: ASSETS };

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../studio/", $path)))),*] };
}

const ASSETS: &[(&str, &str)] = embedded![
    "icon.svg",
    "scripts/api.js",
    "scripts/chat/approval.js",
    "scripts/chat/attachments.js",
    "scripts/chat/composer.js",
    "scripts/chat/reply.js",
    "scripts/chat/steps.js",
    "scripts/chat/turns.js",
    "scripts/delivery.js",
    "scripts/dialog.js",
    "scripts/dom.js",
    "scripts/editor/clips.js",
    "scripts/editor/editor.js",
    "scripts/editor/player.js",
    "scripts/editor/speech.js",
    "scripts/editor/thumbnails.js",
    "scripts/frame.js",
    "scripts/i18n.js",
    "scripts/inspector/inspector.js",
    "scripts/inspector/request.js",
    "scripts/inspector/waterfall.js",
    "scripts/main.js",
    "scripts/notices.js",
    "scripts/removal.js",
    "scripts/session.js",
    "scripts/sidebar.js",
    "scripts/state.js",
    "scripts/stream.js",
    "scripts/unused-files.js",
    "strings/en.json",
    "strings/zh.json",
    "styles/base.css",
    "styles/chat.css",
    "styles/editor.css",
    "styles/frame.css",
    "styles/inspector.css",
];

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn both_languages_have_the_same_sentences_and_blanks() {
        let outline = |wanted: &str| {
            let (_, text) = ASSETS.iter().find(|(path, _)| *path == wanted).unwrap();
            let blanks = |text: &str| text.split(['{', '}']).skip(1).step_by(2).map(str::to_owned).collect();
            let sentences: BTreeMap<String, String> = serde_json::from_str(text).unwrap();
            sentences.into_iter().map(|(key, text)| (key, blanks(&text))).collect::<BTreeMap<_, BTreeSet<_>>>()
        };
        assert_eq!(outline("strings/en.json"), outline("strings/zh.json"));
    }
}
