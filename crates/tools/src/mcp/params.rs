//! An MCP server as an agent file describes it.

use std::collections::BTreeMap;

use bytesize::ByteSize;
use clipwright_harness::{Effect, ListedTool, Period};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::declaration::{LONGEST_NAME, fits_a_name};
use crate::secrets::is_variable_name;
use crate::{HttpTool, MOST_OUTPUT_BYTES, Safety, SecretHeader, declaration};

const LONGEST_PREFIX: usize = 32;
const HASH_CHARACTERS: usize = 6;
/// The headers that the protocol sets itself.
const RESERVED_HEADERS: [&str; 4] = ["accept", "content-type", "last-event-id", "mcp-"];

/// The tools of an MCP server: a program that speaks on standard input and output, or a URL.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct McpParams {
    /// What logs and errors call the server. Each of an agent's servers has its own.
    pub name: String,
    /// The program and its arguments, one an item; no shell reads them. It starts in the agent file's folder.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub command: Vec<String>,
    /// The names of environment variables to pass to the program. Their values are removed from what it says.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
    /// What the program may reach and use, and which arguments are checked. With a policy the default level is
    /// `confined`. With none it is that in a service with several users, and otherwise the program is trusted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub safety: Option<Safety>,
    /// Where the server speaks streamable HTTP, with no credentials in it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// Headers that are no secret: they are logged.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// Headers whose values come from the environment.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub secret_headers: BTreeMap<String, SecretHeader>,
    /// Goes before the name of each tool, such as `files_`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub prefix: String,
    /// Only these tools, by the server's names for them. By default all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<String>>,
    /// What a call does to the world, unless `effects` or a trusted hint says.
    pub effect: Effect,
    /// The same for single tools, by the server's names for them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub effects: BTreeMap<String, Effect>,
    /// Take the server's word that a tool is read-only, so that it runs without asking.
    pub trust_hints: bool,
    /// How long a call may take.
    pub timeout: Period,
    /// How long the server may take to start, and to list its tools.
    pub start_timeout: Period,
    /// The most that one result may hold, images included, such as `8MiB`.
    pub max_result_size: String,
}

impl Default for McpParams {
    fn default() -> Self {
        Self {
            name: "mcp".to_owned(),
            command: Vec::new(),
            env: Vec::new(),
            safety: None,
            url: None,
            headers: BTreeMap::new(),
            secret_headers: BTreeMap::new(),
            prefix: String::new(),
            tools: None,
            effect: declaration::default_effect(),
            effects: BTreeMap::new(),
            trust_hints: false,
            timeout: declaration::default_timeout(),
            start_timeout: declaration::default_timeout(),
            max_result_size: "8MiB".to_owned(),
        }
    }
}

impl McpParams {
    /// Gives a program that has no policy the default one, which is `confined`.
    #[must_use]
    pub fn confined_by_default(mut self) -> Self {
        if self.url.is_none() {
            self.safety.get_or_insert_default();
        }
        self
    }

    pub(super) fn check(&self) -> Result<(), String> {
        declaration::check_name(&self.name)?;
        if self.prefix.len() > LONGEST_PREFIX || !self.prefix.chars().all(fits_a_name) {
            return Err(format!("`prefix` must be up to {LONGEST_PREFIX} ASCII letters, digits, `_` or `-`"));
        }
        if self.timeout.0.is_zero() || self.start_timeout.0.is_zero() {
            return Err("`timeout` and `start_timeout` must be more than zero".to_owned());
        }
        if !(1000..=MOST_OUTPUT_BYTES).contains(&self.most_result_bytes()) {
            return Err(format!("`max_result_size` takes 1kB to {}MiB, such as 8MiB", MOST_OUTPUT_BYTES >> 20));
        }
        if let Some(tool) = self.effects.keys().find(|tool| !self.takes(tool)) {
            return Err(format!("`effects` names {tool}, which is not in `tools`"));
        }
        match (&self.url, self.command.first().filter(|program| !program.is_empty())) {
            (Some(url), None) => self.check_remote(url),
            (None, Some(_)) => self.check_program(),
            _ => Err("give either `command`, as in [python3, server.py], or `url`".to_owned()),
        }
    }

    /// `max_result_size` in bytes, or zero if it is no size.
    pub(super) fn most_result_bytes(&self) -> usize {
        self.max_result_size.parse::<ByteSize>().map_or(0, |size| size.as_u64().try_into().unwrap_or(usize::MAX))
    }

    pub(super) fn takes(&self, own_name: &str) -> bool {
        self.tools.as_ref().is_none_or(|names| names.iter().any(|name| name == own_name))
    }

    /// A tool name that every model vendor accepts. Where that takes more than replacing dots, a hash keeps names
    /// apart.
    pub(super) fn name_for(&self, own_name: &str) -> String {
        let name = format!("{}{own_name}", self.prefix).replace(|letter| !fits_a_name(letter), "_");
        if own_name.is_ascii() && (1..=LONGEST_NAME).contains(&name.len()) {
            return name;
        }
        let kept = LONGEST_NAME - HASH_CHARACTERS - 1;
        format!("{name:.kept$}_{}", &blake3::hash(own_name.as_bytes()).to_hex()[..HASH_CHARACTERS])
    }

    pub(super) fn effect_of(&self, listed: &ListedTool) -> Effect {
        let unnamed = if self.trust_hints { self.effect.min(listed.claimed_effect) } else { self.effect };
        self.effects.get(&listed.spec.name).copied().unwrap_or(unnamed)
    }

    fn check_program(&self) -> Result<(), String> {
        if !self.headers.is_empty() || !self.secret_headers.is_empty() {
            return Err("a program takes no headers; pass it variables with `env`".to_owned());
        }
        if let Some(safety) = &self.safety {
            safety.check_for_program()?;
            // Its tools are not known yet, so any argument may be named.
            safety.check(&declaration::any_object())?;
        }
        let are_names = self.env.iter().all(|name| is_variable_name(name));
        are_names.then_some(()).ok_or_else(|| "`env` takes the names of environment variables, not their values".into())
    }

    /// The URL and the headers follow the rules of an http tool's.
    fn check_remote(&self, url: &str) -> Result<(), String> {
        if !self.env.is_empty() {
            return Err("`env` is for a program; send a variable to a URL with `secret_headers`".to_owned());
        }
        let is_reserved = |name: &&String| {
            let name = name.to_ascii_lowercase();
            RESERVED_HEADERS.iter().any(|own| name == *own || own.ends_with('-') && name.starts_with(own))
        };
        if let Some(name) = self.headers.keys().chain(self.secret_headers.keys()).find(is_reserved) {
            return Err(format!("the header {name} is set by Clipwright; remove it"));
        }
        let alike = json!({
            "name": self.name,
            "url": url,
            "headers": self.headers,
            "secret_headers": self.secret_headers,
            "safety": self.safety.clone().unwrap_or_default(),
        });
        let checked = HttpTool::new(serde_json::from_value(alike).map_err(|error| error.to_string())?);
        checked.map(drop).map_err(|why| why.replacen("the tool", "the server", 1))
    }
}

#[test]
fn every_name_comes_out_short_plain_and_apart() {
    let params = McpParams { prefix: "a_".to_owned(), ..McpParams::default() };
    assert_eq!(params.name_for("files.read"), "a_files_read");
    let long = "x".repeat(70);
    let names = ["查询", "删除", &format!("{long}1"), &format!("{long}2")].map(|name| params.name_for(name));
    assert!(names.iter().all(|name| name.len() <= LONGEST_NAME && name.chars().all(fits_a_name)), "{names:?}");
    assert!(names[0] != names[1] && names[2] != names[3], "{names:?}");
}
