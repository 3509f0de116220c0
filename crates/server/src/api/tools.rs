//! The routes for the agent's tools.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use clipwright_harness::{ToolCall, ToolSpec};
use clipwright_tools::HttpParams;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::extract::Body;
use crate::Service;
use crate::problem::{Problem, Result};
use crate::users::{Caller, Right};

#[derive(Serialize, ToSchema)]
pub(super) struct ToolView {
    name: String,
    description: String,
    /// A JSON Schema.
    parameters: Value,
    /// `reads`, `repeatable` or `external`.
    #[schema(value_type = String)]
    effect: Value,
    /// The tool was added through the API, and can be removed through it.
    registered: bool,
}

/// Stands for [`HttpParams`], whose own schema the document puts in its place.
pub(super) struct HttpTool;

/// The agent's tools, with those that its MCP servers have now.
#[utoipa::path(get, path = "/api/v1/tools", operation_id = "list_tools", tag = "tools",
    responses((status = 200, body = Vec<ToolView>)))]
pub(super) async fn list(State(service): State<Service>, caller: Caller) -> Result<Json<Vec<ToolView>>> {
    let tools = service.agent_of(&caller.account).await?.tools.listed().await;
    let registered = service.registered.borrow().clone();
    let view = |ToolSpec { name, description, parameters }: ToolSpec| ToolView {
        effect: json!(tools.effect(&ToolCall { tool: name.clone(), args: json!({}) })),
        registered: registered.iter().any(|tool| tool.name == name),
        name,
        description,
        parameters,
    };
    Ok(Json(tools.specs().cloned().map(view).collect()))
}

/// Give every user's agent an `http` tool. It needs the right `admin`, and a URL on the operator's allow-list.
#[utoipa::path(post, path = "/api/v1/tools", tag = "tools", request_body = HttpTool,
    responses((status = 201, body = ToolView)))]
pub(super) async fn register(
    State(service): State<Service>,
    caller: Caller,
    Body(params): Body<Value>,
) -> Result<(StatusCode, Json<ToolView>)> {
    caller.needs(Right::Admin)?;
    if ["provider", "command"].iter().any(|key| params.get(key).is_some()) {
        return Err(Problem::bad_input("only an http tool can be registered; send its params alone"));
    }
    let tool: HttpParams = serde_path_to_error::deserialize(params).map_err(Problem::bad_input)?;
    let HttpParams { name, description, parameters, effect, .. } = tool.clone();
    tokio::spawn(async move { service.register(tool).await }).await??;
    Ok((StatusCode::CREATED, Json(ToolView { name, description, parameters, effect: json!(effect), registered: true })))
}

/// Remove a registered tool. It needs the right `admin`.
#[utoipa::path(delete, path = "/api/v1/tools/{name}", operation_id = "remove_tool", tag = "tools",
    params(("name" = String, Path)), responses((status = 204)))]
pub(super) async fn remove(
    State(service): State<Service>,
    caller: Caller,
    Path(name): Path<String>,
) -> Result<StatusCode> {
    caller.needs(Right::Admin)?;
    tokio::spawn(async move { service.unregister(&name).await }).await??;
    Ok(StatusCode::NO_CONTENT)
}

impl PartialSchema for HttpTool {
    fn schema() -> RefOr<Schema> {
        Value::schema()
    }
}

impl ToSchema for HttpTool {}
