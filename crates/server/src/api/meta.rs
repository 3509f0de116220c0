//! The routes about the service itself.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use clipwright_harness::schema_of;
use clipwright_tools::HttpParams;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::openapi::OpenApi;
use utoipa::{PartialSchema, ToSchema};

use crate::problem::{self, Problem, Result};
use crate::users::{Caller, Right};
use crate::{Service, Settings};

pub(super) const HEALTH: &str = "/api/v1/health";

#[derive(Serialize, ToSchema)]
pub(super) struct Health {
    status: &'static str,
    version: &'static str,
}

pub(super) struct Document(Value);

/// Whether the service takes runs. It needs no token.
#[utoipa::path(get, path = "/api/v1/health", tag = "service", responses((status = 200, body = Health)))]
pub(super) async fn health(State(service): State<Service>) -> Result<Json<Health>> {
    if service.tasks.is_closed() {
        return Err(Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the service is shutting down"));
    }
    Ok(Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") }))
}

/// Metrics for Prometheus. It needs the right `metrics` or `admin`.
#[utoipa::path(get, path = "/metrics", tag = "service", responses((status = 200, content_type = "*/*")))]
pub(super) async fn metrics(State(service): State<Service>, caller: Caller) -> Result<impl IntoResponse> {
    caller.needs(Right::Admin).or_else(|_| caller.needs(Right::Metrics))?;
    Ok(([(CONTENT_TYPE, clipwright_telemetry::METRICS_TYPE)], service.telemetry.metrics()))
}

/// This document.
#[utoipa::path(get, path = "/api/v1/openapi.json", tag = "service", responses((status = 200, body = Value)))]
pub(super) async fn document(Extension(document): Extension<Arc<Document>>) -> Json<Value> {
    Json(document.0.clone())
}

impl Document {
    /// Adds what all routes have in common.
    pub(super) fn of(routes: &OpenApi, settings: &Settings) -> Self {
        let mut document = json!(routes);
        document["info"] = json!({"title": "Clipwright", "version": env!("CARGO_PKG_VERSION")});
        document["servers"] = json!([{"url": settings.public_url.path()}]);
        document["security"] = json!([{"token": []}]);
        document["paths"][HEALTH]["get"]["security"] = json!([]);
        let components = &mut document["components"];
        components["securitySchemes"] = json!({"token": {"type": "http", "scheme": "bearer"}});
        components["schemas"]["Problem"] = json!(Problem::schema());
        components["schemas"]["HttpTool"] = schema_of::<HttpParams>();
        let schema = json!({"schema": {"$ref": "#/components/schemas/Problem"}});
        let refusal = json!({"description": "Why it was not done.", "content": {problem::MEDIA_TYPE: schema}});
        let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
        for operation in paths.filter_map(Value::as_object_mut).flat_map(|methods| methods.values_mut()) {
            operation["responses"]["default"] = refusal.clone();
        }
        Self(document)
    }
}
