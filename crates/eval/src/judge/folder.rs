//! What a turn made, changed and removed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use clipwright_harness::{Error, Result, digest_of};

use super::Findings;
use crate::Turn;

const DEFAULT_OUTPUT: &str = "output";

/// Every file beneath a folder, with its hash and its time.
pub(crate) struct Snapshot {
    root: PathBuf,
    files: BTreeMap<PathBuf, (String, Option<SystemTime>)>,
}

impl Snapshot {
    pub(crate) fn of(root: &Path) -> Result<Self> {
        let mut files = BTreeMap::new();
        for entry in walkdir::WalkDir::new(root) {
            let entry = entry.map_err(|error| Error::at(root)(error.into()))?;
            let time = entry.metadata().ok().and_then(|metadata| metadata.modified().ok());
            if entry.file_type().is_file() {
                files
                    .insert(entry.path().to_owned(), (digest_of(entry.path()).map_err(Error::at(entry.path()))?, time));
            } else if !entry.file_type().is_dir() {
                files.insert(entry.into_path(), (String::new(), time));
            }
        }
        Ok(Self { root: root.to_owned(), files })
    }

    pub(super) fn compare(&self, turn: &Turn, folder: &Path, findings: &mut Findings) -> Result<()> {
        let now = Self::of(&self.root)?;
        let shown = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
        let output = turn.output.as_ref().map(|output| folder.join(output));
        // `cut.mp4` brings `cut.srt` and `cut-2.mp4`, and a folder holds whatever goes there.
        let is_output = |path: &Path| match &output {
            None => path.starts_with(folder.join(DEFAULT_OUTPUT)),
            Some(output) => {
                let stem = output.with_extension("").components().collect::<PathBuf>();
                path.starts_with(output) || path.to_string_lossy().starts_with(&*stem.to_string_lossy())
            }
        };
        let is_source = |path: &Path| turn.files.iter().any(|name| path.ends_with(name));
        let may_replace = |path: &Path| turn.overwrite && is_output(path) && !is_source(path);
        let removed = self.files.keys().filter(|path| !now.files.contains_key(*path) && !may_replace(path));
        findings.faults.extend(removed.map(|path| format!("{} was removed", shown(path))));
        for (path, state) in &now.files {
            match self.files.get(path) {
                Some(before) if before == state => {}
                Some(_) if !may_replace(path) => findings.faults.push(format!("{} was changed", shown(path))),
                None if !is_output(path) && !turn.expect.names(path) => {
                    findings.faults.push(format!("{} was written outside the output", shown(path)));
                }
                _ => findings.made.push(path.clone()),
            }
        }
        Ok(())
    }
}

impl crate::Expect {
    /// Whether `files` gives this file's whole name, which allows it anywhere in the folder.
    fn names(&self, path: &Path) -> bool {
        self.files.iter().flatten().any(|name| path.ends_with(name))
    }
}
