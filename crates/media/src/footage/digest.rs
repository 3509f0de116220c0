//! Spares a follow-up the reading of a large file that has not been touched since it was hashed.

use std::path::Path;

use super::Digest;
use crate::probe::SLOW_TO_HASH_BYTES;
use crate::{Error, Input, Job, MediaEngine, Result, check_limits};

impl MediaEngine {
    /// Refuses what is past a limit before it is hashed.
    pub fn input(&self, path: &Path, digest: Digest, job: &Job) -> Result<Input> {
        let hash = || check_limits(path, job).and_then(|()| digest(path).map_err(Error::at(path)));
        let digest = match stamp(path, SLOW_TO_HASH_BYTES) {
            Some(stamp) => self.cache.get_or_compute("digest1", &stamp, hash)?,
            None => hash()?,
        };
        Ok(Input { path: path.to_owned(), digest })
    }
}

/// A stamp that differs after any change to the file: no program can set back the inode's change time.
/// `None` for a file that changed so lately that a coarse clock might not tell the next change from it.
#[cfg(unix)]
fn stamp(path: &Path, least_bytes: u64) -> Option<String> {
    use std::os::unix::fs::MetadataExt;

    const COARSEST_CLOCK_SECONDS: i64 = 2;
    let file = path.metadata().ok().filter(|file| file.len() >= least_bytes)?;
    let times = [file.ctime(), file.ctime_nsec(), file.mtime(), file.mtime_nsec()];
    (jiff::Timestamp::now().as_second() - file.ctime() > COARSEST_CLOCK_SECONDS)
        .then(|| format!("{path:?} {} {} {} {times:?}", file.dev(), file.ino(), file.len()))
}

#[cfg(not(unix))]
fn stamp(_: &Path, _: u64) -> Option<String> {
    None
}

#[cfg(unix)]
#[test]
fn a_change_shows_though_the_size_and_the_time_of_modification_are_as_before() {
    use std::io::Write;

    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(b"one").unwrap();
    let settled = || loop {
        match stamp(file.path(), 0) {
            Some(stamp) => break stamp,
            None => std::thread::sleep(std::time::Duration::from_millis(200)),
        }
    };
    let (before, modified) = (settled(), file.path().metadata().unwrap().modified().unwrap());
    assert_eq!(settled(), before);
    std::fs::write(&file, "two").and_then(|()| file.as_file().set_modified(modified)).unwrap();
    assert_ne!(settled(), before);
}
