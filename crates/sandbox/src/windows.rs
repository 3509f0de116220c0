//! What a child needs on Windows, which has none of our limits.

use std::os::windows::process::CommandExt;
use std::process::Command;

/// Windows finds its own folders through these. Without them sockets, random numbers, temporary files and `.cmd`
/// scripts fail.
const SYSTEM_VARIABLES: [&str; 16] = [
    "APPDATA",
    "COMSPEC",
    "HOMEDRIVE",
    "HOMEPATH",
    "LOCALAPPDATA",
    "PATHEXT",
    "PROCESSOR_ARCHITECTURE",
    "PROGRAMDATA",
    "PROGRAMFILES",
    "SYSTEMDRIVE",
    "SYSTEMROOT",
    "TEMP",
    "TMP",
    "USERNAME",
    "USERPROFILE",
    "WINDIR",
];
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const BELOW_NORMAL_PRIORITY_CLASS: u32 = 0x4000;

pub(crate) fn inherit_system_variables(command: &mut Command) {
    crate::inherit(command, &SYSTEM_VARIABLES);
}

/// As on Unix, the console's Ctrl-C then reaches the parent alone, and the child gives way to it.
pub(crate) fn run_in_background(command: &mut Command) {
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | BELOW_NORMAL_PRIORITY_CLASS);
}
