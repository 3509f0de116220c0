//! Where entries are kept.

pub mod contract;
mod export;
mod search;
mod sqlite;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::export::ExportedEntry;
pub use self::sqlite::Sqlite;
use crate::Result;

/// Texts with their keywords and vectors. Each has an owner, and no owner sees another's. The methods block.
/// [`contract::check`] tests an implementation.
pub trait Store: Send + Sync {
    /// Makes the whole change or none of it, and returns the ids of `change.add`. An id is never used again, and what
    /// is removed is overwritten.
    fn apply(&self, owner: &str, change: &Change) -> Result<Vec<i64>>;

    /// The owner's entries of these kinds, newest first.
    fn list(&self, owner: &str, kinds: &[Kind], most: usize) -> Result<Vec<Entry>>;

    /// The owner's sources, in the order of their names.
    fn sources(&self, owner: &str) -> Result<Vec<Source>>;

    /// Removes what came from this source, whoever owns it.
    fn remove_source(&self, name: &str) -> Result<()>;

    /// Entries that have no vector in this space, which stands for a model.
    fn unembedded(&self, owner: &str, space: &str, most: usize) -> Result<Vec<Entry>>;

    /// An entry has one vector, of length 1. Those of entries that have gone are ignored.
    fn set_vectors(&self, space: &str, vectors: &[(i64, Vec<f32>)]) -> Result<()>;

    /// The `most` nearest to the vector and the `most` that fit the keywords best, each once and in no order.
    fn candidates(&self, owner: &str, query: &Query<'_>) -> Result<Vec<Candidate>>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Preference,
    Fact,
    Episode,
    /// A wording of the user's, an arrow, and what they have said that it means.
    Wording,
    /// A part of a document.
    Passage,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: i64,
    pub created: Timestamp,
    #[serde(flatten)]
    pub content: Content,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Content {
    pub kind: Kind,
    pub text: String,
    /// A file or a session.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub source: String,
    /// The passage's heading, which is searched together with the text.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub heading: String,
    /// Where in the source it stands: a line or a time. An episode has its turn and its agent here, as JSON.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub place: String,
}

/// Removals are made first.
#[derive(Debug, Clone, Default)]
pub struct Change {
    pub remove: Vec<i64>,
    /// The contents to add. One with the [`Content::key`] of an entry takes its place, and keeps its id and vector if
    /// the text is the same.
    pub add: Vec<Content>,
    /// The name and the stamp of a source of which `add` is now the whole.
    pub whole_source: Option<(String, String)>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Source {
    pub name: String,
    /// Changes when the source does.
    #[serde(skip)]
    pub stamp: String,
    pub passages: usize,
}

#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    pub kinds: &'a [Kind],
    pub keywords: &'a [String],
    /// A space and a vector in it.
    pub vector: Option<(&'a str, &'a [f32])>,
    pub most: usize,
}

#[derive(Debug, Clone)]
pub struct Candidate {
    pub entry: Entry,
    /// The cosine, or 0 without a vector.
    pub similarity: f32,
    /// The share of the keywords that the entry has, from 0 to 1, the rare ones counting for more.
    pub keyword_score: f32,
}

impl Kind {
    pub const PERSONAL: [Self; 4] = [Self::Preference, Self::Fact, Self::Episode, Self::Wording];

    pub fn name(self) -> &'static str {
        match self {
            Self::Preference => "preference",
            Self::Fact => "fact",
            Self::Episode => "episode",
            Self::Wording => "wording",
            Self::Passage => "passage",
        }
    }
}

impl Content {
    pub fn new(kind: Kind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into(), source: String::new(), heading: String::new(), place: String::new() }
    }

    /// A turn has one episode. Anything else is known by what it says, so a passage that only moves stays the same.
    pub fn key(&self) -> String {
        let own = if self.kind == Kind::Episode { &self.place } else { &self.text };
        digest([self.kind.name(), &self.source, &self.heading, own].join("\0").as_bytes())
    }

    /// What is embedded.
    pub fn searched(&self) -> String {
        format!("{}\n{}", self.heading, self.text).trim_start().to_owned()
    }

    /// What keywords are looked for in: words with spaces between them, in Chinese too.
    pub fn words(&self) -> String {
        crate::words::words(&self.searched()).join(" ")
    }
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..24].to_owned()
}
