//! Serves the web page and its assets. They hold no secret, so they need no token.

use axum::Router;
use axum::extract::OriginalUri;
use axum::http::header::{CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;

/// The Content-Security-Policy: nothing from another host, nothing inline, no string taken for markup, and no frame
/// around the page.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; \
                      connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
                      require-trusted-types-for 'script'";

/// A single-page application that is embedded in the program.
#[derive(Debug, Clone, Copy)]
pub struct Page {
    /// The HTML served at `/`.
    pub index: &'static str,
    /// The path and text of each file served under `/studio/`.
    pub assets: &'static [(&'static str, &'static str)],
}

pub(crate) fn router(page: Option<Page>) -> Router<crate::Service> {
    let Some(Page { index: html, assets }) = page else { return Router::new() };
    let with_file = |router: Router<_>, &(path, text): &(&'static str, &'static str)| {
        router.route(&format!("/studio/{path}"), get(async move || file(path, text)))
    };
    assets.iter().fold(Router::new().route("/", get(async move |uri| index(uri, html))), with_file)
}

/// The page's links are relative, so under a prefix its own URL must end in a slash.
fn index(OriginalUri(uri): OriginalUri, html: &'static str) -> Response {
    match uri.path().rsplit('/').next().unwrap_or_default() {
        "" => file("index.html", html),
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
    use super::*;

    #[test]
    fn under_a_prefix_the_page_moves_to_its_folder() {
        let moved = index(OriginalUri("/tools/agent".parse().unwrap()), "");
        assert_eq!(moved.headers()["location"], "./agent/");
        let shown = index(OriginalUri("/tools/agent/".parse().unwrap()), "");
        assert_eq!(shown.headers()[CONTENT_SECURITY_POLICY], POLICY);
    }
}
