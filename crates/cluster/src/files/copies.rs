//! Brings files from the bucket to this machine.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use clipwright_harness::store::create_private_folder;
use clipwright_harness::{Error, Result, digest_of};
use tokio::sync::Mutex;

use super::file_row::FileRow;
use super::{UserFiles, run_blocking};

/// Tasks that want the same content take turns, so that it is downloaded once.
static DOWNLOAD_LOCKS: [Mutex<()>; 64] = [const { Mutex::const_new(()) }; 64];

impl UserFiles {
    pub(super) async fn copy_here(&self, file: &FileRow) -> Result<()> {
        let mut hasher = DefaultHasher::new();
        file.hash.hash(&mut hasher);
        let _turn = DOWNLOAD_LOCKS[hasher.finish() as usize % DOWNLOAD_LOCKS.len()].lock().await;
        let path = self.home.join(&file.path);
        if holds(&path, file).await {
            return Ok(());
        }
        let folder = path.parent().unwrap_or(&self.home);
        create_private_folder(folder)?;
        let copy = tempfile::NamedTempFile::new_in(folder).map_err(Error::at(folder))?.into_temp_path();
        if !self.copy_from_duplicate(file, &copy).await? {
            self.bucket.get(&file.key(&self.user), file.size, &copy).await?;
        }
        #[cfg(unix)]
        std::fs::set_permissions(
            &copy,
            std::os::unix::fs::PermissionsExt::from_mode(0o600 | (u32::from(file.is_executable) << 6)),
        )
        .map_err(Error::at(&copy))?;
        copy.persist(&path).map_err(|failure| Error::at(&path)(failure.error))?;
        if holds(&path, file).await {
            return Ok(());
        }
        tokio::fs::remove_file(&path).await.map_err(Error::at(&path))?;
        Err(Error::Unavailable(format!("the bucket's copy of {} has been altered; restore it", path.display())))
    }

    /// The same content may be here under another name, as after a second upload or a fork.
    async fn copy_from_duplicate(&self, file: &FileRow, copy: &Path) -> Result<bool> {
        let sql = "SELECT path FROM files WHERE account = $1 AND hash = $2 ORDER BY stored_at DESC LIMIT 100";
        for row in self.database.query(sql, &[&self.user, &file.hash]).await? {
            let twin = self.home.join(row.get::<_, &str>(0));
            if holds(&twin, file).await && tokio::fs::copy(&twin, copy).await.is_ok() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

pub(super) async fn holds(path: &Path, file: &FileRow) -> bool {
    let owned = path.to_owned();
    path.is_file() && run_blocking(path, move || digest_of(&owned)).await.is_ok_and(|hash| hash == file.hash)
}
