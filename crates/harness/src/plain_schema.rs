//! Rewrites a tool's JSON Schema in the small part of it that every model's API takes.
//!
//! The strictest take a subset of OpenAPI 3.0, and refuse a whole request for one keyword outside it. What cannot be
//! said in that subset is said in the description. Calls are still checked against the tool's own schema.

use serde_json::{Map, Value, json};

type Schema = Map<String, Value>;

const KEPT: [&str; 7] = ["minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "pattern"];
const DESCRIBED: [&str; 5] = ["default", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "uniqueItems"];
/// References can make a small schema endless or huge. Past these, what remains is an object of any shape.
const DEEPEST: usize = 24;
const MOST_REFERENCES: usize = 200;

/// The schema of a tool's arguments with no references, `oneOf`, `allOf`, `const`, lists of types or `null`. Each part
/// has one `type`, or is an `anyOf` of such parts and nothing else.
pub fn plain_schema(parameters: &Value) -> Value {
    let mut rewriter = Rewriter { root: parameters, references_left: MOST_REFERENCES, open_references: Vec::new() };
    let mut alternatives = rewriter.alternatives(parameters, 0);
    alternatives.retain(|alternative| alternative["type"] == "object");
    // The arguments are one object, so it gets the properties of every alternative, and requires those that all do.
    let mut merged = alternatives.first().cloned().unwrap_or_else(|| of_type("object"));
    let mut properties = Schema::new();
    for (name, property) in alternatives.iter().flat_map(|object| fields_of(object.get("properties"))) {
        let mut choices = properties.get(name).map(choices_of).unwrap_or_default();
        choices.extend(choices_of(property));
        properties.insert(name.clone(), any_of(choices));
    }
    merged.insert("properties".into(), properties.into());
    if let Some(Value::Array(required)) = merged.get_mut("required") {
        required.retain(|name| alternatives.iter().all(|object| items_of(object.get("required")).contains(name)));
    }
    merged.into()
}

struct Rewriter<'a> {
    root: &'a Value,
    references_left: usize,
    /// The references that lead to the part being rewritten.
    open_references: Vec<String>,
}

impl Rewriter<'_> {
    /// The plain schemas, each of one type, of which a value must fit one.
    fn alternatives(&mut self, schema: &Value, depth: usize) -> Vec<Schema> {
        if depth > DEEPEST {
            return vec![of_type("object")];
        }
        let open_before = self.open_references.len();
        let mut schema = self.inlined(schema);
        let description = schema.shift_remove("description");
        let mut alternatives = Vec::new();
        match schema.shift_remove("oneOf").or_else(|| schema.shift_remove("anyOf")) {
            Some(branches) => {
                let default = schema.shift_remove("default").filter(|default| !default.is_null());
                for branch in items_of(Some(&branches)) {
                    let both = json!({"allOf": [branch, schema]});
                    alternatives.extend(self.alternatives(&both, depth + 1));
                }
                alternatives = with_enums_joined(alternatives);
                if let Some((first, default)) = alternatives.first_mut().zip(default) {
                    describe(first, &format!("(default: {default})"));
                }
            }
            None => alternatives.extend(types_of(&schema).into_iter().map(|kind| self.typed(&schema, kind, depth))),
        }
        self.open_references.truncate(open_before);
        if let (Some(first), Some(Value::String(description))) = (alternatives.first_mut(), description) {
            let own = first.insert("description".into(), description.into());
            own.iter().filter_map(Value::as_str).for_each(|own| describe(first, own));
        }
        alternatives
    }

    /// The schema with its `$ref` and `allOf` merged into it.
    fn inlined(&mut self, schema: &Value) -> Schema {
        let mut own = schema.as_object().cloned().unwrap_or_default();
        let mut parts = items_of(own.shift_remove("allOf").as_ref()).to_vec();
        if let Some(Value::String(reference)) = own.shift_remove("$ref") {
            let may_follow = self.references_left > 0 && !self.open_references.contains(&reference);
            let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
            parts.push(target.filter(|_| may_follow).cloned().unwrap_or_else(|| of_type("object").into()));
            self.references_left = self.references_left.saturating_sub(1);
            self.open_references.push(reference);
        }
        for part in parts {
            for (keyword, value) in self.inlined(&part) {
                match (own.get_mut(&keyword), value) {
                    (Some(Value::Object(all)), Value::Object(more)) if keyword == "properties" => all.extend(more),
                    (Some(Value::Array(all)), Value::Array(more)) if keyword == "required" => all.extend(more),
                    (Some(_), _) => {}
                    (None, value) => drop(own.insert(keyword, value)),
                }
            }
        }
        own
    }

    fn typed(&mut self, schema: &Schema, kind: &str, depth: usize) -> Schema {
        let mut plain = of_type(kind);
        plain.extend(KEPT.iter().filter_map(|keyword| Some(((*keyword).to_owned(), schema.get(*keyword)?.clone()))));
        let values: Vec<_> = values_of(schema).into_iter().filter(|value| fits(value, kind)).cloned().collect();
        match kind {
            "string" if !values.is_empty() => drop(plain.insert("enum".into(), values.into())),
            // An `enum` may hold only strings.
            _ if !values.is_empty() => describe(&mut plain, &format!("One of {}.", Value::from(values))),
            "array" => {
                let listed = ["prefixItems", "items"].into_iter().filter_map(|keyword| schema.get(keyword));
                let mut items: Vec<_> = listed.flat_map(one_or_many).filter(|item| item.is_object()).collect();
                let anything = json!({});
                items.extend(items.is_empty().then_some(&anything));
                let choices = items.into_iter().flat_map(|item| self.alternatives(item, depth + 1)).collect();
                plain.insert("items".into(), any_of(choices));
            }
            "object" => self.add_properties(&mut plain, schema, depth),
            _ => {}
        }
        for keyword in DESCRIBED.into_iter().chain((kind == "string").then_some("format")) {
            if let Some(value) = schema.get(keyword).filter(|value| !value.is_null()) {
                describe(&mut plain, &format!("({keyword}: {value})"));
            }
        }
        plain
    }

    fn add_properties(&mut self, plain: &mut Schema, schema: &Schema, depth: usize) {
        let mut properties = Schema::new();
        for (name, property) in fields_of(schema.get("properties")).filter(|(_, property)| **property != false) {
            let choices = self.alternatives(property, depth + 1);
            properties.extend((!choices.is_empty()).then(|| (name.clone(), any_of(choices))));
        }
        let is_required = |name: &&String| items_of(schema.get("required")).iter().any(|required| required == *name);
        let required: Vec<_> = properties.keys().filter(is_required).cloned().collect();
        plain.extend((!properties.is_empty()).then(|| ("properties".to_owned(), properties.into())));
        plain.extend((!required.is_empty()).then(|| ("required".to_owned(), required.into())));
        if let Some(others @ Value::Object(_)) = schema.get("additionalProperties") {
            let others = any_of(self.alternatives(others, depth + 1));
            describe(plain, &format!("Under any other name, a value fits {others}."));
        }
    }
}

/// The schema's types, without `null`: an optional argument is left out instead.
fn types_of(schema: &Schema) -> Vec<&str> {
    const ANY: [&str; 4] = ["string", "number", "boolean", "object"];
    let values = values_of(schema);
    let mut types: Vec<_> = match schema.get("type") {
        Some(named) => one_or_many(named).iter().filter_map(Value::as_str).collect(),
        None if schema.contains_key("properties") => vec!["object"],
        None if schema.contains_key("items") => vec!["array"],
        None => ANY.into(),
    };
    types.retain(|kind| *kind != "null" && (values.is_empty() || values.iter().any(|value| fits(value, kind))));
    types
}

fn values_of(schema: &Schema) -> Vec<&Value> {
    schema.get("const").map_or_else(|| items_of(schema.get("enum")).iter().collect(), |only| vec![only])
}

fn fits(value: &Value, kind: &str) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(_) => kind == "boolean",
        Value::Number(_) => kind == "number" || kind == "integer",
        Value::String(_) => kind == "string",
        Value::Array(_) => kind == "array",
        Value::Object(_) => kind == "object",
    }
}

/// Makes one `enum` of all that are, with what each said of its values in the description.
fn with_enums_joined(alternatives: Vec<Schema>) -> Vec<Schema> {
    let (enums, mut others): (Vec<_>, Vec<_>) = alternatives.into_iter().partition(|one| one.contains_key("enum"));
    if enums.len() < 2 {
        others.splice(..0, enums);
        return others;
    }
    let (mut joined, mut values) = (of_type("string"), Vec::new());
    for one in &enums {
        let own = items_of(one.get("enum"));
        if let Some(Value::String(description)) = one.get("description") {
            let names: Vec<_> = own.iter().filter_map(Value::as_str).collect();
            describe(&mut joined, &format!("`{}`: {description}", names.join("`, `")));
        }
        values.extend(own.iter().filter(|value| !values.contains(*value)).cloned().collect::<Vec<_>>());
    }
    joined.insert("enum".into(), values.into());
    others.insert(0, joined);
    others
}

fn any_of(choices: Vec<Schema>) -> Value {
    let mut distinct = Vec::new();
    for choice in with_enums_joined(choices) {
        if !distinct.contains(&choice) {
            distinct.push(choice);
        }
    }
    match distinct.len() {
        0 => of_type("string").into(),
        1 => distinct.remove(0).into(),
        _ => json!({"anyOf": distinct}),
    }
}

fn choices_of(plain: &Value) -> Vec<Schema> {
    one_or_many(plain.get("anyOf").unwrap_or(plain)).iter().filter_map(Value::as_object).cloned().collect()
}

fn describe(schema: &mut Schema, more: &str) {
    let before = schema.get("description").and_then(Value::as_str).unwrap_or_default();
    let description = format!("{before} {more}").trim().to_owned();
    schema.insert("description".into(), description.into());
}

fn of_type(kind: &str) -> Schema {
    Schema::from_iter([("type".to_owned(), kind.into())])
}

fn one_or_many(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

fn items_of(list: Option<&Value>) -> &[Value] {
    list.and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn fields_of(object: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    object.and_then(Value::as_object).into_iter().flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_construct_becomes_a_plain_one() {
        let string = json!({"type": "string"});
        let node =
            json!({"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}, "required": ["next", "gone"]});
        for (given, plain) in [
            (json!({"type": ["number", "null"], "format": "double", "default": null}), json!({"type": "number"})),
            (json!({"type": ["string", "null"], "enum": ["a", null]}), json!({"type": "string", "enum": ["a"]})),
            (json!({"const": 3}), json!({"type": "number", "description": "One of [3]."})),
            (
                json!({"description": "How.", "anyOf": [{"oneOf": [{"const": "a", "description": "Fast."}, {"enum": ["b"]}]}, {"type": "null"}]}),
                json!({"type": "string", "enum": ["a", "b"], "description": "How. `a`: Fast."}),
            ),
            (
                json!({"type": ["string", "integer"], "description": "When."}),
                json!({"anyOf": [{"type": "string", "description": "When."}, {"type": "integer"}]}),
            ),
            (
                json!({"type": "number", "exclusiveMinimum": 0, "maximum": 9}),
                json!({"type": "number", "maximum": 9, "description": "(exclusiveMinimum: 0)"}),
            ),
            (json!({"type": "array", "prefixItems": [string, string]}), json!({"type": "array", "items": string})),
            (
                json!({"$ref": "#/$defs/node"}),
                json!({"type": "object", "properties": {"next": {"type": "object"}}, "required": ["next"]}),
            ),
            (
                json!({"allOf": [{"properties": {"const": string}}, {"properties": {"oneOf": string}}]}),
                json!({"type": "object", "properties": {"const": string, "oneOf": string}}),
            ),
        ] {
            let schema = json!({"type": "object", "properties": {"x": given}, "additionalProperties": false, "$defs": {"node": node}});
            assert_eq!(plain_schema(&schema), json!({"type": "object", "properties": {"x": plain}}), "{given}");
        }
    }

    #[test]
    fn alternatives_at_the_top_become_one_object() {
        let branch = |name: &str| json!({"properties": {"do": {"const": name}, name: {"type": "number"}}, "required": ["do", name]});
        let properties = json!({"do": {"type": "string", "enum": ["cut", "pad"]}, "cut": {"type": "number"}, "pad": {"type": "number"}});
        assert_eq!(
            plain_schema(&json!({"oneOf": [branch("cut"), branch("pad")]})),
            json!({"type": "object", "properties": properties, "required": ["do"]})
        );
    }
}
