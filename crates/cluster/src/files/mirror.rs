//! Finds what a run has changed in its folders, and uploads it for the log's writer to list.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use clipwright_harness::Result;

use super::copies::holds;
use super::file_row::{FileRow, finished_files};
use super::{UserFiles, run_blocking};

pub(crate) struct Mirror {
    files: UserFiles,
    folders: Vec<PathBuf>,
    /// The files that the database lists, by path.
    listed: BTreeMap<String, FileRow>,
}

#[derive(Default)]
pub(crate) struct Changes {
    pub(crate) kept: Vec<FileRow>,
    pub(crate) gone: Vec<String>,
}

impl Mirror {
    pub(crate) async fn of(files: UserFiles, folders: Vec<PathBuf>) -> Result<Self> {
        let mut listed = BTreeMap::new();
        for folder in &folders {
            listed.extend(files.listed(folder).await?.into_iter().map(|file| (file.path.clone(), file)));
        }
        Ok(Self { files, folders, listed })
    }

    pub(crate) async fn upload_changes(&self) -> Result<Changes> {
        let UserFiles { bucket, user, home, .. } = &self.files;
        let (folders, root) = (self.folders.clone(), home.clone());
        let found = run_blocking(home, move || {
            let files = folders.iter().flat_map(|folder| finished_files(folder));
            files.filter_map(|file| FileRow::of(&file, &root).transpose()).collect::<Result<Vec<_>, _>>()
        });
        let found = found.await?;
        let here = BTreeSet::from_iter(found.iter().map(|file| &file.path));
        let gone = self.listed.keys().filter(|path| !here.contains(path)).cloned().collect();
        let (mut kept, mut uploaded) =
            (Vec::new(), BTreeSet::from_iter(self.listed.values().map(|file| file.key(user))));
        for file in found {
            let is_same = |listed: &FileRow| listed.hash == file.hash && listed.is_executable == file.is_executable;
            if self.listed.get(&file.path).is_some_and(is_same) {
                continue;
            }
            let (key, path) = (file.key(user), home.join(&file.path));
            if !uploaded.contains(&key) {
                let put = bucket.put(&key, &path).await;
                // A call that is still running has written to it meanwhile. Its own result will bring it.
                if !holds(&path, &file).await {
                    continue;
                }
                put?;
                uploaded.insert(key);
            }
            kept.push(file);
        }
        Ok(Changes { kept, gone })
    }

    /// Records the changes, once the database lists them.
    pub(crate) fn note(&mut self, Changes { kept, gone }: Changes) {
        gone.iter().for_each(|path| drop(self.listed.remove(path)));
        self.listed.extend(kept.into_iter().map(|file| (file.path.clone(), file)));
    }
}
