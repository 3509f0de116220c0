//! Where sessions are kept: a log of records, and blobs named by hash.

pub mod contract;
mod disk;
mod folder;
mod record;
mod recorder;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;

use crate::{Error, History, Result, SessionId};
pub use disk::{create_private_folder, unless_missing};
pub use record::{Contents, Damage, Record};
pub(crate) use recorder::Recorder;

/// [`contract::check`] tests an implementation.
#[async_trait]
pub trait Logs: Send + Sync {
    /// Becomes the session's one writer until the result is dropped, or fails with [`Error::Busy`].
    async fn lock(&self, session: &SessionId) -> Result<Box<dyn LogWriter>>;
    async fn read(&self, session: &SessionId) -> Result<Option<Contents>>;
    /// The records from `seq` on, for a reader that has those before it.
    async fn read_from(&self, session: &SessionId, seq: u64) -> Result<Option<Contents>> {
        let mut contents = self.read(session).await?;
        contents.iter_mut().for_each(|contents| contents.records.retain(|record| record.seq >= seq));
        Ok(contents)
    }
    /// All that [`LogWriter::append_masks`] was given, which must never leave the store with the log.
    async fn read_masks(&self, session: &SessionId) -> Result<Vec<u8>>;
    /// The sessions, most recently written first.
    async fn list(&self) -> Result<Vec<SessionId>>;
    /// Removes the log and its masks.
    async fn remove(&self, session: &SessionId) -> Result<()>;
}

#[async_trait]
pub trait LogWriter: Send + Sync {
    /// Stores all of the records durably, or none. The first one's `seq` must be the next in the log.
    async fn append(&mut self, records: &[Record]) -> Result<()>;
    /// Stores durably the values behind the placeholders of records that are about to be appended.
    async fn append_masks(&mut self, lines: &[u8]) -> Result<()>;
}

#[async_trait]
pub trait Blobs: Send + Sync {
    async fn put(&self, session: &SessionId, hash: &str, bytes: &[u8]) -> Result<()>;
    async fn get(&self, session: &SessionId, hash: &str) -> Result<Vec<u8>>;
    async fn remove_all(&self, session: &SessionId) -> Result<()>;
}

#[derive(Clone)]
pub struct Store {
    pub logs: Arc<dyn Logs>,
    pub blobs: Arc<dyn Blobs>,
    /// Holds a folder for each session, in which its tools keep their files.
    pub folders: PathBuf,
}

impl Store {
    /// Keeps everything beneath `home`, readable by its owner alone.
    pub fn on_disk(home: &Path) -> Self {
        let disk = Arc::new(disk::Disk { home: home.to_owned() });
        Self { folders: disk.sessions(), logs: disk.clone(), blobs: disk }
    }

    pub async fn history(&self, session: &SessionId) -> Result<History> {
        let contents = self.logs.read(session).await?.ok_or_else(|| Error::NoSuchSession(session.clone()))?;
        Ok(contents.into_history(session.clone(), self.blobs.as_ref()).await)
    }

    /// The history with only the events from `seq` on.
    pub async fn history_from(&self, session: &SessionId, seq: u64) -> Result<History> {
        let contents = self.logs.read_from(session, seq).await?.ok_or_else(|| Error::NoSuchSession(session.clone()))?;
        Ok(contents.into_history(session.clone(), self.blobs.as_ref()).await)
    }

    /// Reads a log file that may lie anywhere.
    pub async fn history_in_file(&self, path: &Path) -> Result<History> {
        let contents = Contents::parse(&std::fs::read(path).map_err(Error::at(path))?);
        let not_a_log = || Error::BadInput(format!("{} is not a session log", path.display()));
        let session = contents.records.first().ok_or_else(not_a_log)?.session_id.clone();
        Ok(contents.into_history(session, self.blobs.as_ref()).await)
    }

    /// Whether this is the log of the session that has its name here.
    pub(crate) async fn holds(&self, history: &History) -> Result<bool> {
        let began = self.logs.read(&history.session).await?.and_then(|log| Some(log.records.first()?.ts));
        Ok(began.is_some() && began == history.events.first().map(|event| event.ts))
    }

    /// Removes the log, the blobs, the masks and the session's folder. What the session published stays.
    pub async fn remove(&self, session: &SessionId) -> Result<()> {
        self.logs.read(session).await?.ok_or_else(|| Error::NoSuchSession(session.clone()))?;
        let _lock = self.logs.lock(session).await?;
        self.logs.remove(session).await?;
        self.blobs.remove_all(session).await?;
        disk::remove_folder(&self.folders.join(session.as_str()))
    }
}

impl History {
    /// The log as one text that needs nothing else to be read or replayed. It is as masked as the events are.
    pub fn export(&self) -> Result<String> {
        self.check_whole()?;
        self.events
            .iter()
            .map(|event| Ok(serde_json::to_string(&Record::whole(&self.session, event)?)? + "\n"))
            .collect()
    }
}
