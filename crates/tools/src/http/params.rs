//! An http tool as an agent file describes it.

use std::collections::BTreeMap;

use clipwright_harness::{Effect, Period};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use crate::secrets::names_a_secret;
use crate::{CassetteParams, Level, Safety, declaration};

/// A tool that POSTs its arguments as JSON. The reply's body is the result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HttpParams {
    /// What the model calls it: up to 64 ASCII letters, digits, `_` or `-`.
    pub name: String,
    /// Tells the model what it does and when to use it.
    #[serde(default)]
    pub description: String,
    /// The JSON Schema of its arguments.
    #[serde(default = "declaration::any_object")]
    pub parameters: Value,
    /// An http or https URL with no credentials in it.
    pub url: String,
    /// What a call does to the world.
    #[serde(default = "declaration::default_effect")]
    pub effect: Effect,
    /// How long a call may take.
    #[serde(default = "declaration::default_timeout")]
    pub timeout: Period,
    /// Under a service, a 202 then means that the result is sent later, within this time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub callback: Option<Period>,
    /// Hosts, addresses and networks. Every request must then go to one of them, as resolved and after redirects.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allow: Option<Vec<String>>,
    /// Headers that are no secret: they are logged.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    /// Headers whose values come from the environment. They go only to the origin of `url`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub secret_headers: BTreeMap<String, SecretHeader>,
    /// Which arguments are checked, and where redirects may lead.
    #[serde(default)]
    pub safety: Safety,
    /// Records the tool's HTTP, or plays it back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cassette: Option<CassetteParams>,
}

/// Where a secret header's value comes from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "the name of an environment variable, or {env: NAME, prefix: TEXT}")]
pub enum SecretHeader {
    /// The name of an environment variable.
    Variable(String),
    Prefixed {
        /// The name of an environment variable.
        env: String,
        /// Goes before the value, such as "Bearer ".
        #[serde(default)]
        prefix: String,
    },
}

impl HttpParams {
    /// Parses and checks the URL. No message repeats the URL, which may hold a credential.
    pub(super) fn checked_url(&self) -> Result<Url, String> {
        let url = Url::parse(&self.url).map_err(|error| format!("`url` is not a URL ({error})"))?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err("`url` must start with http:// or https://".to_owned());
        }
        if has_user(&url) || url.query_pairs().any(|(name, _)| names_a_secret(&name)) {
            return Err("`url` holds a credential, which would be logged; use `secret_headers`".to_owned());
        }
        Ok(url)
    }

    pub(super) fn check_safety(&self) -> Result<(), String> {
        let safety = &self.safety;
        let is_confined = safety.level.is_some_and(|level| level != Level::Checked);
        if is_confined || safety.cpu_time.is_some() || safety.memory.is_some() {
            let remedy = "use the level `checked`, without `cpu_time` and `memory`";
            return Err(format!("an http tool has no process to confine or limit; {remedy}"));
        }
        if safety.network == Some(false) {
            return Err("an http tool needs the network; remove `safety.network`".to_owned());
        }
        safety.check(&self.parameters)
    }
}

impl SecretHeader {
    pub fn variable(&self) -> &str {
        let (Self::Variable(env) | Self::Prefixed { env, .. }) = self;
        env
    }

    pub(super) fn prefix(&self) -> &str {
        match self {
            Self::Variable(_) => "",
            Self::Prefixed { prefix, .. } => prefix,
        }
    }
}

pub(super) fn has_user(url: &Url) -> bool {
    !url.username().is_empty() || url.password().is_some()
}
