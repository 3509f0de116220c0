//! Runs a program to its end, serving its three pipes at once so that none can fill and stall it.

use std::io;
use std::pin::pin;
use std::process::{Command, ExitStatus, Stdio};
use std::time::Duration;

use clipwright_harness::ToolError;
use clipwright_sandbox::ProcessTree;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};

use crate::{MOST_OUTPUT_BYTES, unavailable};

const KEPT_ERROR_BYTES: usize = 256 << 10;
/// At the level `checked`, a process that left the tree may hold the pipes open for ever.
const LONGEST_DRAIN: Duration = Duration::from_secs(2);

pub(super) struct Finished {
    pub(super) status: ExitStatus,
    pub(super) output: Vec<u8>,
    /// The end of standard error.
    pub(super) errors: Vec<u8>,
}

/// Dropping the future drops `tree`, which kills the program and all that it started.
pub(super) async fn run(command: Command, tree: ProcessTree, input: &str) -> Result<Finished, ToolError> {
    let mut command = tokio::process::Command::from(command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
    let mut child = command.spawn().map_err(|error| {
        let remedy = "check its `#!` line, and that `safety.read` covers its interpreter";
        unavailable(format!("{} cannot start ({error}); {remedy}", command.as_std().get_program().display()))
    })?;
    let (Some(mut stdin), Some(stdout), Some(stderr)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
    else {
        return Err(ToolError::failed("the program has no pipes"));
    };
    let (mut output, mut errors) = (Vec::new(), Vec::new());
    let status = {
        let feed = async move {
            // A program need not read its input. The newline is for those that read a line.
            let _ = stdin.write_all(format!("{input}\n").as_bytes()).await;
            Ok(())
        };
        let mut pipes =
            pin!(async { tokio::try_join!(feed, read_all(stdout, &mut output), read_end(stderr, &mut errors)) });
        tokio::select! {
            served = &mut pipes => {
                served.map_err(ToolError::failed)?;
                child.wait().await
            }
            status = child.wait() => {
                // What it left running would keep the pipes open.
                drop(tree);
                if let Ok(served) = tokio::time::timeout(LONGEST_DRAIN, pipes).await {
                    served.map_err(ToolError::failed)?;
                }
                status
            }
        }
    };
    Ok(Finished { status: status.map_err(ToolError::failed)?, output, errors })
}

async fn read_all(pipe: impl AsyncRead + Unpin, kept: &mut Vec<u8>) -> io::Result<()> {
    let mut pipe = pipe.take(MOST_OUTPUT_BYTES as u64 + 1);
    while pipe.read_buf(kept).await? > 0 {}
    if kept.len() > MOST_OUTPUT_BYTES {
        return Err(io::Error::other(format!(
            "the program printed over {} MiB and was stopped",
            MOST_OUTPUT_BYTES >> 20
        )));
    }
    Ok(())
}

async fn read_end(mut pipe: impl AsyncRead + Unpin, kept: &mut Vec<u8>) -> io::Result<()> {
    while pipe.read_buf(kept).await? > 0 {
        if kept.len() > 2 * KEPT_ERROR_BYTES {
            kept.drain(..kept.len() - KEPT_ERROR_BYTES);
        }
    }
    Ok(())
}
