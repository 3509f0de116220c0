//! Puts placeholders in place of values. Revealing gives back the very same text.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::columns::{Columns, is_rows};
use super::masks::Vault;
use super::placeholder::{self, ESCAPE, OPEN};
use super::rules::{KEY, KEYS, without_scheme};
use super::table::MaskedValue;
use super::texts::{Maskable, Rewrite};
use crate::text::json_in;

pub(super) struct Masker<'a> {
    pub(super) vault: &'a mut Vault,
    pub(super) scope: MaskScope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum MaskScope {
    All,
    /// All rules, in text whose JSON is about to be parsed, and so must keep its syntax and its names.
    Form,
    /// Only the built-in patterns, since any other could match a provider's name or a number.
    Settings,
}

impl Masker<'_> {
    pub(super) fn all<T: Maskable>(mut self, item: T) -> T {
        let (known, mut hidden) = (self.vault.table.values.len(), item.clone());
        hidden.rewrite(&mut self);
        // A value that a field gave away may also stand earlier in the same item.
        if self.vault.table.values.len() > known {
            hidden = item;
            hidden.rewrite(&mut self);
        }
        hidden
    }

    fn spans(&self, text: &str) -> Vec<(Range<usize>, String)> {
        static FIELD: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#""([^"\\]{1,64})" *: *(?:"((?:[^"\\]|\\.)+)"|(-?[0-9][0-9.]*))"#)
                .expect("the pattern is valid")
        });
        let Vault { masking, table, keys, is_redacting, .. } = &*self.vault;
        let is_data = self.scope != MaskScope::Settings;
        let key_rules = if *is_redacting { &[] } else { KEYS.as_slice() };
        let rules = key_rules.iter().chain(masking.personal.iter()).chain(masking.custom.iter().filter(|_| is_data));
        let mut spans: Vec<_> =
            rules.flat_map(|rule| rule.spans(text).map(|span| (span, rule.kind.to_owned()))).collect();
        for (_, key) in keys {
            spans.extend(text.match_indices(key).map(|(start, _)| (start..start + key.len(), KEY.to_owned())));
        }
        if is_data {
            spans.extend(table.occurrences(text));
            let cells = text.contains('\n').then(|| masking.cells_in(text)).into_iter().flatten();
            spans.extend(cells.map(|(cell, kind)| (cell, kind.to_owned())));
            let fields = (!is_redacting && text.contains('"')).then(|| FIELD.captures_iter(text));
            spans.extend(fields.into_iter().flatten().filter_map(|field| {
                let (kind, value) = (masking.kind_of_field(&field[1])?, field.get(2).or(field.get(3))?);
                Some((value.end() - without_scheme(value.as_str()).len()..value.end(), kind.to_owned()))
            }));
        }
        if *is_redacting {
            let taken: Vec<_> = placeholder::spans(text).collect();
            spans.retain(|(span, _)| {
                let next = taken.get(taken.partition_point(|taken| taken.end <= span.start));
                next.is_none_or(|taken| taken.start >= span.end)
            });
        }
        spans.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));
        spans.dedup_by(|(later, _), (earlier, _)| {
            let overlaps = later.start < earlier.end;
            earlier.end = if overlaps { earlier.end.max(later.end) } else { earlier.end };
            overlaps
        });
        spans
    }

    fn plain(&mut self, text: &mut String) {
        self.learn_table_in(text);
        let spans = self.spans(text);
        if spans.is_empty() && (self.vault.is_redacting || !text.contains(OPEN)) {
            return;
        }
        self.vault.is_used = true;
        let (mut hidden, mut done) = (String::new(), 0);
        let escape = if self.vault.is_redacting { OPEN.to_string() } else { ESCAPE.to_owned() };
        for (span, kind) in spans {
            hidden += &text[done..span.start].replace(OPEN, &escape);
            hidden += &self.mask_value(&text[span.clone()], &kind);
            done = span.end;
        }
        *text = hidden + &text[done..].replace(OPEN, &escape);
    }

    /// A table may come as JSON within a text. Once its masked values are known, they are found there like anywhere.
    fn learn_table_in(&mut self, text: &str) {
        let may_hold_rows = self.scope != MaskScope::Settings && text.matches('[').count() > 2;
        if let Some(Ok(mut value)) = may_hold_rows.then(|| serde_json::from_str::<Value>(json_in(text))) {
            self.learn_tables(&mut value);
        }
    }

    fn learn_tables(&mut self, value: &mut Value) {
        if self.table(value) {
            return;
        }
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.learn_tables(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.learn_tables(field)),
            _ => {}
        }
    }

    /// Hides a table that has a masked column: rows beside a list of names, or beneath one. `false` for any other value.
    fn table(&mut self, value: &mut Value) -> bool {
        let columns = match &*value {
            Value::Object(fields) => self.vault.masking.columns_beside(fields),
            rows if is_rows(rows) => self.vault.masking.columns_of(&rows[0]),
            _ => Vec::new(),
        };
        match value {
            _ if columns.is_empty() => return false,
            Value::Array(rows) => {
                self.json(&mut rows[0]);
                self.rows(&mut rows[1..], &columns);
            }
            Value::Object(fields) => {
                for (mut name, mut field) in std::mem::take(fields) {
                    let has_rows = is_rows(&field) && self.vault.masking.kind_of_field(&name).is_none();
                    match field.as_array_mut().filter(|_| has_rows) {
                        Some(rows) => {
                            self.field(&mut name, &mut Value::Null);
                            self.rows(rows, &columns);
                        }
                        None => self.field(&mut name, &mut field),
                    }
                    fields.insert(name, field);
                }
            }
            _ => {}
        }
        true
    }

    fn rows(&mut self, rows: &mut [Value], columns: &Columns) {
        for (index, cell) in rows.iter_mut().filter_map(Value::as_array_mut).flat_map(|row| row.iter_mut().enumerate())
        {
            match columns.iter().find(|(masked, _)| *masked == index) {
                Some(_) if self.vault.is_redacting && cell.holds_placeholder() => {}
                Some((_, kind)) => self.mask_all(cell, kind),
                None => self.json(cell),
            }
        }
    }

    /// What JSON would escape stays outside the placeholders, so a value is revealed rightly within JSON text too.
    pub(super) fn mask_value(&mut self, value: &str, kind: &str) -> String {
        self.vault.is_used = true;
        if let Some((variable, key)) = self.vault.keys.iter().find(|(_, key)| value.contains(key)).cloned() {
            let placeholder = self.vault.table.placeholder(KEY, MaskedValue::key(&variable, &key));
            return value.split(&key).map(|part| self.mask_value(part, kind)).collect::<Vec<_>>().join(&placeholder);
        }
        let is_escaped = |character: char| matches!(character, '"' | '\\' | '\0'..' ');
        let cover_run = |piece: &str| match piece.strip_suffix(is_escaped).unwrap_or(piece) {
            "" => piece.to_owned(),
            run => self.vault.table.placeholder(kind, MaskedValue::Text(run.to_owned())) + &piece[run.len()..],
        };
        value.split_inclusive(is_escaped).map(cover_run).collect()
    }

    /// Masks every string and number in a field's value.
    fn mask_all(&mut self, value: &mut Value, kind: &str) {
        match value {
            Value::String(text) => {
                let secret = without_scheme(text);
                *text = text[..text.len() - secret.len()].to_owned() + &self.mask_value(secret, kind);
            }
            Value::Number(number) => {
                self.vault.is_used = true;
                *value = self.vault.table.placeholder(kind, MaskedValue::Number(number.clone())).into();
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.mask_all(item, kind)),
            Value::Object(fields) => {
                for (mut name, mut field) in std::mem::take(fields) {
                    self.mask_all(&mut field, kind);
                    self.plain(&mut name);
                    fields.insert(name, field);
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// Masks the JSON in a text; `None` if the text holds none.
    fn form(&mut self, text: &str) -> Option<String> {
        let written = json_in(text);
        let parsed = serde_json::from_str(written).ok().filter(|form: &Value| form.is_object() || form.is_array())?;
        let (before, after) = text.split_once(written)?;
        let (mut before, mut hidden, mut after) = (before.to_owned(), parsed.clone(), after.to_owned());
        self.json(&mut hidden);
        self.plain(&mut before);
        self.plain(&mut after);
        Some(if hidden == parsed { format!("{before}{written}{after}") } else { format!("{before}{hidden}{after}") })
    }
}

impl Rewrite for Masker<'_> {
    fn text(&mut self, text: &mut String) {
        match (self.scope == MaskScope::Form).then(|| self.form(text)).flatten() {
            Some(hidden) => *text = hidden,
            None => self.plain(text),
        }
    }

    fn json(&mut self, value: &mut Value) {
        match value {
            Value::String(text) => self.plain(text),
            Value::Number(number) if !number.is_f64() => {
                if let Some((_, kind)) = self.spans(&number.to_string()).pop() {
                    self.mask_all(value, &kind);
                }
            }
            _ => {
                if self.scope == MaskScope::Settings || !self.table(value) {
                    self.within(value);
                }
            }
        }
    }

    fn field(&mut self, name: &mut String, value: &mut Value) {
        match self.vault.masking.kind_of_field(name).filter(|_| !self.vault.is_redacting) {
            Some(kind) => self.mask_all(value, kind),
            None => self.json(value),
        }
        let scope = if self.scope == MaskScope::Form { MaskScope::Settings } else { self.scope };
        Masker { vault: self.vault, scope }.plain(name);
    }
}
