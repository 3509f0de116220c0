//! Answers a repeated request from disk. A cache that cannot be read or written only misses.
//!
//! An entry serves only the user whom it was made for, and holds the reply as the log does, with placeholders.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use async_trait::async_trait;
use clipwright_harness::between_placeholders;
use clipwright_harness::store::create_private_folder;
use clipwright_harness::{
    Delta, Finish, Model, ModelError, ModelInfo, ModelReply, ModelRequest, OnDelta, Said, TokenUsage,
};
use tempfile::NamedTempFile;

pub struct Cached {
    inner: Arc<dyn Model>,
    identity: String,
    folder: PathBuf,
}

impl Cached {
    /// `identity` is all that shapes a reply besides the request.
    pub fn new(inner: Arc<dyn Model>, identity: String, folder: &Path) -> Self {
        Self { inner, identity, folder: folder.into() }
    }

    fn path(&self, request: ModelRequest<'_>) -> PathBuf {
        let asked = serde_json::to_vec(&(&self.identity, request)).expect("a request has only strings for keys");
        self.folder.join(format!("{}.json", blake3::hash(&asked)))
    }

    fn store(&self, path: &Path, reply: &ModelReply) -> io::Result<()> {
        create_private_folder(&self.folder).map_err(io::Error::other)?;
        // A temporary file is its owner's alone, and gets its name only when whole.
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(&serde_json::to_vec(reply)?)?;
        file.persist(path)?;
        Ok(())
    }
}

#[async_trait]
impl Model for Cached {
    fn info(&self) -> ModelInfo {
        self.inner.info()
    }

    async fn complete(&self, request: ModelRequest<'_>, on_delta: OnDelta<'_>) -> Result<ModelReply, ModelError> {
        let path = self.path(request);
        if let Some(mut reply) = read(&path) {
            if let Some(requester) = request.requester {
                reply.said = requester.unmask(reply.said);
            }
            // When the cache is full, what was touched longest ago goes first.
            let _ = File::options().append(true).open(&path).and_then(|entry| entry.set_modified(SystemTime::now()));
            if !reply.said.text.is_empty() {
                on_delta(Delta::Text(&reply.said.text));
            }
            let usage = TokenUsage { cost: reply.usage.cost.map(|_| 0.0), ..TokenUsage::default() };
            return Ok(ModelReply { usage, ..reply });
        }
        let reply = self.inner.complete(request, on_delta).await?;
        let mask = |said: Said| match request.requester {
            Some(requester) => requester.mask(said),
            None => Some(said),
        };
        if is_worth_keeping(&reply)
            && let Some(said) = mask(reply.said.clone())
        {
            let _ = self.store(&path, &ModelReply { said, ..reply.clone() });
        }
        Ok(reply)
    }
}

/// Removes from the cache in `folder` every entry that says what one of these logged replies said. Where the log has a
/// placeholder, the entry may have anything, since one that was made outside a session is not masked.
pub fn forget_replies<'a>(folder: &Path, replies: impl IntoIterator<Item = &'a Said>) -> io::Result<()> {
    let unwanted: HashSet<_> = replies.into_iter().map(normalised).collect();
    if unwanted.is_empty() || !folder.exists() {
        return Ok(());
    }
    let masked: Vec<_> =
        unwanted.iter().map(|normalised| between_placeholders(normalised)).filter(|parts| parts.len() > 1).collect();
    let is_unwanted = |normalised: String| {
        let fits = |parts: &Vec<&str>| {
            parts.iter().try_fold(normalised.as_str(), |rest, part| Some(rest.split_once(part)?.1)).is_some()
        };
        unwanted.contains(&normalised) || masked.iter().any(fits)
    };
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if read(&path).is_some_and(|reply| is_unwanted(normalised(&reply.said))) {
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

fn read(path: &Path) -> Option<ModelReply> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// The reply's text without what a log may have changed: the ids of calls, and the spacing and quoting of JSON.
fn normalised(said: &Said) -> String {
    let calls = said.calls.iter().map(|call| format!("{}{}", call.tool, call.args));
    (said.text.clone() + &calls.collect::<String>()).replace(|letter: char| letter.is_whitespace() || letter == '"', "")
}

/// Asking again is the cure for a bad reply, and a cache must not take that away.
fn is_worth_keeping(ModelReply { said, finish, .. }: &ModelReply) -> bool {
    let is_empty = said.text.trim().is_empty() && said.calls.is_empty();
    *finish == Finish::Stop && !is_empty && said.calls.iter().all(|call| call.unusable.is_none())
}
