//! Visits the files beneath a folder in the order of their names, following no link.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, FileType};
use clipwright_harness::{Period, ToolError};

use super::folder::{Folder, explain};
use super::place::EntryHandle;

/// Each level holds a folder open.
const DEEPEST: usize = 100;
/// Cargo, pytest, uv and others put it in their caches.
const CACHE_TAG: &str = "CACHEDIR.TAG";

/// Anything but a folder that is entered.
pub(super) struct Entry {
    /// The path from the root.
    pub(super) path: PathBuf,
    pub(super) kind: FileType,
    pub(super) place: EntryHandle,
}

pub(super) type Step = Result<ControlFlow<()>, ToolError>;
pub(super) const CONTINUE: Step = Ok(ControlFlow::Continue(()));

impl Folder<'_> {
    /// `start` is resolved, and may be a file. A folder that is passed over is visited as one entry; the home is not.
    pub(super) fn walk(&self, start: &Path, mut visit: impl FnMut(Entry) -> Step) -> Result<(), ToolError> {
        let walked = match self.enter(start) {
            Ok(dir) => self.descend(&dir, start, &mut visit),
            Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => {
                let place = self.place(start).map_err(|error| explain(start, &error))?;
                let metadata = place.dir.symlink_metadata(&place.name).map_err(|error| explain(start, &error))?;
                visit(Entry { path: start.to_owned(), kind: metadata.file_type(), place })
            }
            Err(error) => Err(explain(start, &error)),
        };
        walked.map(drop)
    }

    /// Whether a walk from the root would not enter this folder.
    pub(super) fn passes_over(&self, path: &Path) -> bool {
        let is_folder = |place: &EntryHandle| place.dir.symlink_metadata(&place.name).is_ok_and(|found| found.is_dir());
        self.place(path).is_ok_and(|place| is_folder(&place) && self.entered(&place.dir, path).is_none())
    }

    /// Whether this is a folder of dependencies or a cache. It need not exist.
    pub(super) fn is_skipped(&self, path: &Path) -> bool {
        path.file_name().is_some_and(|name| self.params.skips(name)) || self.root.join(path).join(CACHE_TAG).exists()
    }

    fn entered(&self, parent: &Dir, path: &Path) -> Option<Dir> {
        let name = path.file_name().filter(|name| !self.params.skips(name) && path.iter().count() < DEEPEST)?;
        let child = self.child(parent, name).ok()?;
        (child.symlink_metadata(CACHE_TAG).is_err() && child.entries().is_ok()).then_some(child)
    }

    fn descend(&self, dir: &Dir, at: &Path, visit: &mut dyn FnMut(Entry) -> Step) -> Step {
        let listed = dir.entries().map_err(|error| explain(at, &error))?;
        let mut names: Vec<_> = listed.flatten().map(|entry| entry.file_name()).collect();
        names.sort();
        for name in names {
            if self.call.must_stop() {
                let limit = Period(self.call.limit);
                return Err(ToolError::failed(format!("there are too many files for {limit}; name a smaller folder")));
            }
            let path = at.join(&name);
            let Ok(kind) = dir.symlink_metadata(&name).map(|metadata| metadata.file_type()) else { continue };
            if self.known_as.join(&path) == self.home {
                continue;
            }
            let step = match kind.is_dir().then(|| self.entered(dir, &path)).flatten() {
                Some(child) => self.descend(&child, &path, visit)?,
                None => {
                    let dir = dir.try_clone().map_err(|error| explain(at, &error))?;
                    visit(Entry { path, kind, place: self.place_in(dir, name) })?
                }
            };
            if step.is_break() {
                return Ok(step);
            }
        }
        CONTINUE
    }
}
