//! Where requests go, and which key may go with them.

use url::{Host, Url};

use crate::ModelParams;
use crate::key::{self, KeySource};
use crate::profile::{Profile, Protocol, VendorKey};

#[derive(Debug)]
pub struct Endpoint {
    pub url: Url,
    pub key: Option<KeySource>,
}

impl Endpoint {
    pub(crate) fn new(profile: &Profile, protocol: Protocol, params: &ModelParams) -> Result<Self, String> {
        let base = params.base_url.as_ref().or(profile.base_url.as_ref());
        let base = base.ok_or_else(|| format!("provider {} needs a `base_url`", profile.name))?;
        let mut endpoint = Self { url: parse_url(base)?, key: None };
        let base_path = endpoint.url.path().trim_end_matches('/');
        let base_path = base_path.trim_end_matches("/chat/completions").trim_end_matches("/responses");
        let path = match protocol {
            Protocol::Chat => format!("{base_path}/chat/completions"),
            Protocol::Responses => format!("{base_path}/responses"),
            // Anthropic's own clients take the address without its version.
            Protocol::Anthropic => format!("{}/v1/messages", base_path.trim_end_matches("/v1")),
        };
        endpoint.url.set_path(&path);
        endpoint.key = match &params.api_key_env {
            Some(variable) => Some(endpoint.named_key(variable)?),
            None => profile.key.as_ref().and_then(|vendor| endpoint.vendor_key(vendor)),
        };
        Ok(endpoint)
    }

    /// The speech recognition of OpenAI, or of a server that is compatible with it. The rules for keys are a model's.
    pub fn for_transcription(base_url: Option<String>, api_key_env: Option<String>) -> Result<Self, String> {
        Self::beside_chat("/audio/transcriptions", base_url, api_key_env)
    }

    /// Like [`Self::for_transcription`], for embeddings.
    pub fn for_embeddings(base_url: Option<String>, api_key_env: Option<String>) -> Result<Self, String> {
        Self::beside_chat("/embeddings", base_url, api_key_env)
    }

    fn beside_chat(route: &str, base_url: Option<String>, api_key_env: Option<String>) -> Result<Self, String> {
        let params = ModelParams { base_url, api_key_env, ..ModelParams::default() };
        let mut endpoint = Self::new(Profile::named("openai")?, Protocol::Chat, &params)?;
        let path =
            format!("{}{route}", endpoint.url.path().trim_end_matches("/chat/completions").trim_end_matches(route));
        endpoint.url.set_path(&path);
        Ok(endpoint)
    }

    pub fn is_loopback(&self) -> bool {
        match self.url.host() {
            Some(Host::Domain(name)) => name == "localhost",
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            None => false,
        }
    }

    fn named_key(&self, variable: &str) -> Result<KeySource, String> {
        key::check_variable_name(variable)?;
        let mut vendors = Profile::all().iter().filter_map(|profile| profile.key.as_ref());
        match vendors.find(|vendor| vendor.variable == variable) {
            Some(vendor) if self.vendor_key(vendor).is_none() => Err(format!(
                "{variable} goes only to https://{} or loopback; give {} a variable of its own in `api_key_env`",
                vendor.hosts.join(", https://"),
                self.url.origin().ascii_serialization(),
            )),
            _ => Ok(KeySource { variable: variable.into(), required: true }),
        }
    }

    fn vendor_key(&self, vendor: &VendorKey) -> Option<KeySource> {
        let at_vendor = vendor.is_own(&self.url);
        (at_vendor || self.is_loopback()).then(|| KeySource { variable: vendor.variable.clone(), required: at_vendor })
    }
}

/// Errors never quote the URL, which may hold a key.
pub fn parse_url(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.fragment().is_none());
    let url = url.ok_or("the model's URL must look like https://HOST/v1")?;
    let has_credentials = !url.username().is_empty() || url.password().is_some();
    // A key can hide under any name, so only Azure's version is let through.
    let has_query = url.query_pairs().any(|(name, _)| name != "api-version");
    let has_key_in_path = url.path().split('/').any(|segment| segment.starts_with("sk-"));
    if has_credentials || has_query || has_key_in_path {
        return Err(format!("the model's URL is logged, so it may hold no key, password or query; {}", key::ADVICE));
    }
    Ok(url)
}
