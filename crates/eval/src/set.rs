//! A test set: cases, and the media that they share.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use clipwright_harness::{Error, Result, SessionId, nearest};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::media::Recipe;
use crate::{Expect, read_json};

/// A case of one turn may hold that turn's keys beside these.
const CASE_KEYS: [&str; 6] = ["id", "tags", "needs_model", "acts_for_real", "cassette", "turns"];

#[derive(Debug, Clone)]
pub struct TestSet {
    pub name: String,
    /// The least completion rate that passes.
    pub pass_rate: f64,
    pub cases: Vec<Case>,
    /// The media's recipes, by file name.
    pub(crate) media: BTreeMap<String, Recipe>,
    /// Where relative paths start.
    pub(crate) folder: PathBuf,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `cases`")]
struct SetFile {
    name: Option<String>,
    pass_rate: Option<f64>,
    #[serde(default)]
    media: BTreeMap<String, Recipe>,
    cases: Vec<Map<String, Value>>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    /// The case's id, which also names its session and its folder.
    pub id: SessionId,
    #[serde(default)]
    pub tags: Vec<String>,
    #[serde(default)]
    pub needs_model: bool,
    /// The case makes `external` calls that no cassette answers, and so runs only with consent.
    #[serde(default)]
    pub acts_for_real: bool,
    /// The tools' HTTP is played from this file.
    pub cassette: Option<PathBuf>,
    pub turns: Vec<Turn>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Turn {
    pub input: String,
    /// Names of the set's media or of folders of them, or paths.
    #[serde(default)]
    pub files: Vec<String>,
    pub music: Option<String>,
    /// Files that lie in the case's folder and are not attached.
    #[serde(default)]
    pub beside: Vec<String>,
    pub output: Option<PathBuf>,
    #[serde(default)]
    pub overwrite: bool,
    /// The answers to the agent's questions and approvals, in order.
    #[serde(default)]
    pub answers: Vec<String>,
    pub expect: Expect,
    /// The allowed sequences. Each is tool names separated by spaces; a `?` after a name makes it optional.
    #[serde(default)]
    pub tool_sequences: Vec<String>,
    pub optimal_steps: Option<usize>,
}

impl TestSet {
    pub fn read(path: &Path) -> Result<Self> {
        let value = read_json(path)?;
        let folder = std::path::absolute(path).map_err(Error::at(path))?.with_file_name("");
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        Self::of(&value, &name, folder).map_err(|why| Error::BadInput(format!("{}: {why}", path.display())))
    }

    /// `name` serves unless the set has its own.
    pub fn of(value: &Value, name: &str, folder: PathBuf) -> Result<Self, String> {
        let file: SetFile = parse(value)?;
        let case = |(index, fields): (usize, Map<String, Value>)| {
            let name = fields.get("id").map_or(format!("number {}", index + 1), Value::to_string);
            Case::of(fields).map_err(|why| format!("the case {name}: {why}"))
        };
        let set = Self {
            name: file.name.unwrap_or_else(|| name.to_owned()),
            pass_rate: file.pass_rate.unwrap_or(1.0),
            cases: file.cases.into_iter().enumerate().map(case).collect::<Result<_, _>>()?,
            media: file.media,
            folder,
        };
        set.check().map(|()| set)
    }

    /// Keeps the cases that have one of `ids`, if any are given, and all of `tags`.
    pub fn narrowed(mut self, ids: &[String], tags: &[String]) -> Result<Self> {
        let known_tags = self.cases.iter().flat_map(|case| &case.tags).map(String::as_str).collect();
        let known_ids = self.cases.iter().map(|case| case.id.as_str()).collect();
        for (what, wanted, known) in [("case", ids, known_ids), ("tag", tags, known_tags)] {
            let known: BTreeSet<&str> = known;
            if let Some(name) = wanted.iter().find(|name| !known.contains(name.as_str())) {
                return Err(Error::BadInput(unknown(what, name, known)));
            }
        }
        self.cases.retain(|case| {
            (ids.is_empty() || ids.iter().any(|id| id == case.id.as_str()))
                && tags.iter().all(|tag| case.tags.contains(tag))
        });
        if self.cases.is_empty() {
            return Err(Error::BadInput("no case is left to run; name fewer tags".to_owned()));
        }
        Ok(self)
    }

    fn check(&self) -> Result<(), String> {
        if !(0.0..=1.0).contains(&self.pass_rate) {
            return Err("`pass_rate` is a share from 0 to 1, such as 0.95".to_owned());
        }
        if self.cases.is_empty() {
            return Err("it has no cases".to_owned());
        }
        for (name, recipe) in &self.media {
            let checked = if stays_inside(name.as_ref()) { recipe.check(&self.media) } else { Err(OUTSIDE.to_owned()) };
            checked.map_err(|why| format!("the media {name:?}: {why}"))?;
        }
        let mut ids = BTreeSet::new();
        for case in &self.cases {
            // Some file systems would give both the same folder.
            if !ids.insert(case.id.as_str().to_lowercase()) {
                return Err(format!("two cases are named {}", case.id));
            }
            let paths = case.files().filter(|name| self.media_under(name).next().is_none()).map(Path::new);
            if let Some(path) = paths.chain(case.cassette.as_deref()).find(|path| !self.folder.join(path).exists()) {
                return Err(format!("the case {}: {} is neither in `media` nor on disk", case.id, path.display()));
            }
        }
        Ok(())
    }

    /// The media of this name, or in the folder of this name.
    pub(crate) fn media_under(&self, name: &str) -> impl Iterator<Item = &str> {
        let alike = self.media.range(name.to_owned()..).map(|(known, _)| known.as_str());
        alike.take_while(move |known| known.starts_with(name)).filter(move |known| Path::new(known).starts_with(name))
    }
}

impl Case {
    fn of(mut fields: Map<String, Value>) -> Result<Self, String> {
        let mut turns = Vec::new();
        if !fields.contains_key("turns") {
            let turn: Map<_, _>;
            (fields, turn) = fields.into_iter().partition(|(key, _)| CASE_KEYS.contains(&key.as_str()));
            turns.push(parse(&turn.into())?);
            fields.insert("turns".to_owned(), Value::Array(Vec::new()));
        }
        let mut case: Self = parse(&fields.into())?;
        case.turns.extend(turns);
        if case.turns.is_empty() {
            return Err("it has no turn".to_owned());
        }
        if case.turns.iter().flat_map(|turn| &turn.output).any(|output| !stays_inside(output)) {
            return Err(format!("`output`: {OUTSIDE}"));
        }
        Ok(case)
    }

    /// All files that the case's turns name.
    pub(crate) fn files(&self) -> impl Iterator<Item = &str> {
        self.turns.iter().flat_map(|turn| turn.files.iter().chain(&turn.music).chain(&turn.beside)).map(String::as_str)
    }
}

const OUTSIDE: &str = "the name must be a relative path without `..`";

fn stays_inside(path: &Path) -> bool {
    path.file_name().is_some() && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

fn parse<T: DeserializeOwned>(value: &Value) -> Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().to_string().as_str() {
        "." => error.inner().to_string(),
        path => format!("at {path}: {}", error.inner()),
    })
}

fn unknown(what: &str, name: &str, known: BTreeSet<&str>) -> String {
    let hint = nearest(name, known).map(|known| format!("; did you mean {known}?")).unwrap_or_default();
    format!("the set has no {what} {name}{hint}")
}
