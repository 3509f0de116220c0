//! `memory` and `knowledge`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use clipwright::memory::store::{Change, Entry, Kind};
use clipwright::memory::{Error, IndexingReport, MemoryChanges, PersonalMemory, Result, Watch};
use clipwright::video::read_transcript;
use clipwright::{Config, memory_failure};
use serde::Serialize;
use serde_json::json;

use super::cluster_args::DatabaseUrl;
use super::progress::Progress;
use super::{App, Exit, local_user, note, say};

#[derive(Debug, Args)]
pub struct Memory {
    #[command(subcommand)]
    command: MemoryCommand,
    /// The `user` of API requests, for the memory of that end user in place of your own.
    #[arg(long, global = true, value_name = "NAME")]
    end_user: Option<String>,
    #[command(flatten)]
    agent: AgentFile,
}

#[derive(Debug, Args)]
pub struct Knowledge {
    #[command(subcommand)]
    command: KnowledgeCommand,
    #[command(flatten)]
    agent: AgentFile,
}

#[derive(Debug, Args)]
struct AgentFile {
    /// An agent file, for its documents and its embedding model [default: the video agent]
    #[arg(long, global = true, env = "CLIPWRIGHT_CONFIG", value_name = "FILE")]
    config: Option<std::ffi::OsString>,
    #[command(flatten)]
    database: DatabaseUrl,
}

#[derive(Debug, Subcommand)]
enum MemoryCommand {
    /// Show what is remembered, the newest first.
    List {
        #[arg(long, value_enum)]
        kind: Option<KindArg>,
    },
    /// Remember a preference, such as "always use yellow subtitles", or a fact.
    Add {
        #[arg(required = true)]
        text: Vec<String>,
        /// [default: a preference if it reads as one]
        #[arg(long, value_parser = ["preference", "fact"])]
        kind: Option<String>,
    },
    /// Find memories by meaning and keyword.
    Search(Search),
    /// Remove memories.
    Forget {
        /// Ids from `list`, or words that a preference or a fact holds.
        #[arg(value_name = "ID|WORD", required_unless_present = "all")]
        which: Vec<String>,
        /// All preferences, facts and episodes.
        #[arg(long, conflicts_with = "which")]
        all: bool,
    },
}

#[derive(Debug, Subcommand)]
enum KnowledgeCommand {
    /// Index Markdown, text and transcripts. Only what has changed is indexed again.
    Add {
        #[arg(required = true, value_name = "FILE|DIR")]
        paths: Vec<PathBuf>,
    },
    /// Show what is indexed.
    List,
    /// Find passages by meaning and keyword, as `rag_query` does.
    Search(Search),
    /// Take a file or a folder out of the index. The files stay.
    Remove {
        #[arg(value_name = "FILE|DIR")]
        path: PathBuf,
    },
}

#[derive(Debug, Args)]
struct Search {
    #[arg(required = true)]
    query: Vec<String>,
    /// How many to show.
    #[arg(long, default_value = "5", value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum KindArg {
    Preference,
    Fact,
    Episode,
    Wording,
}

impl App {
    pub(super) async fn memory(&self, Memory { command, end_user, agent }: Memory) -> clipwright::Result<Exit> {
        let memory = self.catalogue_on(&agent.database).await?.memory(&agent.read()?)?;
        let owner = PersonalMemory::owner(&local_user(), end_user.as_deref());
        self.on_memory(&memory, command, &owner).map(|()| Exit::Done).map_err(memory_failure)
    }

    pub(super) async fn knowledge(&self, Knowledge { command, agent }: Knowledge) -> clipwright::Result<Exit> {
        let knowledge = self.catalogue_on(&agent.database).await?.knowledge(&agent.read()?)?;
        self.on_knowledge(&knowledge, command).map(|()| Exit::Done).map_err(memory_failure)
    }

    fn on_memory(&self, memory: &PersonalMemory, command: MemoryCommand, user: &str) -> Result<()> {
        let list = |kinds: &[Kind]| memory.index.store.list(user, kinds, usize::MAX);
        match command {
            MemoryCommand::List { kind } => {
                let entries = list(&kind.map_or(Kind::PERSONAL.to_vec(), |kind| vec![Kind::PERSONAL[kind as usize]]))?;
                self.print(&entries, entries.iter().map(described));
            }
            MemoryCommand::Add { text, kind } => {
                let kind = Kind::PERSONAL.into_iter().find(|known| Some(known.name()) == kind.as_deref());
                let revised = memory.add(user, &text.join(" "), kind)?;
                self.print(&revised, revised.notices.iter().cloned());
            }
            MemoryCommand::Search(Search { query, count }) => {
                let (query, most) = (query.join(" "), count.into());
                let found = memory.index.search(&[user], &Kind::PERSONAL, &query, most, &Progress::default())?;
                warn(found.keywords_only.as_deref());
                self.print(&found.hits, found.hits.iter().map(|hit| described(&hit.entry)));
            }
            MemoryCommand::Forget { which, all } => {
                let removed = match which.iter().map(|id| id.parse()).collect::<Result<Vec<i64>, _>>() {
                    Ok(ids) => {
                        let mut entries = list(&Kind::PERSONAL)?;
                        entries.retain(|entry| all || ids.contains(&entry.id));
                        if let Some(id) = ids.iter().find(|id| entries.iter().all(|entry| entry.id != **id)) {
                            return Err(Error::BadInput(format!(
                                "there is no memory {id}; see `clipwright memory list`"
                            )));
                        }
                        let remove = entries.iter().map(|entry| entry.id).collect();
                        memory.index.store.apply(user, &Change { remove, ..Change::default() }).map(|_| entries)?
                    }
                    Err(_) => memory.forget(user, &which.join(" ")).map(|MemoryChanges { removed, .. }| removed)?,
                };
                let lines = removed.iter().map(|entry| format!("Forgotten: {}", entry.content.text));
                self.print(&json!({"removed": removed}), lines);
            }
        }
        Ok(())
    }

    fn on_knowledge(&self, knowledge: &clipwright::memory::Knowledge, command: KnowledgeCommand) -> Result<()> {
        match command {
            KnowledgeCommand::Add { paths } => {
                let added = knowledge.add(&paths, read_transcript, &Progress::default())?;
                let IndexingReport { indexed, unchanged, dropped, skipped, keywords_only } = &added;
                skipped.iter().for_each(|why| note(format_args!("skipped: {why}")));
                warn(keywords_only.as_deref());
                let [indexed, dropped, skipped] = [indexed, dropped, skipped].map(Vec::len);
                let line = format!("{indexed} indexed, {unchanged} unchanged, {dropped} dropped, {skipped} skipped");
                self.print(&added, [line]);
            }
            KnowledgeCommand::List => {
                let sources = knowledge.list()?;
                self.print(&sources, sources.iter().map(|it| format!("{:>6} passage(s)  {}", it.passages, it.name)));
            }
            KnowledgeCommand::Search(Search { query, count }) => {
                let cited = knowledge.search(&query.join(" "), count.into(), &Progress::default())?;
                warn(cited.keywords_only.as_deref());
                self.print(&cited.passages, cited.passages.iter().map(|found| format!("{found}\n  {}", found.text)));
            }
            KnowledgeCommand::Remove { path } => {
                let removed = knowledge.remove(&self.folder.join(path))?;
                self.print(&json!({"removed": removed}), removed.iter().map(|name| format!("Removed {name}")));
            }
        }
        Ok(())
    }

    fn print(&self, value: &impl Serialize, lines: impl IntoIterator<Item = String>) {
        if self.json { say(json!(value)) } else { lines.into_iter().for_each(say) }
    }
}

impl AgentFile {
    fn read(self) -> clipwright::Result<Config> {
        self.config
            .filter(|file| !file.is_empty())
            .map_or_else(|| Ok(Config::video()), |file| Config::read(file.as_ref()))
    }
}

impl Watch for Progress {
    fn report(&self, stage: &str, done: f64, total: f64) {
        self.show(clipwright::Progress { stage, done, total });
    }
}

fn described(Entry { id, created, content }: &Entry) -> String {
    format!("{id:>4}  {}  {:<10}  {}", created.strftime("%F"), content.kind.name(), content.text)
}

fn warn(keywords_only: Option<&str>) {
    keywords_only.inspect(|why| note(format_args!("warning: only keywords can be searched for now: {why}")));
}
