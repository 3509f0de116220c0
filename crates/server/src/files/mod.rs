//! A user's stored files. Each upload, and what each turn publishes, has a shelf of its own: `files/<shelf>/<name>`.

mod reach;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use axum::body::Body;
use axum::http::StatusCode;
use clipwright_harness::store::create_private_folder;
use futures_util::StreamExt;
use jiff::Timestamp;
use serde::Serialize;
use tokio::io::{AsyncWriteExt, BufWriter};
use utoipa::ToSchema;
use walkdir::WalkDir;

use crate::Settings;
use crate::access::random_text;
use crate::problem::{Problem, Result};
use crate::users::Account;
pub use reach::Reach;

const UPLOAD: &str = "upload";
const OUTPUT: &str = "output";
/// Begins the name of an upload that is not whole yet.
const PARTIAL: &str = ".partial-";
const SHELF_BYTES: usize = 8;
const LONGEST_NAME_BYTES: usize = 255;
const WRITE_BUFFER_BYTES: usize = 1 << 20;

#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct StoredFile {
    /// Stands for it in `files`.
    id: String,
    name: String,
    /// `upload` or `output`.
    kind: &'static str,
    /// Stands for it in a tool's arguments.
    path: String,
    url: String,
    size: u64,
    #[schema(value_type = String)]
    stored_at: Timestamp,
}

impl Account {
    /// The file gets its name only when whole.
    pub(crate) async fn store_upload(&self, name: &str, body: Body, most_bytes: u64) -> Result<PathBuf> {
        if !is_plain_name(name) {
            let rule =
                format!("give a name of up to {LONGEST_NAME_BYTES} bytes, with no slash and no dot at its start");
            return Err(Problem::bad_input(format!("{name:?} cannot name a file; {rule}")));
        }
        create_private_folder(self.reach.own())?;
        let partial = tempfile::Builder::new().prefix(PARTIAL).tempdir_in(self.reach.own())?;
        let file = tokio::fs::File::create_new(partial.path().join(name)).await?;
        let (mut file, mut chunks, mut bytes) =
            (BufWriter::with_capacity(WRITE_BUFFER_BYTES, file), body.into_data_stream(), 0);
        while let Some(chunk) = chunks.next().await {
            let chunk = chunk.map_err(|_| Problem::bad_input("the upload broke off; send it again"))?;
            bytes += chunk.len() as u64;
            check_size(bytes, most_bytes)?;
            file.write_all(&chunk).await?;
        }
        if bytes == 0 {
            return Err(Problem::bad_input("the upload is empty; send the file's bytes as the body"));
        }
        file.flush().await?;
        file.into_inner().sync_all().await?;
        let shelf = self.new_shelf(UPLOAD);
        tokio::fs::rename(partial.path(), &shelf).await?;
        Ok(shelf.join(name))
    }

    /// It is made by whatever first writes to it.
    pub(crate) fn new_outputs(&self) -> PathBuf {
        self.new_shelf(OUTPUT)
    }

    pub(crate) fn stored_file(&self, shelf: &str, name: &str) -> Result<PathBuf> {
        let path =
            (is_shelf(shelf.as_ref()) && is_plain_name(name)).then(|| self.reach.resolve(&Path::new(shelf).join(name)));
        path.and_then(Result::ok)
            .filter(|path| path.is_file())
            .ok_or_else(|| Problem::not_found("you have no such file"))
    }

    /// The latest first. It blocks.
    pub(crate) fn stored_files(&self, settings: &Settings) -> Vec<StoredFile> {
        let entries = WalkDir::new(self.reach.own()).min_depth(2).max_depth(2).into_iter().flatten();
        let mut files: Vec<_> = entries.filter_map(|entry| StoredFile::at(entry.path(), settings)).collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.stored_at));
        files
    }

    /// Those that nothing has been put on since then.
    pub(crate) fn shelves_older_than(&self, since: Timestamp) -> Vec<PathBuf> {
        let is_old = |shelf: &PathBuf| {
            is_shelf(shelf.file_name().unwrap_or_default()) && modified(shelf).is_some_and(|at| at < since)
        };
        self.shelves().filter(is_old).collect()
    }

    /// What a process that died left of its uploads.
    pub(crate) fn remove_partial_uploads(&self) {
        let is_partial =
            |shelf: &PathBuf| shelf.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PARTIAL));
        self.shelves().filter(is_partial).for_each(|shelf| drop(std::fs::remove_dir_all(shelf)));
    }

    fn shelves(&self) -> impl Iterator<Item = PathBuf> {
        self.reach.own().read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
    }

    fn new_shelf(&self, kind: &str) -> PathBuf {
        self.reach.own().join(format!("{kind}-{}", random_text(SHELF_BYTES)))
    }
}

impl StoredFile {
    pub(crate) fn at(path: &Path, settings: &Settings) -> Option<Self> {
        let (shelf, name) = (path.parent()?.file_name()?.to_str()?, path.file_name()?.to_str()?);
        let metadata =
            path.metadata().ok().filter(|file| file.is_file() && is_shelf(shelf.as_ref()) && is_plain_name(name))?;
        Some(Self {
            id: format!("{shelf}/{name}"),
            name: name.to_owned(),
            kind: if shelf.starts_with(UPLOAD) { UPLOAD } else { OUTPUT },
            path: path.to_str()?.to_owned(),
            url: settings.path_of(&["files", shelf, name]),
            size: metadata.len(),
            stored_at: modified(path)?,
        })
    }
}

pub(crate) fn check_size(bytes: u64, most_bytes: u64) -> Result<()> {
    let too_large =
        || Problem::new(StatusCode::PAYLOAD_TOO_LARGE, format!("an upload holds at most {most_bytes} bytes"));
    (bytes <= most_bytes).then_some(()).ok_or_else(too_large)
}

fn is_shelf(name: &OsStr) -> bool {
    name.to_str().and_then(|name| name.split_once('-')).is_some_and(|(kind, id)| {
        [UPLOAD, OUTPUT].contains(&kind)
            && id.len() == 2 * SHELF_BYTES
            && id.bytes().all(|byte| byte.is_ascii_hexdigit())
    })
}

fn is_plain_name(name: &str) -> bool {
    let is_special = |letter: char| letter.is_control() || "/\\".contains(letter) || cfg!(windows) && letter == ':';
    (1..=LONGEST_NAME_BYTES).contains(&name.len()) && !name.starts_with('.') && !name.contains(is_special)
}

fn modified(path: &Path) -> Option<Timestamp> {
    path.metadata().ok()?.modified().ok()?.try_into().ok()
}
