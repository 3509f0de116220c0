//! The routes for a user's uploads and outputs.

use axum::Json;
use axum::body::HttpBody;
use axum::extract::{Path, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::Response;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::extract::{Body, Pagination, SessionPath};
use crate::Service;
use crate::cluster::FileRecord;
use crate::files::{StoredFile, check_size};
use crate::problem::{Problem, Result};
use crate::users::Caller;

#[derive(Deserialize, IntoParams)]
pub(super) struct UploadQuery {
    /// The file's name, with its extension.
    name: String,
}

/// The two halves of a file's `id`.
#[derive(Deserialize, IntoParams)]
pub(super) struct StoredFilePath {
    shelf: String,
    name: String,
}

#[derive(Deserialize, IntoParams)]
pub(super) struct ListQuery {
    /// List only the files that no session uses. While a session's log is damaged that is unknown: 409.
    #[serde(default)]
    unused: bool,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Pruning {
    /// The `id` of each file.
    files: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub(super) struct SessionFile {
    #[serde(flatten)]
    file: StoredFile,
    /// Another session uses it too, or has a damaged log and may, so it is not removed with this one.
    is_shared: bool,
}

/// Store a file. The body is its bytes, which go to disk as they come.
#[utoipa::path(post, path = "/api/v1/files", tag = "files", params(UploadQuery),
    request_body(content = String, content_type = "application/octet-stream"), responses((status = 201, body = StoredFile)))]
pub(super) async fn upload(
    State(service): State<Service>,
    caller: Caller,
    Query(UploadQuery { name }): Query<UploadQuery>,
    request: Request,
) -> Result<(StatusCode, Json<StoredFile>)> {
    if request.headers().get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"multipart/")) {
        let remedy = "send the file's bytes as the whole body, as `curl --data-binary @FILE` does";
        return Err(Problem::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, format!("an upload is no form; {remedy}")));
    }
    let (account, most_bytes) = (&caller.account, service.settings.largest_upload_bytes);
    let announced_bytes = request.body().size_hint().lower();
    check_size(announced_bytes, most_bytes)?;
    account.check_storage(announced_bytes).await?;
    service.count_request(account).await?;
    let stored = account.closed.run_until_cancelled(account.store_upload(&name, request.into_body(), most_bytes)).await;
    let kept = stored.ok_or_else(crate::access::unknown_token)??;
    let file = StoredFile::of(kept, &service.settings).ok_or_else(|| Problem::internal("an upload has gone"))?;
    Ok((StatusCode::CREATED, Json(file)))
}

/// Your uploads and outputs, the latest first.
#[utoipa::path(get, path = "/api/v1/files", operation_id = "list_files", tag = "files", params(Pagination, ListQuery),
    responses((status = 200, body = Vec<StoredFile>)))]
pub(super) async fn list(
    State(service): State<Service>,
    caller: Caller,
    Query(page): Query<Pagination>,
    Query(ListQuery { unused }): Query<ListQuery>,
) -> Result<Json<Vec<StoredFile>>> {
    let account = &caller.account;
    let files = if unused { account.unused_files().await? } else { account.stored_files().await? };
    Ok(Json(page.of(described(files, &service))))
}

/// Remove those of the named files that no session uses. It gives the ones that were removed.
#[utoipa::path(post, path = "/api/v1/files/prune", operation_id = "prune_files", tag = "files",
    request_body = Pruning, responses((status = 200, body = Vec<StoredFile>)))]
pub(super) async fn prune(
    State(service): State<Service>,
    caller: Caller,
    Body(Pruning { files }): Body<Pruning>,
) -> Result<Json<Vec<StoredFile>>> {
    Ok(Json(described(caller.account.remove_unused(&files).await?, &service)))
}

/// The uploads that a session was given and the outputs that it made, the oldest first.
#[utoipa::path(get, path = "/api/v1/agent/sessions/{id}/files", operation_id = "list_session_files", tag = "files",
    params(SessionPath), responses((status = 200, body = Vec<SessionFile>)))]
pub(super) async fn of_session(
    State(service): State<Service>,
    caller: Caller,
    Path(SessionPath { id }): Path<SessionPath>,
) -> Result<Json<Vec<SessionFile>>> {
    let describe = |(kept, is_shared)| Some(SessionFile { file: StoredFile::of(kept, &service.settings)?, is_shared });
    Ok(Json(caller.account.files_of(&id).await?.into_iter().filter_map(describe).collect()))
}

/// One of your files. `Range` is honoured.
#[utoipa::path(get, path = "/api/v1/files/{shelf}/{name}", tag = "files", params(StoredFilePath),
    responses((status = 200, content_type = "*/*"), (status = 206, content_type = "*/*")))]
pub(super) async fn download(
    caller: Caller,
    Path(StoredFilePath { shelf, name }): Path<StoredFilePath>,
    request: Request,
) -> Result<Response> {
    let path = caller.account.stored_file(&shelf, &name).await?;
    caller.account.has_here(&path).await?;
    super::downloads::send(&path, request).await
}

/// Remove one. A session that uses it can then be read and replayed, but not go on.
#[utoipa::path(delete, path = "/api/v1/files/{shelf}/{name}", operation_id = "remove_file", tag = "files",
    params(StoredFilePath), responses((status = 204)))]
pub(super) async fn remove(
    caller: Caller,
    Path(StoredFilePath { shelf, name }): Path<StoredFilePath>,
) -> Result<StatusCode> {
    caller.account.remove_file(&caller.account.stored_file(&shelf, &name).await?).await?;
    Ok(StatusCode::NO_CONTENT)
}

fn described(files: Vec<FileRecord>, service: &Service) -> Vec<StoredFile> {
    files.into_iter().filter_map(|file| StoredFile::of(file, &service.settings)).collect()
}
