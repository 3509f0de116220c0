//! Keeps the caches within their size, and clears a session's traces from them.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use clipwright_harness::store::Store;
use clipwright_harness::{Error, Event, History, Hook, Payload, Result, SessionId};
use serde_json::Value;

use super::Catalogue;

/// The folders of the home that are caches. Each holds a file for each entry, and touches it when it is used.
pub(super) const RESPONSES: &str = "responses";
const ANALYSES: &str = "analyses";

/// Trims each cache when a turn ends, so that nothing goes that the turn still needs.
pub(super) struct CacheTrimmer {
    limit_bytes: u64,
    /// Each cache, and when an entry had last been added at its last trim.
    caches: Mutex<[(PathBuf, Option<SystemTime>); 2]>,
}

impl CacheTrimmer {
    pub(super) fn of(catalogue: &Catalogue) -> Self {
        let caches = Mutex::new(
            [catalogue.shared_home().join(RESPONSES), catalogue.home.join(ANALYSES)].map(|cache| (cache, None)),
        );
        Self { limit_bytes: catalogue.cache_limit_bytes, caches }
    }
}

impl Hook for CacheTrimmer {
    fn on_event(&self, _: &SessionId, event: &Event) {
        if !matches!(event.payload, Payload::SessionEnded(_)) {
            return;
        }
        for (folder, trimmed) in self.caches.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
            let changed = folder.metadata().and_then(|folder| folder.modified()).ok();
            if std::mem::replace(trimmed, changed) != changed {
                trim(folder, self.limit_bytes);
            }
        }
    }
}

impl Catalogue {
    /// Removes the sessions with their blobs, masks, files and episodes, the model responses that were cached for
    /// them, and the analyses of files that no other session uses. What they published stays, and so do their
    /// forks.
    pub async fn remove_sessions(&self, sessions: &[SessionId]) -> Result<()> {
        self.remove_from(&self.store(), sessions).await
    }

    pub(crate) async fn remove_from(&self, store: &Store, sessions: &[SessionId]) -> Result<()> {
        let mut histories = Vec::new();
        for session in BTreeSet::from_iter(sessions) {
            histories.push(store.history(session).await?);
        }
        let mut in_use = BTreeSet::new();
        for other in store.logs.list().await?.iter().filter(|other| !sessions.contains(other)) {
            match store.history(other).await {
                Err(Error::NoSuchSession(_)) => {}
                history => in_use.extend(digests_in(&history?)),
            }
        }
        for history in histories {
            let replies = history.events.iter().filter_map(|event| match &event.payload {
                Payload::ModelResponse { reply: Ok(reply), .. } => Some(&reply.said),
                _ => None,
            });
            // The log goes last, so that a removal which fails can be tried again.
            drop(store.logs.lock(&history.session).await?);
            let failure = |cache: &'static str| move |source| Error::Io { path: self.home.join(cache), source };
            clipwright_models::forget_replies(&self.shared_home().join(RESPONSES), replies)
                .map_err(failure(RESPONSES))?;
            #[cfg(feature = "video")]
            clipwright_media::forget_analyses(&self.home.join(ANALYSES), digests_in(&history).difference(&in_use))
                .map_err(failure(ANALYSES))?;
            #[cfg(feature = "memory")]
            self.forget_episodes(&history.session)?;
            store.remove(&history.session).await?;
        }
        Ok(())
    }
}

/// The least recently used entries go first. Hidden files are entries that are still being written.
fn trim(folder: &Path, limit_bytes: u64) {
    let describe = |entry: fs::DirEntry| {
        let file = entry.metadata().ok().filter(|_| !entry.file_name().as_encoded_bytes().starts_with(b"."))?;
        Some((file.modified().ok()?, file.len(), entry.path()))
    };
    let mut entries: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().filter_map(describe).collect();
    entries.sort();
    let mut kept = 0;
    for (_, bytes, path) in entries.into_iter().rev() {
        kept += bytes;
        if kept > limit_bytes {
            let _ = fs::remove_file(path);
        }
    }
}

/// The digests of the files that were given, and of any that an operation names, such as a track from a folder.
pub(crate) fn digests_in(history: &History) -> BTreeSet<String> {
    fn named_in(value: &Value) -> Vec<String> {
        let own = value["digest"].as_str().map(str::to_owned);
        let members =
            value.as_array().into_iter().flatten().chain(value.as_object().into_iter().flat_map(|map| map.values()));
        members.flat_map(named_in).chain(own).collect()
    }
    let in_event = |event: &Event| match &event.payload {
        Payload::UserMessage(request) => request.files.iter().filter_map(|file| file.digest.clone()).collect(),
        Payload::ToolResult { result, .. } => result.operations.iter().flat_map(named_in).collect(),
        _ => Vec::new(),
    };
    history.events.iter().flat_map(in_event).collect()
}
