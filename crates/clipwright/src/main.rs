//! The `clipwright` command.

mod cli;

use std::process::ExitCode;
use std::{io, panic, thread};

/// What Linux and macOS give the main thread. Windows gives it 1 MiB, which an agent's nested futures can overflow.
const STACK_BYTES: usize = 8 << 20;

fn main() -> io::Result<ExitCode> {
    let command = thread::Builder::new().name("main".to_owned()).stack_size(STACK_BYTES).spawn(cli::main)?;
    Ok(command.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
}
