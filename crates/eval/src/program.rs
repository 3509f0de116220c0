//! Runs the programs that make and measure media. They are confined, since a test set may come from anywhere.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::Path;

use clipwright_harness::{Error, Result};
use clipwright_sandbox::{Confined, find_program};

pub(crate) struct Program {
    name: &'static str,
    command: Confined,
}

pub(crate) struct ProgramOutput {
    pub(crate) out: Vec<u8>,
    pub(crate) log: String,
}

impl Program {
    pub(crate) fn new(name: &'static str) -> Result<Self> {
        let missing = || Error::BadInput(format!("these cases need {name}, which is not on PATH; install it"));
        Ok(Self { name, command: Confined::new(&find_program(name).ok_or_else(missing)?) })
    }

    pub(crate) fn ffmpeg() -> Result<Self> {
        Ok(Self::new("ffmpeg")?.args(["-nostdin", "-nostats", "-hide_banner", "-y"]))
    }

    pub(crate) fn args<A: Into<OsString>>(mut self, args: impl IntoIterator<Item = A>) -> Self {
        self.command.args(args.into_iter().map(Into::into));
        self
    }

    /// `path` is absolute.
    pub(crate) fn input(mut self, path: &Path) -> Self {
        self.command.reads(path);
        self.args(["-protocol_whitelist", "file", "-i"]).args([path])
    }

    pub(crate) fn works_in(mut self, folder: &Path) -> Self {
        self.command.works_in(folder);
        self
    }

    /// Runs the program. The error is the last line of its log.
    pub(crate) fn run(self) -> Result<ProgramOutput, String> {
        let Self { name, command } = self;
        let run = || {
            let mut child = command.spawn()?;
            let (out, log) = (child.stdout.take(), child.stderr.take());
            let (out, log) = std::thread::scope(|scope| {
                let log = scope.spawn(|| drain(log));
                (drain(out), log.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            });
            io::Result::Ok((
                child.wait()?,
                ProgramOutput { out: out?, log: String::from_utf8_lossy(&log?).into_owned() },
            ))
        };
        match run().map_err(|error| format!("{name}: {error}"))? {
            (status, printed) if status.success() => Ok(printed),
            (status, printed) => Err(format!("{name}: {}", printed.log.lines().last().unwrap_or(&status.to_string()))),
        }
    }
}

fn drain(pipe: Option<impl Read>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    pipe.map(|mut pipe| pipe.read_to_end(&mut bytes)).transpose()?;
    Ok(bytes)
}
