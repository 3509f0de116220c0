//! Logs and blobs as files:
//!
//! ```text
//! logs/YYYY-MM-DD/<id>.session.jsonl
//! sessions/<id>/{lock, masks, blobs/<hash>, files/}
//! ```

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;

use super::{Blobs, Contents, LogWriter, Logs, Record};
use crate::{Error, Result, SessionId};

const LOG_SUFFIX: &str = ".session.jsonl";

pub(super) struct Disk {
    pub(super) home: PathBuf,
}

/// The log's writer. It is shared with the thread that writes, so that the lock outlasts a write whose caller has gone.
struct Writer(Arc<Mutex<LockedLog>>);

struct LockedLog {
    path: PathBuf,
    masks: PathBuf,
    /// Opened by the first append, so that a session which never starts leaves no log.
    open: Option<OpenLog>,
    _lock: File,
}

struct OpenLog {
    file: File,
    bytes: u64,
    next_seq: u64,
}

impl Disk {
    pub(super) fn sessions(&self) -> PathBuf {
        self.home.join("sessions")
    }

    fn blobs(&self, session: &SessionId) -> PathBuf {
        self.sessions().join(session.as_str()).join("blobs")
    }

    /// Beside the session's files, out of any tool's reach.
    fn masks(&self, session: &SessionId) -> PathBuf {
        self.sessions().join(session.as_str()).join("masks")
    }

    fn days(&self) -> Result<Vec<PathBuf>> {
        Ok(entries(&self.home.join("logs"))?.into_iter().filter(|day| day.is_dir()).collect())
    }

    fn log_of(&self, session: &SessionId) -> Result<Option<PathBuf>> {
        Ok(self.days()?.iter().map(|day| day.join(format!("{session}{LOG_SUFFIX}"))).find(|path| path.is_file()))
    }
}

#[async_trait]
impl Logs for Disk {
    async fn lock(&self, session: &SessionId) -> Result<Box<dyn LogWriter>> {
        let path = self.sessions().join(session.as_str()).join("lock");
        let lock = open_private(&path)?;
        lock.try_lock().map_err(|error| match error {
            TryLockError::WouldBlock => Error::Busy(session.clone()),
            TryLockError::Error(error) => Error::at(&path)(error),
        })?;
        let today = || self.home.join("logs").join(jiff::Zoned::now().date().to_string());
        let path = self.log_of(session)?.unwrap_or_else(|| today().join(format!("{session}{LOG_SUFFIX}")));
        Ok(Box::new(Writer(Arc::new(Mutex::new(LockedLog {
            path,
            masks: self.masks(session),
            open: None,
            _lock: lock,
        })))))
    }

    async fn read(&self, session: &SessionId) -> Result<Option<Contents>> {
        let read = |path: PathBuf| Ok(Contents::parse(&fs::read(&path).map_err(Error::at(&path))?));
        self.log_of(session)?.map(read).transpose()
    }

    async fn read_masks(&self, session: &SessionId) -> Result<Vec<u8>> {
        let path = self.masks(session);
        unless_missing(fs::read(&path)).map_err(Error::at(&path))
    }

    async fn list(&self) -> Result<Vec<SessionId>> {
        let mut found = Vec::new();
        for day in self.days()? {
            found.extend(entries(&day)?.iter().filter_map(|path| {
                let session: SessionId = path.file_name()?.to_str()?.strip_suffix(LOG_SUFFIX)?.parse().ok()?;
                Some((path.metadata().ok()?.modified().ok()?, session))
            }));
        }
        found.sort();
        Ok(found.into_iter().rev().map(|(_, session)| session).collect())
    }

    async fn remove(&self, session: &SessionId) -> Result<()> {
        let mut paths = self.log_of(session)?.into_iter().chain([self.masks(session)]);
        paths.try_for_each(|path| unless_missing(fs::remove_file(&path)).map_err(Error::at(&path)))
    }
}

#[async_trait]
impl LogWriter for Writer {
    /// Writes on a blocking thread, so that waiting for the disk holds up no other session.
    async fn append(&mut self, records: &[Record]) -> Result<()> {
        let (log, records) = (Arc::clone(&self.0), records.to_vec());
        let write = move || log.lock().unwrap_or_else(PoisonError::into_inner).append(&records);
        let written = tokio::task::spawn_blocking(write).await;
        written.map_err(|stopped| Error::at(Path::new("the log"))(io::Error::other(stopped)))?
    }

    async fn append_masks(&mut self, lines: &[u8]) -> Result<()> {
        let path = self.0.lock().unwrap_or_else(PoisonError::into_inner).masks.clone();
        let mut file = open_private(&path)?;
        let written = file.seek(SeekFrom::End(0)).and_then(|_| file.write_all(lines));
        written.and_then(|()| file.sync_data()).map_err(Error::at(&path))
    }
}

impl LockedLog {
    fn append(&mut self, records: &[Record]) -> Result<()> {
        let log = match &mut self.open {
            Some(log) => log,
            closed => closed.insert(OpenLog::new(open_private(&self.path)?).map_err(Error::at(&self.path))?),
        };
        log.append(records).map_err(Error::at(&self.path))
    }
}

impl OpenLog {
    /// Repairs the end of the file: a torn line goes, and a whole one gets its line break.
    fn new(mut file: File) -> io::Result<Self> {
        let mut text = Vec::new();
        file.read_to_end(&mut text)?;
        let next_seq = Contents::parse(&text).records.last().map_or(0, |record| record.seq + 1);
        let whole_lines = text.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
        if serde_json::from_slice::<Record>(&text[whole_lines..]).is_ok() {
            file.write_all(b"\n")?;
        } else {
            file.set_len(whole_lines as u64)?;
        }
        Ok(Self { bytes: file.metadata()?.len(), file, next_seq })
    }

    fn append(&mut self, records: &[Record]) -> io::Result<()> {
        let mut lines = Vec::new();
        for (expected, record) in (self.next_seq..).zip(records) {
            if record.seq != expected {
                return Err(io::Error::other(format!("the log expects event {expected}, not {}", record.seq)));
            }
            serde_json::to_writer(&mut lines, record)?;
            lines.push(b'\n');
        }
        self.file.seek(SeekFrom::Start(self.bytes))?;
        if let Err(error) = self.file.write_all(&lines).and_then(|()| self.file.sync_data()) {
            let _ = self.file.set_len(self.bytes);
            return Err(error);
        }
        self.bytes += lines.len() as u64;
        self.next_seq += records.len() as u64;
        Ok(())
    }
}

#[async_trait]
impl Blobs for Disk {
    async fn put(&self, session: &SessionId, hash: &str, bytes: &[u8]) -> Result<()> {
        let folder = self.blobs(session);
        create_private_folder(&folder)?;
        let write = || {
            let mut file = tempfile::NamedTempFile::new_in(&folder)?;
            file.write_all(bytes)?;
            file.persist(folder.join(hash))?.sync_data()
        };
        write().map_err(Error::at(&folder))
    }

    async fn get(&self, session: &SessionId, hash: &str) -> Result<Vec<u8>> {
        let path = self.blobs(session).join(hash);
        fs::read(&path).map_err(Error::at(&path))
    }

    async fn remove_all(&self, session: &SessionId) -> Result<()> {
        remove_folder(&self.blobs(session))
    }
}

/// Creates the folder and its missing parents, accessible only to their owner.
pub fn create_private_folder(folder: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(Error::at(folder))
}

pub(super) fn remove_folder(folder: &Path) -> Result<()> {
    unless_missing(fs::remove_dir_all(folder)).map_err(Error::at(folder))
}

/// Turns a not-found error into the default value.
pub fn unless_missing<T: Default>(done: io::Result<T>) -> io::Result<T> {
    match done {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(T::default()),
        done => done,
    }
}

/// Creates the file and its folder if they are missing.
fn open_private(path: &Path) -> Result<File> {
    path.parent().map(create_private_folder).transpose()?;
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path).map_err(Error::at(path))
}

/// A folder that does not exist yet is empty.
pub(super) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| entry.map(|entry| entry.path())).collect());
    unless_missing(listed).map_err(Error::at(folder))
}
