//! Publishes a render and its sidecars: each whole or not at all, and never over what is not ours.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use clipwright_harness::{Attachment, SessionId, digest_of};
use clipwright_media::render::Container;
use clipwright_media::{Error, Job, Result};
use clipwright_messages::{Message, message};
use serde::{Deserialize, Serialize};
use tempfile::{NamedTempFile, PersistError};

use crate::receipt;

/// Cancellation is noticed after each chunk.
const COPY_CHUNK_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Destination {
    pub(crate) video: PathBuf,
    /// Whether the user chose the name, and with it the kind of file.
    #[serde(default)]
    pub(crate) is_named: bool,
    pub(crate) overwrite: bool,
}

/// What the user can do about an output that exists.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Remedy {
    RenameOrOverwrite,
    Rename,
}

/// Publishes for one turn. It notes what it is about to publish, so that an export which is run again after a crash
/// knows its own files from the user's.
pub(crate) struct Publisher<'a> {
    pub(crate) destination: Destination,
    pub(crate) sources: &'a [Attachment],
    pub(crate) receipt: PathBuf,
}

impl Destination {
    pub(crate) fn beside(&self, extension: &str) -> PathBuf {
        self.video.with_extension(extension)
    }

    /// The kind of media file that the user's name for the output asks for.
    pub(crate) fn named_container(&self) -> Option<Container> {
        Container::of(&self.video).filter(|_| self.is_named)
    }

    /// Unless the request says, there is no render for an output that is named as a timeline or as subtitles.
    pub(crate) fn renders(&self, asked: Option<bool>) -> bool {
        asked.unwrap_or(!self.is_named || self.named_container().is_some())
    }

    /// A new name in `folder`, after this source if the request has one.
    pub(crate) fn in_folder(folder: &Path, source: Option<&Path>, overwrite: bool) -> Self {
        let video = folder.join(format!("{}-cut-{:.6}.mp4", stem_of(source), SessionId::random()));
        Self { video, is_named: false, overwrite }
    }

    /// A follow-up names no file, so its output gets the footage's name only now.
    pub(crate) fn named_after(self, source: Option<&Path>) -> Self {
        let name = self.video.file_name().unwrap_or_default().to_string_lossy();
        match name.strip_prefix(&format!("{}-cut-", stem_of(None))).filter(|_| !self.is_named) {
            Some(end) => Self { video: self.video.with_file_name(format!("{}-cut-{end}", stem_of(source))), ..self },
            None => self,
        }
    }

    /// For one of several outputs, or one of another kind than its name says.
    pub(crate) fn for_output(&self, number: Option<usize>, container: Option<Container>) -> Self {
        let [stem, named] =
            [self.video.file_stem(), self.video.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
        let other = container.filter(|container| Container::of(&self.video) != Some(*container));
        let extension = other.map_or(named.into_owned(), Container::extension);
        let number = number.map(|number| format!("-{number}")).unwrap_or_default();
        Self { video: self.video.with_file_name(format!("{stem}{number}.{extension}")), ..self.clone() }
    }

    /// The error says why `path` may not be written.
    pub(crate) fn check_free(&self, path: &Path, sources: &[Attachment], remedy: Remedy) -> Result<(), Message> {
        if path.canonicalize().is_ok_and(|real| sources.iter().any(|source| source.path == real)) {
            Err(message!("output.is_source", path))
        } else if path.is_dir() {
            Err(message!("output.is_folder", path))
        } else if path.symlink_metadata().is_ok() && !self.overwrite {
            Err(match remedy {
                Remedy::RenameOrOverwrite => message!("output.exists.overwrite", path),
                Remedy::Rename => message!("output.exists", path),
            })
        } else if let Some(file) = path.ancestors().skip(1).find(|ancestor| ancestor.is_file()) {
            Err(message!("output.not_a_folder", path = file))
        } else {
            Ok(())
        }
    }
}

impl Publisher<'_> {
    /// Also makes the folder and tries writing in it, so that no render is wasted.
    pub(crate) fn prepare(&self, targets: &[&Path]) -> Result<()> {
        targets.iter().try_for_each(|target| self.may_replace(target).map(|_| ()))?;
        let folder = self.folder();
        fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).map(|_| ()).map_err(Error::at(folder))
    }

    /// Each pair is a finished file and its target. They appear in this order, and only once all are beside their targets.
    pub(crate) fn publish(&self, files: &[(PathBuf, &Path)], job: &Job) -> Result<()> {
        let folder = self.folder();
        let (mut staged, mut ours) = (Vec::new(), self.published());
        for (finished, target) in files {
            ours.insert((target.to_path_buf(), digest_of(finished).map_err(Error::at(finished))?));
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
        let is_ours =
            published.iter().any(|(path, digest)| path == target && digest_of(target).is_ok_and(|now| now == *digest));
        let allowed = Destination { overwrite: self.destination.overwrite || is_ours, ..self.destination.clone() };
        allowed.check_free(target, self.sources, Remedy::RenameOrOverwrite).map_err(Error::BadInput)?;
        Ok(allowed.overwrite)
    }

    fn published(&self) -> BTreeSet<(PathBuf, String)> {
        receipt::read(&self.receipt)
    }

    fn folder(&self) -> &Path {
        self.destination.video.parent().unwrap_or(Path::new("."))
    }
}

fn stem_of(source: Option<&Path>) -> String {
    source.and_then(Path::file_stem).map_or("video".into(), |stem| stem.to_string_lossy()).chars().take(50).collect()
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
