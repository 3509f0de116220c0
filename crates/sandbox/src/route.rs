//! Where a path leads, whether or not its file exists yet.

use std::io;
use std::path::{Component, Path, PathBuf};

/// The kernel's own bound.
const MOST_LINKS: usize = 40;

/// The absolute path with no link and no `..` in it that opening or creating `path` would reach.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    // On Windows `canonicalize` gives `\\?\C:\a`, and `C:\a\b` does not start with that.
    Ok(dunce::simplified(&Route::of(path)?.end).to_owned())
}

#[derive(Debug, Default)]
pub(crate) struct Route {
    pub(crate) end: PathBuf,
    /// Each link on the way, and what it holds.
    pub(crate) links: Vec<(PathBuf, PathBuf)>,
}

impl Route {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let mut route = Self::default();
        route.follow(&std::path::absolute(path)?)?;
        Ok(route)
    }

    fn follow(&mut self, path: &Path) -> io::Result<()> {
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir => _ = self.end.pop(),
                Component::Prefix(_) | Component::RootDir => self.end.push(component),
                Component::Normal(name) => {
                    self.end.push(name);
                    self.follow_if_link()?;
                }
            }
        }
        Ok(())
    }

    fn follow_if_link(&mut self) -> io::Result<()> {
        match self.end.symlink_metadata() {
            Ok(metadata) if metadata.is_symlink() => {}
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => return Ok(()),
        }
        if self.links.len() == MOST_LINKS {
            return Err(io::Error::other("its links form a loop"));
        }
        let target = self.end.read_link()?;
        self.links.push((self.end.clone(), target.clone()));
        self.end.pop();
        self.follow(&target)
    }
}
