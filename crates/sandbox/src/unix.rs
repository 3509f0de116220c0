//! Resource limits and priority.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, nice, setrlimit};

use crate::Limits;

/// A child's thread then gets about a tenth of the time of any that it shares a core with, and all of an idle core's.
const NICENESS: i32 = 10;

pub(crate) fn limit(command: &mut Command, limits: Limits) {
    // A terminal's Ctrl-C then reaches the parent alone, which decides how the child ends.
    command.process_group(0);
    // Apple's kernel counts all of the address space against the limit, and refuses one below what is already mapped.
    // That is hundreds of GiB before a program has started.
    if cfg!(target_os = "linux") {
        limit_memory(command, limits.memory_bytes);
    }
    lower(command, Resource::Nofile, limits.open_files, 0);
    forbid_core_dumps(command);
    lower_priority(command);
}

/// An encoder keeps dozens of threads ready to run, and its parent would wait behind them all to answer a request.
#[expect(unsafe_code, reason = "only between fork and exec does a priority reach all of a child's threads")]
fn lower_priority(command: &mut Command) {
    let apply = || {
        let _ = nice(NICENESS);
        Ok(())
    };
    // SAFETY: the closure makes system calls only; it neither allocates nor locks.
    unsafe { command.pre_exec(apply) };
}

pub(crate) fn limit_memory(command: &mut Command, bytes: u64) {
    lower(command, Resource::Data, bytes, 0);
}

/// The spare second lets SIGXCPU, which names the cause, arrive before SIGKILL.
pub(crate) fn limit_cpu_time(command: &mut Command, time: Duration) {
    lower(command, Resource::Cpu, time.as_secs_f64().ceil() as u64, 1);
}

pub(crate) fn forbid_core_dumps(command: &mut Command) {
    lower(command, Resource::Core, 0, 0);
}

/// Lowers a resource limit. It never raises one that was inherited. The hard limit lies `slack` above the soft one.
#[expect(unsafe_code, reason = "limits can only be set between fork and exec")]
fn lower(command: &mut Command, resource: Resource, ceiling: u64, slack: u64) {
    let apply = move || {
        let inherited = getrlimit(resource).current.unwrap_or(u64::MAX);
        let (soft, hard) = (inherited.min(ceiling), inherited.min(ceiling.saturating_add(slack)));
        Ok(setrlimit(resource, Rlimit { current: Some(soft), maximum: Some(hard) })?)
    };
    // SAFETY: the closure makes system calls only; it neither allocates nor locks.
    unsafe { command.pre_exec(apply) };
}
