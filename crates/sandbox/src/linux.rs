//! Landlock, seccomp and the parent-death signal.

pub(crate) mod container;
mod graphics;
pub(crate) mod restricted;
mod system_calls;

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, RulesetStatus,
    path_beneath_rules,
};
use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};
use seccompiler::BpfProgram;

const LANDLOCK_ABI: ABI = ABI::V5;

/// What a dynamically linked program reads to start and to count the cores.
const SYSTEM_PATHS: [&str; 12] = [
    "/usr",
    "/bin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
];

/// What interpreters and network clients read besides. Not all of `/etc`, which holds keys.
const SYSTEM_PATHS_OF_SCRIPTS: [&str; 19] = [
    "/sbin",
    "/dev/random",
    "/dev/zero",
    "/etc/alternatives",
    "/etc/ca-certificates",
    "/etc/gai.conf",
    "/etc/group",
    "/etc/hosts",
    "/etc/mime.types",
    "/etc/nsswitch.conf",
    "/etc/passwd",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/protocols",
    "/etc/resolv.conf",
    "/etc/services",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    "/etc/ssl/openssl.cnf",
];

#[expect(unsafe_code, reason = "a child can only be confined between fork and exec")]
pub(crate) fn confine(
    command: &mut Command,
    mut readable: Vec<PathBuf>,
    mut writable: Vec<PathBuf>,
    uses_graphics: bool,
) -> io::Result<()> {
    if uses_graphics {
        readable.extend(graphics::READABLE.map(PathBuf::from));
        writable.extend(graphics::devices());
    }
    let mut files = Some(file_rules(&readable, &writable).map_err(io::Error::other)?);
    let filters = if uses_graphics { graphics::socket_filters() } else { socket_filter().map(|filter| vec![filter]) };
    let filters = filters.filter(|_| has_seccomp()).unwrap_or_default();
    let parent = getpid();
    let apply = move || {
        set_parent_process_death_signal(Some(Signal::KILL))?;
        if getppid() != Some(parent) {
            return Err(io::ErrorKind::Interrupted.into());
        }
        if let Some(files) = files.take() {
            let files = if uses_graphics { graphics::allow_own_proc_folder(files)? } else { files };
            files.restrict_self().map_err(|_| io::Error::last_os_error())?;
        }
        for filter in &filters {
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
        }
        Ok(())
    };
    // SAFETY: the rules are built before the fork; the closure makes system calls only.
    unsafe { command.pre_exec(apply) };
    Ok(())
}

/// Raw frames cross these pipes; at the default 64 KiB each costs dozens of context switches.
pub(crate) fn widen_pipes(child: &Child) {
    const BYTES: usize = 1 << 20;
    let _ = child.stdin.as_ref().map(|pipe| rustix::pipe::fcntl_setpipe_size(pipe, BYTES));
    let _ = child.stdout.as_ref().map(|pipe| rustix::pipe::fcntl_setpipe_size(pipe, BYTES));
}

/// Confines a throwaway thread, since only trying tells whether the kernel enforces the rules.
pub(crate) fn has_landlock() -> bool {
    let trial = std::thread::spawn(|| file_rules(&[], &[])?.restrict_self());
    matches!(trial.join(), Ok(Ok(status)) if status.ruleset != RulesetStatus::NotEnforced)
}

pub(crate) fn has_seccomp() -> bool {
    static WORKS: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        let trial = std::thread::spawn(|| socket_filter().is_some_and(|f| seccompiler::apply_filter(&f).is_ok()));
        trial.join().unwrap_or(false)
    });
    *WORKS
}

fn file_rules(readable: &[PathBuf], writable: &[PathBuf]) -> Result<RulesetCreated, RulesetError> {
    let (read, all) = (AccessFs::from_read(LANDLOCK_ABI), AccessFs::from_all(LANDLOCK_ABI));
    Ruleset::default()
        .handle_access(all)?
        .create()?
        .add_rules(path_beneath_rules(SYSTEM_PATHS, read))?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules(["/dev/null"], all))?
        .add_rules(path_beneath_rules(writable, all))
}

/// The filter that refuses sockets; `None` on a processor that seccompiler does not know. io_uring is refused because
/// it can open sockets too.
fn socket_filter() -> Option<BpfProgram> {
    let refused = [libc::SYS_socket, libc::SYS_io_uring_setup].map(|call| (call, Vec::new()));
    system_calls::refusing(refused.into())
}
