//! A server that is a program of ours to start and to end.

use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::ToolError;
use clipwright_sandbox::ProcessTree;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::watch;

use super::McpParams;
use crate::command::{REACH_OF_CONFINED, TempHome, program};
use crate::safety::{AllowedPaths, existing};
use crate::secrets::{Secrets, read_variable};
use crate::{Level, Safety, off_thread, output, unavailable};

/// What a program needs in order to start and to find its packages.
const INHERITED_VARIABLES: [&str; 4] = ["PATH", "LANG", "HOME", "TMPDIR"];
const KEPT_ERROR_BYTES: usize = 64 << 10;
/// A program's output may close a moment before the last of its errors is read.
const STDERR_GRACE: Duration = Duration::from_millis(300);

/// A server's process. It ends, with all that it started, when this is dropped or our process dies.
pub(super) struct Child {
    errors: watch::Receiver<Vec<u8>>,
    _tree: ProcessTree,
    _process: tokio::process::Child,
    /// The temporary home folder, which only a confined program has.
    private_home: Option<TempHome>,
}

impl Child {
    /// Starts the program, and returns it with its output, its input, and the secrets that it was given.
    pub(super) async fn start(
        params: &McpParams,
        base: &Path,
    ) -> Result<(Self, (ChildStdout, ChildStdin), Arc<Secrets>), ToolError> {
        let values = params.env.iter().map(|name| read_variable(name)).collect::<Result<Vec<_>, _>>()?;
        let (own_params, base) = (params.clone(), base.to_owned());
        let (mut command, tree, home) = off_thread(move || prepare(&own_params, &base)).await?;
        command.envs(params.env.iter().zip(&values));
        let mut command = tokio::process::Command::from(command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        let mut process =
            command.spawn().map_err(|error| unavailable(format!("{} cannot start ({error})", params.command[0])))?;
        let (Some(input), Some(output), Some(stderr)) =
            (process.stdin.take(), process.stdout.take(), process.stderr.take())
        else {
            return Err(ToolError::failed("the program has no pipes"));
        };
        let (kept, errors) = watch::channel(Vec::new());
        tokio::spawn(collect_tail(stderr, kept));
        let secrets = Secrets::in_environment(&values);
        Ok((Self { errors, _tree: tree, _process: process, private_home: home }, (output, input), Arc::new(secrets)))
    }

    /// The end of what it has written to standard error, on one line.
    pub(super) async fn stderr_tail(&self, secrets: &Secrets) -> String {
        let mut errors = self.errors.clone();
        let _ = tokio::time::timeout(STDERR_GRACE, async { while errors.changed().await.is_ok() {} }).await;
        let words = output::ending(&errors.borrow(), secrets);
        match self.private_home {
            Some(_) => format!("{words} {REACH_OF_CONFINED}").trim_start().to_owned(),
            None => words,
        }
    }
}

/// Builds the command, with the private folder that is a confined program's home. This blocks.
fn prepare(params: &McpParams, base: &Path) -> Result<(Command, ProcessTree, Option<TempHome>), ToolError> {
    let safety = params.safety.clone().unwrap_or(Safety { level: Some(Level::Checked), ..Safety::default() });
    let base = &existing(base, "the server's folder")?;
    let (program, arguments) = (program::find(&params.command[0], base)?, &params.command[1..]);
    let home = (safety.level_of_program() != Level::Checked).then(TempHome::new).transpose()?;
    let mut allowed_paths = AllowedPaths::listed(&safety, base);
    allowed_paths.readable.extend(program::needs(&program, arguments, base));
    allowed_paths.writable.extend(home.iter().map(|home| home.path().to_owned()));
    let prepared = safety.sandbox(base, allowed_paths)?.prepare(&program);
    let (mut command, tree) = prepared.map_err(|refusal| unavailable(refusal.to_string()))?;
    command.args(arguments).envs(INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    if let Some(home) = &home {
        command.env("HOME", home.path()).env("TMPDIR", home.path());
    }
    Ok((command, tree, home))
}

/// Reads all, since a full pipe would stall the program.
async fn collect_tail(mut pipe: ChildStderr, kept: watch::Sender<Vec<u8>>) {
    let mut more = Vec::new();
    while pipe.read_buf(&mut more).await.is_ok_and(|bytes| bytes > 0) {
        kept.send_modify(|kept| {
            kept.append(&mut more);
            if kept.len() > 2 * KEPT_ERROR_BYTES {
                kept.drain(..kept.len() - KEPT_ERROR_BYTES);
            }
        });
    }
}
