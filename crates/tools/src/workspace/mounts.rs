//! How the workspace appears in the shell's container.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clipwright_harness::ToolError;
use clipwright_sandbox::Overlay;

use super::copy::unmade;
use super::folder::{Folder, is_git};
use super::repository::FilteredRepository;
use super::walk::CONTINUE;
use crate::unavailable;

/// Each lent folder is a mount, and slows every command.
const MOST_LENT_FOLDERS: usize = 64;
const MOST_EMPTY_OVERLAYS: usize = 2000;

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

    /// Shows each hidden file as an empty one, and with `hides_ignored` each ignored file and folder. `private` is the
    /// command's own home folder.
    pub(super) fn empty_overlays(
        &self,
        private: &Path,
        hides_ignored: bool,
        repositories: &[Arc<FilteredRepository>],
    ) -> Result<Vec<Overlay>, ToolError> {
        let (blank, mut ignored, mut empty_overlays) = (private.join(".blank"), self.ignored()?, Vec::new());
        self.walk(Path::new(""), |entry| {
            let outermost = hides_ignored.then(|| ignored.outermost(&entry.path, entry.kind.is_dir())).flatten();
            let is_replaced =
                |path: &Path| repositories.iter().any(|copy| path.starts_with(&copy.git) && path != copy.git);
            let cover = match outermost {
                _ if is_replaced(outermost.unwrap_or(&entry.path)) => return CONTINUE,
                Some(folder) if folder != entry.path || entry.kind.is_dir() => {
                    Overlay::Hidden(self.known_as.join(folder))
                }
                _ if entry.kind.is_file() && (outermost.is_some() || entry.place.is_hidden) => {
                    Overlay::ReadOnly { source: blank.clone(), at: self.known_as.join(&entry.path) }
                }
                _ => return CONTINUE,
            };
            if empty_overlays.last() != Some(&cover) {
                empty_overlays.push(cover);
            }
            CONTINUE
        })?;
        if empty_overlays.len() > MOST_EMPTY_OVERLAYS {
            return Err(unavailable(format!(
                "the shell was not run: it can hide at most {MOST_EMPTY_OVERLAYS} files and folders, and the workspace has {}; \
                 except those that hold no secret, as with `hide: [\"!*.o\"]`, or set `hide_ignored: false`",
                empty_overlays.len()
            )));
        }
        fs::write(&blank, "").map_err(ToolError::failed)?;
        Ok(empty_overlays)
    }

    /// Puts each repository's filtered copy in its place, unless this is a member's copy that lacks the place.
    pub(super) fn filtered_repositories(&self, repositories: &[Arc<FilteredRepository>]) -> Vec<Overlay> {
        let is_in_sight = |git: &Path| {
            let outermost = repositories.iter().map(|outer| &outer.git).find(|outer| git.starts_with(outer));
            outermost.is_some_and(|outer| self.root.join(outer).is_dir())
        };
        let in_sight = repositories.iter().filter(|copy| is_in_sight(&copy.git));
        in_sight.map(|copy| Overlay::ReadOnly { source: copy.folder(), at: self.known_as.join(&copy.git) }).collect()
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

    /// The folders to mount into a copy, those nearest to the root first. A tagged cache is not among them, so that a
    /// build can fill its own.
    fn folders_to_lend(&self) -> Result<Vec<PathBuf>, ToolError> {
        let (original, mut found) = (self.copy_at(&self.known_as).map_err(unmade)?, Vec::new());
        self.walk(Path::new(""), |entry| {
            if entry.kind.is_dir() && self.params.skips(&entry.place.name) && original.enter(&entry.path).is_ok() {
                found.push(self.known_as.join(entry.path));
            }
            CONTINUE
        })?;
        found.sort_by_key(|path| path.iter().count());
        found.truncate(MOST_LENT_FOLDERS);
        Ok(found)
    }

    /// The paths of Git's own folders, including those of nested repositories.
    fn git_paths(&self) -> Result<Vec<PathBuf>, ToolError> {
        let mut found = Vec::new();
        self.walk(Path::new(""), |entry| {
            if is_git(&entry.place.name) {
                let real = clipwright_sandbox::resolve(&self.root.join(&entry.path)).ok().filter(|real| real.exists());
                found.extend(real.and_then(|real| Some(real.strip_prefix(&self.root).ok()?.to_owned())));
            }
            CONTINUE
        })?;
        Ok(found)
    }
}
