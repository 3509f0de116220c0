//! What one tool may reach and use.

mod allow_list;
mod arguments;
mod domains;
mod paths;
mod program;

use clipwright_harness::Period;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use allow_list::AllowList;
pub(crate) use allow_list::BlockedAddress;
pub(crate) use arguments::check_arguments;
pub(crate) use domains::Domains;
pub(crate) use paths::{AllowedPaths, located};
pub(crate) use program::existing;

/// What a tool may reach and use.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Safety {
    /// How the rest is enforced. The default is `confined` for a program; an http tool is always `checked`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<Level>,
    /// Files and folders that it may read, besides the user's attachments and the session's folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<String>,
    /// Files and folders that it may read and write.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub write: Vec<String>,
    /// The arguments that hold paths to read. `a.b` is the field `b` of `a`; in a list, every item is checked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read_arguments: Vec<String>,
    /// The arguments that hold paths to write. They must lie under `write`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub write_arguments: Vec<String>,
    /// The arguments that hold URLs. They must be on `domains`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub url_arguments: Vec<String>,
    /// Whether a command may use the network, all of it. At `confined` and `container` the default is false.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub network: Option<bool>,
    /// Where URL arguments and redirects may point: `example.com`, `*.example.com` or an IP address. It does not
    /// limit where a command connects.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub domains: Vec<String>,
    /// The processor time of each of a command's processes, rounded up to whole seconds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cpu_time: Option<Period>,
    /// The memory of each of a command's processes, such as `512MiB` or `2GB`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub memory: Option<String>,
}

/// A level that cannot be had on this machine refuses to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// Path and URL arguments are checked; the tool itself is trusted.
    Checked,
    /// Also, Landlock and seccomp keep the program to its paths and off the network.
    Confined,
    /// Also, the program runs in a bubblewrap container in which nothing else exists.
    Container,
}

impl Safety {
    /// Refuses a policy that would check nothing or allow nothing.
    pub(crate) fn check(&self, parameters: &Value) -> Result<(), String> {
        let mut named = self.read_arguments.iter().chain(&self.write_arguments).chain(&self.url_arguments);
        if let Some(name) = named.find(|name| !arguments::may_be_in(parameters, name)) {
            return Err(format!("`safety` names the argument `{name}`, which is not in `parameters`"));
        }
        if !self.url_arguments.is_empty() && self.domains.is_empty() {
            return Err("`safety.url_arguments` needs `safety.domains`".to_owned());
        }
        if !self.write_arguments.is_empty() && self.write.is_empty() {
            return Err("`safety.write_arguments` needs `safety.write`".to_owned());
        }
        Ok(())
    }

    pub(crate) fn parsed_domains(&self) -> Result<Domains, String> {
        let usage = |wrong| format!("`safety.domains` takes hosts such as example.com or *.example.com, not {wrong:?}");
        Domains::parse(&self.domains).map_err(usage)
    }

    pub(crate) fn has_checked_arguments(&self) -> bool {
        [&self.read_arguments, &self.write_arguments, &self.url_arguments].iter().any(|names| !names.is_empty())
    }
}
