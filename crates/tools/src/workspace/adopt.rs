//! Brings what a team member changed in its copy into the workspace.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, PoisonError};

use clipwright_harness::{BranchCall, Effect, ToolError, ToolResult};
use serde_json::Value;

use super::folder::{Folder, explain};
use super::place::Place;
use super::state::{Origins, State};
use super::{TIME_LIMIT, Workspace, copy};
use crate::function::{Call, Function, answer};

const MOST_NAMED_PATHS: usize = 50;

/// The tool by which the gate opens and adopts branches.
pub(super) fn keeper(workspace: Arc<Workspace>) -> Function {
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
    tool.with_effect(|args| if args["action"] == "open" { Effect::Repeatable } else { Effect::External })
}

/// A file that is already equal is passed over, so adopting again finishes what a crash cut short.
fn adopt(branch: &str, original: &Folder<'_>) -> Result<ToolResult, ToolError> {
    let place = copy::place_of(branch, original);
    if !place.exists() {
        return Ok(answer("0 file(s) adopted", ""));
    }
    let (copy, mut origins) = (copy::open(&place, original)?, Origins::load(&place).map_err(copy::unmade)?);
    let (mut changes, mut conflicts) = (Vec::new(), Vec::new());
    for (path, theirs, earlier) in copy.compared_with(&origins)? {
        if earlier.iter().all(|state| *state == theirs) {
            continue;
        }
        original.check_outside_git(&path)?;
        // Even if this adoption is refused, and so does not come to write the file again.
        original.place(&path).iter().for_each(Place::clear_leftover);
        match original.state_of(&path)? {
            ours if ours == theirs => {}
            ours if earlier.contains(&ours) => changes.push((path.clone(), theirs.clone())),
            _ => conflicts.push(path.display().to_string()),
        }
        origins.0.insert(path, vec![theirs]);
    }
    if !conflicts.is_empty() {
        return Err(ToolError::failed(format!(
            "nothing was adopted, since the workspace has changed the same files: {}; redo the work on a new copy",
            listed(conflicts).join(", ")
        )));
    }
    for (path, state) in &changes {
        let unfinished =
            |error| ToolError::failed(format!("adopted only in part, so adopt again: {}", explain(path, &error)));
        apply(path, state, &copy, original).map_err(unfinished)?;
    }
    origins.store(&place).map_err(copy::unmade)?;
    let line = |(path, state): &(PathBuf, State)| {
        format!("{} {}", if *state == State::Absent { "removed" } else { "wrote" }, path.display())
    };
    Ok(answer(format!("{} file(s) adopted", changes.len()), listed(changes.iter().map(line).collect()).join("\n")))
}

fn apply(path: &Path, state: &State, copy: &Folder<'_>, original: &Folder<'_>) -> io::Result<()> {
    match state {
        State::File { .. } => {
            let file = Place { allows_hard_links: true, ..copy.place(path)? }.open()?;
            original.make_place(path)?.replace(&file, Some(&file.metadata()?))
        }
        State::Link(target) => {
            let place = original.make_place(path)?;
            place.publish(|temporary| place.dir.symlink_contents(target, temporary))
        }
        State::Absent | State::Other => {
            original.place(path).and_then(|place| place.dir.remove_file(place.name))?;
            // A folder that the member removed goes too, unless something else is in it.
            for folder in path.ancestors().skip(1).take_while(|folder| copy.enter(folder).is_err()) {
                let _ = original.place(folder).and_then(|place| place.dir.remove_dir(place.name));
            }
            Ok(())
        }
    }
}

fn listed(mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_NAMED_PATHS {
        let rest = lines.split_off(MOST_NAMED_PATHS).len();
        lines.push(format!("and {rest} more"));
    }
    lines
}
