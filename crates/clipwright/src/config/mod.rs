//! Agent files, and the catalogue of plugins that they name.

mod builtin;
pub(crate) mod caches;
mod catalogue;
mod fault;
mod lines;
#[cfg(feature = "memory")]
pub(crate) mod long_term;
mod mcp;
mod recorded;
mod schema;
mod teams;
mod tool_providers;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clipwright_harness::{Error, Limits, MaskingParams, Permissions, Result, Role};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub use catalogue::{BuildContext, Catalogue, PluginRegistry, Toolset};
use fault::Fault;
use lines::Lines;

const LARGEST_FILE_BYTES: u64 = 4 << 20;

/// An agent's description, and where it came from.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Config {
    pub agent: AgentConfig,
    /// The agent file's absolute path. Relative paths in the description start from its folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PathBuf>,
    #[serde(skip)]
    lines: Lines,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct AgentConfig {
    pub name: String,
    pub system_prompt: String,
    /// By default `router` with a model, and `workflow` without.
    pub policy: Option<Plugin>,
    /// The model for every role that has none of its own.
    pub model: Option<Plugin>,
    /// A model for each of `plan`, `act`, `summarise` and `judge`.
    pub models: BTreeMap<Role, Plugin>,
    /// By default `summary_compress`.
    pub memory: Option<Plugin>,
    pub limits: Limits,
    pub permissions: Permissions,
    /// What is kept out of the log, besides keys and auth headers, which always are.
    pub masking: MaskingParams,
    /// All that the agent has, besides `read_result` and `ask_user`.
    pub tools: Vec<Plugin>,
    /// Asked in this order.
    pub hooks: Vec<Plugin>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "`provider: NAME`, with any `params`")]
pub struct Plugin {
    pub provider: String,
    #[serde(default)]
    pub params: Option<Map<String, Value>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a file that starts with `agent:`")]
struct AgentFile {
    agent: AgentConfig,
}

impl Config {
    pub fn of(agent: AgentConfig) -> Self {
        Self { agent, ..Self::default() }
    }

    /// Reads YAML, of which JSON is a kind.
    pub fn read(path: &Path) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| Error::BadInput(format!("{}: {why}", path.display()));
        let file = path.canonicalize().map_err(|error| refuse(&error))?;
        if file.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_FILE_BYTES) {
            return Err(refuse(&"an agent file holds at most 4 MB"));
        }
        let bytes = std::fs::read(&file).map_err(|error| refuse(&error))?;
        // Only true and false are truth values, so that a tool's `enum: [yes, no]` stays words.
        let yaml = serde_saphyr::options! { strict_booleans: true };
        let mut value: Value = serde_saphyr::from_reader_with_options(bytes.as_slice(), yaml)
            .map_err(|error| refuse(error.without_snippet()))?;
        // A key with nothing after it says nothing.
        if let Some(agent) = value.get_mut("agent").and_then(Value::as_object_mut) {
            agent.retain(|_, value| !value.is_null());
        }
        let config = Self { file: Some(file), lines: Lines::of(&bytes), ..Self::default() };
        let AgentFile { agent } = fault::parse(&value).map_err(|fault| config.explain(fault))?;
        Ok(Self { agent, ..config })
    }

    /// Sets the model of every role from `PROVIDER:NAME` or a URL. `none` takes all models away.
    pub fn set_model(&mut self, named: &str) -> Result<()> {
        let before = self.agent.clone();
        self.agent.models.clear();
        self.agent.model = None;
        if named != "none" {
            let model: clipwright_models::ModelConfig = named.parse().map_err(Error::BadInput)?;
            self.agent.model = Some(serde_json::from_value(serde_json::to_value(model)?)?);
        }
        self.keep_address_of(&before);
        Ok(())
    }

    /// A model with no address of its own goes where `before` sent the same provider, with the same key, so that what
    /// was meant for a private server never reaches the vendor.
    pub fn keep_address_of(&mut self, before: &AgentConfig) {
        let param = |model: &Plugin, name: &str| model.params.as_ref()?.get(name).filter(|set| !set.is_null()).cloned();
        let Some(model) = self.agent.model.as_mut().filter(|model| param(model, "base_url").is_none()) else { return };
        let earlier = before.models.get(&Role::Act).into_iter().chain(&before.model).chain(before.models.values());
        let alike = earlier.filter(|earlier| earlier.provider == model.provider);
        let Some(earlier) = alike.min_by_key(|earlier| param(earlier, "base_url").is_none()) else { return };
        // A key that is already named gives way only to the one that belongs to the address.
        if param(earlier, "base_url").is_none() && param(model, "api_key_env").is_some() {
            return;
        }
        for name in ["base_url", "api_key_env"] {
            param(earlier, name).into_iter().for_each(|value| model.set(name, value));
        }
    }

    fn explain(&self, Fault { path, message }: Fault) -> Error {
        let file = self.file.as_ref().map(|file| format!("{}, ", file.display())).unwrap_or_default();
        let line = self.lines.nearest(&path).map(|line| format!("line {line}, ")).unwrap_or_default();
        Error::BadInput(format!(
            "{file}{line}{}: {message}",
            if path.is_empty() { "at the top".to_owned() } else { path.join(".") }
        ))
    }
}

impl Plugin {
    pub fn named(provider: &str) -> Self {
        Self { provider: provider.to_owned(), params: None }
    }

    pub fn set(&mut self, param: &str, value: impl Into<Value>) {
        self.params.get_or_insert_default().insert(param.to_owned(), value.into());
    }
}

#[test]
fn another_model_of_the_same_provider_keeps_its_address_and_key() {
    let after = |named: &str| {
        let params = serde_json::json!({"model": "m1", "base_url": "http://127.0.0.1:1/v1", "api_key_env": "OURS"});
        let model = Some(Plugin { provider: "openai".to_owned(), params: params.as_object().cloned() });
        let mut config = Config::of(AgentConfig { model, ..AgentConfig::default() });
        config.set_model(named).unwrap();
        let params = Value::from(config.agent.model.unwrap().params.unwrap());
        ["base_url", "api_key_env"].map(|name| params[name].as_str().unwrap_or_default().to_owned())
    };
    assert_eq!(after("openai:m2"), ["http://127.0.0.1:1/v1", "OURS"]);
    assert_eq!(after("openai:http://127.0.0.1:2/v1#m2"), ["http://127.0.0.1:2/v1", ""]);
    assert_eq!(after("deepseek:m2"), ["", ""]);
}
