//! Which memories the words after "forget" point to.

use std::collections::BTreeSet;

use super::revision::MemoryRecord;
use super::statements::{pattern, source};
use crate::store::Kind;
use crate::words::keywords;

const STATED: &[Kind] = &[Kind::Preference, Kind::Fact, Kind::Wording];

pub(super) enum ForgetTarget {
    /// Each preference, fact or wording that has all of these stems.
    Holding(BTreeSet<String>),
    /// "Forget that".
    Latest(&'static [Kind]),
    All(&'static [Kind]),
}

impl ForgetTarget {
    pub(super) fn of(what: &str) -> Self {
        let kinds = if pattern("only_preferences").is_match(what) { &[Kind::Preference] } else { STATED };
        match stems(what) {
            stems if !stems.is_empty() => Self::Holding(stems),
            _ if pattern("everything").is_match(what) => Self::All(kinds),
            _ => Self::Latest(kinds),
        }
    }

    pub(super) fn fits(&self, entry: &MemoryRecord) -> bool {
        match self {
            Self::Holding(wanted) => STATED.contains(&entry.kind) && wanted.is_subset(&stems(&entry.text)),
            Self::Latest(kinds) | Self::All(kinds) => kinds.contains(&entry.kind),
        }
    }

    pub(super) fn is_everything(&self) -> bool {
        matches!(self, Self::All(STATED))
    }
}

/// The words that tell one memory from another, with one name for each thing.
fn stems(text: &str) -> BTreeSet<String> {
    let stem = |word: String| {
        let word = word.trim_end_matches('s');
        let synonyms = source("synonyms").split(", ").find(|group| group.split(' ').any(|synonym| synonym == word));
        synonyms.unwrap_or(word).to_owned()
    };
    let is_telling = |word: &String| source("vague").split(' ').all(|vague| vague != word);
    keywords(text).into_iter().filter(is_telling).map(stem).collect()
}
