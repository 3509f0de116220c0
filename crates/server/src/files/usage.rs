//! Which of a user's uploads and outputs their sessions use. It goes by folder: one upload, or one turn's outputs.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clipwright_harness::{History, Payload, SessionId};
use serde_json::json;

use super::{FOLDER_ID_BYTES, OUTPUT, UPLOAD, is_file_folder};
use crate::cluster::FileRecord;
use crate::problem::{Problem, Result};
use crate::users::Account;

enum Unused {
    Folders(BTreeSet<PathBuf>),
    /// This session's log is damaged, and its lost lines may name any file.
    Unknown(SessionId),
}

impl Account {
    /// The folders that the session was given, named in a message or a call, or wrote outputs to, in undone turns too.
    pub(crate) fn folders_used_by(&self, history: &History) -> BTreeSet<PathBuf> {
        let mut folders = BTreeSet::new();
        for event in &history.events {
            let text = match &event.payload {
                Payload::UserMessage(request) => json!(request).to_string(),
                Payload::UserAnswered { text, .. } => text.clone(),
                Payload::ToolCall { call, .. } => call.args.to_string(),
                Payload::ToolResult { result, .. } => json!(result.artifacts).to_string(),
                _ => continue,
            };
            folders.extend(folder_names_in(&text).map(|name| self.file_access.own().join(name)));
        }
        folders
    }

    /// The `folders` that no session other than `except` uses, as far as is known.
    pub(crate) async fn unused_among(
        &self,
        folders: BTreeSet<PathBuf>,
        except: Option<&SessionId>,
    ) -> Result<BTreeSet<PathBuf>> {
        Ok(match self.find_unused(folders, except).await? {
            Unused::Folders(folders) => folders,
            Unused::Unknown(_) => BTreeSet::new(),
        })
    }

    /// The session's uploads and outputs, the oldest first, each with whether another session may use it too.
    pub(crate) async fn files_of(&self, session: &SessionId) -> Result<Vec<(FileRecord, bool)>> {
        let used = self.folders_used_by(&self.history(session).await?);
        let own = self.unused_among(used.clone(), Some(session)).await?;
        let describe = |file: FileRecord| {
            let folder = self.file_access.file_folder_of(&file.path).filter(|folder| used.contains(folder))?;
            Some((file, !own.contains(&folder)))
        };
        Ok(self.stored_files().await?.into_iter().rev().filter_map(describe).collect())
    }

    /// The files that no session uses, the latest first.
    pub(crate) async fn unused_files(&self) -> Result<Vec<FileRecord>> {
        let mut files = self.stored_files().await?;
        let folders = files.iter().filter_map(|file| self.file_access.file_folder_of(&file.path)).collect();
        match self.find_unused(folders, None).await? {
            Unused::Folders(unused) => {
                files.retain(|file| file.path.parent().is_some_and(|folder| unused.contains(folder)));
                Ok(files)
            }
            Unused::Unknown(session) => Err(Problem::conflict(format!(
                "the log of session {session} is damaged, so it may use any of your files; remove that session first"
            ))),
        }
    }

    /// Removes the files with these ids that no session uses, and gives them.
    pub(crate) async fn remove_unused(&self, ids: &[String]) -> Result<Vec<FileRecord>> {
        let named = BTreeSet::from_iter(ids.iter().map(|id| self.file_access.own().join(id)));
        let (mut files, others): (Vec<_>, Vec<_>) =
            self.stored_files().await?.into_iter().partition(|file| named.contains(&file.path));
        let folders = files.iter().filter_map(|file| self.file_access.file_folder_of(&file.path)).collect();
        let mut unused = self.unused_among(folders, None).await?;
        files.retain(|file| file.path.parent().is_some_and(|folder| unused.contains(folder)));
        for file in &files {
            self.remove_file(&file.path).await?;
        }
        // Subfolders are not listed, so they go with the last file beside them.
        for folder in others.iter().filter_map(|file| file.path.parent()) {
            unused.remove(folder);
        }
        for folder in unused {
            self.remove_folder(&folder).await?;
        }
        Ok(files)
    }

    async fn find_unused(&self, mut folders: BTreeSet<PathBuf>, except: Option<&SessionId>) -> Result<Unused> {
        let mut damaged = None;
        for session in self.store.logs.list().await? {
            if !folders.is_empty()
                && except != Some(&session)
                && let Some(history) = self.history_if_any(&session).await?
            {
                for used in self.folders_used_by(&history) {
                    folders.remove(&used);
                }
                if !history.damage.is_empty() {
                    damaged = Some(session);
                }
            }
        }
        Ok(damaged.filter(|_| !folders.is_empty()).map_or(Unused::Folders(folders), Unused::Unknown))
    }
}

/// A folder's name is random, so it is found wherever it stands: in a path, an id, a URL or a command line.
fn folder_names_in(text: &str) -> impl Iterator<Item = &str> {
    let starts = [UPLOAD, OUTPUT].into_iter().flat_map(|kind| text.match_indices(kind));
    let names = starts.filter_map(|(start, kind)| text.get(start..start + kind.len() + 1 + 2 * FOLDER_ID_BYTES));
    names.filter(|name| is_file_folder(name.as_ref()))
}
