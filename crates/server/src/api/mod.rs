//! The routes. Each is declared once, for the router and for the OpenAPI document.

#![allow(unused_qualifications, reason = "the OpenAPI macros qualify the types that they repeat")]

mod callbacks;
mod control;
mod downloads;
mod extract;
mod files;
mod inspect;
mod meta;
mod runs;
mod sessions;
mod sse;
mod tools;
mod users;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::middleware::{from_fn_with_state, map_response};
use axum::routing::get;
use axum::{Extension, Router};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::access::{check_site, need_token, need_token_or_ticket};
use crate::{Service, problem};

/// The size limit of every body but an upload's.
pub(crate) const LARGEST_BODY_BYTES: usize = 1 << 20;

/// What a worker answers to.
pub(crate) fn probes(service: &Service) -> Router {
    Router::new()
        .route("/metrics", get(meta::metrics))
        .route_layer(from_fn_with_state(service.clone(), need_token))
        .route(meta::HEALTH, get(meta::health))
        .with_state(service.clone())
}

pub(crate) fn router(service: &Service) -> Router {
    let with_token = OpenApiRouter::new()
        .routes(routes!(runs::run))
        .routes(routes!(runs::run_streamed))
        .routes(routes!(runs::chat))
        .routes(routes!(runs::chat_streamed))
        .routes(routes!(runs::call))
        .routes(routes!(sessions::list))
        .routes(routes!(sessions::show, sessions::remove))
        .routes(routes!(sessions::events))
        .routes(routes!(sessions::timeline))
        .routes(routes!(downloads::ticket))
        .routes(routes!(control::pause))
        .routes(routes!(control::cancel))
        .routes(routes!(control::resume))
        .routes(routes!(control::approve))
        .routes(routes!(control::fork))
        .routes(routes!(inspect::log))
        .routes(routes!(inspect::spans))
        .routes(routes!(inspect::request))
        .routes(routes!(inspect::state))
        .routes(routes!(files::upload, files::list))
        .routes(routes!(files::of_session))
        .routes(routes!(files::prune))
        .routes(routes!(files::download, files::remove))
        .routes(routes!(tools::list, tools::register))
        .routes(routes!(tools::remove))
        .routes(routes!(users::me))
        .routes(routes!(users::list))
        .routes(routes!(users::put, users::remove))
        .routes(routes!(users::add_token))
        .routes(routes!(users::remove_token))
        .routes(routes!(meta::metrics))
        .routes(routes!(meta::document))
        .merge(crate::mcp::router(service).into())
        .route_layer(from_fn_with_state(service.clone(), need_token));
    let with_ticket = OpenApiRouter::new()
        .routes(routes!(downloads::artifact))
        .routes(routes!(downloads::frame))
        .route_layer(from_fn_with_state(service.clone(), need_token_or_ticket));
    let (router, described) = (with_token.merge(with_ticket))
        .routes(routes!(meta::health))
        .routes(routes!(callbacks::hand_in))
        .split_for_parts();
    router
        .merge(crate::page::router(service.settings.page))
        .layer(Extension(Arc::new(meta::Document::of(&described, &service.settings))))
        .layer(DefaultBodyLimit::max(LARGEST_BODY_BYTES))
        .layer(from_fn_with_state(service.clone(), check_site))
        .layer(map_response(problem::from_rejection))
        .with_state(service.clone())
}
