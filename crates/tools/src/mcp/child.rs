//! A server that is a program of ours to start and to end.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use clipwright_harness::ToolError;
use clipwright_sandbox::{Enclosure, Isolation, ProcessTree};
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::sync::watch;

use super::McpParams;
use crate::safety::located;
use crate::secrets::{Secrets, read_variable};
use crate::{off_thread, output, unavailable};

/// What a program needs in order to start and to find its packages.
const INHERITED_VARIABLES: [&str; 5] = ["PATH", "LANG", "HOME", "TMPDIR", "SYSTEMROOT"];
const KEPT_ERROR_BYTES: usize = 64 << 10;
/// A program's output may close a moment before the last of its errors is read.
const LAST_WORDS: Duration = Duration::from_millis(300);

/// It ends, with all that it started, when this is dropped or our process dies.
pub(super) struct Child {
    errors: watch::Receiver<Vec<u8>>,
    _tree: ProcessTree,
    _process: tokio::process::Child,
}

impl Child {
    /// With its output, its input, and the secrets that it was given.
    pub(super) async fn start(
        params: &McpParams,
        base: &Path,
    ) -> Result<(Self, (ChildStdout, ChildStdin), Arc<Secrets>), ToolError> {
        let values = params.env.iter().map(|name| read_variable(name)).collect::<Result<Vec<_>, _>>()?;
        let (program, base) = (params.command[0].clone(), base.to_owned());
        let (mut command, tree) = off_thread(move || prepare(&program, &base)).await?;
        command.envs(INHERITED_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.args(&params.command[1..]).envs(params.env.iter().zip(&values));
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
        tokio::spawn(keep_end(stderr, kept));
        let secrets = Secrets::in_environment(&values);
        Ok((Self { errors, _tree: tree, _process: process }, (output, input), Arc::new(secrets)))
    }

    /// The end of what it has written to standard error, on one line.
    pub(super) async fn last_words(&self, secrets: &Secrets) -> String {
        let mut errors = self.errors.clone();
        let _ = tokio::time::timeout(LAST_WORDS, async { while errors.changed().await.is_ok() {} }).await;
        output::ending(&errors.borrow(), secrets)
    }
}

/// This blocks. Links stay unresolved, because a virtual environment's Python knows itself by its path.
fn prepare(name: &str, base: &Path) -> Result<(std::process::Command, ProcessTree), ToolError> {
    let folder = std::path::absolute(base).map_err(ToolError::failed)?;
    let wanted = if name.contains(std::path::is_separator) { located(name, &folder) } else { name.into() };
    let program = which::which(wanted)
        .map_err(|_| unavailable(format!("there is no program {name}; install it, or mend `command`")))?;
    let enclosure = Enclosure {
        isolation: Isolation::None,
        folder,
        readable: Vec::new(),
        writable: Vec::new(),
        has_network: true,
        cpu_time: None,
        memory_bytes: None,
    };
    enclosure.prepare(&program).map_err(|refusal| unavailable(refusal.to_string()))
}

/// Reads all, since a full pipe would stall the program.
async fn keep_end(mut pipe: ChildStderr, kept: watch::Sender<Vec<u8>>) {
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
