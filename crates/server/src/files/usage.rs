//! Which of a user's uploads and outputs their sessions use.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clipwright_harness::{History, Payload, SessionId};

use crate::cluster::{Kept, shelves_in};
use crate::problem::Result;
use crate::users::Account;

impl Account {
    /// The folders of the uploads that the session was given and the outputs that it made, in undone turns too.
    pub(crate) fn shelves_used_by(&self, history: &History) -> BTreeSet<PathBuf> {
        let mut shelves = BTreeSet::new();
        for event in &history.events {
            match &event.payload {
                Payload::UserMessage(request) => {
                    shelves.extend(request.files.iter().filter_map(|file| self.reach.shelf_of(&file.path)));
                    shelves.extend(shelves_in(&request.options, &self.reach));
                }
                Payload::ToolResult { result, .. } => {
                    shelves.extend(result.artifacts.iter().filter_map(|made| self.reach.shelf_of(&made.path)));
                }
                _ => {}
            }
        }
        shelves
    }

    /// Those of `shelves` that no session uses, but perhaps `except`.
    pub(crate) async fn unused_among(
        &self,
        mut shelves: BTreeSet<PathBuf>,
        except: Option<&SessionId>,
    ) -> Result<BTreeSet<PathBuf>> {
        for session in self.store.logs.list().await? {
            if !shelves.is_empty()
                && except != Some(&session)
                && let Some(history) = self.history_if_any(&session).await?
            {
                shelves = &shelves - &self.shelves_used_by(&history);
            }
        }
        Ok(shelves)
    }

    /// The session's uploads and outputs, the oldest first, each with whether another session uses it too.
    pub(crate) async fn files_of(&self, session: &SessionId) -> Result<Vec<(Kept, bool)>> {
        let used = self.shelves_used_by(&self.history(session).await?);
        let own = self.unused_among(used.clone(), Some(session)).await?;
        let describe = |file: Kept| {
            let shelf = self.reach.shelf_of(&file.path).filter(|shelf| used.contains(shelf))?;
            Some((file, !own.contains(&shelf)))
        };
        Ok(self.stored_files().await?.into_iter().rev().filter_map(describe).collect())
    }
}
