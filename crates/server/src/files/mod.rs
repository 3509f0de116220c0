//! A user's stored files. Each upload, and what each turn publishes, has a file folder of its own:
//! `files/<folder>/<name>`.

mod file_access;
mod quota;
mod usage;

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use axum::body::Body;
use axum::http::StatusCode;
use clipwright_harness::store::{create_private_folder, unless_missing};
use futures_util::StreamExt;
use jiff::Timestamp;
use serde::Serialize;
use tokio::io::{AsyncWriteExt, BufWriter};
use utoipa::ToSchema;
use walkdir::WalkDir;

use crate::Settings;
use crate::access::random_text;
use crate::cluster::FileRecord;
use crate::problem::{Problem, Result};
use crate::users::Account;
pub use file_access::FileAccess;
pub(crate) use quota::DiskUsage;
use quota::UploadReservation;

const UPLOAD: &str = "upload";
const OUTPUT: &str = "output";
/// Begins the name of an upload that is not whole yet.
const PARTIAL: &str = ".partial-";
const FOLDER_ID_BYTES: usize = 8;
const LONGEST_NAME_BYTES: usize = 255;
const WRITE_BUFFER_BYTES: usize = 1 << 20;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct StoredFile {
    /// The id by which `files` names the file.
    id: String,
    name: String,
    /// `upload` or `output`.
    kind: &'static str,
    /// The path by which a tool's arguments name the file.
    path: String,
    url: String,
    size: u64,
    #[schema(value_type = String)]
    stored_at: Timestamp,
}

impl Account {
    /// The file gets its name only when whole.
    pub(crate) async fn store_upload(&self, name: &str, body: Body, most_bytes: u64) -> Result<FileRecord> {
        if !is_plain_name(name) {
            let rule =
                format!("give a name of up to {LONGEST_NAME_BYTES} bytes, with no slash and no dot at its start");
            return Err(Problem::bad_input(format!("{name:?} cannot name a file; {rule}")));
        }
        create_private_folder(self.file_access.own())?;
        let partial = tempfile::Builder::new().prefix(PARTIAL).tempdir_in(self.file_access.own())?;
        let file = tokio::fs::File::create_new(partial.path().join(name)).await?;
        let (mut file, mut chunks, mut arriving) =
            (BufWriter::with_capacity(WRITE_BUFFER_BYTES, file), body.into_data_stream(), UploadReservation::new(self));
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Problem::bad_input("the upload broke off; send it again"))?;
            check_size(arriving.bytes + chunk.len() as u64, most_bytes)?;
            arriving.add(chunk.len() as u64).await?;
            file.write_all(&chunk).await?;
        }
        let size = arriving.bytes;
        if size == 0 {
            return Err(Problem::bad_input("the upload is empty; send the file's bytes as the body"));
        }
        file.flush().await?;
        file.into_inner().sync_all().await?;
        let file_folder = self.new_file_folder(UPLOAD);
        tokio::fs::rename(partial.path(), &file_folder).await?;
        let path = file_folder.join(name);
        if let Some(shared) = self.file_access.shared() {
            shared.upload(&path).await?;
        }
        if let Err(problem) = arriving.confirm().await {
            self.remove_file(&path).await?;
            return Err(problem);
        }
        Ok(FileRecord { path, size, stored_at: Timestamp::now() })
    }

    /// A new folder for a turn's outputs. Whatever first writes to it creates it.
    pub(crate) fn new_outputs(&self) -> PathBuf {
        self.new_file_folder(OUTPUT)
    }

    /// The path of a stored file. In a cluster the file may not be on this machine yet.
    pub(crate) async fn stored_file(&self, file_folder: &str, name: &str) -> Result<PathBuf> {
        let path = self.file_access.own().join(file_folder).join(name);
        let is_stored = is_file_folder(file_folder.as_ref())
            && is_plain_name(name)
            && match self.file_access.shared() {
                Some(shared) => !shared.list(&path).await?.is_empty(),
                None => self.file_access.resolve(&path).is_ok_and(|real| real == path && path.is_file()),
            };
        is_stored.then_some(path).ok_or_else(|| Problem::not_found("you have no such file"))
    }

    /// Whether this machine has the file, or now has a copy of it.
    pub(crate) async fn has_here(&self, path: &Path) -> Result<bool> {
        let is_kept = match self.file_access.shared().filter(|_| path.starts_with(&self.home)) {
            Some(shared) => shared.fetch(path).await?,
            None => true,
        };
        // A link that has since taken its place may lead anywhere.
        Ok(is_kept && path.symlink_metadata().is_ok_and(|file| file.is_file()))
    }

    pub(crate) async fn remove_file(&self, path: &Path) -> Result<()> {
        if let Some(shared) = self.file_access.shared() {
            shared.remove(path).await?;
        }
        unless_missing(tokio::fs::remove_file(path).await)?;
        // This fails while the folder holds more.
        let _ = tokio::fs::remove_dir(path.parent().unwrap_or(path)).await;
        Ok(())
    }

    pub(crate) async fn remove_folder(&self, folder: &Path) -> Result<()> {
        if let Some(shared) = self.file_access.shared() {
            shared.remove(folder).await?;
        }
        Ok(unless_missing(tokio::fs::remove_dir_all(folder).await)?)
    }

    /// The user's stored files, latest first.
    pub(crate) async fn stored_files(&self) -> Result<Vec<FileRecord>> {
        let own = self.file_access.own().to_owned();
        let describe = |entry: walkdir::DirEntry| {
            let size = entry.metadata().ok().filter(|file| file.is_file())?.len();
            Some(FileRecord { size, stored_at: modified(entry.path())?, path: entry.into_path() })
        };
        let mut files = match self.file_access.shared() {
            Some(shared) => shared.list(&own).await?,
            None => {
                let entries = WalkDir::new(own).min_depth(2).max_depth(2).into_iter().flatten();
                tokio::task::spawn_blocking(move || entries.filter_map(describe).collect()).await?
            }
        };
        files.sort_by_key(|file| std::cmp::Reverse(file.stored_at));
        Ok(files)
    }

    /// The file folders that nothing has been written to since then.
    pub(crate) async fn folders_older_than(&self, since: Timestamp) -> Result<BTreeSet<PathBuf>> {
        let empty = self.file_folders().filter(|_| self.file_access.shared().is_none());
        let mut latest =
            BTreeMap::from_iter(empty.filter_map(|file_folder| Some((file_folder.clone(), modified(&file_folder)?))));
        for FileRecord { path, stored_at, .. } in self.stored_files().await? {
            let at = latest.entry(self.file_access.file_folder_of(&path).unwrap_or(path)).or_insert(stored_at);
            *at = stored_at.max(*at);
        }
        latest.retain(|file_folder, at| *at < since && self.file_access.file_folder_of(file_folder).is_some());
        Ok(latest.into_keys().collect())
    }

    /// What a process that died left of its uploads.
    pub(crate) fn remove_partial_uploads(&self) {
        let is_partial = |file_folder: &PathBuf| {
            file_folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PARTIAL))
        };
        self.file_folders().filter(is_partial).for_each(|file_folder| drop(std::fs::remove_dir_all(file_folder)));
    }

    fn file_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.file_access.own().read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    }

    fn new_file_folder(&self, kind: &str) -> PathBuf {
        self.file_access.own().join(format!("{kind}-{}", random_text(FOLDER_ID_BYTES)))
    }
}

impl StoredFile {
    pub(crate) fn of(FileRecord { path, size, stored_at }: FileRecord, settings: &Settings) -> Option<Self> {
        let (file_folder, name) = (path.parent()?.file_name()?.to_str()?, path.file_name()?.to_str()?);
        (is_file_folder(file_folder.as_ref()) && is_plain_name(name)).then(|| Self {
            id: format!("{file_folder}/{name}"),
            name: name.to_owned(),
            kind: if file_folder.starts_with(UPLOAD) { UPLOAD } else { OUTPUT },
            path: path.display().to_string(),
            url: settings.path_of(&["files", file_folder, name]),
            size,
            stored_at,
        })
    }
}

pub(crate) fn check_size(bytes: u64, most_bytes: u64) -> Result<()> {
    let too_large =
        || Problem::new(StatusCode::PAYLOAD_TOO_LARGE, format!("an upload holds at most {most_bytes} bytes"));
    (bytes <= most_bytes).then_some(()).ok_or_else(too_large)
}

fn is_file_folder(name: &OsStr) -> bool {
    name.to_str().and_then(|name| name.split_once('-')).is_some_and(|(kind, id)| {
        [UPLOAD, OUTPUT].contains(&kind)
            && id.len() == 2 * FOLDER_ID_BYTES
            && id.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

fn is_plain_name(name: &str) -> bool {
    const FORBIDDEN: &str = if cfg!(windows) { r#"/\:*?"<>|"# } else { r"/\" };
    let is_special = |letter: char| letter.is_control() || FORBIDDEN.contains(letter);
    (1..=LONGEST_NAME_BYTES).contains(&name.len()) && !name.starts_with('.') && !name.contains(is_special)
}

fn modified(path: &Path) -> Option<Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}
