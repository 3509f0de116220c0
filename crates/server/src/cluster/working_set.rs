//! Which files a session needs on the machine that works on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clipwright_harness::History;
use serde_json::Value;

use super::Files;
use crate::problem::Result;
use crate::users::Account;
use crate::{FileAccess, Host};

pub(crate) struct WorkingSet {
    /// Uploads and outputs that the session's turns were given.
    pub(super) given: BTreeSet<PathBuf>,
    /// The session's own folder, and the folder that its last turn publishes to.
    pub(super) written: Vec<PathBuf>,
    analyses: BTreeSet<String>,
}

impl WorkingSet {
    pub(crate) fn of(history: &History, account: &Account, host: &dyn Host) -> Self {
        let turns = history.turns();
        let given = turns.iter().flat_map(|turn| &turn.request.files).map(|file| file.path.clone());
        let given = BTreeSet::from_iter(given.filter(|path| path.starts_with(account.file_access.own())));
        let named =
            turns.last().map(|turn| file_folders_in(&turn.request.options, &account.file_access)).unwrap_or_default();
        let outputs = named.into_iter().filter(|file_folder| !given.iter().any(|path| path.starts_with(file_folder)));
        let written = outputs.chain([account.store.folder_path(&history.session)]).collect();
        Self { given, written, analyses: host.analysis_tags(history) }
    }

    pub(super) async fn restore(&self, files: &dyn Files) -> Result<()> {
        for path in self.given.iter().chain(&self.written) {
            files.restore(path, None).await?;
        }
        self.share_analyses(files).await;
        Ok(())
    }

    pub(super) fn note_in_use(&self, files: &dyn Files) {
        self.given.iter().chain(&self.written).for_each(|path| files.note_in_use(path));
    }

    /// Syncs the session's analyses. They can be made again, so a failure stops nothing.
    pub(super) async fn share_analyses(&self, files: &dyn Files) {
        for tag in &self.analyses {
            if let Err(error) = files.share_analyses(tag).await {
                tracing::warn!("analyses were not shared: {error}");
            }
        }
    }
}

impl crate::Service {
    /// Fetches a session's files, in order to show its media or copy it. Its folder may hold what an earlier session of
    /// its name left.
    pub(crate) async fn fetch_sources(&self, account: &Account, history: &History) -> Result<()> {
        let Some(files) = account.file_access.shared() else { return Ok(()) };
        for path in &WorkingSet::of(history, account, &*self.host).given {
            files.fetch(path).await?;
        }
        // A worker on this machine may have just written a file.
        let has_active_run = self.has_active_run(account, &history.session).await?;
        let began = history.events.first().filter(|_| has_active_run).map(|first| first.ts);
        Ok(files.restore(&account.store.folder_path(&history.session), began).await?)
    }
}

/// The user's file folders that any string in `value` points into.
pub(crate) fn file_folders_in(value: &Value, file_access: &FileAccess) -> BTreeSet<PathBuf> {
    match value {
        Value::String(text) => file_access.file_folder_of(Path::new(text)).into_iter().collect(),
        Value::Array(items) => items.iter().flat_map(|item| file_folders_in(item, file_access)).collect(),
        Value::Object(fields) => fields.values().flat_map(|field| file_folders_in(field, file_access)).collect(),
        _ => BTreeSet::new(),
    }
}
