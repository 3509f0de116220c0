//! What a user sends: words, and the files that tools may read.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::masking::Reader;
use crate::{Error, History, Masks, Payload, Recollection, Result, ToolCall};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Request {
    pub text: String,
    /// Who asks. Tools pass it on, and no model can change it.
    pub user: String,
    /// Whom `user` asks for, such as an application's customer. Each has a long-term memory of their own. Once a turn
    /// has named one, the session is theirs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_user: Option<String>,
    /// The request may be from any of the people whom `user` asks for. So it recalls no episode, and changes no
    /// preference or fact.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_anonymous: bool,
    /// All that tools may read, besides the session's own folder.
    pub files: Vec<Attachment>,
    /// The folder that relative paths start from.
    pub folder: PathBuf,
    /// Settings for the policy and the tools, such as where the output goes.
    pub options: Value,
    /// Record the calls that would change something, and do not run them.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// A call that the user wrote. It runs in place of the policy.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call: Option<ToolCall>,
    /// What the long-term memory adds for the policy. The log has it as the memory's answer.
    #[serde(skip)]
    pub recalled: Vec<Recollection>,
}

/// A file or folder that the user named.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Attachment {
    /// The absolute path, with links resolved.
    pub path: PathBuf,
    /// The hash of a file's content; a folder has none.
    pub digest: Option<String>,
}

impl Request {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

impl History {
    /// The end user of the next request, which names this one or none. A session stays with the first that it names, so
    /// that a follow-up reaches nobody else's memory. A history that has its real values needs no `masks`.
    pub fn end_user_for(&self, named: Option<String>, masks: Option<&Masks>) -> Result<Option<String>> {
        let first = self.events.iter().find_map(|event| match &event.payload {
            Payload::UserMessage(earlier) => earlier.end_user.clone(),
            _ => None,
        });
        let Some(mut own) = first else { return Ok(named) };
        if let Some(masks) = masks {
            own = masks.reveal(Reader::Model, own);
        }
        if named.is_some_and(|named| named != own) {
            return Err(Error::BadInput(format!(
                "session {} belongs to another `user`; start a new one",
                self.session
            )));
        }
        Ok(Some(own))
    }
}

impl Attachment {
    /// Reads the whole file.
    pub fn new(named: &Path) -> Result<Self> {
        let refuse = |why: &str| Error::BadInput(format!("{} {why}", named.display()));
        let unreadable = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => refuse("does not exist; check the name and the folder"),
            _ => refuse(&format!("cannot be read ({error}); check its permissions")),
        };
        let path = named.canonicalize().map_err(unreadable)?;
        if path.to_str().is_none() {
            return Err(refuse("has a name that is not UTF-8; rename it"));
        }
        let digest = match (path.is_file(), path.is_dir()) {
            (true, _) => Some(digest_of(&path).map_err(unreadable)?),
            (_, true) => None,
            _ => return Err(refuse("is not a regular file; save it to disk first")),
        };
        Ok(Self { path, digest })
    }

    pub(crate) fn check_unchanged(&self) -> Result<()> {
        if Self::new(&self.path)?.digest == self.digest {
            return Ok(());
        }
        let path = self.path.display();
        Err(Error::BadInput(format!("{path} has changed since the run began; restore it, or start a new run")))
    }
}

/// The BLAKE3 hash of a file. It is read again only if its size or modification time has changed.
pub fn digest_of(path: &Path) -> io::Result<String> {
    const REMEMBERED_FILES: usize = 10_000;
    type Stamp = (u64, SystemTime);
    static KNOWN: Mutex<BTreeMap<PathBuf, (Stamp, String)>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);

    let metadata = fs::metadata(path)?;
    let stamp = (metadata.len(), metadata.modified()?);
    if let Some((_, digest)) = known().get(path).filter(|(seen, _)| *seen == stamp) {
        return Ok(digest.clone());
    }
    let digest = blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_string();
    let mut known = known();
    if known.len() >= REMEMBERED_FILES {
        known.clear();
    }
    known.insert(path.to_owned(), (stamp, digest.clone()));
    Ok(digest)
}
