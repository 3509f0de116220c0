//! The system calls that a confined program is refused.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use crate::{Isolation, Refusal, Sandbox};

/// Each call, with the cases in which it is refused. No cases means always.
pub(super) type Refused = BTreeMap<i64, Vec<SeccompRule>>;

pub(super) fn filter_for(sandbox: &Sandbox) -> Result<BpfProgram, Refusal> {
    let filter = refused_in(sandbox).ok().and_then(refusing).filter(|_| super::has_seccomp());
    filter.ok_or_else(|| {
        Refusal("seccomp is not available here; use a kernel that has it, or choose the level `checked`".to_owned())
    })
}

/// A filter that refuses these calls; `None` on a processor that seccompiler does not know.
pub(super) fn refusing(refused: Refused) -> Option<BpfProgram> {
    refusing_with(libc::EACCES, refused)
}

pub(super) fn refusing_with(errno: i32, mut refused: Refused) -> Option<BpfProgram> {
    if cfg!(target_arch = "x86_64") {
        // The x32 interface offers the same calls under other numbers.
        const X32_BIT: i64 = 0x4000_0000;
        let in_x32 = |call| match call {
            libc::SYS_sendmsg => 518,
            libc::SYS_sendmmsg => 538,
            same => same,
        };
        refused.extend(refused.clone().into_iter().map(|(call, cases)| (in_x32(call) | X32_BIT, cases)));
    }
    let denial = SeccompAction::Errno(errno.cast_unsigned());
    let architecture = std::env::consts::ARCH.try_into().ok()?;
    SeccompFilter::new(refused, SeccompAction::Allow, denial, architecture).ok()?.try_into().ok()
}

/// The case that this argument of a call compares so with `value`.
pub(super) fn when(argument: u8, comparison: SeccompCmpOp, value: i32) -> Result<SeccompRule, BackendError> {
    let value = value.cast_unsigned().into();
    SeccompRule::new(vec![SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value)?])
}

fn refused_in(sandbox: &Sandbox) -> Result<Refused, BackendError> {
    const SOCKET_TYPE_BITS: u64 = 0xf;
    // io_uring opens sockets unseen by this filter, and the kernel's keyrings hold the user's credentials.
    let always = [libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key];
    let mut refused = Refused::from(always.map(|call| (call, Vec::new())));

    // Local sockets lead to services such as Docker and D-Bus, which would act outside the sandbox.
    let sockets = if sandbox.has_network { vec![when(0, SeccompCmpOp::Eq, libc::AF_UNIX)?] } else { Vec::new() };
    refused.insert(libc::SYS_socket, sockets);
    // Of a pair, only datagram sockets can be pointed at another address.
    let of_type = |kind| when(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE_BITS), kind);
    refused.insert(libc::SYS_socketpair, vec![of_type(libc::SOCK_DGRAM)?, of_type(libc::SOCK_RAW)?]);

    if sandbox.isolation == Isolation::Confined {
        // With no PID namespace, only the process group holds the tree together.
        refused.extend([libc::SYS_setsid, libc::SYS_setpgid].map(|call| (call, Vec::new())));
    }
    Ok(refused)
}
