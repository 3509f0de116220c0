//! The Git repositories of a workspace as its shell sees them: copies without the content of any hidden file.
//!
//! Git has too many ways to print an object to forbid them one by one, and any program can read one from the disk. So
//! the copy holds no such object, nor any that is unreachable and so has no name to judge it by.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use clipwright_harness::{Period, ToolError};
use clipwright_sandbox::{Isolation, Overlay, Sandbox};
use tempfile::TempDir;

use super::folder::{Folder, is_git};
use super::ignored::IgnoreRules;
use super::walk::CONTINUE;
use crate::command::private_folder;

const SCRIPT: &str = include_str!("../../data/filter-repository.sh");
/// The time limit for all the copies that one call makes.
const TIME_LIMIT: Duration = Duration::from_secs(40);
const POLL: Duration = Duration::from_millis(5);

/// The copies that have been made, by the repository's path. Each serves until the repository or a rule changes.
#[derive(Default)]
pub(super) struct Repositories(Mutex<HashMap<PathBuf, Arc<FilteredRepository>>>);

pub(super) struct FilteredRepository {
    /// The repository's folder, from the workspace's root.
    pub(super) git: PathBuf,
    /// Why there is no copy, in which case the shell finds the folder empty.
    pub(super) failure: Option<String>,
    work: TempDir,
    fingerprint: blake3::Hash,
    /// Each path that the history has, from the workspace's root, and whether it was hidden.
    verdicts: BTreeMap<PathBuf, bool>,
}

pub(super) fn is_repository(folder: &Path) -> bool {
    folder.join("HEAD").is_file() && folder.join("objects").is_dir() && folder.join("refs").is_dir()
}

impl Repositories {
    /// Outer ones come first. `workspace` is no member's copy. With `hides_ignored`, a repository in an ignored folder is
    /// left out, since the shell does not see it at all.
    pub(super) fn of(
        &self,
        workspace: &Folder<'_>,
        hides_ignored: bool,
    ) -> Result<Vec<Arc<FilteredRepository>>, ToolError> {
        let (mut known, mut ignored) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), workspace.ignored()?);
        let (mut all, deadline) = (Vec::new(), Instant::now() + TIME_LIMIT);
        for (git, work_tree) in find_in(workspace)? {
            if hides_ignored && ignored.holds(&git, true) {
                continue;
            }
            let (source, fingerprint) = (workspace.root.join(&git), fingerprint_of(workspace, &git)?);
            let is_current = |copy: &&Arc<FilteredRepository>| {
                copy.fingerprint == fingerprint
                    && copy.verdicts.iter().all(|(path, was_hidden)| ignored.hides_file(path) == *was_hidden)
            };
            let copy = match known.get(&source).filter(is_current) {
                Some(copy) => Arc::clone(copy),
                None => {
                    let work = private_folder().map_err(ToolError::failed)?;
                    let mut copy =
                        FilteredRepository { git, failure: None, work, fingerprint, verdicts: BTreeMap::new() };
                    copy.failure =
                        copy.fill(workspace, &work_tree, &mut ignored, deadline).err().map(|why| why.to_string());
                    if workspace.call.context.is_cancelled() {
                        return Err(ToolError::failed("it was stopped"));
                    }
                    Arc::new(copy)
                }
            };
            known.insert(source, Arc::clone(&copy));
            all.push(copy);
        }
        // A submodule's repository lies in its parent's, whose copy needs a folder to mount it on.
        for (outer, inner) in all.iter().flat_map(|outer| all.iter().map(move |inner| (outer, inner))) {
            if let Ok(within) = inner.git.strip_prefix(&outer.git) {
                fs::create_dir_all(outer.folder().join(within)).map_err(ToolError::failed)?;
            }
        }
        Ok(all)
    }
}

impl FilteredRepository {
    /// What is mounted in the repository's place.
    pub(super) fn folder(&self) -> PathBuf {
        self.work.path().join(if self.failure.is_none() { "git" } else { "empty" })
    }

    fn fill(
        &mut self,
        workspace: &Folder<'_>,
        work_tree: &Path,
        ignored: &mut IgnoreRules<'_>,
        deadline: Instant,
    ) -> io::Result<()> {
        let work = self.work.path().to_owned();
        self.run("list", workspace, deadline)?;
        let mut is_hidden = |name: &[u8]| {
            let path = work_tree.join(OsStr::from_bytes(name));
            *self.verdicts.entry(path).or_insert_with_key(|path| ignored.hides_file(path))
        };
        let (committed, staged) = (fs::read(work.join("committed"))?, fs::read(work.join("staged"))?);
        let (mut shown, mut secret, mut blanked) = (HashSet::new(), HashSet::new(), BTreeSet::new());
        // A change is its modes, object ids and status, then its path. The id before the status is the new content's.
        let mut fields = committed.split(|byte| *byte == 0);
        while let (Some(change), Some(name)) = (fields.next(), fields.next()) {
            let id = change.rsplit(|byte| *byte == b' ').nth(1).unwrap_or_default();
            if is_hidden(name) {
                secret.insert(id)
            } else {
                shown.insert(id)
            };
        }
        shown.retain(|id| !secret.contains(id));
        // An entry is its mode, object id and stage, a tab, and its path. What a visible file holds now is no secret.
        for entry in staged.split(|byte| *byte == 0) {
            let Some(tab) = entry.iter().position(|byte| *byte == b'\t') else { continue };
            let (about, name) = (&entry[..tab], &entry[tab + 1..]);
            if !is_hidden(name) {
                shown.extend(about.split(|byte| *byte == b' ').nth(1));
            } else if about.ends_with(b" 0") {
                blanked.insert([name, b"\0"].concat());
            }
        }

        let (mut kept, mut withheld) = (String::new(), String::new());
        for (id, kind) in fs::read_to_string(work.join("objects"))?.lines().filter_map(|line| line.split_once(' ')) {
            let is_kept = matches!(kind, "commit" | "tree" | "tag") || kind == "blob" && shown.contains(id.as_bytes());
            if is_kept { &mut kept } else { &mut withheld }.extend([id, "\n"]);
        }
        fs::write(work.join("kept"), kept)?;
        fs::write(work.join("withheld"), withheld)?;
        fs::write(work.join("blanked"), Vec::from_iter(blanked).concat())?;
        self.run("pack", workspace, deadline)
    }

    /// Runs a step of the script in a container, because a command may have made the repository, and its links may lead
    /// anywhere.
    fn run(&self, step: &str, workspace: &Folder<'_>, deadline: Instant) -> io::Result<()> {
        let (source, work) = (workspace.root.join(&self.git), self.work.path());
        let sandbox = Sandbox {
            isolation: Isolation::Container,
            folder: work.to_owned(),
            readable: vec![source.clone()],
            writable: vec![work.to_owned()],
            has_network: false,
            cpu_time: None,
            memory_bytes: None,
        };
        let home = workspace.home.starts_with(&source).then(|| Overlay::Hidden(workspace.home.clone()));
        let (mut command, _tree) =
            sandbox.prepare_overlaid(Path::new("/bin/sh"), home.as_slice()).map_err(io::Error::other)?;
        command.args(["-c", SCRIPT, "filter", step]).args([&source, work]).env("PATH", super::shell::search_path());
        let errors = work.join("errors");
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(File::create(&errors)?).spawn()?;
        while Instant::now() < deadline && !workspace.call.must_stop() {
            match child.try_wait()? {
                Some(status) if status.success() => return Ok(()),
                Some(_) => {
                    return Err(io::Error::other(fs::read_to_string(errors)?.lines().last().unwrap_or_default()));
                }
                None => thread::sleep(POLL),
            }
        }
        child.kill()?;
        child.wait()?;
        Err(io::Error::other(format!("copying it takes over {}", Period(TIME_LIMIT))))
    }
}

/// Each repository's folder with its work tree, from the root. Submodules and bare repositories are among them.
fn find_in(workspace: &Folder<'_>) -> Result<BTreeMap<PathBuf, PathBuf>, ToolError> {
    let mut found = BTreeMap::new();
    workspace.walk(Path::new(""), |entry| {
        let parent = entry.path.parent().unwrap_or(Path::new(""));
        if is_git(&entry.place.name) {
            let text = entry.place.load().map(|file| file.text.plain()).unwrap_or_default();
            let named = text.strip_prefix("gitdir:").map_or(entry.path.clone(), |target| parent.join(target.trim()));
            found.extend(workspace.resolve(&named.to_string_lossy()).ok().map(|git| (git, parent.to_owned())));
        } else if entry.place.name == "HEAD" {
            found.entry(parent.to_owned()).or_insert_with(|| parent.parent().unwrap_or(parent).to_owned());
        }
        CONTINUE
    })?;
    found.retain(|git, _| is_repository(&workspace.root.join(git)));
    Ok(found)
}

/// A hash that changes with the refs, the index and the config. New objects alone change nothing that can be reached.
fn fingerprint_of(workspace: &Folder<'_>, git: &Path) -> Result<blake3::Hash, ToolError> {
    let mut hasher = blake3::Hasher::new();
    let parts = ["HEAD", "index", "config", "packed-refs", "refs", "reftable", "logs", "shallow", "worktrees"];
    for part in parts.map(|name| git.join(name)).iter().filter(|part| workspace.root.join(part).exists()) {
        workspace.walk(part, |entry| {
            let stamp = workspace.root.join(&entry.path).metadata().ok();
            let stamp = stamp.map(|file| (file.ino(), file.len(), file.ctime(), file.ctime_nsec()));
            hasher.update(format!("{:?} {stamp:?}", entry.path).as_bytes());
            CONTINUE
        })?;
    }
    Ok(hasher.finalize())
}
