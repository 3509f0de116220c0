//! The phrase tables of every language, as one dictionary: people mix languages in one request.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::sync::LazyLock;

use clipwright_timeline::Mood;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use super::subject::Feature;
use super::word::{MoodUse, Verb, Word};

const TABLES: [&str; 2] = [include_str!("../../data/phrases/en.yaml"), include_str!("../../data/phrases/zh.yaml")];

const JOB_TABLES: [&str; 7] = [
    include_str!("../../data/phrases/jobs/remarks.yaml"),
    include_str!("../../data/phrases/jobs/speech.yaml"),
    include_str!("../../data/phrases/jobs/captions.yaml"),
    include_str!("../../data/phrases/jobs/clips.yaml"),
    include_str!("../../data/phrases/jobs/sound.yaml"),
    include_str!("../../data/phrases/jobs/effects.yaml"),
    include_str!("../../data/phrases/jobs/output.yaml"),
];

static COMMANDS: LazyLock<Vec<Wordings>> = LazyLock::new(|| parse(include_str!("../../data/phrases/commands.yaml")));

static DICTIONARY: LazyLock<BTreeMap<String, Vec<Word>>> = LazyLock::new(|| entries().into_iter().collect());

/// Every phrase that `text` starts with, as its length in characters and its meaning.
pub(super) fn starting(text: &[char]) -> Vec<(usize, Vec<Word>)> {
    let mut found = Vec::new();
    let mut prefix = String::new();
    for (index, &character) in text.iter().enumerate() {
        prefix.push(character);
        match DICTIONARY.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded)).next() {
            Some((phrase, words)) if *phrase == prefix => found.push((index + 1, words.clone())),
            Some((phrase, _)) if phrase.starts_with(&prefix) => {}
            _ => break,
        }
    }
    found
}

pub(super) fn all() -> impl Iterator<Item = &'static str> {
    DICTIONARY.keys().map(String::as_str)
}

pub(super) fn entries() -> Vec<(String, Vec<Word>)> {
    let general = TABLES.into_iter().flat_map(|yaml| parse::<Table>(yaml).entries());
    let mut entries: Vec<_> = general.map(|(phrase, word)| (phrase, vec![word])).collect();
    for (names, list) in JOB_TABLES.into_iter().flat_map(|yaml| parse::<JobTable>(yaml).into_values().flatten()) {
        let words: Vec<Word> = names.split(' ').map(named).collect();
        entries.extend(phrases(&list).map(|phrase| (phrase, words.clone())));
    }
    for (index, Wordings { en, zh, .. }) in COMMANDS.iter().enumerate() {
        entries.extend(phrases(en).chain(phrases(zh)).map(|phrase| (phrase, vec![Word::Command(index)])));
    }
    entries
}

/// The tool and arguments that a [`Word::Command`] stands for.
pub(super) fn command_of(index: usize) -> &'static Value {
    &COMMANDS[index].call
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wordings {
    call: Value,
    en: String,
    zh: String,
}

fn parse<T: DeserializeOwned>(yaml: &str) -> T {
    serde_saphyr::from_str(yaml).expect("the embedded phrase tables are tested")
}

/// By language, and then by the names of the words that the phrases stand for.
type JobTable = BTreeMap<String, BTreeMap<String, String>>;

/// "remove", "silences", "colour=yellow".
fn named(name: &str) -> Word {
    let word = match name.split_once('=') {
        None => from_value(json!(name))
            .map(Word::Verb)
            .or_else(|_| from_value(json!(name)).map(Word::Feature))
            .or_else(|_| from_value(json!(name))),
        Some((kind, value)) => {
            let value = serde_json::from_str(value).unwrap_or_else(|_| json!(value));
            match kind {
                "nth" => from_value(value).map(Word::Nth),
                "count" => from_value(value).map(Word::Count),
                "mood" => from_value(value).map(|mood| Word::Mood(mood, MoodUse::OfMusic)),
                _ => from_value(json!({kind: value})).map(Word::Choice),
            }
        }
    };
    word.expect("the tables name known words")
}

/// Each value is a comma-separated list of patterns.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    verbs: BTreeMap<Verb, String>,
    features: BTreeMap<Feature, String>,
    moods: BTreeMap<MoodUse, BTreeMap<Mood, String>>,
    words: BTreeMap<String, String>,
    units: BTreeMap<u32, String>,
    minutes: BTreeMap<String, f64>,
    numbers: BTreeMap<String, f64>,
}

impl Table {
    fn entries(&self) -> Vec<(String, Word)> {
        let mut lists: Vec<(&String, Word)> = Vec::new();
        lists.extend(self.verbs.iter().map(|(&verb, list)| (list, Word::Verb(verb))));
        lists.extend(self.features.iter().map(|(&feature, list)| (list, Word::Feature(feature))));
        for (&usage, moods) in &self.moods {
            lists.extend(moods.iter().map(|(&mood, list)| (list, Word::Mood(mood, usage))));
        }
        lists.extend(self.words.iter().map(|(name, list)| (list, named(name))));
        lists.extend(self.units.iter().map(|(&seconds, list)| (list, Word::Unit(seconds.into()))));
        lists.extend(self.minutes.iter().map(|(list, &count)| (list, Word::amount(count, 60.0))));

        let numbers = self.spelled_numbers().into_iter().map(|(phrase, value)| (phrase, Word::Number(value)));
        let listed = lists.into_iter().flat_map(|(list, word)| phrases(list).map(move |phrase| (phrase, word)));
        listed.chain(numbers).collect()
    }

    /// The listed numbers and their compounds: "forty five", "一百二十".
    fn spelled_numbers(&self) -> Vec<(String, f64)> {
        let mut numbers: Vec<_> =
            self.numbers.iter().flat_map(|(list, &value)| phrases(list).map(move |phrase| (phrase, value))).collect();
        for (place, tails) in [(10.0, 1.0..10.0), (100.0, 10.0..100.0)] {
            let heads =
                numbers.iter().filter(|(_, value)| (place..place * 10.0).contains(value) && value % place == 0.0);
            let compounds: Vec<_> = heads
                .flat_map(|(head, high)| {
                    let space = if head.is_ascii() { " " } else { "" };
                    let tails = numbers.iter().filter(|(_, value)| tails.contains(value));
                    tails.map(move |(tail, low)| (format!("{head}{space}{tail}"), high + low))
                })
                .collect();
            numbers.extend(compounds);
        }
        numbers
    }
}

fn phrases(list: &str) -> impl Iterator<Item = String> {
    list.split(',').flat_map(expand).map(|phrase| phrase.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// "(a|b|) c" is "a c", "b c" and " c".
fn expand(pattern: &str) -> Vec<String> {
    let Some((head, rest)) = pattern.split_once('(') else { return vec![pattern.to_owned()] };
    let (choices, tail) = rest.split_once(')').expect("the tables close their brackets");
    let tails = expand(tail);
    choices.split('|').flat_map(|choice| tails.iter().map(move |tail| format!("{head}{choice}{tail}"))).collect()
}
