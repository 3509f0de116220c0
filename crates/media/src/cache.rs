//! Analyses on disk, named by the content and parameters that they came from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Any entry can be deleted at any time; a damaged one is computed again.
#[derive(Debug, Clone)]
pub(crate) struct Cache {
    pub(crate) folder: PathBuf,
}

impl Cache {
    /// `kind` ends in a version, raised whenever the same `key` would give another result. `key` is the digest of the
    /// file that is analysed, or a tuple that starts with it.
    pub(crate) fn get_or_compute<T: Serialize + DeserializeOwned>(
        &self,
        kind: &str,
        key: &impl Serialize,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if let Some(known) = self.get(kind, key) {
            return Ok(known);
        }
        let value = compute()?;
        self.put(kind, key, &value)?;
        Ok(value)
    }

    pub(crate) fn get<T: DeserializeOwned>(&self, kind: &str, key: &impl Serialize) -> Option<T> {
        serde_json::from_slice(&read(&self.path(kind, key, "json").ok()?)?).ok()
    }

    pub(crate) fn put(&self, kind: &str, key: &impl Serialize, value: &impl Serialize) -> Result<()> {
        let write = || self.write(&self.path(kind, key, "json")?, &serde_json::to_vec(value)?);
        write().map_err(Error::at(&self.folder))
    }

    /// For vectors, which are several times as large and as slow in JSON.
    pub(crate) fn get_bytes(&self, kind: &str, key: &impl Serialize) -> Option<Vec<u8>> {
        read(&self.path(kind, key, "bin").ok()?)
    }

    pub(crate) fn put_bytes(&self, kind: &str, key: &impl Serialize, bytes: &[u8]) -> Result<()> {
        let write = || self.write(&self.path(kind, key, "bin")?, bytes);
        write().map_err(Error::at(&self.folder))
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        // A temporary file is readable by its owner alone, and keeps that mode.
        let file = tempfile::NamedTempFile::new_in(&self.folder)?;
        fs::write(&file, bytes)?;
        file.persist(path)?;
        Ok(())
    }

    fn path(&self, kind: &str, key: &impl Serialize, extension: &str) -> serde_json::Result<PathBuf> {
        let key = serde_json::to_value(key)?;
        let source = short_hash(key.get(0).unwrap_or(&key).as_str().unwrap_or_default());
        Ok(self.folder.join(format!("{kind}-{source}-{}.{extension}", short_hash(&key.to_string()))))
    }
}

fn read(path: &Path) -> Option<Vec<u8>> {
    let bytes = fs::read(path).ok()?;
    // When the cache is full, what was touched longest ago goes first.
    let _ = fs::File::options().append(true).open(path).and_then(|entry| entry.set_modified(SystemTime::now()));
    Some(bytes)
}

/// What the names of all analyses of the file with this digest hold.
pub fn analysis_tag(digest: &str) -> String {
    short_hash(digest)
}

/// Removes from the cache in `folder` all that was found out about the files with these digests, transcripts included.
pub fn forget_analyses<'a>(folder: &Path, digests: impl IntoIterator<Item = &'a String>) -> io::Result<()> {
    let sources: BTreeSet<_> = digests.into_iter().map(|digest| short_hash(digest)).collect();
    if sources.is_empty() || !folder.exists() {
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name().to_string_lossy().rsplit('-').nth(1).is_some_and(|source| sources.contains(source)) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

fn short_hash(text: &str) -> String {
    blake3::hash(text.as_bytes()).to_hex()[..32].to_owned()
}

#[test]
fn a_files_analyses_are_forgotten_whatever_else_their_keys_hold() {
    let folder = tempfile::tempdir().unwrap();
    let (cache, [gone, kept]) = (Cache { folder: folder.path().to_owned() }, ["a", "b"].map(str::to_owned));
    for digest in [&gone, &kept] {
        cache.put("probe1", digest, &1).unwrap();
        cache.put("close-look1", &(digest, [0.5, 2.0], "small"), &2).unwrap();
    }
    forget_analyses(folder.path(), [&gone]).unwrap();
    let left =
        |digest: &String| [cache.get("probe1", digest), cache.get("close-look1", &(digest, [0.5, 2.0], "small"))];
    assert_eq!((left(&gone), left(&kept)), ([None, None], [Some(1), Some(2)]));
}
