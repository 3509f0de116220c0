//! A user's preferences, facts, wordings and episodes.

mod continuation;
mod episodes;
mod revision;
mod statements;
mod target;
mod turn;

use std::collections::BTreeMap;
use std::sync::Arc;

use clipwright_harness::{MemoryScope, Request};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::episodes::Author;
use self::revision::{MOST_PREFERENCES, MemoryRecord, ReplyLanguage, Revision};
use self::statements::{RequestContext, Statement, divide, gist, statement};
use self::target::ForgetTarget;
use crate::store::{Change, Content, Entry, Kind};
use crate::words::abridged;
use crate::{Error, Index, Result};

/// How many of the latest facts are recalled whatever the request. Older ones must share words with it.
const LATEST_FACTS: usize = 20;
/// A further one takes the place of the oldest.
const MOST_WORDINGS: usize = 50;
const MOST_MATCHES: usize = 3;
const MOST_FILES_NAMED: usize = 5;

/// The harness's long-term memory. A turn never uses the embedding model.
#[derive(Clone)]
pub struct PersonalMemory {
    pub index: Index,
    pub domain: Arc<dyn Domain>,
    /// Whose episodes are kept and recalled. `None` is the default agent.
    pub agent: Option<String>,
    /// Reads the config in a session's log, for an episode that does not name its author.
    pub author_in: fn(&Value) -> Author,
}

/// An agent's rules, which read a preference without a model.
pub trait Domain: Send + Sync {
    fn meaning(&self, phrase: &str) -> Meaning;

    /// Whether the phrase alone is something to do with files. "No music" is not.
    fn asks_for_work(&self, phrase: &str) -> bool;

    fn has_rules(&self) -> bool {
        true
    }

    /// The wordings that the user has explained in a turn with this brief, as texts of [`Kind::Wording`].
    fn wordings_in(&self, _brief: &Value) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Meaning {
    /// A way of doing things: a value for each topic that it speaks of.
    Lasting(BTreeMap<String, Value>),
    /// Work to be done once.
    Job,
    Unknown,
}

/// The rules for an agent whose model reads everything.
#[derive(Debug, Clone, Copy)]
pub struct NoDomain;

#[derive(Debug, Serialize)]
pub struct MemoryChanges {
    pub added: Vec<Entry>,
    pub removed: Vec<Entry>,
    /// What to tell the user.
    pub notices: Vec<String>,
}

/// What a turn asks through the gate. Asking twice does no more than asking once.
#[derive(Serialize, Deserialize)]
#[serde(tag = "to", rename_all = "snake_case")]
enum MemoryRequest {
    Recall {
        about: Option<String>,
        with_episodes: bool,
    },
    Revise {
        remove: Vec<i64>,
        add: Vec<MemoryRecord>,
    },
    Wording {
        text: String,
    },
    Episode {
        request: String,
        files: Vec<String>,
        reply: String,
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        had_model: bool,
    },
}

impl PersonalMemory {
    /// The name under which a user's entries are stored, or those of one of the user's end users.
    pub fn owner(user: &str, end_user: Option<&str>) -> String {
        end_user.map_or_else(|| user.to_owned(), |end_user| json!([user, end_user]).to_string())
    }

    /// Stores a statement. Without a kind it is a preference if it reads as one, and otherwise a fact.
    pub fn add(&self, user: &str, text: &str, kind: Option<Kind>) -> Result<MemoryChanges> {
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        if !text.contains(char::is_alphanumeric) {
            return Err(Error::BadInput("there is nothing to remember; say it in words".to_owned()));
        }
        let is_preference = || {
            matches!(statement(&text, false, RequestContext::default(), &*self.domain), Some(Statement::Preference(_)))
                || matches!(self.domain.meaning(&gist(&text)), Meaning::Lasting(_))
        };
        let is_preference = kind.map_or_else(is_preference, |kind| kind == Kind::Preference);
        self.revise(user, &text, if is_preference { Statement::Preference } else { Statement::Fact })
    }

    /// Forgets the preferences and facts that these words describe.
    pub fn forget(&self, user: &str, words: &str) -> Result<MemoryChanges> {
        // Outside a conversation, "that" points to nothing.
        let is_named = !matches!(ForgetTarget::of(words), ForgetTarget::Latest(_));
        let revised = is_named.then(|| self.revise(user, words, Statement::Forget));
        let none = || Error::BadInput(format!("no preference or fact fits “{words}”; see `clipwright memory list`"));
        revised.transpose()?.filter(|revised| !revised.removed.is_empty()).ok_or_else(none)
    }

    /// What a first turn's policy would be given, if anything, and what its reply would add. It changes nothing.
    pub fn preview(&self, request: Request) -> (Option<Request>, Vec<String>) {
        let has_files = !request.files.is_empty();
        let context = RequestContext { has_work: has_files, has_just_remembered: false };
        let ((statements, rest), voice) =
            (divide(&request.text, context, &*self.domain), ReplyLanguage::of(&request.text));
        let recalled = self.recall(&Self::owner(&request.user, request.end_user.as_deref()), Some(&request.text), None);
        let fault = recalled.as_ref().err().map(|why| voice.say("unread", &why.to_string()));
        let revision = Revision::new(recalled.unwrap_or_default(), &statements, voice, &*self.domain);
        let (recalled, mut notices) = (revision.recollections(), revision.notices);
        notices.splice(..0, (!statements.is_empty()).then(|| voice.say("dry_run", "")));
        let request = self.work_left(&statements, rest, has_files).map(|text| Request { text, recalled, ..request });
        (request, fault.map_or(notices, |fault| vec![fault]))
    }

    /// A preference that comes with files and nothing else is also what to do with them.
    fn work_left(&self, statements: &[Statement], rest: String, has_files: bool) -> Option<String> {
        if statements.is_empty() || rest.contains(char::is_alphanumeric) {
            return Some(rest);
        }
        let phrase = |statement: &Statement| match statement {
            Statement::Preference(text) => Some(gist(text)).filter(|gist| self.domain.asks_for_work(gist)),
            Statement::Fact(_) | Statement::Forget(_) | Statement::Unclear(_) => None,
        };
        Some(statements.iter().filter_map(phrase).collect::<Vec<_>>().join(", "))
            .filter(|it| has_files && !it.is_empty())
    }

    fn revise(&self, user: &str, text: &str, statement: fn(String) -> Statement) -> Result<MemoryChanges> {
        let list = || self.index.store.list(user, &[Kind::Preference, Kind::Fact, Kind::Wording], usize::MAX);
        let mut before = list()?;
        let current = before.iter().rev().map(MemoryRecord::from).collect();
        let revision = Revision::new(current, &[statement(text.to_owned())], ReplyLanguage::of(text), &*self.domain);
        if revision.has_refused {
            return Err(Error::BadInput(revision.notices.join(" ")));
        }
        let ids = self.save(user, revision.removed.clone(), revision.added())?;
        before.retain(|entry| revision.removed.contains(&entry.id));
        let added = list()?.into_iter().filter(|entry| ids.contains(&entry.id)).collect();
        Ok(MemoryChanges { added, removed: before, notices: revision.notices })
    }

    fn save(&self, user: &str, remove: Vec<i64>, add: Vec<MemoryRecord>) -> Result<Vec<i64>> {
        let add = add.into_iter().map(|entry| Content::new(entry.kind, entry.text)).collect();
        self.index.store.apply(user, &Change { remove, add, whole_source: None })
    }

    fn answer(&self, ask: MemoryRequest, memory_scope: &MemoryScope) -> Result<Value> {
        let owner = &Self::owner(&memory_scope.user, memory_scope.end_user.as_deref());
        Ok(match ask {
            MemoryRequest::Recall { about, with_episodes } => {
                let episodes_for =
                    Some(memory_scope).filter(|_| with_episodes && memory_scope.episodes_before > Timestamp::MIN);
                json!(self.recall(owner, about.as_deref(), episodes_for)?)
            }
            MemoryRequest::Revise { remove, add } => json!(self.save(owner, remove, add)?),
            MemoryRequest::Wording { text } => {
                let said = |text: &str| text.split('→').next().map(str::to_lowercase);
                let known = self.index.store.list(owner, &[Kind::Wording], usize::MAX)?;
                let (same, others): (Vec<_>, Vec<_>) =
                    known.iter().partition(|it| said(&it.content.text) == said(&text));
                let remove = same.into_iter().chain(others.into_iter().skip(MOST_WORDINGS - 1)).map(|it| it.id);
                json!(self.save(owner, remove.collect(), vec![MemoryRecord { id: None, kind: Kind::Wording, text }])?)
            }
            MemoryRequest::Episode { request, files, reply, had_model } => {
                let files = if files.is_empty() { String::new() } else { format!(" ({})", files.join(", ")) };
                let text = format!("{}{files} → {}", abridged(&request, 300), abridged(&reply, 500));
                json!(self.keep_episode(owner, text, had_model, memory_scope)?)
            }
        })
    }

    /// The memories to recall, oldest first.
    fn recall(&self, user: &str, about: Option<&str>, episodes_for: Option<&MemoryScope>) -> Result<Vec<MemoryRecord>> {
        let store = &self.index.store;
        let mut entries = store.list(user, &[Kind::Preference], 2 * MOST_PREFERENCES)?;
        entries.extend(store.list(user, &[Kind::Wording], MOST_WORDINGS)?);
        if let Some(about) = about {
            let is_wiped =
                |said: &Statement| matches!(said, Statement::Forget(what) if ForgetTarget::of(what).is_everything());
            let wipes_facts = divide(about, RequestContext::default(), &*self.domain).0.iter().any(is_wiped);
            entries.extend(store.list(user, &[Kind::Fact], if wipes_facts { usize::MAX } else { LATEST_FACTS })?);
            let facts = self.index.search_keywords(user, &[Kind::Fact], about, MOST_MATCHES)?;
            entries.extend(facts.into_iter().map(|hit| hit.entry));
        }
        if let Some((about, memory_scope)) = about.zip(episodes_for) {
            entries.extend(self.recall_episodes(user, about, memory_scope)?);
        }
        entries.sort_by_key(|entry| entry.id);
        entries.dedup();
        Ok(entries.iter().map(MemoryRecord::from).collect())
    }
}

impl From<&Entry> for MemoryRecord {
    fn from(Entry { id, created, content }: &Entry) -> Self {
        let day = if content.kind == Kind::Episode { created.strftime("%F: ").to_string() } else { String::new() };
        Self { id: Some(*id), kind: content.kind, text: day + &content.text }
    }
}

impl Domain for NoDomain {
    fn meaning(&self, _: &str) -> Meaning {
        Meaning::Unknown
    }

    fn asks_for_work(&self, _: &str) -> bool {
        false
    }

    fn has_rules(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests;
