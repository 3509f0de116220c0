//! Publishes a render and its sidecars: each whole or not at all, and never over what is not ours.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, PersistError};

use super::{Destination, Remedy, receipt};
use crate::footage::Digest;
use crate::{Error, Job, Result};

/// Cancellation is noticed after each chunk.
const COPY_CHUNK_BYTES: u64 = 16 << 20;

/// Publishes for one turn. It notes what it is about to publish, so that an export which is run again after a crash
/// knows its own files from the user's.
pub struct Publisher {
    pub destination: Destination,
    /// The user's files, which are never replaced.
    pub sources: Vec<PathBuf>,
    pub receipt: PathBuf,
    pub digest: Digest,
}

impl Publisher {
    /// Also makes the folder and tries writing in it, so that no render is wasted.
    pub fn prepare(&self, targets: &[&Path]) -> Result<()> {
        targets.iter().try_for_each(|target| self.may_replace(target).map(|_| ()))?;
        let folder = self.folder();
        fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map(|_| ()).map_err(Error::at(folder))
    }

    /// Each pair is a finished file and its target. They appear in this order, and only once all are beside their targets.
    pub fn publish(&self, files: &[(PathBuf, &Path)], job: &Job) -> Result<()> {
        let folder = self.folder();
        let (mut staged, mut ours) = (Vec::new(), self.published());
        for (finished, target) in files {
            ours.insert((target.to_path_buf(), (self.digest)(finished).map_err(Error::at(finished))?));
            let stage = tempfile::Builder::new()
                .prefix(".clipwright-")
                .make_in(folder, |name| link_or_copy(finished, name, job));
            job.check_cancelled()?;
            staged.push((stage.map_err(Error::at(folder))?, *target, self.may_replace(target)?));
        }
        receipt::write(&self.receipt, &ours)?;
        for (stage, target, may_replace) in staged {
            let moved = if may_replace { stage.persist(target) } else { persist_as_new(stage, target) };
            moved.map_err(|failure| Error::at(target)(failure.error))?;
        }
        Ok(())
    }

    /// Whether something may stand at `target`; an error if something does and may not.
    fn may_replace(&self, target: &Path) -> Result<bool> {
        let published = self.published();
        let is_ours = published
            .iter()
            .any(|(path, digest)| path == target && (self.digest)(target).is_ok_and(|now| now == *digest));
        let allowed = Destination { overwrite: self.destination.overwrite || is_ours, ..self.destination.clone() };
        allowed.check_free(target, &self.sources, Remedy::RenameOrOverwrite).map_err(Error::BadInput)?;
        Ok(allowed.overwrite)
    }

    fn published(&self) -> BTreeSet<(PathBuf, String)> {
        receipt::read(&self.receipt)
    }

    fn folder(&self) -> &Path {
        self.destination.video.parent().unwrap_or(Path::new("."))
    }
}

/// Never replaces a file. macOS cannot make that one step on exFAT or a network share, so there it takes two.
fn persist_as_new(stage: NamedTempFile<()>, target: &Path) -> Result<(), PersistError<()>> {
    stage.persist_noclobber(target).or_else(|failure| {
        let is_free = target.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound);
        if is_free { failure.file.persist(target) } else { Err(failure) }
    })
}

/// On macOS `sync_all` asks the drive to empty its cache, which network shares and some external disks refuse.
fn sync_if_supported(file: &File) -> io::Result<()> {
    /// `ENOTTY` and `ENOTSUP`, as macOS numbers them.
    const REFUSALS: [i32; 2] = [25, 45];
    match file.sync_all() {
        Err(error) if cfg!(target_os = "macos") && error.raw_os_error().is_some_and(|it| REFUSALS.contains(&it)) => {
            Ok(())
        }
        synced => synced,
    }
}

/// Leaves nothing at `to` if it fails.
fn link_or_copy(from: &Path, to: &Path, job: &Job) -> io::Result<()> {
    let mut source = File::options().read(true).write(true).open(from)?;
    source.sync_all()?;
    if fs::hard_link(from, to).is_ok() {
        return Ok(());
    }
    let mut target = File::create_new(to)?;
    let mut copy = || {
        while io::copy(&mut source.by_ref().take(COPY_CHUNK_BYTES), &mut target)? > 0 {
            job.check_cancelled().map_err(io::Error::other)?;
        }
        sync_if_supported(&target)
    };
    copy().inspect_err(|_| drop(fs::remove_file(to)))
}
