//! The worker's own end.

use std::error::Error;
use std::io::{self, Read, Write};
use std::process::ExitCode;

use serde::de::DeserializeOwned;

use super::{Request, Setup, SetupFailure};
use crate::{vision, whisper};

pub(crate) type WorkerResult<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// The `main` of `<worker> speech-worker`. Answers requests on standard input until it is closed.
pub fn serve_worker() -> ExitCode {
    let served = read_line().and_then(|setup| match setup {
        Some(Setup::Whisper(setup)) => whisper::serve(setup),
        Some(Setup::Vision(setup)) => vision::serve(setup),
        None => Ok(()),
    });
    served.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

/// `answer` gives JSON.
pub(crate) fn answer_each<Task: DeserializeOwned>(
    mut answer: impl FnMut(Task, &[u8]) -> WorkerResult<String>,
) -> WorkerResult<()> {
    while let Some(Request { task, bytes }) = read_line()? {
        let mut bytes = vec![0; bytes];
        io::stdin().read_exact(&mut bytes)?;
        writeln!(io::stdout(), "{}", answer(task, &bytes)?)?;
    }
    Ok(())
}

impl SetupFailure {
    pub(crate) fn report(self) -> WorkerResult<()> {
        Err(serde_json::to_string(&self)?.into())
    }
}

fn read_line<T: DeserializeOwned>() -> WorkerResult<Option<T>> {
    Ok(io::stdin().lines().next().transpose()?.map(|line| serde_json::from_str(&line)).transpose()?)
}
