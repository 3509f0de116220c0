//! Documents, kept as passages that can be found and cited.

mod files;
mod passages;
mod tool;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

pub use self::tool::{Citation, Citations, RagQuery};
use crate::store::{Change, Content, Kind, Source, digest};
use crate::{Error, Index, Result, Watch};

/// The owner of what earlier releases added, which names no agent and so is for all. A built-in document is its own owner.
const FOR_ALL_AGENTS: &str = "added";

#[derive(Clone)]
pub struct Knowledge {
    pub index: Index,
    /// The editions of a manual, of which the one in the question's language is searched besides what was added.
    pub built_in: &'static [BuiltIn],
    /// Whose documents are added and searched. `None` is the default agent.
    pub agent: Option<String>,
}

/// A Markdown document that is a part of the program.
#[derive(Debug, Clone, Copy)]
pub struct BuiltIn {
    pub name: &'static str,
    pub is_chinese: bool,
    pub text: &'static str,
}

/// Gives each cue of a subtitle file as its start in seconds and its words.
pub type ReadTranscript = fn(&str) -> Result<Vec<(f64, String)>, String>;

#[derive(Debug, Default, Serialize)]
pub struct IndexingReport {
    /// Files that were new or had changed.
    pub indexed: Vec<String>,
    pub unchanged: usize,
    /// Files that are no longer in their folder.
    pub dropped: Vec<String>,
    /// Why a file of a folder was left out.
    pub skipped: Vec<String>,
    /// Why there are no vectors yet. The next search fills them in.
    pub keywords_only: Option<String>,
}

impl Knowledge {
    /// Indexes what has changed in these files and folders. If a file that is named cannot be read, nothing is added.
    pub fn add(&self, paths: &[PathBuf], read_transcript: ReadTranscript, watch: &dyn Watch) -> Result<IndexingReport> {
        let owner = &self.owner();
        let known: BTreeMap<_, _> =
            self.index.store.sources(owner)?.into_iter().map(|it| (it.name, it.stamp)).collect();
        let mut added = IndexingReport::default();
        let (named, found) = files::gather(paths, &mut added.skipped)?;
        for file in named.iter().filter(|path| path.is_file()) {
            files::read(file).and_then(|text| files::passages(file, &text, read_transcript))?;
        }
        for (done, file) in found.iter().enumerate() {
            if watch.is_cancelled() {
                return Err(Error::Cancelled);
            }
            watch.report("Reading", done as f64, found.len() as f64);
            let name = file.display().to_string();
            let changed = files::read(file).and_then(|text| match digest(text.as_bytes()) {
                stamp if known.get(&name) == Some(&stamp) => Ok(None),
                stamp => Ok(Some((stamp, files::passages(file, &text, read_transcript)?))),
            });
            match changed {
                Ok(None) => added.unchanged += 1,
                Ok(Some((stamp, passages))) => {
                    self.save(owner, &name, stamp, passages)?;
                    self.drop_from(FOR_ALL_AGENTS, &name)?;
                    added.indexed.push(name);
                }
                // What it said before would be cited at lines that no longer say it.
                Err(why) => {
                    self.drop_source(&name)?;
                    added.skipped.push(why.to_string());
                }
            }
        }
        let has_gone = |file: &Path| named.iter().any(|folder| file.starts_with(folder)) && !file.exists();
        for name in self.sources()?.into_iter().map(|source| source.name).filter(|name| has_gone(Path::new(name))) {
            self.drop_source(&name)?;
            added.dropped.push(name);
        }
        if added.indexed.len() + added.unchanged + added.dropped.len() == 0 {
            return Err(Error::BadInput(added.skipped.first().cloned().unwrap_or_else(files::nothing_to_index)));
        }
        match self.index.embed_missing(owner, watch) {
            Err(Error::Unavailable(why)) => added.keywords_only = Some(why),
            embedded => embedded?,
        }
        Ok(added)
    }

    pub fn list(&self) -> Result<Vec<Source>> {
        let describe = |BuiltIn { name, text, .. }: &BuiltIn| Source {
            name: (*name).to_owned(),
            stamp: digest(text.as_bytes()),
            passages: passages::of_markdown(text).len(),
        };
        Ok(self.built_in.iter().map(describe).chain(self.sources()?).collect())
    }

    /// Drops the file, or all in the folder, whether or not it still exists. `path` is absolute.
    pub fn remove(&self, path: &Path) -> Result<Vec<String>> {
        let real = files::resolved(path);
        let names = self.sources()?.into_iter().map(|source| source.name);
        let names: Vec<_> = names.filter(|name| Path::new(name).starts_with(&real)).collect();
        if names.is_empty() {
            return Err(Error::BadInput(format!("{} was not added; see `clipwright knowledge list`", path.display())));
        }
        names.iter().try_for_each(|name| self.drop_source(name)).map(|()| names)
    }

    pub fn search(&self, query: &str, most: usize, watch: &dyn Watch) -> Result<Citations> {
        let own = self.owner();
        let mut owners = vec![own.as_str(), FOR_ALL_AGENTS];
        let edition =
            self.built_in.iter().min_by_key(|edition| edition.is_chinese != query.contains(clipwright_harness::is_han));
        if let Some(BuiltIn { name, text, .. }) = edition {
            let stamp = digest(text.as_bytes());
            if !self.index.store.sources(name)?.iter().any(|source| source.stamp == stamp) {
                self.save(name, name, stamp, passages::of_markdown(text))?;
            }
            owners.push(name);
        }
        Ok(self.index.search(&owners, &[Kind::Passage], query, most, watch)?.into())
    }

    fn owner(&self) -> String {
        serde_json::json!([FOR_ALL_AGENTS, self.agent]).to_string()
    }

    /// What this agent can search, besides the manual.
    fn sources(&self) -> Result<Vec<Source>> {
        let mut sources = self.index.store.sources(&self.owner())?;
        sources.extend(self.index.store.sources(FOR_ALL_AGENTS)?);
        sources.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(sources)
    }

    /// Drops a source for this agent. What was added for another agent stays.
    fn drop_source(&self, name: &str) -> Result<()> {
        self.drop_from(&self.owner(), name)?;
        self.drop_from(FOR_ALL_AGENTS, name)
    }

    fn drop_from(&self, owner: &str, name: &str) -> Result<()> {
        self.save(owner, name, String::new(), Vec::new())
    }

    fn save(&self, owner: &str, name: &str, stamp: String, passages: Vec<Content>) -> Result<()> {
        let add = passages.into_iter().map(|passage| Content { source: name.to_owned(), ..passage }).collect();
        let change = Change { add, whole_source: Some((name.to_owned(), stamp)), ..Change::default() };
        self.index.store.apply(owner, &change).map(drop)
    }
}
