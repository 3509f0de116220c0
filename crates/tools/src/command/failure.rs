//! Says why a program failed, and which setting may be the cause.

use std::process::ExitStatus;

use clipwright_harness::ToolError;

use super::CommandParams;
use crate::{Level, output};

pub(crate) const REACH_OF_CONFINED: &str =
    "(it reaches only what `safety.read`, `safety.write` and `safety.network` allow)";
/// How common runtimes report what a sandbox withholds.
const SIGNS_OF_CONFINEMENT: [&str; 11] = [
    "permission denied",
    "permissionerror",
    "no such file",
    "not found",
    "read-only file system",
    "no module named",
    "cannot find module",
    "eacces",
    "name resolution",
    "could not resolve",
    "connect",
];

pub(super) fn explain(params: &CommandParams, status: ExitStatus, stderr: &str) -> ToolError {
    let safety = &params.safety;
    let summary = match safety.cpu_time {
        Some(time) if ran_out_of_cpu(status, safety.level_of_program()) => {
            format!("stopped after {time} (`safety.cpu_time`)")
        }
        _ => format!("{} ended with {status}", params.name),
    };
    let mut message = output::with_detail(summary, stderr);
    let stderr = stderr.to_lowercase();
    if safety.level_of_program() != Level::Checked && SIGNS_OF_CONFINEMENT.iter().any(|sign| stderr.contains(sign)) {
        message += &format!(" {REACH_OF_CONFINED}");
    }
    let may_lack_memory = status.code().is_none() || stderr.contains("memory") || stderr.contains("alloc");
    if let Some(memory) = safety.memory.as_ref().filter(|_| may_lack_memory) {
        message += &format!(" (`safety.memory` is {memory})");
    }
    ToolError::failed(message)
}

#[cfg(unix)]
fn ran_out_of_cpu(status: ExitStatus, level: Level) -> bool {
    use std::os::unix::process::ExitStatusExt;

    // Bubblewrap reports a signal as a shell does.
    status.signal() == Some(libc::SIGXCPU) || (level == Level::Container && status.code() == Some(128 + libc::SIGXCPU))
}

#[cfg(not(unix))]
fn ran_out_of_cpu(_: ExitStatus, _: Level) -> bool {
    false
}
