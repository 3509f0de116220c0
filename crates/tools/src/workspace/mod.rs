//! Tools that read, search and change the files of one folder, and run commands in it.

mod adopt;
mod change;
mod copy;
mod folder;
mod ignored;
mod left_out;
mod mounts;
mod params;
mod place;
mod read;
mod repository;
mod search;
mod shell;
mod state;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clipwright_harness::{Effect, ToolError, ToolResult};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::function::{Call, Function};
use crate::safety::located;
use crate::{denied, unavailable};
use folder::Folder;
pub use params::{ShellParams, WorkspaceParams};
use repository::Repositories;

const TIME_LIMIT: Duration = Duration::from_secs(60);

struct Workspace {
    params: WorkspaceParams,
    base: PathBuf,
    home: PathBuf,
    /// Held while a copy is made or adopted. A member's first calls may come side by side.
    copying: Mutex<()>,
    repositories: Repositories,
}

/// Relative paths in `params` start at `base`. No tool reaches `home`, which holds the sessions.
pub fn workspace(params: WorkspaceParams, base: &Path, home: &Path) -> Result<Vec<Function>, String> {
    params.check()?;
    let (base, home) = (base.to_owned(), home.to_owned());
    let workspace =
        Arc::new(Workspace { params, base, home, copying: Mutex::default(), repositories: Repositories::default() });
    let mut tools = vec![
        workspace.tool("read", read::read),
        workspace.tool("glob", search::glob),
        workspace.tool("grep", search::grep),
    ];
    if !workspace.params.read_only {
        // The files are the user's, who may have changed them by the time of a resume: never write twice.
        tools.push(workspace.tool("write", change::write).with_effect(|_| Effect::External));
        tools.push(workspace.tool("edit", change::edit).with_effect(|_| Effect::External));
        tools.push(adopt::branch_tool(Arc::clone(&workspace)));
    }
    tools.extend(workspace.params.shell.enabled.then(|| shell::tool(Arc::clone(&workspace))));
    Ok(tools)
}

impl Workspace {
    fn tool<Args: DeserializeOwned + JsonSchema + Send + 'static>(
        self: &Arc<Self>,
        name: &str,
        run: fn(Args, &Folder<'_>) -> Result<ToolResult, ToolError>,
    ) -> Function {
        let workspace = Arc::clone(self);
        Function::new(name, TIME_LIMIT, move |args, call| run(args, &workspace.folder_for(call)?))
    }

    fn folder_for<'a>(&'a self, call: &'a Call) -> Result<Folder<'a>, ToolError> {
        match call.context.branch().filter(|_| !self.params.read_only) {
            Some(branch) => self.copy_of(branch, &self.original(call)?),
            None => self.original(call),
        }
    }

    fn original<'a>(&'a self, call: &'a Call) -> Result<Folder<'a>, ToolError> {
        let named = self.params.root.as_ref().map(|root| located(root, &self.base));
        let named = named.unwrap_or_else(|| Path::new(".").join(&call.context.request().folder));
        let unopened = |error| {
            unavailable(format!(
                "the workspace {} cannot be opened ({error}); create it, or correct `root`",
                named.display()
            ))
        };
        let root = named.canonicalize().map_err(unopened)?;
        let home = clipwright_sandbox::resolve(&self.home).map_err(ToolError::failed)?;
        if root.starts_with(&home) {
            return Err(denied("the workspace lies in Clipwright's home; name another `root`"));
        }
        Folder::open(root, home, &self.params, call).map_err(unopened)
    }
}
