//! A user's files: their bytes in the bucket, their list in the database, and copies in each machine's home.

mod bucket;
mod copies;
mod evict;
mod file_row;
mod mirror;

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clipwright_harness::store::unless_missing;
use clipwright_harness::{Error, Result, async_trait};
use clipwright_server::cluster::{FileRecord, Files};
use jiff::Timestamp;
use object_store::path::Path as Key;

use crate::Database;
use crate::database::number_in;
use crate::ledger::json;
pub use bucket::Bucket;
pub(crate) use evict::{claim_for_copies, keep_tidy};
pub(crate) use file_row::finished_files;
use file_row::{FileRow, bundle_of, within};
pub(crate) use mirror::{Changes, Mirror};

const ANALYSES: &str = "analyses";
/// The file `$2`, or all in that folder. `0` is the character after `/`.
const AT_PATH: &str = "account = $1 AND ($2 = '' OR path = $2 OR path > $2 || '/' AND path < $2 || '0')";

#[derive(Clone)]
pub(crate) struct UserFiles {
    pub(crate) database: Database,
    pub(crate) bucket: Bucket,
    pub(crate) user: String,
    pub(crate) home: PathBuf,
}

#[async_trait]
impl Files for UserFiles {
    async fn upload(&self, file: &Path) -> Result<()> {
        self.upload_in(None, file).await
    }

    async fn list(&self, path: &Path) -> Result<Vec<FileRecord>> {
        let kept =
            |file: FileRow| FileRecord { path: self.home.join(file.path), size: file.size, stored_at: file.stored_at };
        Ok(self.listed(path).await?.into_iter().map(kept).collect())
    }

    async fn total_size(&self) -> Result<u64> {
        let sql = "SELECT coalesce(sum(size), 0)::bigint AS size FROM files WHERE account = $1";
        Ok(self.database.first(sql, &[&self.user]).await?.map_or(0, |row| number_in(&row, "size")))
    }

    async fn fetch(&self, path: &Path) -> Result<bool> {
        Ok(!self.copy_all_here(path).await?.is_empty())
    }

    async fn restore(&self, path: &Path, since: Option<Timestamp>) -> Result<()> {
        let (listed, folder) = (self.copy_all_here(path).await?, path.to_owned());
        let is_new = move |file: &Path| {
            let written = file.metadata().and_then(|file| file.modified()).ok();
            since.zip(written).is_some_and(|(since, written)| written >= SystemTime::from(since))
        };
        let strays = move || finished_files(&folder).filter(move |file| !listed.contains(file) && !is_new(file));
        run_blocking(path, move || strays().try_for_each(|file| unless_missing(std::fs::remove_file(file)))).await
    }

    /// The objects go first, so that a removal which fails can be tried again.
    async fn remove(&self, path: &Path) -> Result<()> {
        let Some(own) = within(&self.home, path) else { return Ok(()) };
        let sql = format!("SELECT hash FROM files WHERE account = $1 AND bundle = $3 AND NOT ({AT_PATH})");
        let others = self.database.query(&sql, &[&self.user, &own, &bundle_of(&own)]).await?;
        if others.is_empty() {
            self.bucket.remove_all(&self.prefix_of(&bundle_of(&own))).await?;
        } else {
            for file in self.listed(path).await? {
                if others.iter().all(|other| other.get::<_, &str>(0) != file.hash) {
                    self.bucket.remove(&file.key(&self.user)).await?;
                }
            }
        }
        self.database.execute(&format!("DELETE FROM files WHERE {AT_PATH}"), &[&self.user, &own]).await
    }

    /// A file's own time stays, since its hash is remembered by it.
    fn note_in_use(&self, path: &Path) {
        let folder = path.parent().filter(|_| !path.is_dir()).unwrap_or(path);
        let _ = std::fs::File::open(folder).and_then(|folder| folder.set_modified(SystemTime::now()));
    }

    async fn share_analyses(&self, tag: &str) -> Result<()> {
        let (bundle, mut here) = (format!("{ANALYSES}/{tag}"), self.analyses_here(tag).await?);
        let sql = "SELECT * FROM files WHERE account = $1 AND bundle = $2";
        for file in self.database.query(sql, &[&self.user, &bundle]).await?.iter().map(FileRow::in_row) {
            if !here.remove(&self.home.join(&file.path)) {
                self.copy_here(&file).await?;
            }
        }
        for file in here {
            self.upload_in(Some(&bundle), &file).await?;
        }
        Ok(())
    }

    async fn forget_analyses(&self, tag: &str) -> Result<()> {
        let bundle = format!("{ANALYSES}/{tag}");
        self.bucket.remove_all(&self.prefix_of(&bundle)).await?;
        self.database.execute("DELETE FROM files WHERE account = $1 AND bundle = $2", &[&self.user, &bundle]).await
    }
}

impl UserFiles {
    async fn listed(&self, path: &Path) -> Result<Vec<FileRow>> {
        let Some(path) = within(&self.home, path) else { return Ok(Vec::new()) };
        let rows = self.database.query(&format!("SELECT * FROM files WHERE {AT_PATH}"), &[&self.user, &path]).await?;
        Ok(rows.iter().map(FileRow::in_row).collect())
    }

    /// Copies every file at `path` to this machine, and returns their paths.
    async fn copy_all_here(&self, path: &Path) -> Result<BTreeSet<PathBuf>> {
        self.note_in_use(path);
        let listed = self.listed(path).await?;
        for file in &listed {
            self.copy_here(file).await?;
        }
        Ok(listed.iter().map(|file| self.home.join(&file.path)).collect())
    }

    async fn upload_in(&self, bundle: Option<&str>, path: &Path) -> Result<()> {
        let (file, home) = (path.to_owned(), self.home.clone());
        let file = run_blocking(path, move || FileRow::of(&file, &home)?.ok_or(io::ErrorKind::NotFound.into())).await?;
        let file = FileRow { bundle: bundle.map_or(file.bundle, str::to_owned), ..file };
        self.bucket.put(&file.key(&self.user), path).await?;
        let sql = "INSERT INTO files SELECT $1, path, bundle, hash, size, is_executable, stored_at
            FROM json_populate_record(NULL::files, $2::text::json)
            ON CONFLICT (account, path) DO UPDATE SET hash = excluded.hash, size = excluded.size";
        self.database.execute(sql, &[&self.user, &json(file)]).await
    }

    async fn analyses_here(&self, tag: &str) -> Result<BTreeSet<PathBuf>> {
        let (folder, tag) = (self.home.join(ANALYSES), tag.to_owned());
        let is_tagged =
            move |file: &PathBuf| file.file_name().is_some_and(|name| name.to_string_lossy().contains(&tag));
        run_blocking(&self.home, move || Ok(finished_files(&folder).filter(is_tagged).collect())).await
    }

    fn prefix_of(&self, bundle: &str) -> Key {
        Key::from_iter([self.user.as_str()].into_iter().chain(bundle.split_terminator('/')))
    }
}

/// Work on the files at `path`, off the runtime's threads.
async fn run_blocking<T: Send + 'static>(
    path: &Path,
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|crash| Err(crash.into())).map_err(Error::at(path))
}
