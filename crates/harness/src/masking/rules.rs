//! Which values are masked.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(super) const KEY: &str = "key";
const FIELD: &str = "field";
/// A shorter value is a stand-in such as `none`, which local servers are given.
const SHORTEST_KEY_BYTES: usize = 8;

/// What is kept out of the log, besides keys and auth headers, which always are.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MaskingParams {
    /// Chinese and international phone numbers.
    pub phone: bool,
    pub email: bool,
    /// Chinese resident ID numbers and US social security numbers.
    pub id_number: bool,
    /// Payment card numbers.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub card_number: bool,
    /// Regular expressions. If one has groups, the first that matches is masked.
    pub patterns: Vec<String>,
    /// The names of JSON fields, at any depth, and of the columns of tables. Case, `-` and `_` do not count.
    pub fields: Vec<String>,
}

/// The compiled form of [`MaskingParams`].
#[derive(Debug, Clone, Default)]
pub struct Masking {
    pub(super) personal: Arc<[Rule]>,
    pub(super) custom: Arc<[Rule]>,
    fields: Arc<BTreeSet<String>>,
    key_variables: Arc<[String]>,
    /// The config's strings that hold a masked value, each with its masked form.
    pub(super) wording: Arc<[(String, String)]>,
}

#[derive(Debug)]
pub(super) struct Rule {
    pub(super) kind: &'static str,
    pub(super) pattern: Regex,
}

#[derive(Deserialize)]
struct BuiltIn {
    patterns: BTreeMap<String, Vec<String>>,
    key_fields: Vec<String>,
    key_variables: Vec<String>,
}

static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| {
    let mut built_in: BuiltIn =
        serde_saphyr::from_str(include_str!("../../data/masks.yaml")).expect("the built-in masks are valid");
    built_in.key_fields.iter_mut().for_each(|name| *name = plain(name));
    built_in
});
pub(super) static KEYS: LazyLock<Vec<Rule>> = LazyLock::new(|| Rule::built_in(KEY).collect());

impl Masking {
    /// `key_variables` are the environment variables that the agent reads keys from.
    pub fn new(params: &MaskingParams, key_variables: Vec<String>) -> Result<Self, String> {
        let wanted =
            [("phone", params.phone), ("email", params.email), ("id", params.id_number), ("card", params.card_number)];
        let compile = |pattern: &String| match Regex::new(pattern) {
            Ok(pattern) => Ok(Rule { kind: "text", pattern }),
            Err(_) => Err(format!("`{pattern}` is no regular expression")),
        };
        Ok(Self {
            personal: wanted
                .into_iter()
                .filter(|(_, is_on)| *is_on)
                .flat_map(|(kind, _)| Rule::built_in(kind))
                .collect(),
            custom: params.patterns.iter().map(compile).collect::<Result<_, _>>()?,
            fields: Arc::new(params.fields.iter().map(|name| plain(name)).collect()),
            key_variables: key_variables.into(),
            wording: Arc::default(),
        })
    }

    /// Every kind of personal data that has a built-in pattern, and these fields.
    pub(super) fn personal(fields: Vec<String>) -> Self {
        static RULES: LazyLock<Arc<[Rule]>> =
            LazyLock::new(|| ["id", "card", "phone", "email"].into_iter().flat_map(Rule::built_in).collect());
        let fields = Arc::new(fields.iter().map(|name| plain(name)).collect());
        Self { personal: Arc::clone(&RULES), fields, ..Self::default() }
    }

    /// What the values of this JSON field are masked as, if they are.
    pub(super) fn kind_of_field(&self, name: &str) -> Option<&'static str> {
        let name = plain(name);
        BUILT_IN.key_fields.contains(&name).then_some(KEY).or(self.fields.contains(&name).then_some(FIELD))
    }

    /// Each variable that holds a key, with the key; the longest first, since one may contain another.
    pub(super) fn keys_in_environment(&self) -> Vec<(String, String)> {
        let holds_key = |name: &String| {
            self.key_variables.contains(name) || BUILT_IN.key_variables.iter().any(|ending| name.ends_with(ending))
        };
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).filter(holds_key);
        let mut keys: Vec<_> = names.filter_map(|name| key_in(&name).map(|key| (name, key))).collect();
        keys.sort_by_key(|(_, key)| std::cmp::Reverse(key.len()));
        keys
    }
}

impl Rule {
    fn built_in(kind: &'static str) -> impl Iterator<Item = Self> {
        let compile = |pattern: &String| Regex::new(pattern).expect("the built-in patterns are valid");
        BUILT_IN.patterns[kind].iter().map(move |pattern| Self { kind, pattern: compile(pattern) })
    }

    pub(super) fn spans<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        // The search goes on from the value's end, since what follows one value may be what leads the next.
        let mut from = self.pattern.is_match(text).then_some(0);
        let next = move || {
            let found = self.pattern.captures_at(text, from?)?;
            let value = found.iter().skip(1).flatten().next().or(found.get(0))?.range();
            from = (value.end < text.len()).then(|| text.ceil_char_boundary(value.end + usize::from(value.is_empty())));
            Some(value)
        };
        std::iter::from_fn(next).filter(|value| !value.is_empty() && self.accepts(&text[value.clone()]))
    }

    /// Validates a match in ways that a pattern cannot, such as by its check digit.
    fn accepts(&self, value: &str) -> bool {
        match self.kind {
            "card" => has_luhn_check_digit(value),
            // An image for dense screens is named like `logo@2x.png`.
            "email" => !["@2x.", "@3x."].iter().any(|scale| value.contains(scale)),
            _ => true,
        }
    }
}

fn has_luhn_check_digit(number: &str) -> bool {
    let digits = number.chars().rev().filter_map(|digit| digit.to_digit(10));
    let weighted =
        digits.enumerate().map(|(place, digit)| if place % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit });
    weighted.sum::<u32>().is_multiple_of(10)
}

pub(super) fn key_in(variable: &str) -> Option<String> {
    let value = std::env::var(variable).ok()?;
    Some(without_scheme(value.trim()).to_owned()).filter(|key| key.len() >= SHORTEST_KEY_BYTES)
}

/// A credential is as often echoed without its scheme as with it.
pub(super) fn without_scheme(credential: &str) -> &str {
    credential.strip_prefix("Bearer ").or(credential.strip_prefix("Basic ")).unwrap_or(credential)
}

fn plain(name: &str) -> String {
    name.chars().filter(|letter| !matches!(letter, '-' | '_')).map(|letter| letter.to_ascii_lowercase()).collect()
}
