//! Finds a model's files in Hugging Face's cache, or fetches them from the hub.

mod download;
pub(crate) mod pins;

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use download::client;
use pins::Pin;

/// A model on the hub.
#[derive(Debug, Clone)]
pub struct Repository {
    /// `owner/name`.
    id: String,
    /// Where Hugging Face's own clients keep it. It is never written.
    snapshot: Option<PathBuf>,
    /// Where the files that we fetch go.
    downloads: PathBuf,
}

/// What this machine has of a model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stored {
    Absent,
    Whole(PathBuf),
    /// This file is cut short or spoiled. The model's next use replaces it.
    Damaged(PathBuf),
    /// Why a model that the user named cannot be used. Only the user can fix that.
    Unusable(String),
}

/// The caller's hold on slow work. `()` neither watches nor cancels.
pub trait Watch {
    fn is_cancelled(&self) -> bool {
        false
    }

    /// `stage` is a short phrase for a person. `done` and `total` share a unit.
    fn report(&self, _stage: &str, _done: f64, _total: f64) {}
}

impl Watch for () {}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The server is out of reach or said no.
    #[error("{0}")]
    Refused(String),
    /// Another try may get further.
    #[error("{0}")]
    Interrupted(String),
    /// The checksum differs, as that of a proxy's login page would.
    #[error("what came is not the model")]
    WrongFile,
    #[error("cannot use {}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
    #[error("cancelled")]
    Cancelled,
}

impl Repository {
    pub fn new(id: &str, downloads: PathBuf) -> Self {
        Self { id: id.to_owned(), snapshot: cached_snapshot(id), downloads }
    }

    /// The file, if it is on this machine. Our own download comes first, since it may replace a damaged one.
    pub fn local(&self, file: &str) -> Option<PathBuf> {
        let folders = [Some(&self.downloads), self.snapshot.as_ref()];
        folders.into_iter().flatten().map(|folder| folder.join(file)).find(|path| path.is_file())
    }

    /// Downloads the file unless it is on this machine, and checks it if `data/models.yaml` lists it. That table also
    /// names parts of large files, which are fetched alone. The caller holds the [`lock`].
    pub fn fetch(&self, file: &str, watch: &dyn Watch) -> Result<PathBuf, Error> {
        if let Some(path) = self.local(file) {
            return Ok(path);
        }
        let path = self.downloads.join(file);
        path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::at(&self.downloads))?;
        let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        let (revision, pin) = pins::of(&self.id, file);
        let (whole, part) = pin.and_then(Pin::part).map_or((file, None), |(whole, bytes)| (whole, Some(bytes)));
        // A file gets its name only once it has been checked.
        let unchecked = path.with_added_extension("unchecked");
        let is_right = || pin.is_none_or(|pin| pin.matches(&unchecked));
        let at_hand = self.local(whole).zip(part.clone());
        if !at_hand.is_some_and(|(whole, bytes)| copy_part(&whole, bytes, &unchecked).is_ok() && is_right()) {
            let _ = fs::remove_file(&unchecked);
            let url = format!("{}/{}/resolve/{revision}/{whole}", endpoint.trim_end_matches('/'), self.id);
            download::resume(&url, part, &unchecked, self.id.rsplit('/').next().unwrap_or_default(), watch)?;
            if !is_right() {
                let _ = fs::remove_file(&unchecked);
                return Err(Error::WrongFile);
            }
        }
        fs::rename(&unchecked, &path).map_err(Error::at(&path)).map(|()| path)
    }

    /// Calls `open`, which fetches the files and reads them. If it finds files from an earlier time damaged, it is called
    /// once more, and then fetches them all anew.
    pub fn open_or_replace<T, E>(
        &self,
        open: impl Fn(&Self) -> Result<T, E>,
        is_damage: impl Fn(&E) -> bool,
    ) -> Result<T, E> {
        let had_files = self.snapshot.is_some() || self.downloads.exists();
        // A proxy's login page would otherwise stay for good.
        let discard_damaged = |error: &E| {
            if is_damage(error) {
                self.remove_downloads();
            }
        };
        match open(self).inspect_err(discard_damaged) {
            Err(error) if had_files && is_damage(&error) => {
                open(&Self { snapshot: None, ..self.clone() }).inspect_err(discard_damaged)
            }
            opened => opened,
        }
    }

    pub fn remove_downloads(&self) {
        let _ = fs::remove_dir_all(&self.downloads);
    }
}

/// Where downloaded and converted models are kept, so that a new home downloads nothing.
pub fn models_folder() -> Option<PathBuf> {
    Some(dirs::cache_dir()?.join("clipwright").join("models"))
}

/// Waits while another process fetches the model called `name`.
pub fn lock(path: &Path, name: &str, watch: &dyn Watch) -> Result<File, Error> {
    let file = File::options().write(true).create(true).truncate(false).open(path).map_err(Error::at(path))?;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(Error::at(path)(error)),
            Err(TryLockError::WouldBlock) if watch.is_cancelled() => return Err(Error::Cancelled),
            Err(TryLockError::WouldBlock) => {
                watch.report(&format!("Waiting for another run to fetch {name}"), 0.0, 1.0)
            }
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

impl Error {
    fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

fn copy_part(whole: &Path, bytes: std::ops::Range<u64>, part: &Path) -> io::Result<u64> {
    let mut whole = File::open(whole)?;
    whole.seek(SeekFrom::Start(bytes.start))?;
    io::copy(&mut whole.take(bytes.end - bytes.start), &mut File::create(part)?)
}

/// Follows the rules of Hugging Face's own clients, which use `~/.cache` on every system.
fn cached_snapshot(id: &str) -> Option<PathBuf> {
    let folder = |name| variable(name).map(PathBuf::from);
    let caches = || folder("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = || folder("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    let hub = folder("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")))?;
    let repository = hub.join(format!("models--{}", id.replace('/', "--")));
    let commit = fs::read_to_string(repository.join("refs").join("main")).ok()?;
    Some(repository.join("snapshots").join(commit.trim()))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}
