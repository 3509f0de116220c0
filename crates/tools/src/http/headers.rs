//! The headers of a call: the agent file's, the environment's and the harness's.

use clipwright_harness::{ToolContext, ToolError};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::{HttpParams, SecretHeader};
use crate::secrets::{Secrets, is_variable_name, names_a_secret, read_variable, with_bare_credentials};
use crate::{Cassette, CassetteMode, unavailable};

const USER: &str = "x-clipwright-user";
const IDEMPOTENCY_KEY: &str = "idempotency-key";
const CALLBACK_URL: &str = "x-clipwright-callback";
const CALLBACK_TOKEN: &str = "x-clipwright-callback-token";
const RESERVED: [&str; 6] =
    [USER, IDEMPOTENCY_KEY, CALLBACK_URL, CALLBACK_TOKEN, "content-length", "transfer-encoding"];
/// The characters to escape, besides all that is not ASCII. A server would trim spaces, which could turn one user into
/// another.
const ESCAPED: &AsciiSet = &CONTROLS.add(b'%').add(b' ');

#[derive(Debug)]
pub(super) struct Headers {
    plain: HeaderMap,
    secret: Vec<(HeaderName, SecretHeader)>,
    offers_callback: bool,
}

pub(super) struct CallHeaders {
    pub(super) for_any_origin: HeaderMap,
    pub(super) for_own_origin: HeaderMap,
    pub(super) secrets: Secrets,
    /// The call's cassette, which has been given the secrets to hide.
    pub(super) cassette: Cassette,
}

impl Headers {
    pub(super) fn new(params: &HttpParams) -> Result<Self, String> {
        let mut plain = HeaderMap::new();
        plain.insert("content-type", HeaderValue::from_static("application/json"));
        for (name, value) in &params.headers {
            if names_a_secret(name) || value.to_ascii_lowercase().starts_with("bearer ") {
                return Err(format!("the header {name} is a secret, and `headers` are logged; use `secret_headers`"));
            }
            let value = value.parse().map_err(|_| format!("the header {name} has a control character in its value"))?;
            plain.insert(settable(name)?, value);
        }
        let mut secret = Vec::new();
        for (name, source) in &params.secret_headers {
            if !is_variable_name(source.variable()) {
                return Err(format!("`secret_headers.{name}` takes the name of an environment variable, not a value"));
            }
            secret.push((settable(name)?, source.clone()));
        }
        Ok(Self { plain, secret, offers_callback: params.callback.is_some() })
    }

    pub(super) fn for_call(&self, context: &ToolContext, cassette: Cassette) -> Result<CallHeaders, ToolError> {
        let mut for_any_origin = self.plain.clone();
        for (name, text) in [(USER, context.request().user.as_str()), (IDEMPOTENCY_KEY, context.idempotency_key())] {
            let escaped = utf8_percent_encode(text, ESCAPED).to_string();
            for_any_origin.insert(name, escaped.parse().map_err(ToolError::failed)?);
        }
        let mut for_own_origin = for_any_origin.clone();
        let mut values = Vec::new();
        if let Some(callback) = context.callback().filter(|_| self.offers_callback) {
            for (name, text) in [(CALLBACK_URL, &callback.url), (CALLBACK_TOKEN, &callback.token)] {
                for_own_origin.insert(name, text.parse().map_err(ToolError::failed)?);
            }
            values.push(callback.token.clone());
        }
        for (name, source) in self.secret.iter().filter(|_| cassette.mode() != Some(CassetteMode::Play)) {
            let (header, value) = source.read()?;
            for_own_origin.insert(name, header);
            values.push(value);
        }
        let hidden = with_bare_credentials(&values);
        let (secrets, cassette) = (Secrets::new(hidden.clone()), hidden.fold(cassette, Cassette::hiding));
        Ok(CallHeaders { for_any_origin, for_own_origin, secrets, cassette })
    }
}

impl SecretHeader {
    /// The header as it is sent, and the value of its variable.
    pub(crate) fn read(&self) -> Result<(HeaderValue, String), ToolError> {
        let value = read_variable(self.variable())?;
        let mut header = HeaderValue::try_from([self.prefix(), value.trim()].concat()).map_err(|_| {
            unavailable(format!("{} has a control character, which no header can carry", self.variable()))
        })?;
        header.set_sensitive(true);
        Ok((header, value))
    }
}

fn settable(name: &str) -> Result<HeaderName, String> {
    let parsed: HeaderName = name.parse().map_err(|_| format!("{name:?} is not a header's name"))?;
    if RESERVED.contains(&parsed.as_str()) {
        return Err(format!("the header {name} is set by Clipwright; remove it"));
    }
    Ok(parsed)
}
