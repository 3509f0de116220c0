//! The one way to a workspace's files.
//!
//! A path is resolved first, to learn where it leads. The result is then walked a name at a time from the open root,
//! following no link. So a link that is swapped in between the two leads nowhere, inside or out.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Component, Path, PathBuf};

use cap_std::fs::{Dir, Metadata, MetadataExt};
use clipwright_harness::ToolError;

use super::WorkspaceParams;
use super::params::HiddenPatterns;
use super::place::EntryHandle;
use crate::denied;
use crate::function::Call;

pub(super) struct Folder<'a> {
    /// Where the files are. Like the other paths here, it has no link in it.
    pub(super) root: PathBuf,
    /// The workspace's own path, which a copy answers to as well.
    pub(super) known_as: PathBuf,
    pub(super) home: PathBuf,
    pub(super) params: &'a WorkspaceParams,
    pub(super) call: &'a Call,
    pub(super) hidden: HiddenPatterns,
    dir: Dir,
    /// The home is known by this too, whatever spelling or mount leads to it.
    home_identity: Option<(u64, u64)>,
}

impl<'a> Folder<'a> {
    pub(super) fn open(root: PathBuf, home: PathBuf, params: &'a WorkspaceParams, call: &'a Call) -> io::Result<Self> {
        let dir = Dir::open_ambient_dir(&root, cap_std::ambient_authority())?;
        let home_identity = home.metadata().ok().map(|home| identity(&Metadata::from_just_metadata(home)));
        let hidden = params.hidden().map_err(io::Error::other)?;
        Ok(Self { known_as: root.clone(), root, home, params, call, dir, hidden, home_identity })
    }

    /// Where a model's path leads, from the root.
    pub(super) fn resolve(&self, named: &str) -> Result<PathBuf, ToolError> {
        let path = Path::new(named).strip_prefix(&self.known_as).unwrap_or(Path::new(named));
        let real = clipwright_sandbox::resolve(&self.root.join(path)).map_err(|error| explain(path, &error))?;
        let outside = |_| denied(format!("{named} leads out of the workspace; give a path inside it"));
        let inside = real.strip_prefix(&self.root).map_err(outside)?;
        if self.known_as.join(inside).starts_with(&self.home) {
            return Err(denied(format!("{named} is in Clipwright's home, which no tool may reach")));
        }
        Ok(inside.to_owned())
    }

    /// Like [`Self::resolve`], for a file to be changed.
    pub(super) fn resolve_to_change(&self, named: &str) -> Result<PathBuf, ToolError> {
        let inside = self.resolve(named)?;
        self.check_outside_git(Path::new(named).strip_prefix(&self.known_as).unwrap_or(Path::new(named)))?;
        self.check_outside_git(&inside)?;
        let is_skipped = inside.parent().is_some_and(|parent| parent.iter().any(|name| self.params.skips(name)));
        if self.is_copy() && is_skipped || self.lender_of(&inside).is_some() {
            return Err(denied(format!(
                "{named} is not copied for a member, so it cannot be changed; say so in your report"
            )));
        }
        Ok(inside)
    }

    /// Git runs what its hooks and its config name, outside any sandbox.
    pub(super) fn check_outside_git(&self, path: &Path) -> Result<(), ToolError> {
        if path.iter().any(is_git) || self.resolve(".git").is_ok_and(|git| path.starts_with(git)) {
            return Err(denied(format!("{} is in .git, which can only be read", path.display())));
        }
        Ok(())
    }

    pub(super) fn is_copy(&self) -> bool {
        self.root != self.known_as
    }

    /// The copy of this folder that lies at `root`.
    pub(super) fn copy_at(&self, root: &Path) -> io::Result<Self> {
        let copy = Self::open(root.canonicalize()?, self.home.clone(), self.params, self.call)?;
        Ok(Self { known_as: self.known_as.clone(), ..copy })
    }

    /// `path` is resolved. The file need not exist, but its folder must.
    pub(super) fn place(&self, path: &Path) -> io::Result<EntryHandle> {
        self.reach(path, |_, _| Ok(()))
    }

    /// Makes the folders that are missing.
    pub(super) fn make_place(&self, path: &Path) -> io::Result<EntryHandle> {
        self.reach(path, |dir, name| match dir.create_dir(name) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => Ok(()),
        })
    }

    pub(super) fn place_in(&self, dir: Dir, name: OsString) -> EntryHandle {
        let writer = blake3::hash(self.call.context.folder().as_os_str().as_encoded_bytes());
        EntryHandle {
            dir,
            is_hidden: self.hidden.holds(&name),
            name,
            allows_hard_links: self.params.hard_links,
            writer,
        }
    }

    pub(super) fn enter(&self, path: &Path) -> io::Result<Dir> {
        path.iter().try_fold(self.dir.try_clone()?, |dir, name| self.child(&dir, name))
    }

    pub(super) fn child(&self, parent: &Dir, name: &OsStr) -> io::Result<Dir> {
        let listed = parent.symlink_metadata(name)?;
        if !listed.is_dir() || !matches!(Path::new(name).components().next(), Some(Component::Normal(_))) {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let child = parent.open_dir(name)?;
        let opened = identity(&child.dir_metadata()?);
        if opened != identity(&listed) || Some(opened) == self.home_identity {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        Ok(child)
    }

    fn reach(&self, path: &Path, prepare: fn(&Dir, &OsStr) -> io::Result<()>) -> io::Result<EntryHandle> {
        let (parent, name) = path.parent().zip(path.file_name()).ok_or(io::ErrorKind::IsADirectory)?;
        let dir = parent.iter().try_fold(self.dir.try_clone()?, |dir, name| {
            prepare(&dir, name)?;
            self.child(&dir, name)
        })?;
        Ok(self.place_in(dir, name.to_owned()))
    }
}

pub(super) fn identity(metadata: &Metadata) -> (u64, u64) {
    (metadata.dev(), metadata.ino())
}

/// Some file systems ignore case.
pub(super) fn is_git(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}

pub(super) fn explain(path: &Path, error: &io::Error) -> ToolError {
    let path = if path.as_os_str().is_empty() { Path::new(".") } else { path }.display();
    match error.kind() {
        io::ErrorKind::NotFound => ToolError::bad_input(format!("{path} does not exist; look for it with glob")),
        io::ErrorKind::IsADirectory => ToolError::bad_input(format!("{path} is a folder; list it with glob")),
        io::ErrorKind::PermissionDenied => denied(format!("{path}: {error}")),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => ToolError::failed(format!("{path}: {error}")),
        _ => ToolError::bad_input(format!("{path}: {error}")),
    }
}
