//! Tools that read, search and change the files of one folder, and run commands in it.

mod change;
mod folder;
mod mounts;
mod params;
mod place;
mod read;
mod search;
mod shell;
mod walk;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::{Effect, Registry, ToolError, ToolResult};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::function::{Call, Function};
use crate::safety::located;
use crate::{denied, unavailable};
use folder::Folder;
pub use params::{ShellParams, WorkspaceParams};

const TIME_LIMIT: Duration = Duration::from_secs(30);

struct Workspace {
    params: WorkspaceParams,
    base: PathBuf,
    home: PathBuf,
}

/// Relative paths in `params` start at `base`. No tool reaches `home`, which holds the sessions.
pub fn workspace(params: WorkspaceParams, base: &Path, home: &Path) -> Result<Registry, String> {
    params.check()?;
    let workspace = Arc::new(Workspace { params, base: base.to_owned(), home: home.to_owned() });
    workspace.tools().map_err(|error| error.to_string())
}

impl Workspace {
    fn tools(self: &Arc<Self>) -> clipwright_harness::Result<Registry> {
        let mut tools = Registry::default();
        tools.add(self.tool("read", Effect::Reads, read::read))?;
        tools.add(self.tool("glob", Effect::Reads, search::glob))?;
        tools.add(self.tool("grep", Effect::Reads, search::grep))?;
        if !self.params.read_only {
            // The files are the user's, who may have changed them by the time of a resume: never write twice.
            tools.add(self.tool("write", Effect::External, change::write))?;
            tools.add(self.tool("edit", Effect::External, change::edit))?;
        }
        if self.params.shell.enabled {
            tools.add(shell::ShellTool(Arc::clone(self)))?;
        }
        Ok(tools)
    }

    fn tool<Args: DeserializeOwned + JsonSchema + 'static>(
        self: &Arc<Self>,
        name: &str,
        effect: Effect,
        run: fn(Args, &Folder<'_>) -> Result<ToolResult, ToolError>,
    ) -> Function {
        let workspace = Arc::clone(self);
        Function::new(name, effect, TIME_LIMIT, move |args, call| run(args, &workspace.folder_for(call)?))
    }

    fn folder_for<'a>(&'a self, call: &'a Call) -> Result<Folder<'a>, ToolError> {
        self.original(call)
    }

    fn original<'a>(&'a self, call: &'a Call) -> Result<Folder<'a>, ToolError> {
        let named = self.params.root.as_ref().map(|root| located(root, &self.base));
        let named = named.unwrap_or_else(|| Path::new(".").join(&call.context.request().folder));
        let unopened = |error| {
            unavailable(format!("the workspace {} cannot be opened ({error}); create it, or correct `root`", named.display()))
        };
        let root = named.canonicalize().map_err(unopened)?;
        let home = clipwright_sandbox::resolve(&self.home).map_err(ToolError::failed)?;
        if root.starts_with(&home) {
            return Err(denied("the workspace lies in Clipwright's home; name another `root`"));
        }
        Folder::open(root, home, &self.params, call).map_err(unopened)
    }
}
