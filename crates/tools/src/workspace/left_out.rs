//! What a member's copy lacks only because it was not copied. The member reads that in the workspace itself.

use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clipwright_harness::ToolError;

use super::folder::{Folder, explain, is_git};
use super::walk::{CONTINUE, Entry};

impl Folder<'_> {
    /// Where a model's path leads, and the folder in which to read it.
    pub(super) fn resolve_to_read(&self, named: &str) -> Result<(Self, PathBuf), ToolError> {
        let mut inside = self.resolve(named)?;
        if let Some(original) = self.lender_of(&inside) {
            // A link among the dependencies may lead back to a file that the member has its own of.
            inside = original.resolve(&inside.to_string_lossy())?;
            if self.lender_of(&inside).is_some() {
                return Ok((original, inside));
            }
        }
        Ok((self.copy_at(&self.root).map_err(|error| explain(&inside, &error))?, inside))
    }

    /// The workspace, if this is a copy from which `path` was left out, and the member has put nothing in its place.
    pub(super) fn lender_of(&self, path: &Path) -> Option<Self> {
        if !self.is_copy() || path.as_os_str().is_empty() || self.has_something_at(path) {
            return None;
        }
        let original = self.copy_at(&self.known_as).ok()?;
        let is_left_out = path.ancestors().any(|folder| original.passes_over(folder)) || original.copies_none_of(path);
        is_left_out.then_some(original)
    }

    /// A folder that is passed over is an empty one in a copy.
    fn has_something_at(&self, path: &Path) -> bool {
        match self.enter(path).and_then(|dir| dir.entries()) {
            Ok(mut entries) => entries.next().is_some(),
            Err(_) => self.place(path).is_ok_and(|place| place.dir.symlink_metadata(place.name).is_ok()),
        }
    }

    /// Whether a copy would take nothing from this path, as with a pipe, a refused hard link or an empty folder.
    fn copies_none_of(&self, path: &Path) -> bool {
        let mut is_any_copied = false;
        let walked = self.walk(path, |entry| {
            is_any_copied = entry.is_copied();
            if is_any_copied { Ok(ControlFlow::Break(())) } else { CONTINUE }
        });
        walked.is_ok() && !is_any_copied
    }
}

impl Entry {
    /// Whether a copy takes this entry. What the file tools may not read is left out.
    pub(super) fn is_copied(&self) -> bool {
        let may_open = || self.place.open().err().is_none_or(|error| error.kind() != io::ErrorKind::PermissionDenied);
        !is_git(&self.place.name) && (self.kind.is_symlink() || self.kind.is_file() && may_open())
    }
}
