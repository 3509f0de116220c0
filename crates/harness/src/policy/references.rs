//! `${input.name}` and `${step.path.0}` in the arguments of a composite tool's steps.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::{Map, Value};

use super::Results;
use crate::masking::Maskable;

/// What stands for the composite tool's own arguments.
pub(super) const INPUT: &str = "input";

/// `$${` is a plain `${`.
static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$\$\{|\$\{([^}]*)\}").expect("the pattern for references is valid"));

/// The path of each reference, which begins with a step's id or with [`INPUT`].
pub(super) fn paths_in(template: &Value) -> Vec<Vec<String>> {
    let mut paths = Vec::new();
    template.visit(|text| {
        let found = REFERENCE.captures_iter(text).filter_map(|found| found.get(1));
        paths.extend(found.map(|path| path.as_str().split('.').map(str::to_owned).collect()));
    });
    paths
}

/// A reference that is a whole text gives its value, of any type; one within a text gives its words. What is put in is not
/// looked at again. An optional input that was not given is left out.
pub(super) fn filled(template: &Value, results: &Results) -> Result<Value, String> {
    Ok(filled_if_given(template, results)?.unwrap_or_default())
}

fn filled_if_given(template: &Value, results: &Results) -> Result<Option<Value>, String> {
    match template {
        Value::String(text) => filled_text(text, results),
        Value::Array(items) => {
            let items = items.iter().filter_map(|item| filled_if_given(item, results).transpose());
            items.collect::<Result<_, _>>().map(Some)
        }
        Value::Object(fields) => {
            let mut given = Map::new();
            for (name, field) in fields {
                given.extend(filled_if_given(field, results)?.map(|field| (name.clone(), field)));
            }
            Ok(Some(given.into()))
        }
        plain => Ok(Some(plain.clone())),
    }
}

fn filled_text(text: &str, results: &Results) -> Result<Option<Value>, String> {
    let whole = REFERENCE.captures(text).filter(|found| found[0].len() == text.len()).and_then(|found| found.get(1));
    if let Some(path) = whole {
        return Ok(look_up(path.as_str(), results)?.cloned());
    }
    let mut missing = None;
    let text = REFERENCE.replace_all(text, |found: &Captures<'_>| {
        let Some(path) = found.get(1) else { return "${".to_owned() };
        match look_up(path.as_str(), results).map_err(|why| missing = Some(why)) {
            Ok(Some(Value::String(words))) => words.clone(),
            Ok(Some(other)) => other.to_string(),
            Ok(None) | Err(()) => String::new(),
        }
    });
    missing.map_or(Ok(Some(text.into())), Err)
}

fn look_up<'a>(path: &str, results: &'a Results) -> Result<Option<&'a Value>, String> {
    let mut keys = path.split('.');
    let step = keys.next().unwrap_or_default();
    let within = |value: &'a Value, key: &str| value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?));
    match results.get(step).and_then(|result| keys.try_fold(&result.data, within)) {
        None if step != INPUT => Err(format!("step {step} gave nothing at ${{{path}}}")),
        found => Ok(found),
    }
}

#[test]
fn references_give_values_or_words_once() {
    use serde_json::json;
    let result = |data| crate::ToolResult { data, ..Default::default() };
    let given = [(INPUT, json!({"n": 2, "text": "${a.list}"})), ("a", json!({"list": [{"x": true}]}))];
    let results = given.into_iter().map(|(id, data)| (id.to_owned(), result(data))).collect();
    for (template, expected) in [
        (json!({"n": "${input.n}", "x": ["${a.list.0.x}"]}), Ok(json!({"n": 2, "x": [true]}))),
        (json!("${input.n} of ${input.text}, $${HOME}"), Ok(json!("2 of ${a.list}, ${HOME}"))),
        (json!({"kept": 1, "gone": "${input.absent}"}), Ok(json!({"kept": 1}))),
        (json!("see ${a.list.1}"), Err("step a gave nothing at ${a.list.1}".to_owned())),
    ] {
        assert_eq!(filled(&template, &results), expected);
    }
}
