//! Finds the sound files of a music library.

use std::path::{Path, PathBuf};

use crate::walk::{self, Entry, Named};
use crate::{Error, Result};

const MOST_TRACKS: usize = 500;

/// A file is itself, whatever its name. A folder gives its sound files in order of path, from 1 to 500 of them,
/// leaving out hidden ones and links that lead outside it.
pub fn library_files(library: &Path) -> Result<Vec<PathBuf>> {
    let refuse = |why: &str| Error::bad_input(format!("{} {why}", library.display()));
    if library.is_file() {
        return Ok(vec![library.to_owned()]);
    }
    let is_sound = |(path, entry): &(PathBuf, Entry)| *entry == Entry::File && Named::of(path) == Named::Sound;
    let mut files: Vec<_> = walk::entries(library)?.into_iter().filter(is_sound).map(|(path, _)| path).collect();
    if files.len() > MOST_TRACKS {
        return Err(refuse(&format!("holds over {MOST_TRACKS} sound files; name a smaller music folder")));
    }
    if files.is_empty() {
        return Err(refuse(
            "holds no sound files (MP3, M4A, WAV, FLAC, Ogg and the like); name a track or a folder of them",
        ));
    }
    files.sort();
    Ok(files)
}
