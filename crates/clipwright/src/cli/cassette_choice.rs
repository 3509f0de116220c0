//! The cassette that the environment names. A session remembers it, so that a resume or a fork does not go live.

use std::path::{Path, PathBuf};

use clipwright::{Config, Error, Result};
use clipwright_tools::{Cassette, CassetteMode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct CassetteChoice {
    /// The cassette's absolute path.
    path: Option<PathBuf>,
    mode: Option<CassetteMode>,
}

impl CassetteChoice {
    /// Applies the current environment variables. A file that is named anew does not take over the remembered mode.
    pub(super) fn updated(self, folder: &Path) -> Result<Self> {
        let mode = Cassette::mode_in_environment().map_err(|error| Error::BadInput(error.message))?;
        Ok(match Cassette::named_by_environment() {
            Some(path) => Self { path: Some(folder.join(path)), mode },
            None => Self { path: self.path, mode: mode.or(self.mode) },
        })
    }

    pub(super) fn apply(&self, config: &mut Config) {
        let settings = [("path", json!(self.path.as_deref().map(Path::to_string_lossy))), ("mode", json!(self.mode))];
        for tool in config.agent.tools.iter_mut().filter(|tool| matches!(tool.provider.as_str(), "http" | "fetch")) {
            for (name, value) in settings.iter().filter(|(_, value)| !value.is_null()) {
                let cassette = tool.params.get_or_insert_default().entry("cassette").or_insert(Value::Null);
                // Anything else is refused when the tool is built.
                if cassette.is_null() || cassette.is_object() {
                    cassette[*name] = value.clone();
                }
            }
        }
    }
}
