//! The files that one call may reach.

use std::path::{Path, PathBuf};

use clipwright_harness::ToolContext;

use super::Safety;

/// Paths as they were written, so that a container can offer them under the same names.
pub(crate) struct AllowedPaths {
    /// Includes the writable paths.
    pub(crate) readable: Vec<PathBuf>,
    pub(crate) writable: Vec<PathBuf>,
}

impl AllowedPaths {
    /// Only the paths that the policy lists.
    pub(crate) fn listed(safety: &Safety, base: &Path) -> Self {
        let writable: Vec<_> = safety.write.iter().map(|path| located(path, base)).collect();
        let mut readable: Vec<_> = safety.read.iter().map(|path| located(path, base)).collect();
        readable.extend(writable.iter().cloned());
        Self { readable, writable }
    }

    pub(crate) fn new(safety: &Safety, base: &Path, context: &ToolContext) -> Self {
        let Self { mut readable, writable } = Self::listed(safety, base);
        readable.extend(context.attachments().iter().map(|attachment| attachment.path.clone()));
        // Outside a session the folder is empty, and `absolute` refuses that.
        readable.extend(std::path::absolute(context.folder()));
        Self { readable, writable }
    }
}

/// `~` is the user's home folder, and a relative path starts at `base`.
pub(crate) fn located(path: &str, base: &Path) -> PathBuf {
    let in_home = Path::new(path).strip_prefix("~").ok().and_then(|rest| Some(std::env::home_dir()?.join(rest)));
    in_home.unwrap_or_else(|| base.join(path))
}
