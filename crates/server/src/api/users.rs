//! The routes for users and tokens. All but the first need the right `admin`.

use axum::Json;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::extract::Body;
use crate::Service;
use crate::problem::Result;
use crate::users::{Account, Allowance, Caller, Grant, Right};

#[derive(Serialize, ToSchema)]
pub(super) struct User {
    name: String,
    limits: Allowance,
    /// The model tokens spent today. The count survives a restart only for a user who has a quota.
    tokens_today: u64,
    /// The bytes stored. They are measured only for a user who has a storage quota.
    stored_bytes: Option<u64>,
    tokens: Vec<Grant>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct Me {
    name: String,
    /// The rights of the token that made this request.
    rights: Vec<Right>,
    limits: Allowance,
    tokens_today: u64,
    /// The bytes that you store. They are measured only if you have a storage quota.
    stored_bytes: Option<u64>,
    largest_upload_bytes: u64,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Rights {
    #[serde(default)]
    rights: Vec<Right>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct NewToken {
    #[serde(flatten)]
    grant: Grant,
    /// The token itself, which is shown only this once.
    token: String,
}

/// Who you are, and what you may do.
#[utoipa::path(get, path = "/api/v1/me", tag = "users", responses((status = 200, body = Me)))]
pub(super) async fn me(State(service): State<Service>, caller: Caller) -> Result<Json<Me>> {
    let User { name, limits, tokens_today, stored_bytes, .. } = User::of(&caller.account, &service).await?;
    let largest_upload_bytes = service.settings.largest_upload_bytes;
    Ok(Json(Me { name, rights: caller.grant.rights, limits, tokens_today, stored_bytes, largest_upload_bytes }))
}

/// All users.
#[utoipa::path(get, path = "/api/v1/users", operation_id = "list_users", tag = "users",
    responses((status = 200, body = Vec<User>)))]
pub(super) async fn list(State(service): State<Service>, caller: Caller) -> Result<Json<Vec<User>>> {
    caller.needs(Right::Admin)?;
    try_join_all(service.users.all().iter().map(|account| User::of(account, &service))).await.map(Json)
}

/// Add a user, or set their limits.
#[utoipa::path(put, path = "/api/v1/users/{name}", operation_id = "put_user", tag = "users",
    params(("name" = String, Path)), request_body = Allowance, responses((status = 200, body = User)))]
pub(super) async fn put(
    State(service): State<Service>,
    caller: Caller,
    Path(name): Path<String>,
    Body(allowance): Body<Allowance>,
) -> Result<Json<User>> {
    caller.needs(Right::Admin)?;
    tokio::spawn(async move { User::of(&*service.put_user(&name, allowance).await?, &service).await.map(Json) }).await?
}

/// Remove a user with their tokens, sessions, files, analyses and memory.
#[utoipa::path(delete, path = "/api/v1/users/{name}", operation_id = "remove_user", tag = "users",
    params(("name" = String, Path)), responses((status = 204)))]
pub(super) async fn remove(
    State(service): State<Service>,
    caller: Caller,
    Path(name): Path<String>,
) -> Result<StatusCode> {
    caller.needs(Right::Admin)?;
    tokio::spawn(async move { service.remove_user(&name).await }).await??;
    Ok(StatusCode::NO_CONTENT)
}

/// Give a user another token.
#[utoipa::path(post, path = "/api/v1/users/{name}/tokens", tag = "users", params(("name" = String, Path)),
    request_body = Rights, responses((status = 201, body = NewToken)))]
pub(super) async fn add_token(
    State(service): State<Service>,
    caller: Caller,
    Path(name): Path<String>,
    Body(Rights { rights }): Body<Rights>,
) -> Result<(StatusCode, Json<NewToken>)> {
    caller.needs(Right::Admin)?;
    let (grant, token) = service.add_token(&name, rights).await?;
    Ok((StatusCode::CREATED, Json(NewToken { grant, token })))
}

/// Take a token back.
#[utoipa::path(delete, path = "/api/v1/users/{name}/tokens/{id}", tag = "users",
    params(("name" = String, Path), ("id" = String, Path)), responses((status = 204)))]
pub(super) async fn remove_token(
    State(service): State<Service>,
    caller: Caller,
    Path((name, id)): Path<(String, String)>,
) -> Result<StatusCode> {
    caller.needs(Right::Admin)?;
    tokio::spawn(async move { service.remove_token(&name, &id).await }).await??;
    Ok(StatusCode::NO_CONTENT)
}

impl User {
    async fn of(account: &Account, service: &Service) -> Result<Self> {
        let (tokens_today, name) = (service.tokens_today(account).await?, account.name.clone());
        let limits = account.meter().allowance;
        let stored_bytes = if limits.storage_bytes.is_some() { Some(account.measure_storage().await?) } else { None };
        Ok(Self { tokens: service.users.grants_of(&name), name, limits, tokens_today, stored_bytes })
    }
}
