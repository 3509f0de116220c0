//! Where a cluster keeps each user's sessions and files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clipwright_harness::store::Store;
use clipwright_harness::{Result, async_trait};
use jiff::Timestamp;

use crate::ledger::RunMarker;

pub trait Storage: Send + Sync {
    fn sessions(&self, user: &str) -> Store;
    /// The store for one run. It writes only while the run holds its marker, and with each result it stores what has
    /// changed in `folders`, which must have been [restored](Files::restore).
    fn sessions_for(&self, marker: &RunMarker, folders: Vec<PathBuf>) -> Store;
    fn files(&self, user: &str) -> Arc<dyn Files>;
}

/// One user's stored files. Each `path` is that of a file or a folder in the user's home, which holds only copies.
#[async_trait]
pub trait Files: Send + Sync {
    async fn upload(&self, file: &Path) -> Result<()>;
    async fn list(&self, path: &Path) -> Result<Vec<FileRecord>>;
    /// The size of all stored files, in bytes.
    async fn total_size(&self) -> Result<u64>;
    /// Copies here what is missing or differs. False if nothing is kept at `path`.
    async fn fetch(&self, path: &Path) -> Result<bool>;
    /// Like [`Self::fetch`], and also removes what is only here, unless it was written `since` then.
    async fn restore(&self, path: &Path, since: Option<Timestamp>) -> Result<()>;
    async fn remove(&self, path: &Path) -> Result<()>;
    /// Copies that go unused for some minutes may be removed.
    fn note_in_use(&self, path: &Path);

    /// Syncs the analyses whose names hold this tag: fetches the missing ones, and uploads those that are only here.
    async fn share_analyses(&self, tag: &str) -> Result<()>;
    async fn forget_analyses(&self, tag: &str) -> Result<()>;
}

#[derive(Debug, Clone)]
pub struct FileRecord {
    pub path: PathBuf,
    pub size: u64,
    pub stored_at: Timestamp,
}
