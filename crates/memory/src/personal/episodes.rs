//! Records of earlier turns. Each is recalled only by the agent that made it.

use std::collections::HashMap;

use clipwright_harness::{MemoryScope, SessionId, without_personal_data};
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::runtime::Handle;

use super::statements::pattern;
use super::{MOST_MATCHES, PersonalMemory};
use crate::Result;
use crate::store::{Change, Content, Entry, Kind};

/// The share of a request's keywords that an episode must have.
const LEAST_KEYWORD_SCORE: f32 = 0.3;
/// How many episodes are read, in turn, until enough of them are this agent's.
const BATCHES: [usize; 3] = [30, 500, 10_000];
/// The most session logs that one search reads, for episodes that name no author.
const MOST_LOGS_READ: usize = 30;

/// The agent that made an episode.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Author {
    /// The agent's name; `None` is the default agent.
    pub agent: Option<String>,
    pub had_model: bool,
}

/// An episode's `place` is this as JSON.
#[derive(Serialize, Deserialize)]
struct EpisodeLocation {
    turn: u32,
    #[serde(flatten)]
    author: Author,
}

impl PersonalMemory {
    pub(super) fn keep_episode(
        &self,
        owner: &str,
        text: String,
        had_model: bool,
        memory_scope: &MemoryScope,
    ) -> Result<Vec<i64>> {
        let place =
            json!(EpisodeLocation { turn: memory_scope.turn, author: Author { agent: self.agent.clone(), had_model } })
                .to_string();
        let episode = Content { source: memory_scope.session.to_string(), place, ..Content::new(Kind::Episode, text) };
        self.index.store.apply(owner, &Change { add: vec![episode], ..Change::default() })
    }

    /// This agent's episodes of other sessions that bear on the request.
    pub(super) fn recall_episodes(&self, owner: &str, about: &str, memory_scope: &MemoryScope) -> Result<Vec<Entry>> {
        let may_recall = |needs_model: bool| {
            let mut logged = HashMap::new();
            move |entry: &Entry| {
                // An entry's time is in whole seconds.
                entry.created.as_second() < memory_scope.episodes_before.as_second()
                    && entry.content.source != memory_scope.session.as_str()
                    && (self.author_of(entry, memory_scope, &mut logged))
                        .is_some_and(|author| author.agent == self.agent && (author.had_model || !needs_model))
            }
        };
        let alike = |most| {
            let hits = self.index.search_keywords(owner, &[Kind::Episode], about, most)?.into_iter();
            Ok(hits.filter(|hit| hit.score >= LEAST_KEYWORD_SCORE).map(|hit| hit.entry).collect())
        };
        // What was done without a model stays on this machine, unless the user points at it.
        let mut episodes = first_among(alike, may_recall(true), MOST_MATCHES)?;
        if pattern("last_time").is_match(about) {
            let latest = |most| self.index.store.list(owner, &[Kind::Episode], most);
            episodes.extend(first_among(latest, may_recall(false), 1)?);
        }
        // Earlier releases stored them as they were said.
        episodes.iter_mut().for_each(|entry| entry.content.text = without_personal_data(&entry.content.text));
        Ok(episodes)
    }

    /// Earlier releases stored no author, and then the session's log tells. `logged` has those read so far, by entry.
    fn author_of(
        &self,
        entry: &Entry,
        memory_scope: &MemoryScope,
        logged: &mut HashMap<i64, Option<Author>>,
    ) -> Option<Author> {
        if let Ok(EpisodeLocation { author, .. }) = serde_json::from_str(&entry.content.place) {
            return Some(author);
        }
        if logged.len() < MOST_LOGS_READ {
            logged.entry(entry.id).or_insert_with(|| self.logged_author(entry, memory_scope));
        }
        logged.get(&entry.id)?.clone()
    }

    /// The session may have changed its agent, so the config counts that it had when the episode was stored.
    fn logged_author(&self, entry: &Entry, memory_scope: &MemoryScope) -> Option<Author> {
        let session: SessionId = entry.content.source.parse().ok()?;
        let mut history = Handle::current().block_on(memory_scope.sessions.history(&session)).ok()?;
        history.events.retain(|event| event.seq == 0 || event.ts.as_second() <= entry.created.as_second());
        history.config().map(self.author_in)
    }
}

/// `read` gives up to so many entries, the best first.
fn first_among(
    read: impl Fn(usize) -> Result<Vec<Entry>>,
    mut is_wanted: impl FnMut(&Entry) -> bool,
    count: usize,
) -> Result<Vec<Entry>> {
    let mut wanted = Vec::new();
    for most in BATCHES {
        let entries = read(most)?;
        let is_all = entries.len() < most;
        wanted = entries.into_iter().filter(&mut is_wanted).take(count).collect();
        if is_all || wanted.len() == count {
            break;
        }
    }
    Ok(wanted)
}
