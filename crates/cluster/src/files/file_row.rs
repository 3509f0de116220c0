//! A file as the database lists it.

use std::io;
use std::path::{Component, Path, PathBuf};

use clipwright_harness::digest_of;
use clipwright_harness::store::unless_missing;
use jiff::Timestamp;
use object_store::path::Path as Key;
use serde::Serialize;
use tokio_postgres::Row;
use walkdir::{DirEntry, WalkDir};

use crate::database::number_in;

/// How the names begin of what tools are still writing.
const UNFINISHED: [&str; 3] = [".tmp", ".clipwright-", ".partial-"];

#[derive(Debug, Clone, Serialize)]
pub(crate) struct FileRow {
    /// The path in the user's home, with `/` between its parts.
    pub(super) path: String,
    /// The group that the file is removed with: its file folder, its session, or the analyses of its source.
    pub(super) bundle: String,
    pub(super) hash: String,
    pub(super) size: u64,
    pub(super) is_executable: bool,
    pub(super) stored_at: Timestamp,
}

impl FileRow {
    /// Describes a local file, or returns `None` if it has gone. This blocks.
    pub(super) fn of(file: &Path, home: &Path) -> io::Result<Option<Self>> {
        let Some(path) = within(home, file) else { return Ok(None) };
        let describe = || {
            let (metadata, hash) = (file.metadata()?, digest_of(file)?);
            let stored_at = metadata.modified()?.try_into().unwrap_or_else(|_| Timestamp::now());
            let (bundle, size) = (bundle_of(&path), metadata.len());
            Ok(Some(Self { path, bundle, hash, size, is_executable: is_executable(&metadata), stored_at }))
        };
        unless_missing(describe())
    }

    pub(super) fn in_row(row: &Row) -> Self {
        Self {
            path: row.get("path"),
            bundle: row.get("bundle"),
            hash: row.get("hash"),
            size: number_in(row, "size"),
            is_executable: row.get("is_executable"),
            stored_at: row.get("stored_at"),
        }
    }

    /// The object's key. It is derived from the content, so a fenced-out writer overwrites nothing.
    pub(super) fn key(&self, user: &str) -> Key {
        Key::from_iter([user].into_iter().chain(self.bundle.split('/')).chain([self.hash.as_str()]))
    }
}

/// The path relative to `home`; `None` if it leads elsewhere or the database could not store it.
pub(super) fn within(home: &Path, path: &Path) -> Option<String> {
    let parts = path.strip_prefix(home).ok()?.components().map(|part| match part {
        Component::Normal(name) => name.to_str().filter(|name| !name.contains('\0')),
        _ => None,
    });
    Some(parts.collect::<Option<Vec<_>>>()?.join("/"))
}

pub(super) fn bundle_of(path: &str) -> String {
    path.split('/').take(2).collect::<Vec<_>>().join("/")
}

/// The finished files under `path`, without links, whose targets are not the user's. This blocks.
pub(crate) fn finished_files(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_finished = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !UNFINISHED.iter().any(|start| name.starts_with(start))
    };
    let entries = WalkDir::new(path).into_iter().filter_entry(is_finished).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(DirEntry::into_path)
}

#[cfg(unix)]
fn is_executable(file: &std::fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &std::fs::Metadata) -> bool {
    false
}
