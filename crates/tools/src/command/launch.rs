//! Gathers all that one run needs, so that whatever is missing is found before anything starts.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use clipwright_harness::{ToolContext, ToolError};
use clipwright_sandbox::ProcessTree;
use serde_json::Value;
use tempfile::TempDir;

use super::{Definition, program};
use crate::safety::{AllowedPaths, check_arguments, existing};
use crate::secrets::{Secrets, read_variable};
use crate::unavailable;

pub(super) const ALWAYS_SET: [&str; 6] =
    ["PATH", "LANG", "HOME", "TMPDIR", "CLIPWRIGHT_USER", "CLIPWRIGHT_IDEMPOTENCY_KEY"];

pub(super) struct Launch {
    pub(super) command: Command,
    pub(super) tree: ProcessTree,
    pub(super) input: String,
    pub(super) secrets: Secrets,
    pub(super) home: TempHome,
}

/// The program's private folder, removed when dropped.
pub(crate) struct TempHome(Option<TempDir>);

impl Launch {
    /// Builds the command and its sandbox. This blocks.
    pub(super) fn prepare(definition: &Definition, args: &Value, context: &ToolContext) -> Result<Self, ToolError> {
        let Definition { params, base, domains } = definition;
        let safety = &params.safety;
        let base = &existing(base, "the tool's folder")?;
        let mut allowed_paths = AllowedPaths::new(safety, base, context);
        let input = check_arguments(args, safety, &allowed_paths, domains, &context.request().folder)?.to_string();
        let values = params.env.iter().map(|name| read_variable(name)).collect::<Result<Vec<_>, _>>()?;
        let (program, arguments) = (program::find(&params.command[0], base)?, &params.command[1..]);
        let home = TempHome::new()?;
        allowed_paths.readable.extend(program::needs(&program, arguments, base));
        allowed_paths.writable.push(home.path().to_owned());

        let (mut command, tree) = safety
            .sandbox(base, allowed_paths)?
            .prepare(&program)
            .map_err(|refusal| unavailable(format!("{} was not run: {refusal}", params.name)))?;
        command.args(arguments).envs(params.env.iter().zip(&values));
        command.envs(ALWAYS_SET.into_iter().zip(always_set_values(home.path(), context)));
        let secrets = Secrets::in_environment(&values);
        Ok(Self { command, tree, input, secrets, home })
    }
}

impl TempHome {
    pub(crate) fn new() -> Result<Self, ToolError> {
        let folder = private_folder().map_err(|error| unavailable(format!("no temporary folder ({error})")))?;
        Ok(Self(Some(folder)))
    }

    pub(crate) fn path(&self) -> &Path {
        self.0.as_ref().map_or(Path::new(""), TempDir::path)
    }
}

impl Drop for TempHome {
    fn drop(&mut self) {
        // It may hold many files.
        if let (Some(folder), Ok(runtime)) = (self.0.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn_blocking(|| drop(folder));
        }
    }
}

fn always_set_values(home: &Path, context: &ToolContext) -> [OsString; ALWAYS_SET.len()] {
    let inherited = |name, default: &str| std::env::var_os(name).unwrap_or_else(|| default.into());
    [
        inherited("PATH", "/usr/bin:/bin"),
        inherited("LANG", "C.UTF-8"),
        home.into(),
        home.into(),
        context.request().user.as_str().into(),
        context.idempotency_key().into(),
    ]
}

pub(crate) fn private_folder() -> std::io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("clipwright-tool-").tempdir()
}
