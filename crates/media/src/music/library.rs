//! Finds the sound files of a music library.

use std::path::{Path, PathBuf};

use clipwright_messages::message;

use crate::walk::{self, Entry, ExtensionKind};
use crate::{Error, Result};

const MOST_TRACKS: usize = 500;

/// A file is itself, whatever its name. A folder gives its sound files in order of path, from 1 to 500 of them,
/// leaving out hidden ones and links that lead outside it.
pub fn library_files(library: &Path) -> Result<Vec<PathBuf>> {
    if library.is_file() {
        return Ok(vec![library.to_owned()]);
    }
    let is_sound =
        |(path, entry): &(PathBuf, Entry)| *entry == Entry::File && ExtensionKind::of(path) == ExtensionKind::Sound;
    let mut files: Vec<_> = walk::entries(library)?.into_iter().filter(is_sound).map(|(path, _)| path).collect();
    if files.len() > MOST_TRACKS {
        return Err(Error::BadInput(message!("media.music.too_many_tracks", path = library, limit = MOST_TRACKS)));
    }
    if files.is_empty() {
        return Err(Error::BadInput(message!("media.music.no_tracks", path = library)));
    }
    files.sort();
    Ok(files)
}
