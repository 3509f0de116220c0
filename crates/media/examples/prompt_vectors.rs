//! Writes `data/sight/vectors.bin` for the texts beside it. It is its own worker.

use std::error::Error;
use std::process::ExitCode;

use clipwright_inference::vision::Vision;
use clipwright_media::Job;
use clipwright_media::sight::prompt_vectors;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    if std::env::args().skip(1).eq(["speech-worker"]) {
        return Ok(clipwright_inference::serve_worker());
    }
    let vectors = prompt_vectors(&Vision { worker: std::env::current_exe()? }, &Job::unwatched())?;
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/data/sight/vectors.bin"), vectors)?;
    Ok(ExitCode::SUCCESS)
}
