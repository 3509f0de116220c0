//! `shell`: a command in a container that holds the workspace, the system's programs and nothing else.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use clipwright_harness::{Effect, Period, ToolError, ToolResult};
use clipwright_sandbox::{Isolation, Overlay, ProcessTree, Sandbox};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::io::AsyncReadExt;

use super::repository::FilteredRepository;
use super::{TIME_LIMIT, Workspace};
use crate::command::TempHome;
use crate::function::{Call, Function, answer};
use crate::safety::located;
use crate::{denied, off_thread, unavailable};

/// Both streams go into one, in order, which leaves standard error to the container's own complaints.
const START: &str = r#"exec 2>&1; exec "$(command -v bash || echo /bin/sh)" -c "$1" shell"#;
/// Linux takes 128 KiB in one argument.
const LONGEST_COMMAND_BYTES: usize = 100_000;
const MOST_BLANKS_NAMED: usize = 10;
const KEPT_START_BYTES: usize = 10_000;
const KEPT_END_BYTES: usize = 20_000;

/// Runs a shell command in the workspace's root, and gives its exit status and output. Unless the call asks for more,
/// it is offline and can write only in $TMPDIR, which is new for each call. `.git` can only be read. Files of
/// secrets look empty, and without `write` so does what Git ignores.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Shell {
    command: String,
    /// Lets the command change the workspace.
    #[serde(default)]
    write: bool,
    /// Lets the command use the network.
    #[serde(default)]
    network: bool,
}

/// A command that is ready to run, with the folders that must outlast it.
struct PreparedCommand {
    command: Command,
    tree: ProcessTree,
    repositories: Vec<Arc<FilteredRepository>>,
    /// The names of the files and folders that look empty to it.
    blanked: BTreeSet<String>,
    _home: TempHome,
}

/// The start and the end of what a command printed.
#[derive(Default)]
struct CapturedOutput {
    kept: Vec<u8>,
    left_out: usize,
}

pub(super) fn tool(workspace: Arc<Workspace>) -> Function {
    let params = workspace.params.clone();
    let limit = params.shell.timeout;
    let mut tool = Function::awaiting("shell", limit.0.saturating_add(TIME_LIMIT), move |args: Shell, call| {
        let (workspace, typed) = (Arc::clone(&workspace), args.command.clone());
        async move {
            let PreparedCommand { command, tree, repositories, blanked, _home } =
                off_thread(move || prepare(&workspace, args, &call.within(TIME_LIMIT))).await?;
            let mut result = run(command, tree, limit).await?;
            for repository in &repositories {
                if let Some(why) = &repository.failure {
                    let git = repository.git.display();
                    result.content += &format!("; {git} looks empty, since it cannot be cleared of secrets ({why})");
                }
            }
            let printed = result.data.as_str().unwrap_or_default();
            let named = blanked.into_iter().filter(|name| typed.contains(name) || printed.contains(name));
            let named = named.take(MOST_BLANKS_NAMED).collect::<Vec<_>>().join(", ");
            if !named.is_empty() {
                result.content += &format!("; shown as empty, since hidden or ignored by Git: {named}");
            }
            Ok(result)
        }
    });
    if let Some(arguments) = tool.spec.parameters["properties"].as_object_mut() {
        arguments
            .retain(|name, _| (name != "write" || !params.read_only) && (name != "network" || params.shell.network));
    }
    tool.with_effect(
        |args| if args["write"] == true || args["network"] == true { Effect::External } else { Effect::Reads },
    )
}

fn prepare(workspace: &Workspace, args: Shell, call: &Call) -> Result<PreparedCommand, ToolError> {
    let params = &workspace.params.shell;
    if (args.write && workspace.params.read_only) || (args.network && !params.network) {
        return Err(denied("the agent file does not allow this; call without `write` and `network`"));
    }
    if args.command.len() > LONGEST_COMMAND_BYTES || args.command.contains('\0') {
        return Err(ToolError::bad_input(format!("a command has at most {LONGEST_COMMAND_BYTES} bytes, and no NUL")));
    }
    let (folder, home) = (workspace.folder_for(call)?, TempHome::new()?);
    let readable = params.read.iter().map(|path| std::path::absolute(located(path, &workspace.base)));
    let sandbox = Sandbox {
        isolation: Isolation::Container,
        folder: folder.known_as.clone(),
        readable: readable.collect::<Result<_, _>>().map_err(ToolError::failed)?,
        writable: vec![home.path().to_owned()],
        has_network: args.network,
        cpu_time: None,
        memory_bytes: params.memory_bytes().map_err(unavailable)?,
    };
    let mut overlays = if args.write { folder.overlays_to_write()? } else { folder.overlays_to_read()? };
    let repositories = if workspace.params.hides_nothing() {
        Vec::new()
    } else {
        workspace.repositories.of(&workspace.original(call)?, !args.write)?
    };
    overlays.extend(folder.filtered_repositories(&repositories));
    let empty_overlays = folder.empty_overlays(home.path(), !args.write, &repositories)?;
    let name_of = |blank: &Overlay| match blank {
        Overlay::Hidden(at) | Overlay::ReadOnly { at, .. } | Overlay::Writable { at, .. } => {
            Some(at.file_name()?.to_str()?.to_owned())
        }
    };
    let blanked = empty_overlays.iter().filter_map(name_of).collect();
    overlays.extend(empty_overlays);
    let (mut command, tree) = (sandbox.prepare_overlaid(Path::new("/usr/bin/env"), &overlays))
        .map_err(|refusal| unavailable(format!("the shell was not run: {refusal}")))?;
    command.env("PATH", search_path()).env("LANG", "C.UTF-8");
    command.env("HOME", home.path()).env("TMPDIR", home.path());
    // Set inside, since a variable such as LD_LIBRARY_PATH would act on bubblewrap itself, which is not confined.
    for (name, value) in &params.env {
        let value = if value.starts_with("~/") { located(value, Path::new("")) } else { value.into() };
        command.arg(format!("{name}={}", value.display()));
    }
    command.args(["/bin/sh", "-c", START, "shell", &args.command]);
    Ok(PreparedCommand { command, tree, repositories, blanked, _home: home })
}

pub(super) fn search_path() -> OsString {
    std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into())
}

/// Returning, or being dropped, drops `_tree`, which kills all that the command started.
async fn run(command: Command, _tree: ProcessTree, limit: Period) -> Result<ToolResult, ToolError> {
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| unavailable(format!("the shell cannot start: {error}")))?;
    let mut output = child.stdout.take().ok_or_else(|| ToolError::failed("the shell has no output"))?;
    let mut printed = CapturedOutput::default();
    let read = async {
        while output.read_buf(&mut printed.kept).await? > 0 {
            printed.trim();
        }
        Ok(())
    };
    let ended = tokio::time::timeout(limit.0, async { tokio::try_join!(child.wait_with_output(), read) }).await;
    let Ok(ended) = ended else {
        return Ok(answer(format!("stopped after {limit}, with all that it started"), printed.text()));
    };
    let (ended, ()) = ended.map_err(ToolError::failed)?;
    match (String::from_utf8_lossy(&ended.stderr).lines().next(), ended.status.code()) {
        (Some(complaint), _) if printed.kept.is_empty() && complaint.starts_with("bwrap:") => {
            Err(unavailable(format!("the shell was not run: {complaint}")))
        }
        (_, Some(code)) => Ok(answer(format!("exit status {code}"), printed.text())),
        (_, None) => Ok(answer(ended.status.to_string(), printed.text())),
    }
}

impl CapturedOutput {
    fn trim(&mut self) {
        let excess = self.kept.len().saturating_sub(KEPT_START_BYTES + KEPT_END_BYTES);
        if excess > 0 {
            self.kept.drain(KEPT_START_BYTES..KEPT_START_BYTES + excess);
            self.left_out += excess;
        }
    }

    fn text(&self) -> String {
        if self.left_out == 0 {
            return String::from_utf8_lossy(&self.kept).into_owned();
        }
        let (start, end) = self.kept.split_at(KEPT_START_BYTES);
        let [start, end] = [start, end].map(String::from_utf8_lossy);
        format!("{start}\n[{} bytes left out]\n{end}", self.left_out)
    }
}
