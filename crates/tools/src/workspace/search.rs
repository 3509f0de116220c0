//! `glob` and `grep`.

use std::collections::HashMap;
use std::io;
use std::ops::ControlFlow;
use std::path::Path;

use clipwright_harness::{ToolError, ToolResult};
use globset::{GlobBuilder, GlobMatcher};
use regex::RegexBuilder;
use schemars::JsonSchema;
use serde::Deserialize;

use super::folder::{Folder, explain};
use super::read::MOST_SHOWN_BYTES;
use super::walk::{CONTINUE, Step};
use crate::function::answer;
use crate::text::cut;

const MOST_PATHS: usize = 1000;
const MOST_MATCHES: usize = 200;
const LONGEST_LINE: usize = 300;

/// Lists the workspace's files whose paths fit a pattern. A listed folder, such as `node_modules/`, was not entered:
/// name it in `path` to look inside. Files that Git ignores are left out.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Glob {
    /// Such as `*.py` or `src/**/*.{rs,toml}`. One with no `/` fits a name at any depth.
    pattern: String,
    /// The folder in which the pattern starts. By default the workspace's root.
    #[serde(default)]
    path: String,
}

/// Finds the lines that fit a regular expression in the workspace's text files, as `path:number:line`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(super) struct Grep {
    /// A regular expression, without look-around or back-references.
    pattern: String,
    /// The file or folder to search. By default the workspace's root, without dependencies, caches and ignored files.
    #[serde(default)]
    path: String,
    /// Only files that fit this, such as `*.py`.
    glob: Option<String>,
    #[serde(default)]
    ignore_case: bool,
}

/// Lines up to a limit.
struct Findings {
    text: String,
    count: usize,
    most: usize,
    is_cut: bool,
}

pub(super) fn glob(Glob { pattern, path }: Glob, folder: &Folder<'_>) -> Result<ToolResult, ToolError> {
    let ((folder, start), matcher, mut found) =
        (folder.resolve_to_show(&path)?, matcher(&pattern)?, Findings::up_to(MOST_PATHS));
    let mut ignored = folder.ignored()?;
    folder.walk(&start, |entry| {
        if !fits(&matcher, &entry.path, &start) || ignored.holds(&entry.path, entry.kind.is_dir()) {
            return CONTINUE;
        }
        found.add(format!("{}{}", entry.path.display(), if entry.kind.is_dir() { "/" } else { "" }))
    })?;
    Ok(answer(found.summary("path(s)"), found.text))
}

pub(super) fn grep(args: Grep, folder: &Folder<'_>) -> Result<ToolResult, ToolError> {
    let regex = RegexBuilder::new(&args.pattern).case_insensitive(args.ignore_case).build().map_err(|error| {
        let error = error.to_string();
        ToolError::bad_input(format!("this is no regular expression ({})", error.lines().last().unwrap_or_default()))
    })?;
    let ((folder, start), matcher) =
        (folder.resolve_to_show(&args.path)?, matcher(args.glob.as_deref().unwrap_or("*"))?);
    let (mut found, mut unread) = (Findings::up_to(MOST_MATCHES), Vec::new());
    let (mut ignored, mut folders_of_git) = (folder.ignored()?, HashMap::new());
    folder.walk(&start, |entry| {
        let is_named = entry.path == start;
        let is_wanted = is_named || (entry.kind.is_file() && fits(&matcher, &entry.path, &start));
        let parent = entry.path.parent().unwrap_or(&start);
        let is_of_git = *folders_of_git.entry(parent.to_owned()).or_insert_with(|| folder.is_of_git(parent));
        if !is_wanted || is_of_git || ignored.holds(&entry.path, false) {
            return CONTINUE;
        }
        let text = match entry.place.load() {
            Ok(loaded) => loaded.text.plain(),
            Err(error) if is_named => return Err(explain(&entry.path, &error)),
            Err(error) => {
                unread.extend((error.kind() != io::ErrorKind::InvalidData).then(|| explain(&entry.path, &error)));
                return CONTINUE;
            }
        };
        let mut shown = Vec::new();
        for (number, line) in (1..).zip(text.lines()) {
            let Some(hit) = regex.find(line) else { continue };
            // Keeps the match in sight in a long line.
            let is_late = hit.start() > LONGEST_LINE / 2 && line.len() > LONGEST_LINE;
            let from = if is_late { line.floor_char_boundary(hit.start() - LONGEST_LINE / 4) } else { 0 };
            let (path, dots) = (entry.path.display(), if is_late { "…" } else { "" });
            if found.add(format!("{path}:{number}:{dots}{}", cut(&line[from..], LONGEST_LINE)))?.is_break() {
                break;
            }
            shown.push(number);
        }
        folder.call.context.mask_rows(&text, &shown);
        if found.is_cut { Ok(ControlFlow::Break(())) } else { CONTINUE }
    })?;
    let note = unread.first().map(|first| format!("; {} file(s) were not searched, such as {first}", unread.len()));
    Ok(answer(found.summary("matching line(s)") + &note.unwrap_or_default(), found.text))
}

impl Findings {
    fn up_to(most: usize) -> Self {
        Self { text: String::new(), count: 0, most, is_cut: false }
    }

    fn add(&mut self, line: String) -> Step {
        self.is_cut = self.count == self.most || self.text.len() > MOST_SHOWN_BYTES;
        if self.is_cut {
            return Ok(ControlFlow::Break(()));
        }
        self.text.extend([&line, "\n"]);
        self.count += 1;
        CONTINUE
    }

    fn summary(&self, things: &str) -> String {
        format!("{} {things}{}", self.count, if self.is_cut { ", and there are more; narrow the search" } else { "" })
    }
}

fn matcher(pattern: &str) -> Result<GlobMatcher, ToolError> {
    if pattern.starts_with('/') || pattern.split('/').any(|part| part == "..") {
        return Err(crate::denied("a pattern cannot leave the folder in `path`; give one such as src/**/*.rs"));
    }
    let whole =
        if pattern.contains('/') { pattern.trim_start_matches("./").to_owned() } else { format!("**/{pattern}") };
    let glob = GlobBuilder::new(&whole).literal_separator(true).build();
    Ok(glob
        .map_err(|error| ToolError::bad_input(format!("this is no glob pattern ({})", error.kind())))?
        .compile_matcher())
}

fn fits(matcher: &GlobMatcher, path: &Path, start: &Path) -> bool {
    matcher.is_match(path.strip_prefix(start).ok().filter(|_| path != start).unwrap_or(path))
}
