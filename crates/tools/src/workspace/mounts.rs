//! How the workspace appears in the shell's container.

use std::path::{Path, PathBuf};

use clipwright_harness::ToolError;
use clipwright_sandbox::Overlay;

use super::folder::{Folder, is_git};
use super::walk::GO_ON;

impl Folder<'_> {
    pub(super) fn overlays_to_read(&self) -> Vec<Overlay> {
        let mut overlays = vec![Overlay::ReadOnly { source: self.root.clone(), at: self.known_as.clone() }];
        overlays.extend(self.hidden_home());
        overlays
    }

    pub(super) fn overlays_to_write(&self) -> Result<Vec<Overlay>, ToolError> {
        let both = |inside: &Path| (self.root.join(inside), self.known_as.join(inside));
        // Moved away with a folder above it, the home would not be hidden from the next command.
        let home = self.home.strip_prefix(&self.root).unwrap_or(Path::new("home"));
        let mut pinned: Vec<_> = home.ancestors().skip(1).map(both).collect();
        pinned.reverse();
        let mut overlays: Vec<_> = pinned.into_iter().map(|(source, at)| Overlay::Writable { source, at }).collect();
        overlays.extend(self.git_paths()?.iter().map(|git| both(git)).map(|(source, at)| Overlay::ReadOnly { source, at }));
        overlays.extend(self.hidden_home());
        Ok(overlays)
    }

    fn hidden_home(&self) -> Option<Overlay> {
        self.home.is_dir().then(|| Overlay::Hidden(self.home.clone()))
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
