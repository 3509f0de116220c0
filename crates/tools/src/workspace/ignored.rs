//! The files that Git is told to ignore. People keep their secrets there, so no tool that runs unasked shows them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use clipwright_harness::ToolError;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::folder::{Folder, explain, is_git};
use super::repository::is_repository;
use crate::denied;

/// The rules of a workspace. A member's copy has the workspace's, whatever the member does to its own `.gitignore`.
pub(super) struct IgnoreRules<'a> {
    workspace: Folder<'a>,
    /// The rules from outside the workspace, the strongest first.
    outer: Vec<Gitignore>,
    /// For each folder that has been looked at, the rules that it adds and how it is itself treated.
    folders: HashMap<PathBuf, (Gitignore, Treatment)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Treatment {
    ByRules,
    Ignored,
    /// Dependencies and caches are ignored by Git too, but commands need them.
    Exempt,
}

impl<'a> Folder<'a> {
    pub(super) fn ignored(&self) -> Result<IgnoreRules<'a>, ToolError> {
        let workspace = self.copy_at(&self.known_as).map_err(|error| explain(Path::new(""), &error))?;
        Ok(IgnoreRules { outer: rules_around(&workspace.root), workspace, folders: HashMap::new() })
    }

    /// Whether the path lies in a repository's own folder, be that a `.git` or a bare one.
    pub(super) fn is_of_git(&self, path: &Path) -> bool {
        path.ancestors().any(|up| up.file_name().is_some_and(is_git) || is_repository(&self.root.join(up)))
    }

    /// Like [`Self::resolve_to_read`], for a tool that shows the model what is there.
    pub(super) fn resolve_to_show(&self, named: &str) -> Result<(Self, PathBuf), ToolError> {
        let (folder, inside) = self.resolve_to_read(named)?;
        if folder.is_of_git(&inside) {
            return Err(denied(format!("{named} is Git's own, and may hold secrets; use git in the shell")));
        }
        if self.ignored()?.holds(&inside, folder.enter(&inside).is_ok()) {
            let why = "so it may hold secrets, and the workspace's `hide_ignored` keeps it from tools";
            return Err(denied(format!("{named} is ignored by Git, {why}")));
        }
        Ok((folder, inside))
    }
}

impl IgnoreRules<'_> {
    /// `path` starts at the root, and need not exist.
    pub(super) fn holds(&mut self, path: &Path, is_folder: bool) -> bool {
        let Some(parent) = path.parent().filter(|_| self.workspace.params.hide_ignored) else { return false };
        if is_folder {
            return self.treatment_of(path) == Treatment::Ignored;
        }
        match self.treatment_of(parent) {
            Treatment::ByRules => self.is_matched(path, false),
            treatment => treatment == Treatment::Ignored,
        }
    }

    /// The outermost ignored folder around `path`, or else `path` if it is ignored itself.
    pub(super) fn outermost<'p>(&mut self, path: &'p Path, is_folder: bool) -> Option<&'p Path> {
        let ignored = path.ancestors().take_while(|up| self.holds(up, is_folder || *up != path));
        ignored.last()
    }

    /// Whether a file of this path is kept from tools, for its name or because it is ignored.
    pub(super) fn hides_file(&mut self, path: &Path) -> bool {
        path.file_name().is_some_and(|name| self.workspace.hidden.holds(name)) || self.holds(path, false)
    }

    fn treatment_of(&mut self, folder: &Path) -> Treatment {
        if let Some((_, known)) = self.folders.get(folder) {
            return *known;
        }
        let treatment = match folder.parent().map(|parent| self.treatment_of(parent)) {
            None => Treatment::ByRules,
            Some(Treatment::ByRules) if self.workspace.is_skipped(folder) => Treatment::Exempt,
            Some(Treatment::ByRules) if self.is_matched(folder, true) => Treatment::Ignored,
            Some(inherited) => inherited,
        };
        let adds_rules = treatment == Treatment::ByRules;
        let rules = if adds_rules { rules_in(&self.workspace.root.join(folder)) } else { Gitignore::empty() };
        self.folders.insert(folder.to_owned(), (rules, treatment));
        treatment
    }

    /// The folders above `path` have been looked at. The nearest rule decides.
    fn is_matched(&self, path: &Path, is_folder: bool) -> bool {
        if path.file_name().is_some_and(|name| self.workspace.hidden.excepts(name)) {
            return false;
        }
        let inner = path.ancestors().skip(1).filter_map(|folder| self.folders.get(folder)).map(|(rules, _)| rules);
        let whole = self.workspace.root.join(path);
        let mut verdicts = inner.chain(&self.outer).map(|rules| rules.matched(&whole, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

/// The rules of the repository that `root` lies in, and the user's own.
fn rules_around(root: &Path) -> Vec<Gitignore> {
    let top = root.ancestors().find(|folder| folder.join(".git").exists()).unwrap_or(root);
    let mut rules: Vec<_> = root.ancestors().skip(1).take_while(|up| up.starts_with(top)).map(rules_in).collect();
    // Whoever makes an ignored folder the workspace means it to be read.
    if rules.iter().any(|rules| rules.matched_path_or_any_parents(root, true).is_ignore()) {
        rules.clear();
    }
    rules.push(GitignoreBuilder::new(top).build_global().0);
    rules
}

fn rules_in(folder: &Path) -> Gitignore {
    let mut rules = GitignoreBuilder::new(folder);
    for file in [".git/info/exclude", ".gitignore"].map(|name| folder.join(name)) {
        // Reading a pipe would never end.
        let bytes = if file.is_file() { std::fs::read(file).unwrap_or_default() } else { Vec::new() };
        for line in encoding_rs::UTF_8.decode(&bytes).0.lines() {
            // Git passes over a line that is no pattern, too.
            let _ = rules.add_line(None, line);
        }
    }
    rules.build().unwrap_or_else(|_| Gitignore::empty())
}
