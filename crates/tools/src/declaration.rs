//! What every tool in an agent file declares, with the defaults.

use clipwright_harness::{Effect, Period, ToolSpec};
use serde_json::{Value, json};

/// The most that model vendors accept.
pub(crate) const LONGEST_NAME: usize = 64;

pub(crate) fn check(spec: &ToolSpec, timeout: Period) -> Result<(), String> {
    check_name(&spec.name)?;
    if !spec.parameters.is_object() || spec.parameters.get("type").is_some_and(|kind| kind != "object") {
        return Err("`parameters` must be a JSON Schema with `type: object`".to_owned());
    }
    if timeout.0.is_zero() {
        return Err("`timeout` must be more than zero".to_owned());
    }
    Ok(())
}

pub(crate) fn check_name(name: &str) -> Result<(), String> {
    if !(1..=LONGEST_NAME).contains(&name.len()) || !name.chars().all(fits_a_name) {
        return Err(format!("`name` must be 1 to {LONGEST_NAME} ASCII letters, digits, `_` or `-`"));
    }
    Ok(())
}

pub(crate) fn fits_a_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-')
}

pub(crate) fn any_object() -> Value {
    json!({"type": "object"})
}

pub(crate) fn default_effect() -> Effect {
    Effect::External
}

pub(crate) fn default_timeout() -> Period {
    Period::seconds(30)
}

/// Parses a size into bytes. Under 1 kB is a forgotten unit.
pub(crate) fn size(param: &str, text: &str) -> Result<u64, String> {
    let bytes = text.parse::<bytesize::ByteSize>().ok().map(|size| size.as_u64()).filter(|bytes| *bytes >= 1000);
    bytes.ok_or_else(|| format!("`{param}` takes 1kB or more, such as 500kB or 2MB, not {text:?}"))
}
