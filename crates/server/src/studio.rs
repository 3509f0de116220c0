//! The studio's page and files. They hold no secret, so they need no token.

use axum::Router;
use axum::extract::OriginalUri;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;

/// Nothing from another host, nothing inline, no string taken for markup, and no frame around the page.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'";

macro_rules! embedded {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../studio/", $path)))),*] };
}

const FILES: &[(&str, &str)] = embedded![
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
    "scripts/words.js",
    "strings/en.json",
    "strings/zh.json",
    "styles/base.css",
    "styles/chat.css",
    "styles/editor.css",
    "styles/frame.css",
    "styles/inspector.css",
];

pub(crate) fn router() -> Router<crate::Service> {
    let with_file = |router: Router<_>, &(path, text): &(&'static str, &'static str)| {
        router.route(&format!("/studio/{path}"), get(async move || file(path, text)))
    };
    FILES.iter().fold(Router::new().route("/", get(page)), with_file)
}

/// Its URLs are relative, so under a prefix its own must end in a slash.
async fn page(OriginalUri(uri): OriginalUri) -> Response {
    match uri.path().rsplit('/').next().unwrap_or_default() {
        "" => file("index.html", include_str!("../studio/index.html")),
        prefix => Redirect::temporary(&format!("./{prefix}/")).into_response(),
    }
}

fn file(path: &str, text: &'static str) -> Response {
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "application/json",
    };
    ([(CONTENT_TYPE, kind), (CONTENT_SECURITY_POLICY, POLICY)], text).into_response()
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use super::*;

    #[test]
    fn both_languages_have_the_same_sentences_and_blanks() {
        let outline = |wanted: &str| {
            let (_, text) = FILES.iter().find(|(path, _)| *path == wanted).unwrap();
            let blanks = |text: &str| text.split(['{', '}']).skip(1).step_by(2).map(str::to_owned).collect();
            let sentences: BTreeMap<String, String> = serde_json::from_str(text).unwrap();
            sentences.into_iter().map(|(key, text)| (key, blanks(&text))).collect::<BTreeMap<_, BTreeSet<_>>>()
        };
        assert_eq!(outline("strings/en.json"), outline("strings/zh.json"));
    }

    #[tokio::test]
    async fn under_a_prefix_the_page_moves_to_its_folder() {
        let moved = page(OriginalUri("/tools/agent".parse().unwrap())).await;
        assert_eq!(moved.headers()["location"], "./agent/");
        let shown = page(OriginalUri("/tools/agent/".parse().unwrap())).await;
        assert_eq!(shown.headers()[CONTENT_SECURITY_POLICY], POLICY);
    }
}
