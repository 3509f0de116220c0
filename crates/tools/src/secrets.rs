//! Values from the environment that must reach no result.

use std::cmp::Reverse;

use clipwright_harness::ToolError;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use crate::unavailable;

pub(crate) const PLACEHOLDER: &str = "[secret]";
/// A shorter value is a setting, such as `DEBUG=1`, and scrubbing it would spoil the output.
const SHORTEST_SECRET: usize = 6;
const ESCAPED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Every spelling in which an echo is likely, longest first because one secret may contain another.
pub(crate) struct Secrets(Vec<String>);

impl Secrets {
    pub(crate) fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let mut spellings = Vec::new();
        for value in values.into_iter().map(str::trim).filter(|value| !value.is_empty()) {
            let quoted = Value::from(value).to_string();
            let in_json = quoted[1..quoted.len() - 1].to_owned();
            spellings.extend([value.to_owned(), in_json, utf8_percent_encode(value, ESCAPED_IN_URLS).to_string()]);
        }
        spellings.sort_by_key(|spelling| Reverse(spelling.len()));
        spellings.dedup();
        Self(spellings)
    }

    /// The secrets among the values of the variables that a program is given.
    pub(crate) fn in_environment(values: &[String]) -> Self {
        Self::new(values.iter().map(String::as_str).filter(|value| value.len() >= SHORTEST_SECRET))
    }

    pub(crate) fn scrub(&self, text: &mut String) {
        for spelling in &self.0 {
            if text.contains(spelling) {
                *text = text.replace(spelling, PLACEHOLDER);
            }
        }
    }

    /// Works on parsed JSON, where no escape can hide a secret and no replacement can break the syntax.
    pub(crate) fn scrub_json(&self, value: &mut Value) {
        match value {
            _ if self.0.is_empty() => {}
            Value::String(text) => self.scrub(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_json(item)),
            Value::Object(fields) => {
                for (mut key, mut field) in std::mem::take(fields) {
                    self.scrub(&mut key);
                    self.scrub_json(&mut field);
                    fields.insert(key, field);
                }
            }
            Value::Number(number) if self.0.contains(&number.to_string()) => *value = PLACEHOLDER.into(),
            _ => {}
        }
    }
}

pub(crate) fn read_variable(name: &str) -> Result<String, ToolError> {
    let value = std::env::var(name).ok().filter(|value| !value.trim().is_empty());
    value.ok_or_else(|| unavailable(format!("the environment variable {name} is not set; set it and try again")))
}

/// A header's variable that holds `Bearer abc` may be echoed as `abc`.
pub(crate) fn with_bare_credentials(values: &[String]) -> impl Iterator<Item = &str> + Clone {
    let bare = values.iter().filter_map(|value| value.strip_prefix("Bearer ").or(value.strip_prefix("Basic ")));
    values.iter().map(String::as_str).chain(bare)
}

pub(crate) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether a header or a query parameter of this name plainly carries a credential.
pub(crate) fn names_a_secret(name: &str) -> bool {
    const ENDINGS: [&str; 10] = [
        "authorization",
        "auth",
        "cookie",
        "token",
        "secret",
        "password",
        "apikey",
        "accesskey",
        "secretkey",
        "subscriptionkey",
    ];
    let letters = name.to_ascii_lowercase().replace(['-', '_'], "");
    ENDINGS.iter().any(|ending| letters.ends_with(ending))
}
