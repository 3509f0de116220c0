//! A sandbox made by bubblewrap, in which only the allowed paths exist.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::{FdFlags, fcntl_setfd};
use seccompiler::BpfProgram;

use super::{SYSTEM_PATHS, SYSTEM_PATHS_OF_SCRIPTS, system_calls};
use crate::route::Route;
use crate::{Overlay, Refusal, Sandbox};

const ISOLATE: [&str; 4] = ["--unshare-all", "--die-with-parent", "--cap-drop", "ALL"];
/// `--new-session` would hide the terminal too, but would take the container out of the tree's process group.
const KERNEL_FOLDERS: [&str; 7] = ["--proc", "/proc", "--dev", "/dev", "--dev-bind", "/dev/null", "/dev/tty"];
/// A stray write should fail, not fill memory and then vanish.
const SEAL: [&str; 4] = ["--remount-ro", "/dev", "--remount-ro", "/"];

pub(crate) fn command(sandbox: &Sandbox, program: &Path, overlays: &[Overlay]) -> Result<Command, Refusal> {
    let mut command = Command::new(working_bubblewrap()?);
    command.args(ISOLATE).args(sandbox.has_network.then_some("--share-net"));
    mount(&mut command, &sandbox.readable, &sandbox.writable);
    for overlay in overlays {
        match overlay {
            Overlay::Hidden(at) => command.arg("--tmpfs").arg(at).arg("--remount-ro").arg(at),
            Overlay::ReadOnly { source, at } => command.arg("--ro-bind").args([source, at]),
            Overlay::Writable { source, at } => command.arg("--bind").args([source, at]),
        };
    }
    command.arg("--dir").arg(&sandbox.folder).arg("--chdir").arg(&sandbox.folder).args(SEAL);
    hand_over(&mut command, &system_calls::filter_for(sandbox)?)?;
    command.arg("--").arg(program);
    Ok(command)
}

/// Starts an empty container, since many systems have the program but forbid the namespaces.
pub(crate) fn working_bubblewrap() -> Result<&'static Path, Refusal> {
    // A failure is not remembered, so that the remedy works without a restart.
    static WORKING: OnceLock<PathBuf> = OnceLock::new();
    if let Some(program) = WORKING.get() {
        return Ok(program);
    }
    let refuse = |why: &str| Refusal(why.to_owned());
    let program = which::which("bwrap")
        .map_err(|_| refuse("bubblewrap is not on PATH; install it (sudo apt install bubblewrap)"))?;
    let mut trial = Command::new(&program);
    mount(trial.args(ISOLATE), &[], &[]);
    let tried = trial.args(["--", "/bin/sh", "-c", ":"]).env_clear().stdin(Stdio::null()).output()?;
    if !tried.status.success() {
        let complaint = String::from_utf8_lossy(&tried.stderr);
        let complaint = complaint.lines().next().unwrap_or_default();
        return Err(refuse(&format!("bubblewrap cannot start ({complaint}); allow it to create user namespaces")));
    }
    Ok(WORKING.get_or_init(|| program))
}

/// Mounts each path where it really is and copies the links that lead there, so that every name for it still works.
fn mount(command: &mut Command, readable: &[PathBuf], writable: &[PathBuf]) {
    let system = SYSTEM_PATHS.iter().chain(&SYSTEM_PATHS_OF_SCRIPTS).map(Path::new);
    let system = system.filter(|path| !path.starts_with("/proc") && !path.starts_with("/dev"));
    let mut links = BTreeMap::new();
    let mut find = |path: &Path| {
        let route = Route::of(path).ok().filter(|route| route.end.exists())?;
        links.extend(route.links);
        Some(route.end)
    };
    let readable: BTreeSet<_> = system.chain(readable.iter().map(PathBuf::as_path)).filter_map(&mut find).collect();
    let writable: BTreeSet<_> = writable.iter().map(PathBuf::as_path).filter_map(&mut find).collect();
    let is_inside = |path: &Path, roots: &BTreeSet<PathBuf>| path.ancestors().skip(1).any(|up| roots.contains(up));
    let is_mounted = |path: &Path| is_inside(path, &readable) || is_inside(path, &writable);

    for path in readable.iter().filter(|path| !is_mounted(path) && !writable.contains(*path)) {
        command.arg("--ro-bind").args([path, path]);
    }
    for path in writable.iter().filter(|path| !is_inside(path, &writable)) {
        command.arg("--bind").args([path, path]);
    }
    for (link, target) in links.iter().filter(|(link, _)| !is_mounted(link)) {
        command.arg("--symlink").args([target, link]);
    }
    command.args(KERNEL_FOLDERS);
}

/// Bubblewrap needs a socket itself, so it is given the filter to apply once it has finished.
#[expect(unsafe_code, reason = "only this child may inherit the file, so the flag is cleared after the fork")]
fn hand_over(command: &mut Command, filter: &BpfProgram) -> io::Result<()> {
    let mut bytes = Vec::new();
    for instruction in filter {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    let mut file = File::from(memfd_create("seccomp", MemfdFlags::CLOEXEC)?);
    file.write_all(&bytes)?;
    file.rewind()?;
    command.arg("--seccomp").arg(file.as_raw_fd().to_string());
    // SAFETY: the closure makes one system call.
    unsafe { command.pre_exec(move || Ok(fcntl_setfd(&file, FdFlags::empty())?)) };
    Ok(())
}
