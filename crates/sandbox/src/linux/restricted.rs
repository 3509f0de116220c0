//! A sandbox made of Landlock and seccomp.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::{
    Access, AccessFs, Ruleset, RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities};

use super::{LANDLOCK_ABI, SYSTEM_PATHS, SYSTEM_PATHS_OF_SCRIPTS, has_landlock, system_calls};
use crate::{Refusal, Sandbox};

#[expect(unsafe_code, reason = "a child can only be confined between fork and exec")]
pub(crate) fn command(sandbox: &Sandbox, program: &Path) -> Result<Command, Refusal> {
    if !has_landlock() {
        let remedy = "use Linux 5.13 or later with Landlock enabled, or choose the level `container` or `checked`";
        return Err(Refusal(format!("Landlock is not available here; {remedy}")));
    }
    let filter = system_calls::filter_for(sandbox)?;
    let mut rules = Some(rules_for(sandbox).map_err(io::Error::other)?);
    let apply = move || {
        // Root could otherwise raise its limits. Landlock sets no_new_privs, so exec gives nothing back.
        let none = CapabilitySet::empty();
        set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        let rules = rules.take().ok_or(io::ErrorKind::InvalidInput)?;
        rules.restrict_self().map_err(|_| io::Error::last_os_error())?;
        seccompiler::apply_filter(&filter).map_err(|_| io::Error::last_os_error())
    };
    let mut command = Command::new(program);
    // SAFETY: the rules are built before the fork; the closure makes system calls only.
    unsafe { command.pre_exec(apply) };
    Ok(command)
}

fn rules_for(sandbox: &Sandbox) -> Result<RulesetCreated, RulesetError> {
    let (read, all) = (AccessFs::from_read(LANDLOCK_ABI), AccessFs::from_all(LANDLOCK_ABI));
    Ruleset::default()
        .handle_access(all)?
        // Where the kernel can, this keeps the program from killing us or the leader of its tree.
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(SYSTEM_PATHS.iter().chain(&SYSTEM_PATHS_OF_SCRIPTS), read))?
        .add_rules(path_beneath_rules(&sandbox.readable, read))?
        .add_rules(path_beneath_rules(["/dev/null"], all))?
        .add_rules(path_beneath_rules(&sandbox.writable, all))
}
