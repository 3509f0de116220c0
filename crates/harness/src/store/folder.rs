//! A session's own folder: its tools' files, and beside them, out of any tool's reach, its masked values.

use std::fs;
use std::io::{self, Seek, SeekFrom, Write};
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

    /// Empty if the file is missing.
    pub(crate) fn read_masks(&self, session: &SessionId) -> Result<Vec<u8>> {
        let path = self.masks_path(session);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            read => read.map_err(Error::at(&path)),
        }
    }

    pub(crate) fn append_masks(&self, session: &SessionId, lines: &[u8]) -> Result<()> {
        let path = self.masks_path(session);
        let mut file = disk::open_private(&path)?;
        let written = file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(lines));
        written.and_then(|()| file.sync_data()).map_err(Error::at(&path))
    }

    fn masks_path(&self, session: &SessionId) -> PathBuf {
        self.folders.join(session.as_str()).join("masks")
    }
}

/// Leaves links out: what they lead to is not the session's.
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
