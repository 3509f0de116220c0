//! How the workspace appears in the shell's container.

use std::fs;
use std::path::{Path, PathBuf};

use clipwright_harness::ToolError;
use clipwright_sandbox::Overlay;

use super::copy::unmade;
use super::folder::{Folder, is_git};
use super::walk::GO_ON;

/// Each is a mount, and slows every command.
const MOST_LENT_FOLDERS: usize = 64;

impl Folder<'_> {
    pub(super) fn overlays_to_read(&self) -> Result<Vec<Overlay>, ToolError> {
        Ok([vec![self.read_only(Path::new(""))], self.covers()?].concat())
    }

    pub(super) fn overlays_to_write(&self) -> Result<Vec<Overlay>, ToolError> {
        // Moved away with a folder above it, the home would not be hidden from the next command.
        let above_home = self.home.strip_prefix(&self.root).ok().and_then(Path::parent).unwrap_or(Path::new(""));
        let writable = |path: &Path| Overlay::Writable { source: self.root.join(path), at: self.known_as.join(path) };
        let mut overlays: Vec<_> = above_home.ancestors().map(writable).collect();
        overlays.reverse();
        overlays.extend(self.git_paths()?.iter().map(|git| self.read_only(git)));
        overlays.extend(self.covers()?);
        Ok(overlays)
    }

    /// Shows each file of secrets as an empty one. `private` is the command's own home folder.
    pub(super) fn blanks(&self, private: &Path) -> Result<Vec<Overlay>, ToolError> {
        let (blank, git) = (private.join(".blank"), private.join(".config/git"));
        let (mut blanks, mut attributes) = (Vec::new(), String::new());
        self.walk(Path::new(""), |entry| {
            if entry.place.is_hidden && entry.kind.is_file() {
                // Or `git diff` would print what a tracked one held, as lines that were removed.
                let name = entry.place.name.to_string_lossy();
                attributes +=
                    &(name.replace(|it: char| it.is_ascii() && !it.is_alphanumeric() && it != '.', "?") + " -diff\n");
                blanks.push(Overlay::ReadOnly { source: blank.clone(), at: self.known_as.join(entry.path) });
            }
            GO_ON
        })?;
        if !blanks.is_empty() {
            fs::create_dir_all(&git)
                .and_then(|()| fs::write(git.join("attributes"), attributes))
                .and_then(|()| fs::write(&blank, ""))
                .map_err(ToolError::failed)?;
        }
        Ok(blanks)
    }

    fn read_only(&self, path: &Path) -> Overlay {
        Overlay::ReadOnly { source: self.root.join(path), at: self.known_as.join(path) }
    }

    /// Lends a copy the history and the dependencies that were not copied, and hides the home.
    fn covers(&self) -> Result<Vec<Overlay>, ToolError> {
        let lent = if self.is_copy() { self.folders_to_lend()? } else { Vec::new() };
        let was_left_out = self.is_copy() && self.home.starts_with(&self.known_as);
        let is_in_sight = self.home.is_dir() && (!was_left_out || lent.iter().any(|path| self.home.starts_with(path)));
        let lent = lent.into_iter().map(|path| Overlay::ReadOnly { source: path.clone(), at: path });
        Ok(lent.chain(is_in_sight.then(|| Overlay::Hidden(self.home.clone()))).collect())
    }

    /// Those nearest to the root first. A tagged cache is not among them, so that a build can fill its own.
    fn folders_to_lend(&self) -> Result<Vec<PathBuf>, ToolError> {
        let (original, mut found) = (self.copy_at(&self.known_as).map_err(unmade)?, Vec::new());
        self.walk(Path::new(""), |entry| {
            if entry.kind.is_dir() && self.params.skips(&entry.place.name) && original.enter(&entry.path).is_ok() {
                found.push(self.known_as.join(entry.path));
            }
            GO_ON
        })?;
        found.sort_by_key(|path| path.iter().count());
        found.truncate(MOST_LENT_FOLDERS);
        Ok(found)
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
