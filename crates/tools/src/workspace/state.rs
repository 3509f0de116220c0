//! What a path holds, in a form that can be stored and compared.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use clipwright_harness::ToolError;
use serde::{Deserialize, Serialize};

use super::folder::{Folder, explain, is_git};
use super::place::EntryHandle;
use super::walk::CONTINUE;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum PathState {
    Absent,
    File {
        digest: String,
        is_executable: bool,
    },
    Link(OsString),
    /// A folder or a special file is there, or a file where a folder above it should be.
    Other,
}

/// For each path of a copy, the states that it started from: the workspace's, then those of the copies in between.
#[derive(Debug, Default)]
pub(super) struct Origins(pub(super) BTreeMap<PathBuf, Vec<PathState>>);

impl Folder<'_> {
    pub(super) fn state_of(&self, path: &Path) -> Result<PathState, ToolError> {
        let state = self
            .place(path)
            .and_then(|place| EntryHandle { allows_hard_links: true, is_hidden: false, ..place }.state());
        match state.or_else(|error| match error.kind() {
            io::ErrorKind::NotFound => Ok(PathState::Absent),
            io::ErrorKind::NotADirectory => Ok(PathState::Other),
            _ => Err(explain(path, &error)),
        })? {
            // Only files and links are taken from a copy.
            PathState::Other if self.is_copy() => Ok(PathState::Absent),
            state => Ok(state),
        }
    }

    /// The state of all that this copy has or had, with the states that each started from.
    pub(super) fn compared_with(
        &self,
        origins: &Origins,
    ) -> Result<Vec<(PathBuf, PathState, Vec<PathState>)>, ToolError> {
        let mut paths = origins.0.clone();
        self.walk(Path::new(""), |entry| {
            if !entry.kind.is_dir() && !is_git(&entry.place.name) {
                paths.entry(entry.path).or_insert(vec![PathState::Absent]);
            }
            CONTINUE
        })?;
        paths.into_iter().map(|(path, earlier)| self.state_of(&path).map(|now| (path, now, earlier))).collect()
    }
}

impl EntryHandle {
    fn state(&self) -> io::Result<PathState> {
        let kind = self.dir.symlink_metadata(&self.name)?.file_type();
        if kind.is_symlink() {
            return Ok(PathState::Link(self.dir.read_link_contents(&self.name)?.into()));
        }
        if !kind.is_file() {
            return Ok(PathState::Other);
        }
        let file = self.open()?;
        let digest = blake3::Hasher::new().update_reader(&file)?.finalize().to_string();
        Ok(PathState::File { digest, is_executable: file.metadata()?.mode() & 0o100 != 0 })
    }
}

/// Stored as pairs, since a file's name need not be Unicode.
impl Origins {
    const FILE: &str = "origins.json";

    pub(super) fn load(folder: &Path) -> io::Result<Self> {
        let pairs: Vec<(OsString, Vec<PathState>)> = serde_json::from_slice(&std::fs::read(folder.join(Self::FILE))?)?;
        Ok(Self(pairs.into_iter().map(|(path, states)| (path.into(), states)).collect()))
    }

    pub(super) fn store(&self, folder: &Path) -> io::Result<()> {
        let pairs: Vec<_> = self.0.iter().map(|(path, states)| (path.as_os_str(), states)).collect();
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&serde_json::to_vec(&pairs)?)?;
        file.as_file().sync_all()?;
        Ok(file.persist(folder.join(Self::FILE)).map(drop)?)
    }
}
