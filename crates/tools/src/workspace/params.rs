//! A workspace as an agent file describes it.

use std::collections::BTreeMap;
use std::ffi::OsStr;

use clipwright_harness::Period;
use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::folder::is_git;
use crate::declaration::size;
use crate::secrets::{is_variable_name, names_a_secret};

const SECRET_FILES: [&str; 16] = [
    ".env",
    ".env.*",
    "!.env.{example,sample,template}",
    "*.env",
    "*.pem",
    "*.key",
    "id_{rsa,ecdsa,ed25519}",
    "*.{p12,pfx}",
    "secrets.{yaml,yml,json,toml}",
    "credentials.json",
    ".envrc",
    ".npmrc",
    ".pypirc",
    ".netrc",
    ".pgpass",
    ".git-credentials",
];

/// The tools `read`, `glob`, `grep`, `write`, `edit` and `shell`, all within one folder.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorkspaceParams {
    /// From the agent file's folder or `~`. By default the folder in which the request was made.
    pub root: Option<String>,
    /// There is no `write` or `edit`, and the shell cannot write.
    pub read_only: bool,
    /// The names of folders that searches and copies pass over, besides `.git` and those with a `CACHEDIR.TAG`.
    pub skip: Vec<String>,
    /// The names of files that no tool may read, such as `*.pem`. One that begins with `!` is an exception. A list
    /// of exceptions alone adds to the default list, and any other replaces it.
    pub hide: Vec<String>,
    /// Keeps what Git ignores from the tools that run unasked, but for the folders in `skip` and exceptions in `hide`.
    pub hide_ignored: bool,
    /// Lets the file tools open a file that has other names, although one may lie outside.
    pub hard_links: bool,
    /// The most that is copied for a team member, such as `200MB`.
    pub max_copy_size: String,
    pub shell: ShellParams,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShellParams {
    pub enabled: bool,
    /// How long a command may take.
    pub timeout: Period,
    /// Lets a call ask for the network, all of it. Such a call is `external`.
    pub network: bool,
    /// What commands may read besides the workspace and the system's programs, such as `~/.cargo`.
    pub read: Vec<String>,
    /// Variables with their values, which are logged. A leading `~/` is the user's home folder.
    pub env: BTreeMap<String, String>,
    /// The memory of each process, such as `2GB`.
    pub memory: Option<String>,
}

/// Each pattern of `hide`, and whether it hides or excepts.
pub(super) struct HiddenPatterns(Vec<(GlobMatcher, bool)>);

impl HiddenPatterns {
    pub(super) fn holds(&self, name: &OsStr) -> bool {
        self.verdict(name) == Some(true)
    }

    pub(super) fn excepts(&self, name: &OsStr) -> bool {
        self.verdict(name) == Some(false)
    }

    fn verdict(&self, name: &OsStr) -> Option<bool> {
        self.0.iter().rfind(|(pattern, _)| pattern.is_match(name)).map(|(_, hides)| *hides)
    }
}

impl Default for WorkspaceParams {
    fn default() -> Self {
        Self {
            root: None,
            read_only: false,
            skip: ["node_modules", ".venv", "__pycache__"].map(str::to_owned).into(),
            hide: SECRET_FILES.map(str::to_owned).into(),
            hide_ignored: true,
            hard_links: false,
            max_copy_size: "200MB".to_owned(),
            shell: ShellParams::default(),
        }
    }
}

impl Default for ShellParams {
    fn default() -> Self {
        Self {
            enabled: true,
            timeout: Period::seconds(120),
            network: false,
            read: Vec::new(),
            env: BTreeMap::new(),
            memory: None,
        }
    }
}

impl WorkspaceParams {
    pub(super) fn check(&self) -> Result<(), String> {
        if let Some(name) =
            self.skip.iter().find(|name| name.contains(['/', '*']) || matches!(name.as_str(), "" | "." | ".."))
        {
            return Err(format!("`skip` takes the names of folders, such as build, not {name:?}"));
        }
        if self.shell.timeout.0.is_zero() {
            return Err("`shell.timeout` must be more than zero".to_owned());
        }
        if let Some(name) = self.shell.env.keys().find(|name| !is_variable_name(name) || names_a_secret(name)) {
            return Err(format!("`shell.env` takes plain variables and no secrets; remove {name:?}"));
        }
        self.most_copied_bytes().and(self.shell.memory_bytes()).and(self.hidden()).map(drop)
    }

    pub(super) fn hidden(&self) -> Result<HiddenPatterns, String> {
        let refusal = |pattern: &str| format!("`hide` takes the names of files, such as *.pem, not {pattern:?}");
        let rule = |pattern: &str| {
            let name = pattern.strip_prefix('!').unwrap_or(pattern);
            let glob = GlobBuilder::new(name).case_insensitive(true).build().ok().filter(|_| !name.contains('/'));
            Ok((glob.ok_or_else(|| refusal(pattern))?.compile_matcher(), name == pattern))
        };
        let only_excepts = !self.hide.is_empty() && self.hide.iter().all(|pattern| pattern.starts_with('!'));
        let defaults = SECRET_FILES.into_iter().filter(|_| only_excepts);
        defaults.chain(self.hide.iter().map(String::as_str)).map(rule).collect::<Result<_, _>>().map(HiddenPatterns)
    }

    pub(super) fn hides_nothing(&self) -> bool {
        self.hide.is_empty() && !self.hide_ignored
    }

    pub(super) fn most_copied_bytes(&self) -> Result<u64, String> {
        size("max_copy_size", &self.max_copy_size)
    }

    pub(super) fn skips(&self, name: &OsStr) -> bool {
        is_git(name) || self.skip.iter().any(|skipped| name == skipped.as_str())
    }
}

impl ShellParams {
    pub(super) fn memory_bytes(&self) -> Result<Option<u64>, String> {
        self.memory.as_ref().map(|text| size("shell.memory", text)).transpose()
    }
}
