//! A session's placeholders and what each stands for.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Number;

use super::placeholder;

/// A shorter value would turn up by chance.
const SHORTEST_SEARCHED_BYTES: usize = 3;

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MaskedValue {
    Text(String),
    Number(Number),
    /// A key from the environment is never stored. The hash tells whether the variable still holds it.
    Key {
        variable: String,
        hash: String,
    },
}

#[derive(Debug, Default)]
pub(super) struct Table {
    pub(super) values: HashMap<String, MaskedValue>,
    placeholders: HashMap<MaskedValue, String>,
    /// The highest number of each kind.
    counts: BTreeMap<String, u32>,
    /// The kind of each value that is looked for in all later text.
    searched: HashMap<Vec<u8>, String>,
    /// The lengths of the searched values by their first bytes, so that a search takes no longer as they grow in
    /// number.
    lengths: HashMap<[u8; SHORTEST_SEARCHED_BYTES], BTreeSet<usize>>,
    pub(super) unsaved: Vec<(String, MaskedValue)>,
}

impl Table {
    /// The placeholder for a value. Equal values get the same one.
    pub(super) fn placeholder(&mut self, kind: &str, hidden: MaskedValue) -> String {
        if let Some(known) = self.placeholders.get(&hidden) {
            return known.clone();
        }
        let placeholder = placeholder::named(kind, self.counts.get(kind).unwrap_or(&0) + 1);
        self.unsaved.push((placeholder.clone(), hidden.clone()));
        self.insert(placeholder.clone(), hidden);
        placeholder
    }

    /// Keeps a placeholder from being given out.
    pub(super) fn reserve(&mut self, placeholder: &str) {
        let Some((kind, number)) = placeholder::parts(placeholder) else { return };
        let count = self.counts.entry(kind.to_owned()).or_default();
        *count = number.max(*count);
    }

    pub(super) fn insert(&mut self, placeholder: String, hidden: MaskedValue) {
        let Some((kind, _)) = placeholder::parts(&placeholder) else { return };
        self.reserve(&placeholder);
        let text = match &hidden {
            MaskedValue::Text(text) => text.clone(),
            MaskedValue::Number(number) => number.to_string(),
            MaskedValue::Key { .. } => String::new(),
        };
        if let Some(start) = text.as_bytes().first_chunk().filter(|_| text.contains(char::is_alphanumeric)) {
            self.lengths.entry(*start).or_default().insert(text.len());
            self.searched.insert(text.into_bytes(), kind.to_owned());
        }
        self.placeholders.insert(hidden.clone(), placeholder.clone());
        self.values.insert(placeholder, hidden);
    }

    /// Where values that were masked before stand in `text`, other than as a part of a longer word or number.
    pub(super) fn occurrences(&self, text: &str) -> Vec<(Range<usize>, String)> {
        let bytes = if self.searched.is_empty() { &[] } else { text.as_bytes() };
        let is_edge = |at: usize| {
            let (before, after) = (&bytes[..at], bytes.get(at));
            let joins = |(a, b): (&u8, &u8)| {
                a.is_ascii_digit() && b.is_ascii_digit() || a.is_ascii_alphabetic() && b.is_ascii_alphabetic()
            };
            matches!(before, [.., b'\\', b'n' | b'r' | b't']) || !before.last().zip(after).is_some_and(joins)
        };
        let longest_at = |start: usize| {
            let lengths = self.lengths.get(bytes[start..].first_chunk::<SHORTEST_SEARCHED_BYTES>()?)?;
            lengths.iter().rev().map(|length| start..start + length).find_map(|span| {
                let kind = self.searched.get(bytes.get(span.clone())?)?;
                is_edge(span.end).then(|| (span, kind.clone()))
            })
        };
        (0..bytes.len()).filter(|start| is_edge(*start)).filter_map(longest_at).collect()
    }
}

impl MaskedValue {
    pub(super) fn key(variable: &str, key: &str) -> Self {
        Self::Key { variable: variable.to_owned(), hash: blake3::hash(key.as_bytes()).to_string() }
    }
}
