//! The providers `memory` and `knowledge`.

use std::path::Path;
use std::sync::Arc;

use clipwright_harness::{Error, Result, SessionId};
use clipwright_memory::{
    Author, BuiltIn, Domain, EmbeddingParams, Index, Knowledge, PersonalMemory, RagQuery, Sqlite, Store,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Catalogue, Config, Toolset};

pub(crate) const MEMORY: &str = "memory";
pub(crate) const KNOWLEDGE: &str = "knowledge";

/// The `name` of the agent that runs when no file names another.
const DEFAULT_AGENT: &str = "clipwright";

const HANDBOOK: &[BuiltIn] = &[
    BuiltIn { name: "Editing handbook", is_chinese: false, text: include_str!("../../data/handbook.en.md") },
    BuiltIn { name: "剪辑手册", is_chinese: true, text: include_str!("../../data/handbook.zh.md") },
];

/// Keeps each user's preferences, facts and past runs from one session to the next. It brings no tool.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct MemoryParams {
    /// For `memory search`. A turn uses none.
    embeddings: EmbeddingParams,
}

/// `rag_query`, which searches what `knowledge add` has indexed for this agent.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct KnowledgeParams {
    /// Search the editing handbook too. By default only an agent with the video tools does.
    handbook: Option<bool>,
    embeddings: EmbeddingParams,
}

impl Catalogue {
    /// The long-term memory as this agent has it, or would have it by default.
    pub fn memory(&self, config: &Config) -> Result<PersonalMemory> {
        let (params, folder) = params_of(config, MEMORY)?;
        self.build_memory(params, folder, config).map_err(Error::BadInput)
    }

    /// The knowledge base as this agent has it, or would have it by default.
    pub fn knowledge(&self, config: &Config) -> Result<Knowledge> {
        let (params, folder) = params_of(config, KNOWLEDGE)?;
        self.build_knowledge(params, folder, config).map_err(Error::BadInput)
    }

    /// Makes this catalogue's agents search the documents that were added in another catalogue's home.
    pub fn use_knowledge_of(&mut self, other: &Self) {
        let other = other.clone();
        self.tools.add(KNOWLEDGE, move |params, context| {
            Toolset::of(RagQuery(other.build_knowledge(params, context.folder, context.config)?))
        });
    }

    pub(super) fn forget_episodes(&self, session: &SessionId) -> Result<()> {
        self.entries(&self.home, MEMORY).remove_source(session.as_str()).map_err(memory_failure)
    }

    fn build_memory(&self, params: MemoryParams, folder: &Path, config: &Config) -> Result<PersonalMemory, String> {
        let index = Index { store: self.entries(&self.home, MEMORY), embedder: params.embeddings.build(folder)? };
        let domain: Arc<dyn Domain> = match config.has_video() {
            #[cfg(feature = "video")]
            true => Arc::new(crate::video::Editing),
            _ => Arc::new(clipwright_memory::NoDomain),
        };
        Ok(PersonalMemory { index, domain, agent: config.identity(), author_in })
    }

    fn build_knowledge(&self, params: KnowledgeParams, folder: &Path, config: &Config) -> Result<Knowledge, String> {
        let store = self.entries(self.shared_home(), KNOWLEDGE);
        let index = Index { store, embedder: params.embeddings.build(folder)? };
        let built_in = if params.handbook.unwrap_or(config.has_video()) { HANDBOOK } else { &[] };
        Ok(Knowledge { index, built_in, agent: config.identity() })
    }

    fn entries(&self, home: &Path, collection: &str) -> Arc<dyn Store> {
        #[cfg(feature = "cluster")]
        if let Some(database) = &self.database {
            let user = home.file_name().filter(|_| home != self.shared_home()).and_then(|name| name.to_str());
            return Arc::new(crate::cluster::PostgresStore::new(
                database,
                user.unwrap_or(crate::server::OWNER),
                collection,
            ));
        }
        Arc::new(Sqlite(home.join(collection).join(format!("{collection}.db"))))
    }
}

impl Config {
    fn has_video(&self) -> bool {
        self.agent.tools.iter().any(|plugin| plugin.provider == "video")
    }

    fn identity(&self) -> Option<String> {
        author_in(&json!(self)).agent
    }
}

/// An agent's episodes and documents are kept under its name, or else its file. An unnamed agent with the video tools counts
/// as the default one. The config is JSON, since one from an old log may no longer be valid.
fn author_in(config: &Value) -> Author {
    let described = &config["agent"];
    let has_video = described["tools"].as_array().into_iter().flatten().any(|plugin| plugin["provider"] == "video");
    let agent = match described["name"].as_str().unwrap_or_default() {
        "" | DEFAULT_AGENT if has_video => None,
        "" => Some(config["file"].as_str().unwrap_or_default().to_owned()),
        name => Some(name.to_owned()),
    };
    Author { agent, had_model: !described["model"].is_null() || !described["models"]["act"].is_null() }
}

/// Converts the memory crate's error to the harness's.
pub fn memory_failure(error: clipwright_memory::Error) -> Error {
    match error {
        clipwright_memory::Error::BadInput(message) => Error::BadInput(message),
        other => Error::Io { path: "the memory".into(), source: std::io::Error::other(other) },
    }
}

pub(super) fn add_to(catalogue: &mut Catalogue) {
    catalogue.tools.add(MEMORY, |params, context| {
        let memory = context.catalogue.build_memory(params, context.folder, context.config)?;
        Ok(Toolset { long_term: Some(Arc::new(memory)), ..Toolset::default() })
    });
    catalogue.tools.add(KNOWLEDGE, |params, context| {
        Toolset::of(RagQuery(context.catalogue.build_knowledge(params, context.folder, context.config)?))
    });
}

/// A provider's params, with the folder of the agent's file.
fn params_of<'a, P: DeserializeOwned>(config: &'a Config, provider: &str) -> Result<(P, &'a Path)> {
    let listed = config.agent.tools.iter().position(|plugin| plugin.provider == provider);
    let given = listed.and_then(|index| config.agent.tools[index].params.clone()).into_iter().flatten();
    let index = listed.unwrap_or_default().to_string();
    let params = super::fault::parse(&given.filter(|(_, value)| !value.is_null()).collect())
        .map_err(|fault| config.explain(super::Fault::under(["agent", "tools", &index, "params"])(fault)))?;
    Ok((params, config.file.as_deref().and_then(Path::parent).unwrap_or(Path::new(""))))
}
