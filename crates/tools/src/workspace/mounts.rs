//! How the workspace appears in the shell's container.

use std::path::{Path, PathBuf};

use clipwright_harness::ToolError;
use clipwright_sandbox::Overlay;

use super::folder::{Folder, is_git};
use super::walk::GO_ON;

impl Folder<'_> {
    pub(super) fn overlays_to_read(&self) -> Vec<Overlay> {
        [vec![self.read_only(Path::new(""))], self.covers()].concat()
    }

    pub(super) fn overlays_to_write(&self) -> Result<Vec<Overlay>, ToolError> {
        // Moved away with a folder above it, the home would not be hidden from the next command.
        let above_home = self.home.strip_prefix(&self.root).ok().and_then(Path::parent).unwrap_or(Path::new(""));
        let writable = |path: &Path| Overlay::Writable { source: self.root.join(path), at: self.known_as.join(path) };
        let mut overlays: Vec<_> = above_home.ancestors().map(writable).collect();
        overlays.reverse();
        overlays.extend(self.git_paths()?.iter().map(|git| self.read_only(git)));
        overlays.extend(self.covers());
        Ok(overlays)
    }

    fn read_only(&self, path: &Path) -> Overlay {
        Overlay::ReadOnly { source: self.root.join(path), at: self.known_as.join(path) }
    }

    /// Lends a copy the history and the dependencies that were not copied, and hides the home.
    fn covers(&self) -> Vec<Overlay> {
        let is_folder = |path: PathBuf| path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir());
        let names = self.params.skip.iter().map(String::as_str).chain([".git"]).filter(|_| self.is_copy());
        let names = names.filter(|name| is_folder(self.root.join(name)) && is_folder(self.known_as.join(name)));
        let lent: Vec<_> = names.map(|name| self.known_as.join(name)).collect();
        let was_left_out = self.is_copy() && self.home.starts_with(&self.known_as);
        let is_in_sight = self.home.is_dir() && (!was_left_out || lent.iter().any(|path| self.home.starts_with(path)));
        let lent = lent.into_iter().map(|path| Overlay::ReadOnly { source: path.clone(), at: path });
        lent.chain(is_in_sight.then(|| Overlay::Hidden(self.home.clone()))).collect()
    }

    /// Those of nested repositories too.
    fn git_paths(&self) -> Result<Vec<PathBuf>, ToolError> {
        let mut found = Vec::new();
        self.walk(Path::new(""), |entry| {
            if is_git(&entry.place.name) {
                let real = clipwright_sandbox::resolve(&self.root.join(&entry.path)).ok().filter(|real| real.exists());
                found.extend(real.and_then(|real| Some(real.strip_prefix(&self.root).ok()?.to_owned())));
            }
            GO_ON
        })?;
        Ok(found)
    }
}
