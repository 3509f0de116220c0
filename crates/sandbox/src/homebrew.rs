//! Programs that Homebrew has installed.

use std::path::{Path, PathBuf};

/// Homebrew's prefixes for Apple silicon and for Intel. A program that is started from the Dock has no
/// `HOMEBREW_PREFIX`.
const USUAL_PREFIXES: &[&str] = if cfg!(target_os = "macos") { &["/opt/homebrew", "/usr/local"] } else { &[] };

/// Finds one of the programs that work on media. Homebrew's `ffmpeg-full` comes before `PATH`, because Homebrew does not
/// put it there, and does put there an FFmpeg that lacks libass and zimg.
pub fn find_program(name: &str) -> Option<PathBuf> {
    let named = std::env::var_os("HOMEBREW_PREFIX").map(PathBuf::from).filter(|prefix| prefix.is_absolute());
    let prefixes = named.into_iter().chain(USUAL_PREFIXES.iter().map(PathBuf::from));
    let mut in_kegs = prefixes.map(|prefix| prefix.join("opt/ffmpeg-full/bin").join(name));
    in_kegs.find_map(|program| which::which(program).ok()).or_else(|| which::which(name).ok())
}

/// The folder of all Homebrew's packages, if `program` is in it: each of its libraries is a package of its own.
pub(crate) fn cellar_of(program: &Path) -> Option<&Path> {
    // The layout is Cellar/PACKAGE/VERSION/bin/PROGRAM.
    program.ancestors().nth(4).filter(|folder| folder.ends_with("Cellar"))
}
