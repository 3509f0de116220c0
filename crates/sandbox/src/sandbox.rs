//! Confinement of a user's program and its descendants, at a level that is either had in full or refused.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{fmt, io};

use crate::{ProcessTree, Protection};

/// All that a program may reach and use. Paths are absolute.
#[derive(Debug, Clone)]
pub struct Sandbox {
    pub isolation: Isolation,
    /// Where the program starts. This alone does not let it read there.
    pub folder: PathBuf,
    /// The paths that it may read, besides the system's folders. The program itself must be among them.
    pub readable: Vec<PathBuf>,
    pub writable: Vec<PathBuf>,
    pub has_network: bool,
    /// The processor time of each process, rounded up to whole seconds.
    pub cpu_time: Option<Duration>,
    /// The private writable memory that each process may map.
    pub memory_bytes: Option<u64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Isolation {
    /// Only the limits hold: the program reaches all that its user can.
    None,
    /// Landlock and seccomp.
    Confined,
    /// A bubblewrap container, and seccomp.
    Container,
}

/// Covers a path in a container, after its `readable` and `writable` paths and the overlays before it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Overlay {
    /// An empty folder that cannot be written.
    Hidden(PathBuf),
    ReadOnly {
        source: PathBuf,
        at: PathBuf,
    },
    /// A writable mount. A path that is mounted over itself can no longer be renamed.
    Writable {
        source: PathBuf,
        at: PathBuf,
    },
}

/// Why nothing was run, and the remedy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Refusal(pub(crate) String);

impl Sandbox {
    /// A command that inherits no variables but Windows' own, and the tree that its processes will belong to. This may
    /// block.
    ///
    /// Add the arguments and variables, and spawn it once, from a thread that outlives it.
    pub fn prepare(&self, program: &Path) -> Result<(Command, ProcessTree), Refusal> {
        let command = match self.isolation {
            Isolation::None => Command::new(program),
            #[cfg(target_os = "linux")]
            Isolation::Confined => crate::linux::restricted::command(self, program)?,
            #[cfg(target_os = "linux")]
            Isolation::Container => {
                crate::linux::container::command(self, program, &[]).map_err(Refusal::or_confined)?
            }
            #[cfg(not(target_os = "linux"))]
            Isolation::Confined | Isolation::Container => return Err(Refusal::needs_linux()),
        };
        self.finish(command)
    }

    /// Like [`Self::prepare`], but always in a container: Landlock cannot make an exception beneath an allowed path.
    pub fn prepare_overlaid(&self, program: &Path, overlays: &[Overlay]) -> Result<(Command, ProcessTree), Refusal> {
        #[cfg(target_os = "linux")]
        return self.finish(crate::linux::container::command(self, program, overlays)?);
        #[cfg(not(target_os = "linux"))]
        {
            let _ = (program, overlays);
            Err(Refusal("a container needs Linux; run there".to_owned()))
        }
    }

    fn finish(&self, mut command: Command) -> Result<(Command, ProcessTree), Refusal> {
        command.env_clear().current_dir(&self.folder);
        #[cfg(windows)]
        crate::windows::inherit_system_variables(&mut command);
        self.limit(&mut command)?;
        let tree = ProcessTree::around(&mut command)?;
        Ok((command, tree))
    }

    #[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has limits to set"))]
    fn limit(&self, command: &mut Command) -> Result<(), Refusal> {
        if cfg!(not(target_os = "linux")) && self.memory_bytes.is_some() {
            return Err(Refusal("only Linux enforces a memory limit; remove the limit".to_owned()));
        }
        if cfg!(not(unix)) && self.cpu_time.is_some() {
            return Err(Refusal("only Unix enforces a CPU limit; remove the limit".to_owned()));
        }
        #[cfg(unix)]
        {
            crate::unix::forbid_core_dumps(command);
            if let Some(bytes) = self.memory_bytes {
                crate::unix::limit_memory(command, bytes);
            }
            if let Some(time) = self.cpu_time {
                crate::unix::limit_cpu_time(command, time);
            }
        }
        Ok(())
    }
}

/// Whether [`Isolation::Container`] can be had. Unlike [`crate::protections`], this starts a process.
pub fn container_protection() -> Protection {
    #[cfg(target_os = "linux")]
    let refusal = crate::linux::container::working_bubblewrap().err().map(Refusal::or_confined);
    #[cfg(not(target_os = "linux"))]
    let refusal = Some(Refusal::needs_linux());
    Protection {
        name: "container",
        in_force: refusal.is_none(),
        detail: refusal.map_or_else(|| "bubblewrap: for tools that ask for it".to_owned(), |refusal| refusal.0),
    }
}

impl Refusal {
    #[cfg(target_os = "linux")]
    fn or_confined(self) -> Self {
        Self(format!("{self}, or choose the level `confined`"))
    }

    #[cfg(not(target_os = "linux"))]
    fn needs_linux() -> Self {
        Self("confinement needs Linux; run there, or choose the level `checked`".to_owned())
    }
}

impl From<io::Error> for Refusal {
    fn from(error: io::Error) -> Self {
        Self(format!("the sandbox could not be set up: {error}"))
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Refusal {}
