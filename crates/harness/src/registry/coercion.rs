//! Reads lists, objects, numbers and booleans that arrive as strings, as some model servers and MCP hosts send them.

use serde_json::Value;

/// Bounds the references that are followed for one value, since a schema may refer to itself.
const MOST_ALTERNATIVES: usize = 256;

/// Parses each string that stands where the schema takes no string, if it holds a value of a type that the schema takes.
pub fn coerce(value: &mut Value, schema: &Value) {
    coerce_by(value, vec![schema], schema);
}

fn coerce_by(value: &mut Value, schemas: Vec<&Value>, root: &Value) {
    let schemas = alternatives(schemas, root);
    let types: Vec<_> = schemas.iter().flat_map(|schema| types_of(schema)).collect();
    if let Some(parsed) = value.as_str().filter(|_| !types.contains(&"string")).and_then(|text| parse(text, &types)) {
        *value = parsed;
    }
    match value {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                let own = schemas.iter().filter_map(|schema| schema["prefixItems"].get(index).or(schema.get("items")));
                coerce_by(item, own.collect(), root);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                let own = (schemas.iter())
                    .filter_map(|schema| schema["properties"].get(name).or(schema.get("additionalProperties")));
                coerce_by(field, own.collect(), root);
            }
        }
        _ => {}
    }
}

/// The schemas, and those that they refer to or are combined from.
fn alternatives<'a>(mut schemas: Vec<&'a Value>, root: &'a Value) -> Vec<&'a Value> {
    let mut next = 0;
    while let Some(&schema) = schemas.get(next).filter(|_| next < MOST_ALTERNATIVES) {
        schemas.extend(schema["$ref"].as_str().and_then(|target| root.pointer(target.strip_prefix('#')?)));
        schemas.extend(["anyOf", "oneOf", "allOf"].iter().filter_map(|key| schema[key].as_array()).flatten());
        next += 1;
    }
    schemas
}

fn types_of(schema: &Value) -> Vec<&str> {
    match &schema["type"] {
        Value::String(name) => vec![name],
        Value::Array(names) => names.iter().filter_map(Value::as_str).collect(),
        _ => schema["enum"].as_array().into_iter().flatten().chain(schema.get("const")).map(type_of).collect(),
    }
}

fn type_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_f64() => "number",
        Value::Number(_) => "integer",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

fn parse(text: &str, types: &[&str]) -> Option<Value> {
    // Servers that are written in Python spell the constants like this.
    let json = match text.trim() {
        "True" => "true",
        "False" => "false",
        "None" => "null",
        other => other,
    };
    let parsed: Value = serde_json::from_str(json).ok()?;
    match type_of(&parsed) {
        own if types.contains(&own) => Some(parsed),
        "integer" if types.contains(&"number") => Some(parsed),
        "number" if types.contains(&"integer") => Some(json.strip_suffix(".0")?.parse::<i64>().ok()?.into()),
        _ => None,
    }
}

#[test]
fn a_string_is_parsed_only_where_the_schema_takes_none() {
    use serde_json::json;
    let range = json!({"type": "object", "properties": {"start": {"type": "number"}}});
    let schema = json!({"type": "object", "$defs": {"range": range, "loop": {"$ref": "#/$defs/loop"}}, "properties": {
        "keep": {"anyOf": [{"type": "array", "items": {"$ref": "#/$defs/range"}}, {"type": "null"}]},
        "count": {"type": ["integer", "null"]},
        "mute": {"type": "boolean"},
        "level": {"enum": [1, 2]},
        "title": {"type": "string"},
        "end": {"type": ["number", "string"]},
        "free": {},
        "loop": {"$ref": "#/$defs/loop"},
    }});
    let coerced = |mut args: Value| {
        coerce(&mut args, &schema);
        args
    };
    let sent = json!({"keep": r#"[{"start": "1.5"}]"#, "count": "3.0", "mute": "True", "level": " 2"});
    let meant = json!({"keep": [{"start": 1.5}], "count": 3, "mute": true, "level": 2});
    assert_eq!([coerced(sent.clone()), coerced(sent.to_string().into())], [meant.clone(), meant]);
    let text = json!({"title": "[1]", "end": "3", "free": "3", "other": "3", "loop": "3"});
    let unfit = json!({"keep": "[1,", "count": "3.5", "mute": "1", "level": "high"});
    assert_eq!([coerced(text.clone()), coerced(unfit.clone())], [text, unfit]);
}
