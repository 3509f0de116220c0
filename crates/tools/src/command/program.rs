//! Finds a program, and the files that it needs in order to start.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use clipwright_harness::ToolError;

use crate::safety::located;
use crate::unavailable;

/// Version managers, whose `shims` are scripts that run a version installed in the same folder.
const VERSION_MANAGERS: [&str; 4] = [".pyenv", ".rbenv", ".nodenv", ".asdf"];
/// Linux reads no more of a `#!` line.
const LONGEST_SHEBANG: u64 = 256;

/// Leaves links unresolved, because a virtual environment's Python knows itself by its path.
pub(crate) fn find(name: &str, base: &Path) -> Result<PathBuf, ToolError> {
    let is_path = name.contains(std::path::is_separator);
    let wanted = if is_path { located(name, base) } else { name.into() };
    which::which(&wanted).map_err(|_| {
        unavailable(if is_path {
            format!("{} is not an executable file; check `command` and the file's permissions", wanted.display())
        } else {
            format!("{name} is not on PATH; install it, or give its path in `command`")
        })
    })
}

/// The program, its interpreter, their libraries, and the files that its fixed arguments name.
pub(crate) fn needs(program: &Path, arguments: &[String], base: &Path) -> Vec<PathBuf> {
    let mut needed = Vec::new();
    for executable in [Some(program.to_owned()), interpreter_of(program, base)].into_iter().flatten() {
        needed.extend(libraries_of(&executable));
        needed.extend(executable.canonicalize().iter().flat_map(|real| libraries_of(real)));
        needed.push(executable);
    }
    let values = arguments.iter().filter_map(|argument| Some(argument.strip_prefix('-')?.split_once('=')?.1));
    let named = arguments.iter().map(String::as_str).chain(values).map(|name| base.join(name));
    // No folders: an argument such as `.` or `/` may not be meant as a path at all.
    needed.extend(named.filter(|path| path.is_file()));
    needed
}

fn libraries_of(executable: &Path) -> Vec<PathBuf> {
    let Some((folder, prefix)) = executable.parent().and_then(|folder| Some((folder, folder.parent()?))) else {
        return Vec::new();
    };
    if folder.ends_with("shims") && VERSION_MANAGERS.iter().any(|manager| prefix.ends_with(manager)) {
        return vec![prefix.to_owned()];
    }
    if folder.ends_with("bin") {
        return ["lib", "lib64", "pyvenv.cfg"].map(|name| prefix.join(name)).into();
    }
    Vec::new()
}

fn interpreter_of(script: &Path, base: &Path) -> Option<PathBuf> {
    let mut line = String::new();
    BufReader::new(File::open(script).ok()?.take(LONGEST_SHEBANG)).read_line(&mut line).ok()?;
    let mut words = line.strip_prefix("#!")?.split_whitespace();
    let first = words.next()?;
    let is_looked_up = Path::new(first).ends_with("env");
    let name = if is_looked_up { words.find(|word| !word.starts_with('-') && !word.contains('='))? } else { first };
    find(name, base).ok()
}
