//! Prints what is said in a file, as lines of JSON. It is its own Whisper child, and that of this crate's tests.
//!
//! `cargo run --example transcribe -- hear|rough|verbatim|fine FILE [MODEL [FROM TO]...]`; a MODEL of `-` is the default.

use std::error::Error;
use std::process::ExitCode;

use clipwright_media::speech::{AsrQuality, SpeechSettings, serve_worker};
use clipwright_media::{Input, Job, MediaEngine, Settings};
use clipwright_timeline::Span;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if arguments == ["speech-worker"] {
        return serve_worker();
    }
    run(&arguments).map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}

fn run(arguments: &[String]) -> Result<(), Box<dyn Error>> {
    let [task, file, options @ ..] = arguments else {
        return Err("usage: transcribe hear|rough|verbatim|fine FILE [MODEL [FROM TO]...]".into());
    };
    let model = options.first().filter(|model| *model != "-").cloned();
    let times = options.iter().skip(1).map(|time| time.parse()).collect::<Result<Vec<f64>, _>>()?;
    let (analyses, job) = (tempfile::tempdir()?, Job::unwatched());
    let speech = SpeechSettings { worker: std::env::current_exe()?, model, endpoint: None };
    let engine = MediaEngine::new(Settings { analyses: analyses.path().to_owned(), speech });
    let media = engine.open(&Input { path: std::path::absolute(file)?, digest: file.clone() }, &job)?;
    if task == "hear" {
        println!("{}", serde_json::to_string(&engine.analyze_audio(&media, &job)?)?);
        return Ok(());
    }
    let mut within: Vec<_> = times.as_chunks().0.iter().map(|&[from, to]| Span::new(from, to)).collect();
    if within.is_empty() {
        within.push(Span::new(0.0, media.duration));
    }
    let phrases = match task.as_str() {
        "rough" => engine.transcribe(&media, &within, AsrQuality::Rough, &job),
        "verbatim" => engine.transcribe_for_cutting(&media, &within, AsrQuality::Verbatim, &job),
        _ => engine.transcribe(&media, &within, AsrQuality::Fine, &job),
    };
    for phrase in phrases? {
        println!("{}", serde_json::to_string(&phrase)?);
    }
    Ok(())
}
