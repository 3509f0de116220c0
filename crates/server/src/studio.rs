//! The studio's page and files.

pub(crate) fn router() -> axum::Router<crate::Service> {
    axum::Router::new()
}
