//! Takes secrets out of what is recorded: first by their names and shapes, then wherever they are echoed.

use std::sync::LazyLock;

use clipwright_harness::keys_in;
use http::HeaderMap;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::secrets::{PLACEHOLDER, Secrets, names_a_secret};

/// A shorter value would be found in harmless text.
const SHORTEST_ECHO_BYTES: usize = 8;
/// These parameters are named like secrets, but a client that pages through results needs them.
const CURSORS: [&str; 3] = ["pagetoken", "nexttoken", "continuationtoken"];

/// The secrets that have been met in one exchange.
pub(super) struct Redactor(Vec<String>);

impl Redactor {
    pub(super) fn new(hidden: &[String]) -> Self {
        let mut redactor = Self(hidden.to_vec());
        for (_, value) in std::env::vars_os().filter(|(name, _)| is_secret_field(&name.to_string_lossy())) {
            redactor.learn(&value.to_string_lossy());
        }
        redactor
    }

    /// The headers that are no secret.
    pub(super) fn headers(&mut self, headers: &HeaderMap) -> Vec<(String, String)> {
        let mut plain = Vec::new();
        for (name, value) in headers {
            let text = String::from_utf8_lossy(value.as_bytes());
            if value.is_sensitive() || is_secret_name(name.as_str()) || text.to_lowercase().starts_with("bearer ") {
                text.split([' ', ';', '=', ',']).for_each(|part| self.learn(part));
            } else {
                plain.push((name.to_string(), self.text(&text)));
            }
        }
        plain
    }

    /// The pairs of a query or a form, decoded and in the order of their names.
    pub(super) fn pairs(&mut self, encoded: &[u8]) -> Vec<(String, String)> {
        let masked = |(name, value): (String, String)| match is_secret_name(&name) {
            true => (name, self.replace(&value)),
            false => (name, self.text(&value)),
        };
        let mut pairs: Vec<_> = url::form_urlencoded::parse(encoded).into_owned().map(masked).collect();
        pairs.sort_by(|a, b| a.0.cmp(&b.0));
        pairs
    }

    /// Masks each `name=value`, as in a link, and whatever a log would take for a key.
    pub(super) fn text(&mut self, text: &str) -> String {
        static PAIR: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#"([A-Za-z0-9_-]+)=([^&?\s"'<>;#]+)"#).expect("the pattern is valid"));
        let masked = |pair: &Captures<'_>| match is_secret_name(&pair[1]) {
            true => format!("{}={}", &pair[1], self.replace(&pair[2])),
            false => pair[0].to_owned(),
        };
        let mut text = PAIR.replace_all(text, masked).into_owned();
        let keys = keys_in(&text);
        keys.iter().for_each(|key| self.learn(key));
        let secrets = Secrets::new(keys);
        secrets.scrub(&mut text);
        text
    }

    pub(super) fn json(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    keys_in(name).into_iter().for_each(|key| self.learn(key));
                    match field {
                        Value::String(text) if is_secret_field(name) => *text = self.replace(text),
                        Value::Number(_) if is_secret_field(name) => *field = 0.into(),
                        _ => self.json(field),
                    }
                }
            }
            _ => {}
        }
    }

    pub(super) fn found(&self) -> Secrets {
        Secrets::new(self.0.iter().map(String::as_str))
    }

    fn replace(&mut self, secret: &str) -> String {
        self.learn(secret);
        PLACEHOLDER.to_owned()
    }

    fn learn(&mut self, secret: &str) {
        self.0.extend((secret.len() >= SHORTEST_ECHO_BYTES).then(|| secret.to_owned()));
    }
}

/// Whether a header or a query parameter is named like a secret. Here a bare `key` counts too.
pub(super) fn is_secret_name(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    is_secret_field(&name)
        || ["key", "x-key", "sig"].contains(&name.as_str())
        || ["signature", "credential"].iter().any(|ending| name.ends_with(ending))
}

fn is_secret_field(name: &str) -> bool {
    let letters = name.to_ascii_lowercase().replace(['-', '_'], "");
    (names_a_secret(name) || letters.ends_with("privatekey")) && !CURSORS.iter().any(|name| letters.ends_with(name))
}
