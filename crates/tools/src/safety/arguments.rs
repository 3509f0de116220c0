//! Checks the paths and URLs in a call's arguments. Every level does this.

use std::path::{Path, PathBuf};

use clipwright_harness::{ErrorKind, ToolError};
use clipwright_sandbox::resolve;
use serde_json::Value;
use url::Url;

use super::{AllowedPaths, Domains, Safety, located};

/// Returns the arguments with each path made the absolute one that was checked. Relative ones start at `folder`.
pub(crate) fn check_arguments(
    args: &Value,
    safety: &Safety,
    allowed_paths: &AllowedPaths,
    domains: &Domains,
    folder: &Path,
) -> Result<Value, ToolError> {
    let mut args = args.clone();
    let kinds = [
        (&safety.read_arguments, &allowed_paths.readable, "read"),
        (&safety.write_arguments, &allowed_paths.writable, "write"),
    ];
    for (names, roots, verb) in kinds {
        for name in names {
            for text in texts_of(&mut args, name)? {
                *text = within(roots, &located(text, folder))?.ok_or_else(|| {
                    denied(format!("`{name}`: this tool may not {verb} {text}; `safety.{verb}` lists where it may"))
                })?;
            }
        }
    }
    for name in &safety.url_arguments {
        if let Some(text) = texts_of(&mut args, name)?.iter().find(|text| !is_allowed_url(text, domains)) {
            let allowed = safety.domains.join(", ");
            return Err(denied(format!("`{name}`: {text} is not a plain http or https URL on {allowed}")));
        }
    }
    Ok(args)
}

/// Whether the schema may have this argument. It is false only where the schema lists its properties and this is not
/// one: a slip that would leave it unchecked.
pub(super) fn may_be_in(schema: &Value, name: &str) -> bool {
    if let Some(items) = schema.get("items") {
        return may_be_in(items, name);
    }
    let Some(properties) = schema["properties"].as_object() else { return true };
    let is_nested = |(first, rest)| properties.get(first).is_some_and(|inner| may_be_in(inner, rest));
    properties.contains_key(name) || name.split_once('.').is_some_and(is_nested)
}

fn within(roots: &[PathBuf], path: &Path) -> Result<Option<String>, ToolError> {
    let real = resolve(path).map_err(|error| denied(format!("{} cannot be checked: {error}", path.display())))?;
    let is_inside = roots.iter().filter_map(|root| resolve(root).ok()).any(|root| real.starts_with(root));
    Ok(real.to_str().filter(|_| is_inside).map(str::to_owned))
}

/// Parsers disagree on the host of a URL with a backslash, a space or a user in it, and the tool has its own parser.
fn is_allowed_url(text: &str, domains: &Domains) -> bool {
    let is_ambiguous = |letter: char| letter == '\\' || letter.is_whitespace() || letter.is_control();
    let authority = text.split_once("://").and_then(|(_, rest)| rest.split(['/', '?', '#']).next());
    let is_plain =
        authority.is_some_and(|host| !host.is_empty() && !host.contains('@')) && !text.contains(is_ambiguous);
    is_plain && Url::parse(text).is_ok_and(|url| domains.allow(&url))
}

fn texts_of<'a>(args: &'a mut Value, name: &str) -> Result<Vec<&'a mut String>, ToolError> {
    let mut found = Vec::new();
    collect(args, Some(name), &mut found);
    let text = |value: &'a mut Value| match value {
        Value::String(text) => Ok(text),
        _ => Err(ToolError::bad_input(format!("`{name}` must be text, or a list of texts"))),
    };
    found.into_iter().map(text).collect()
}

/// Gathers what the dotted `name` leads to. A value of the wrong shape is gathered too, so that it is refused.
fn collect<'a>(value: &'a mut Value, name: Option<&str>, found: &mut Vec<&'a mut Value>) {
    match (value, name) {
        (Value::Null, _) => {}
        (Value::Array(items), _) => items.iter_mut().for_each(|item| collect(item, name, found)),
        (Value::Object(fields), Some(name)) => {
            for (key, field) in fields {
                if key == name {
                    collect(field, None, found);
                } else if let Some(rest) = name.strip_prefix(key.as_str()).and_then(|rest| rest.strip_prefix('.')) {
                    collect(field, Some(rest), found);
                }
            }
        }
        (value, _) => found.push(value),
    }
}

fn denied(message: String) -> ToolError {
    ToolError::new(ErrorKind::Denied, message)
}
