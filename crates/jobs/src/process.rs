//! A confined child that is watched for cancellation and stalls.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::ChildStdout;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use clipwright_messages::{Argument, Message, message};
use clipwright_sandbox::{Child, Confined, Killer};

use crate::{Error, Job, Result};

const TICK: Duration = Duration::from_millis(40);
/// A stall is counted in ticks, so that time spent suspended is no stall.
const STALL_MINUTES: u32 = 10;
/// FFmpeg gives the cause first, and from version 7 on follows it with many lines of consequences.
const KEPT_FIRST_MESSAGES: usize = 1;
const KEPT_LAST_MESSAGES: usize = 3;
/// A child may write a line and a few bytes for each packet, and waking a thread for each costs more than decoding it.
/// So its output is read in blocks of this size, and its log this often.
const BLOCK_BYTES: usize = 128 << 10;
const LOG_POLL: Duration = Duration::from_millis(2);

/// Reads as the child's standard output. Dropping it kills the child.
pub struct Process {
    name: &'static str,
    child: Child,
    stdout: Option<BufReader<ChildStdout>>,
    explain: fn(&str) -> Option<Error>,
    job: Job,
    folder: Option<PathBuf>,
    messages: Option<JoinHandle<Vec<String>>>,
    watchdog: JoinHandle<()>,
    _keeps_watchdog_alive: mpsc::Sender<()>,
}

impl Process {
    /// `folder` is where the child works, if it writes files. `take_line` sees each line of its standard error and
    /// returns true for those that are data rather than messages.
    pub fn start(
        name: &'static str,
        mut command: Confined,
        folder: Option<PathBuf>,
        job: &Job,
        take_line: impl FnMut(&str) -> bool + Send + 'static,
    ) -> Result<Self> {
        job.wait_for_cores()?;
        if let Some(folder) = &folder {
            command.works_in(folder);
        }
        let mut child = command.spawn().map_err(|error| {
            Error::Unavailable(message!("media.process.cannot_start", name, error = error.to_string()))
        })?;
        let messages = child.stderr.take().map(|stderr| thread::spawn(move || kept_messages(stderr, take_line)));
        let (alive, ended) = mpsc::channel();
        let (killer, watched) = (child.killer(), job.clone());
        let watchdog = thread::spawn(move || watch(&killer, &watched, &ended));
        let stdout = child.stdout.take().map(|stdout| BufReader::with_capacity(BLOCK_BYTES, stdout));
        let (job, explain) = (job.clone(), |_: &str| None);
        Ok(Self { name, child, stdout, explain, job, folder, messages, watchdog, _keeps_watchdog_alive: alive })
    }

    /// If the child fails, `explain` may find a plainer error in its messages.
    #[must_use]
    pub fn explained_by(self, explain: fn(&str) -> Option<Error>) -> Self {
        Self { explain, ..self }
    }

    /// Fills `buffer` from the child's output, and returns how many bytes came: fewer only at the end.
    pub fn fill(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(self.broken(&error)),
            }
        }
        Ok(filled)
    }

    /// Writes to the child's input.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        self.job.heartbeat();
        let written = self.child.stdin.as_mut().map_or(Ok(()), |stdin| stdin.write_all(bytes));
        // A closed pipe means that the child failed, and its own message says more.
        written.map_err(|error| self.finish().err().unwrap_or_else(|| self.broken(&error)))
    }

    /// Closes the child's input, and returns all that it still prints.
    pub fn output(mut self) -> Result<Vec<u8>> {
        self.child.stdin = None;
        let mut output = Vec::new();
        self.read_to_end(&mut output).map_err(|error| self.broken(&error))?;
        self.finish()?;
        Ok(output)
    }

    /// Closes the child's input and waits for it to succeed.
    pub fn finish(&mut self) -> Result<()> {
        let status = self.child.wait().map_err(|error| self.broken(&error))?;
        let messages = self.messages.take().and_then(|reader| reader.join().ok()).unwrap_or_default().join("; ");
        self.job.check_cancelled()?;
        let name = self.name;
        if self.watchdog.is_finished() {
            return Err(Error::Failed(message!("media.process.stalled", name, minutes = STALL_MINUTES)));
        }
        // FFmpeg 5 exits with 0 when it is the file's trailer that does not fit.
        let out_of_space = ["No space left on device", "quota exceeded"].iter().any(|sign| messages.contains(sign));
        match &self.folder {
            Some(folder) if out_of_space => Err(Error::disk_full(folder)),
            _ if status.success() => Ok(()),
            _ => Err((self.explain)(&messages).unwrap_or_else(|| {
                Error::Failed(message!("media.process.failed", name, status = status.to_string(), log = messages))
            })),
        }
    }

    fn broken(&self, error: &io::Error) -> Error {
        Error::Failed(message!("media.process.lost_contact", name = self.name, error = error.to_string()))
    }
}

impl Read for Process {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.job.heartbeat();
        self.stdout.as_mut().map_or(Ok(0), |stdout| stdout.read(buffer))
    }
}

/// Waits before each read, so that lines gather.
struct Polled<R>(R);

impl<R: Read> Read for Polled<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        thread::sleep(LOG_POLL);
        self.0.read(buffer)
    }
}

/// Whether `failure` is that of a child whose own log holds these words.
pub fn logged(failure: &Message, words: &str) -> bool {
    matches!(failure.argument("log"), Some(Argument::Text(log)) if log.contains(words))
}

fn watch(killer: &Killer, job: &Job, ended: &mpsc::Receiver<()>) {
    let (mut heartbeats, mut idle) = (job.heartbeats(), Duration::ZERO);
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        idle = if job.heartbeats() == heartbeats { idle + TICK } else { Duration::ZERO };
        heartbeats = job.heartbeats();
        if job.check_cancelled().is_err() || idle > Duration::from_secs(60) * STALL_MINUTES {
            return killer.kill();
        }
    }
}

fn kept_messages(stderr: impl Read, mut take_line: impl FnMut(&str) -> bool) -> Vec<String> {
    let mut kept = Vec::new();
    for line in BufReader::with_capacity(BLOCK_BYTES, Polled(stderr)).split(b'\n').map_while(io::Result::ok) {
        let line = String::from_utf8_lossy(&line);
        let line = line.trim_end_matches('\r');
        if !take_line(line) && !line.trim().is_empty() {
            kept.push(line.trim().to_owned());
            if kept.len() > KEPT_FIRST_MESSAGES + KEPT_LAST_MESSAGES {
                kept.remove(KEPT_FIRST_MESSAGES);
            }
        }
    }
    kept
}
