//! Brings what a team member changed in its copy into the workspace.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use clipwright_harness::{BranchCall, Effect, ToolError, ToolResult};
use serde::Deserialize;
use serde_json::Value;

use super::folder::{Folder, explain};
use super::place::EntryHandle;
use super::state::{Origins, PathState};
use super::{TIME_LIMIT, Workspace, copy};
use crate::function::{Call, Function, answer};

const MOST_NAMED_PATHS: usize = 50;
const MOST_PATHS_TO_APPROVE: usize = 500;

/// How a copy stands to the workspace.
struct Adoption<'a> {
    copy: Folder<'a>,
    /// The origins as they will be after the adoption.
    origins: Origins,
    changes: Vec<(PathBuf, PathState)>,
    conflicts: Vec<PathBuf>,
}

/// The tool by which the gate opens and adopts branches.
pub(super) fn branch_tool(workspace: Arc<Workspace>) -> Function {
    let previewed = Arc::clone(&workspace);
    let keep = move |args, call: &Call| match args {
        BranchCall::Open { branch, from } => {
            workspace.start_branch(&branch, from.as_deref(), &workspace.original(call)?)?;
            Ok(answer(format!("{branch} works on a copy of the workspace"), Value::Null))
        }
        BranchCall::Adopt { branch } => {
            let _alone = workspace.copying.lock().unwrap_or_else(PoisonError::into_inner);
            adopt(&branch, &workspace.original(call)?)
        }
    };
    let mut tool = Function::new("workspace_copy", TIME_LIMIT, keep);
    tool.keeps_branches = true;
    tool.preview = Some(Box::new(move |args, call| {
        let Ok(BranchCall::Adopt { branch }) = BranchCall::deserialize(args) else { return None };
        let _alone = previewed.copying.lock().unwrap_or_else(PoisonError::into_inner);
        let shown = previewed.original(call).and_then(|original| preview(&branch, &original));
        Some(shown.unwrap_or_else(|error| format!("What it would change cannot be listed: {error}")))
    }));
    tool.with_effect(|args| if args["action"] == "open" { Effect::Repeatable } else { Effect::External })
}

impl<'a> Adoption<'a> {
    /// Compares a copy with the workspace; `None` if the member never made its copy. A file that is already equal is
    /// passed over, so adopting again finishes what a crash cut short.
    fn of(place: &Path, original: &Folder<'a>) -> Result<Option<Self>, ToolError> {
        if !place.exists() {
            return Ok(None);
        }
        let (copy, mut origins) = (copy::open(place, original)?, Origins::load(place).map_err(copy::unmade)?);
        let (mut changes, mut conflicts) = (Vec::new(), Vec::new());
        for (path, theirs, earlier) in copy.compared_with(&origins)? {
            if earlier.iter().all(|state| *state == theirs) {
                continue;
            }
            original.check_outside_git(&path)?;
            match original.state_of(&path)? {
                ours if ours == theirs => {}
                ours if earlier.contains(&ours) => changes.push((path.clone(), theirs.clone())),
                _ => conflicts.push(path.clone()),
            }
            origins.0.insert(path, vec![theirs]);
        }
        Ok(Some(Self { copy, origins, changes, conflicts }))
    }
}

/// Removals come first, so that a long list hides none of them behind writes. Names are quoted: a member chose them.
fn preview(branch: &str, original: &Folder<'_>) -> Result<String, ToolError> {
    let adoption = Adoption::of(&copy::place_of(branch, original), original)?;
    let (mut changes, conflicts) = adoption.map(|it| (it.changes, it.conflicts)).unwrap_or_default();
    changes.sort_by_key(|(_, state)| *state != PathState::Absent);
    let change = |(path, state): &(PathBuf, PathState)| match state {
        PathState::Absent | PathState::Other => format!("remove {path:?}"),
        PathState::File { .. } => format!("write {path:?}"),
        PathState::Link(target) => format!("link {path:?} to {target:?}"),
    };
    let conflicts = conflicts.iter().map(|path| format!("fail, since {path:?} has changed in the workspace too"));
    let lines: Vec<_> = conflicts.chain(changes.iter().map(change)).collect();
    if lines.is_empty() {
        return Ok("It would change no file.".to_owned());
    }
    Ok(format!("In {} it would:\n{}", original.root.display(), listed(lines, MOST_PATHS_TO_APPROVE).join("\n")))
}

fn adopt(branch: &str, original: &Folder<'_>) -> Result<ToolResult, ToolError> {
    let place = copy::place_of(branch, original);
    let Some(Adoption { copy, origins, changes, conflicts }) = Adoption::of(&place, original)? else {
        return Ok(answer("0 file(s) adopted", ""));
    };
    // Even if this adoption is refused, and so does not come to write the files again.
    let touched = changes.iter().map(|(path, _)| path).chain(&conflicts);
    touched.flat_map(|path| original.place(path)).for_each(|place| place.clear_leftover());
    if !conflicts.is_empty() {
        let names = conflicts.iter().map(|path| path.display().to_string()).collect();
        return Err(ToolError::failed(format!(
            "nothing was adopted, since the workspace has changed the same files: {}; redo the work on a new copy",
            listed(names, MOST_NAMED_PATHS).join(", ")
        )));
    }
    for (path, state) in &changes {
        let unfinished =
            |error| ToolError::failed(format!("adopted only in part, so adopt again: {}", explain(path, &error)));
        apply(path, state, &copy, original).map_err(unfinished)?;
    }
    origins.store(&place).map_err(copy::unmade)?;
    let line = |(path, state): &(PathBuf, PathState)| {
        format!("{} {}", if *state == PathState::Absent { "removed" } else { "wrote" }, path.display())
    };
    Ok(answer(
        format!("{} file(s) adopted", changes.len()),
        listed(changes.iter().map(line).collect(), MOST_NAMED_PATHS).join("\n"),
    ))
}

fn apply(path: &Path, state: &PathState, copy: &Folder<'_>, original: &Folder<'_>) -> io::Result<()> {
    match state {
        PathState::File { .. } => {
            let file = EntryHandle { allows_hard_links: true, is_hidden: false, ..copy.place(path)? }.open()?;
            original.make_place(path)?.replace(&file, Some(&file.metadata()?))
        }
        PathState::Link(target) => {
            let place = original.make_place(path)?;
            place.publish(|temporary| place.dir.symlink_contents(target, temporary))
        }
        PathState::Absent | PathState::Other => {
            original.place(path).and_then(|place| place.dir.remove_file(place.name))?;
            // A folder that the member removed goes too, unless something else is in it.
            for folder in path.ancestors().skip(1).take_while(|folder| copy.enter(folder).is_err()) {
                let _ = original.place(folder).and_then(|place| place.dir.remove_dir(place.name));
            }
            Ok(())
        }
    }
}

fn listed(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        let rest = lines.split_off(most).len();
        lines.push(format!("and {rest} more"));
    }
    lines
}
