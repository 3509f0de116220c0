//! Runs a child process confined and limited.
//!
//! On Linux a child sees only the paths it was given and the system's libraries (Landlock), cannot open a socket
//! (seccomp), and is killed when its parent dies. On every Unix it has resource limits. Everywhere it inherits only
//! the variables that it needs, so no key reaches it. [`protections`] says which of these hold on this machine.
//!
//! [`Confined`] is for one known program, uses what the machine has, and runs it at a lower priority. [`Sandbox`] is
//! for a user's program and all that it starts, and refuses to run it with less than was asked for.

mod homebrew;
#[cfg(target_os = "linux")]
mod linux;
mod process_tree;
mod route;
mod sandbox;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::ffi::OsStr;
use std::io;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::process::{self, ChildStderr, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use homebrew::find_program;
pub use process_tree::ProcessTree;
pub use route::resolve;
pub use sandbox::{Isolation, Overlay, Refusal, Sandbox, container_protection};

/// Variables that a program needs in order to start at all.
const INHERITED_VARIABLES: [&str; 3] = ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"];
/// Variables by which a user chooses a GPU or its driver.
const GRAPHICS_VARIABLES: [&str; 9] = [
    "CUDA_DEVICE_ORDER",
    "CUDA_VISIBLE_DEVICES",
    "GGML_VK_VISIBLE_DEVICES",
    "HIP_VISIBLE_DEVICES",
    "HSA_OVERRIDE_GFX_VERSION",
    "LIBVA_DRIVERS_PATH",
    "LIBVA_DRIVER_NAME",
    "ROCR_VISIBLE_DEVICES",
    "VK_DRIVER_FILES",
];
/// A driver keeps many handles open for each card.
const OPEN_FILES_WITH_GRAPHICS: u64 = 1024;

/// A program to run, with all that it may reach.
#[derive(Debug)]
pub struct Confined {
    command: process::Command,
    readable: Vec<PathBuf>,
    writable: Vec<PathBuf>,
    #[cfg(target_os = "linux")]
    uses_graphics: bool,
    limits: Limits,
}

/// Resource limits of one child.
#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// Writable memory that it may map, used or not. Only Linux enforces this.
    pub memory_bytes: u64,
    pub open_files: u64,
}

/// One safeguard, and whether this machine enforces it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Protection {
    pub name: &'static str,
    pub in_force: bool,
    pub detail: String,
}

/// A running child, killed when dropped.
///
/// The handle cannot leave its thread, because Linux ties the parent-death signal to the thread that spawned it.
#[derive(Debug)]
pub struct Child {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    pub stderr: Option<ChildStderr>,
    killer: Killer,
    stays_on_thread: PhantomData<*const ()>,
}

/// Kills a [`Child`] from another thread.
#[derive(Debug, Clone)]
pub struct Killer(Arc<Mutex<process::Child>>);

impl Default for Limits {
    fn default() -> Self {
        Self { memory_bytes: 16 << 30, open_files: 256 }
    }
}

impl Confined {
    /// `program` is a path; the child may read it and the `lib` folder of its installation.
    pub fn new(program: &Path) -> Self {
        let mut command = process::Command::new(program);
        command.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        inherit(&mut command, &INHERITED_VARIABLES);
        #[cfg(windows)]
        windows::inherit_system_variables(&mut command);
        let real = program.canonicalize().unwrap_or_else(|_| program.to_owned());
        let mut readable: Vec<_> = real.ancestors().nth(2).map(|prefix| prefix.join("lib")).into_iter().collect();
        readable.extend(std::env::var_os("LD_LIBRARY_PATH").iter().flat_map(std::env::split_paths));
        readable.extend(homebrew::cellar_of(&real).map(Path::to_owned));
        readable.push(real);
        Self {
            command,
            readable,
            writable: Vec::new(),
            #[cfg(target_os = "linux")]
            uses_graphics: false,
            limits: Limits::default(),
        }
    }

    pub fn args(&mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        self.command.args(args);
        self
    }

    pub fn env(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.command.env(name, value);
        self
    }

    /// Lets the child read this file, or all beneath this folder.
    pub fn reads(&mut self, path: &Path) -> &mut Self {
        self.readable.push(path.to_owned());
        self
    }

    /// Starts the child in this folder, and lets it read and write beneath it.
    pub fn works_in(&mut self, folder: &Path) -> &mut Self {
        self.command.current_dir(folder);
        self.writable.push(folder.to_owned());
        self
    }

    /// Lets the child use the machine's GPUs. The network stays closed.
    pub fn uses_graphics(&mut self) -> &mut Self {
        inherit(&mut self.command, &GRAPHICS_VARIABLES);
        self.limits.open_files = self.limits.open_files.max(OPEN_FILES_WITH_GRAPHICS);
        #[cfg(target_os = "linux")]
        {
            self.uses_graphics = true;
        }
        self
    }

    pub fn limits(&mut self, limits: Limits) -> &mut Self {
        self.limits = limits;
        self
    }

    /// Starts the child with all three standard streams piped.
    pub fn spawn(mut self) -> io::Result<Child> {
        #[cfg(unix)]
        unix::limit(&mut self.command, self.limits);
        #[cfg(windows)]
        windows::run_in_background(&mut self.command);
        #[cfg(target_os = "linux")]
        linux::confine(&mut self.command, self.readable, self.writable, self.uses_graphics)?;
        let mut process = self.command.spawn()?;
        #[cfg(target_os = "linux")]
        linux::widen_pipes(&process);
        Ok(Child {
            stdin: process.stdin.take(),
            stdout: process.stdout.take(),
            stderr: process.stderr.take(),
            killer: Killer(Arc::new(Mutex::new(process))),
            stays_on_thread: PhantomData,
        })
    }
}

impl Child {
    pub fn killer(&self) -> Killer {
        self.killer.clone()
    }

    /// Closes the child's input and waits for it to end.
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.stdin = None;
        loop {
            // Polls, so that the lock stays free for a `Killer`.
            if let Some(status) = self.killer.process().try_wait()? {
                return Ok(status);
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.killer.kill();
        let _ = self.killer.process().wait();
    }
}

impl Killer {
    /// Does nothing if the child has ended.
    pub fn kill(&self) {
        let _ = self.process().kill();
    }

    fn process(&self) -> MutexGuard<'_, process::Child> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn inherit(command: &mut process::Command, variables: &[&str]) {
    command.envs(variables.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
}

/// What confines a child on this machine.
pub fn protections() -> Vec<Protection> {
    #[cfg(target_os = "linux")]
    let (files, network) = (linux::has_landlock(), linux::has_seccomp());
    #[cfg(not(target_os = "linux"))]
    let (files, network) = (false, false);
    let limits = Limits::default();
    let mut limited = format!("{} open files, no core dumps", limits.open_files);
    if cfg!(target_os = "linux") {
        limited = format!("{} GiB of memory, {limited}", limits.memory_bytes >> 30);
    }
    let protection = |name, in_force, detail: &str, needs: &str| Protection {
        name,
        in_force,
        detail: if in_force { detail.to_owned() } else { format!("not in force; needs {needs}") },
    };
    vec![
        protection("files", files, "Landlock: only the files of the job", "Linux 5.13 or later with Landlock enabled"),
        protection("network", network, "seccomp: no sockets", "Linux with seccomp"),
        protection("resources", cfg!(unix), &limited, "a Unix system"),
        protection("lifetime", cfg!(target_os = "linux"), "killed when the parent dies", "Linux"),
    ]
}
