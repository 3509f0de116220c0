//! Search by meaning and keyword together.

use std::sync::Arc;

use serde::Serialize;

use crate::store::{Candidate, Entry, Kind, Query, digest};
use crate::words::keywords;
use crate::{Embedder, Error, Result, Store, Watch};

const LONGEST_QUERY_CHARACTERS: usize = 2_000;
/// What having every keyword adds to the cosine. The share is squared, since one shared word says little.
const KEYWORD_WEIGHT: f32 = 0.25;
/// The least number of candidates fetched by vector, and by keyword.
const CANDIDATES: usize = 30;
/// Vectors are saved in groups of so many, so little is lost to an interruption.
const EMBEDDED_AT_ONCE: usize = 64;

/// A store, and the model that fills in its vectors when a search needs them.
#[derive(Clone)]
pub struct Index {
    pub store: Arc<dyn Store>,
    pub embedder: Arc<dyn Embedder>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct SearchResults {
    /// The hits, best first.
    pub hits: Vec<Hit>,
    /// Why only keywords were compared.
    pub keywords_only: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub entry: Entry,
    pub score: f32,
}

impl Index {
    /// Searches by meaning and keyword. Without the embedding model it still finds keywords.
    pub fn search(
        &self,
        owners: &[&str],
        kinds: &[Kind],
        text: &str,
        most: usize,
        watch: &dyn Watch,
    ) -> Result<SearchResults> {
        if !text.contains(char::is_alphanumeric) || text.chars().count() > LONGEST_QUERY_CHARACTERS {
            return Err(Error::BadInput(format!(
                "a query needs words, of at most {LONGEST_QUERY_CHARACTERS} characters"
            )));
        }
        let mut has_entries = false;
        for owner in owners {
            has_entries |= !self.store.list(owner, kinds, 1)?.is_empty();
        }
        if !has_entries {
            return Ok(SearchResults::default());
        }
        let (vector, keywords_only) = match self.embed_with(text, owners, watch) {
            Err(Error::Unavailable(why)) => (None, Some(why)),
            embedded => (Some(embedded?), None),
        };
        let vector = vector.as_ref().map(|(space, vector)| (space.as_str(), vector.as_slice()));
        Ok(SearchResults { hits: self.rank(owners, kinds, text, vector, most)?, keywords_only })
    }

    /// Searches by keyword only, and never uses the embedding model.
    pub fn search_keywords(&self, owner: &str, kinds: &[Kind], text: &str, most: usize) -> Result<Vec<Hit>> {
        self.rank(&[owner], kinds, text, None, most)
    }

    /// Gives a vector to each entry that has none from this model.
    pub fn embed_missing(&self, owner: &str, watch: &dyn Watch) -> Result<()> {
        self.embed_with("text", &[owner], watch).map(drop)
    }

    /// The space and the vector of `text`, once all of the owners' entries are in that space.
    fn embed_with(&self, text: &str, owners: &[&str], watch: &dyn Watch) -> Result<(String, Vec<f32>)> {
        let vector = self.embedder.embed(&[text.to_owned()], watch)?.pop().unwrap_or_default();
        // A server may put another model behind the same name, and the size can give that away.
        let space = digest(format!("{} {}", self.embedder.name(), vector.len()).as_bytes())[..12].to_owned();
        for owner in owners {
            let missing = self.store.unembedded(owner, &space, usize::MAX)?;
            for (done, entries) in (0..).step_by(EMBEDDED_AT_ONCE).zip(missing.chunks(EMBEDDED_AT_ONCE)) {
                watch.report("Indexing", done as f64, missing.len() as f64);
                let texts: Vec<_> = entries.iter().map(|entry| entry.content.searched()).collect();
                let vectors = self.embedder.embed(&texts, watch)?;
                if vectors.iter().any(|other| other.len() != vector.len()) {
                    return Err(Error::Unavailable("the embedding model gave vectors of several sizes".to_owned()));
                }
                self.store
                    .set_vectors(&space, &entries.iter().map(|entry| entry.id).zip(vectors).collect::<Vec<_>>())?;
            }
        }
        Ok((space, vector))
    }

    /// Scores are added and not ranks, so a question in another language is not misled by one shared word.
    fn rank(
        &self,
        owners: &[&str],
        kinds: &[Kind],
        text: &str,
        vector: Option<(&str, &[f32])>,
        most: usize,
    ) -> Result<Vec<Hit>> {
        let keywords = Vec::from_iter(keywords(text));
        let query = Query { kinds, keywords: &keywords, vector, most: most.max(CANDIDATES) };
        let hit = |Candidate { entry, similarity, keyword_score }| Hit {
            entry,
            score: if vector.is_some() {
                similarity + KEYWORD_WEIGHT * keyword_score * keyword_score
            } else {
                keyword_score
            },
        };
        let mut hits = Vec::new();
        for owner in owners {
            hits.extend(self.store.candidates(owner, &query)?.into_iter().map(hit));
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.entry.id.cmp(&a.entry.id)));
        hits.truncate(most);
        Ok(hits)
    }
}
