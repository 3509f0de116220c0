//! The policy of a program, be it a command or an MCP server.

use std::path::{Path, PathBuf};

use bytesize::ByteSize;
use clipwright_harness::ToolError;
use clipwright_sandbox::{Isolation, Sandbox};

use super::{AllowedPaths, Level, Safety, located};
use crate::unavailable;

impl Safety {
    pub(crate) fn level_of_program(&self) -> Level {
        self.level.unwrap_or(Level::Confined)
    }

    pub(crate) fn check_for_program(&self) -> Result<(), String> {
        if self.level_of_program() == Level::Checked && self.network == Some(false) {
            return Err("the level `checked` cannot keep a program off the network; use `confined`".to_owned());
        }
        if !self.domains.is_empty() && self.url_arguments.is_empty() {
            let remedy = "name the arguments to check in `safety.url_arguments`, or remove it";
            return Err(format!("`safety.domains` cannot limit where a program connects; {remedy}"));
        }
        if self.cpu_time.is_some_and(|time| time.0.is_zero()) {
            return Err("`safety.cpu_time` must be more than zero".to_owned());
        }
        self.memory_bytes().map(drop)
    }

    /// The sandbox for a program that starts in `base`. This blocks.
    pub(crate) fn sandbox(&self, base: &Path, allowed_paths: AllowedPaths) -> Result<Sandbox, ToolError> {
        let isolation = match self.level_of_program() {
            Level::Checked => Isolation::None,
            Level::Confined => Isolation::Confined,
            Level::Container => Isolation::Container,
        };
        for path in self.read.iter().chain(&self.write).filter(|_| isolation != Isolation::None) {
            existing(&located(path, base), "a path in `safety`")?;
        }
        Ok(Sandbox {
            isolation,
            folder: base.to_owned(),
            readable: allowed_paths.readable,
            writable: allowed_paths.writable,
            has_network: self.network == Some(true),
            cpu_time: self.cpu_time.map(|time| time.0),
            memory_bytes: self.memory_bytes().map_err(unavailable)?,
        })
    }

    fn memory_bytes(&self) -> Result<Option<u64>, String> {
        // Less is a forgotten unit: no program starts in it.
        let parse = |text: &String| {
            let size = text.parse::<ByteSize>().ok().filter(|size| *size >= ByteSize::mb(1));
            size.map(|size| size.as_u64())
                .ok_or_else(|| format!("`safety.memory` takes 1MB or more, such as 512MiB or 2GB, not {text:?}"))
        };
        self.memory.as_ref().map(parse).transpose()
    }
}

/// The path with its links resolved. `role` tells the user what it is for.
pub(crate) fn existing(path: &Path, role: &str) -> Result<PathBuf, ToolError> {
    path.canonicalize()
        .map_err(|error| unavailable(format!("{}, {role}, cannot be opened ({error}); create it", path.display())))
}
