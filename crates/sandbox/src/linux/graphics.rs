//! What a GPU's driver needs in order to start.
//!
//! NVIDIA's `cuInit` fails with error 304 unless it can read a few files of `/proc`, name its threads under
//! `/proc/self`, and listen on a Unix socket. It does not need that socket to reach anything.

use std::io;
use std::os::fd::{AsFd, IntoRawFd};
use std::path::PathBuf;

use landlock::{AccessFs, PathBeneath, RulesetCreated, RulesetCreatedAttr};
use rustix::fs::{Mode, OFlags, open};
use seccompiler::{BpfProgram, SeccompCmpOp};

use super::system_calls::{Refused, refusing, refusing_with, when};

/// The drivers' libraries outside `/usr`, their settings, and what they read about the machine.
pub(super) const READABLE: [&str; 17] = [
    "/etc/OpenCL",
    "/etc/drirc",
    "/etc/libva.conf",
    "/etc/nvidia",
    "/etc/vulkan",
    "/opt/amdgpu",
    "/opt/amdgpu-pro",
    "/opt/cuda",
    "/opt/intel",
    "/opt/rocm",
    "/proc/devices",
    "/proc/driver",
    "/proc/modules",
    "/proc/stat",
    "/proc/sys/dev/i915",
    "/proc/sys/vm/mmap_min_addr",
    "/sys",
];

/// NVIDIA's cards and Jetson boards, Intel's and AMD's cards, and the GPU of WSL.
pub(super) fn devices() -> Vec<PathBuf> {
    let is_gpu = |name: &str| {
        name.starts_with("nvidia") || name.starts_with("nvhost") || ["nvmap", "dri", "kfd", "dxg"].contains(&name)
    };
    let entries = std::fs::read_dir("/dev").into_iter().flatten().flatten();
    entries.filter(|entry| is_gpu(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}

/// Lets the calling process read and write its own folder of `/proc`. Call it in the child, after the fork.
pub(super) fn allow_own_proc_folder(rules: RulesetCreated) -> io::Result<RulesetCreated> {
    let Ok(folder) = open(c"/proc/self", OFlags::PATH | OFlags::DIRECTORY, Mode::empty()) else { return Ok(rules) };
    let access = AccessFs::ReadDir | AccessFs::ReadFile | AccessFs::WriteFile | AccessFs::Truncate;
    let rules = rules.add_rule(PathBeneath::new(folder.as_fd(), access)).map_err(|_| io::Error::last_os_error())?;
    // A rule is tied to an inode, and procfs makes a new inode for a folder that nobody holds open.
    let _open_across_exec = folder.into_raw_fd();
    Ok(rules)
}

/// Only Unix sockets can be made, and they cannot connect, accept or send: local services such as Docker's would act
/// outside the sandbox. `None` on a processor that seccompiler does not know.
pub(super) fn socket_filters() -> Option<Vec<BpfProgram>> {
    let always = [
        libc::SYS_accept,
        libc::SYS_accept4,
        libc::SYS_io_uring_setup,
        libc::SYS_sendmmsg,
        libc::SYS_sendmsg,
        libc::SYS_sendto,
    ];
    let mut refused = Refused::from(always.map(|call| (call, Vec::new())));
    refused.insert(libc::SYS_socket, vec![when(0, SeccompCmpOp::Ne, libc::AF_UNIX).ok()?]);
    // CUDA tries to connect to its multi-process daemon, and goes on without it if the socket does not exist.
    let nobody_listens = refusing_with(libc::ENOENT, [(libc::SYS_connect, Vec::new())].into())?;
    Some(vec![refusing(refused)?, nobody_listens])
}
