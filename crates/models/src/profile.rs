//! Each provider's address, key and quirks, read from `data/profiles.yaml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;
use url::Url;

use crate::{Api, ModelParams, StructuredOutput, endpoint};

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub name: String,
    pub protocol: Protocol,
    pub base_url: Option<String>,
    pub key: Option<VendorKey>,
    /// The vendor's own hosts, those of its `key`, are asked through Responses.
    pub prefers_responses: bool,
    /// The field that limits output, if it is not `max_tokens`.
    pub output_limit_field: Option<String>,
    /// The output limit that is sent when the user sets no limit, to a provider that needs one.
    pub required_output_limit: Option<u32>,
    pub structured_output: StructuredOutput,
    pub images: bool,
    pub thinking: Thinking,
    /// Fragments of a request for the models whose names hold the key.
    pub model_settings: BTreeMap<String, Value>,
    /// Models whose names hold one of these take only plain tool schemas. The empty text is in every name.
    pub plain_schemas_for: Vec<String>,
    /// Every assistant message needs `reasoning_content`, even an empty one.
    pub requires_reasoning_content: bool,
    /// Stands in for the signature of a call that another model made.
    pub unsigned_call_extra: Option<Value>,
    /// A reply that the output limit cut off may be labelled as finished.
    pub mislabels_cut_calls: bool,
    /// The advice to give if the server drops part of a long prompt without saying so.
    pub silent_truncation_remedy: Option<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    #[default]
    Chat,
    Responses,
    Anthropic,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct VendorKey {
    pub variable: String,
    /// The only hosts, besides loopback, that may see the key.
    pub hosts: Vec<String>,
}

/// Fragments of a request, one for each reasoning setting that the provider has.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Thinking {
    pub enabled: Option<Value>,
    pub disabled: Option<Value>,
    pub effort: Option<Value>,
    pub budget: Option<Value>,
}

impl VendorKey {
    pub fn is_own(&self, url: &Url) -> bool {
        url.scheme() == "https" && self.hosts.iter().any(|host| Some(&**host) == url.host_str())
    }
}

impl Profile {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Profile>> = LazyLock::new(|| {
            serde_saphyr::from_str(include_str!("../data/profiles.yaml")).expect("the built-in profiles are valid")
        });
        &ALL
    }

    /// The protocol of a model's first request.
    pub fn protocol_for(&self, params: &ModelParams) -> Result<Protocol, String> {
        match (self.protocol, params.api) {
            (Protocol::Anthropic, Some(_)) => Err(format!("provider {} has no `api`; remove it", self.name)),
            (_, Some(Api::Chat)) => Ok(Protocol::Chat),
            (_, Some(Api::Responses)) => Ok(Protocol::Responses),
            (_, None) if self.prefers_responses && self.is_at_vendor(params) => Ok(Protocol::Responses),
            (protocol, None) => Ok(protocol),
        }
    }

    fn is_at_vendor(&self, params: &ModelParams) -> bool {
        let url = params.base_url.as_ref().or(self.base_url.as_ref()).and_then(|url| endpoint::parse_url(url).ok());
        url.zip(self.key.as_ref()).is_some_and(|(url, vendor)| vendor.is_own(&url))
    }

    pub fn named(name: &str) -> Result<&'static Self, String> {
        Self::all().iter().find(|profile| profile.name == name).ok_or_else(|| {
            format!("there is no model provider {name:?}; the providers are {}", crate::providers().join(", "))
        })
    }
}
