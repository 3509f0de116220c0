//! The folder in which a session's tools keep their files.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Store, disk};
use crate::{Error, Result, SessionId};

impl Store {
    /// Makes the folder if it is missing.
    pub(crate) fn folder_of(&self, session: &SessionId) -> Result<PathBuf> {
        disk::create_private_folder(&self.folder_path(session))?;
        Ok(self.folder_path(session))
    }

    /// Where the session's tools keep their files. With links resolved, if it exists.
    pub fn folder_path(&self, session: &SessionId) -> PathBuf {
        let folder = self.folders.join(session.as_str()).join("files");
        folder.canonicalize().unwrap_or(folder)
    }

    /// Copies rather than links, since a tool may write over a file in place.
    pub(crate) fn copy_files(&self, from: &SessionId, to: &SessionId) -> Result<()> {
        copy_folder(&self.folder_path(from), &self.folder_path(to))
    }
}

/// Copies a folder without its links, whose targets are not the session's.
fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    disk::create_private_folder(to)?;
    for path in disk::entries(from)? {
        let (kind, copy) =
            (path.symlink_metadata().map_err(Error::at(&path))?, to.join(path.file_name().unwrap_or_default()));
        if kind.is_dir() {
            copy_folder(&path, &copy)?;
        } else if kind.is_file() {
            fs::copy(&path, &copy).map_err(Error::at(&copy))?;
        }
    }
    Ok(())
}
