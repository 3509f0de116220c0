//! Lists a folder that the user named, at any depth, without leaving it.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clipwright_messages::message;
use serde::Deserialize;
use walkdir::WalkDir;

use crate::{Error, Result};

/// The limit counts files and folders of any kind, so that naming a whole disk is refused without walking it.
const MOST_ENTRIES: usize = 20_000;

static EXTENSIONS: LazyLock<BTreeMap<ExtensionKind, Vec<String>>> = LazyLock::new(|| {
    serde_saphyr::from_str(include_str!("../data/extensions.yaml")).expect("the built-in extensions are valid")
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    /// A regular file, or a link to one in the folder.
    File,
    /// A file, or a folder with all that it holds.
    Hidden,
    LeadsOutside,
    Unreadable,
    Other,
}

/// What a file's extension says that it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ExtensionKind {
    Video,
    Photo,
    Sound,
    Other,
}

/// A link to a folder is never followed: what it holds is either outside, or reached by its own path.
pub(crate) fn entries(folder: &Path) -> Result<Vec<(PathBuf, Entry)>> {
    let unopened =
        |error: std::io::Error| message!("media.folder.cannot_open", path = folder, error = error.to_string());
    let root = folder.canonicalize().map_err(unopened).map_err(Error::BadInput)?;
    let (mut walk, mut entries) = (WalkDir::new(folder).min_depth(1).into_iter(), Vec::new());
    for _ in 0..=MOST_ENTRIES {
        match walk.next() {
            None => return Ok(entries),
            Some(Err(error)) if error.depth() == 0 => {
                return Err(Error::BadInput(message!("media.folder.cannot_list", path = folder)));
            }
            Some(Err(error)) => entries.extend(error.path().map(|path| (path.to_owned(), Entry::Unreadable))),
            Some(Ok(entry)) if entry.file_name().as_encoded_bytes().starts_with(b".") => {
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
                entries.push((entry.into_path(), Entry::Hidden));
            }
            Some(Ok(entry)) if entry.file_type().is_dir() => {}
            Some(Ok(entry)) => {
                let kind = match entry.path().canonicalize() {
                    Err(_) => Entry::Unreadable,
                    Ok(real) if !real.starts_with(&root) => Entry::LeadsOutside,
                    Ok(real) if real.is_file() => Entry::File,
                    Ok(_) => Entry::Other,
                };
                entries.push((entry.into_path(), kind));
            }
        }
    }
    Err(Error::BadInput(message!("media.folder.too_many_entries", path = folder, limit = MOST_ENTRIES)))
}

impl ExtensionKind {
    pub fn of(path: &Path) -> Self {
        let extension = path.extension().and_then(OsStr::to_str).unwrap_or_default().to_lowercase();
        EXTENSIONS.iter().find(|(_, known)| known.contains(&extension)).map_or(Self::Other, |(named, _)| *named)
    }
}

/// Whether a folder has sound files in it, and no video or photo other than cover art.
pub fn holds_only_sound(folder: &Path) -> bool {
    let files = entries(folder).unwrap_or_default().into_iter().filter(|(_, entry)| *entry == Entry::File);
    let kinds: Vec<_> = files.map(|(path, _)| ExtensionKind::of(&path)).collect();
    let count = |wanted: ExtensionKind| kinds.iter().filter(|kind| **kind == wanted).count();
    count(ExtensionKind::Video) == 0
        && count(ExtensionKind::Sound) > 0
        && count(ExtensionKind::Sound) >= count(ExtensionKind::Photo)
}
