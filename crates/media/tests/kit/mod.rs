//! Makes recordings for the tests of sound and speech.
#![allow(dead_code, clippy::unwrap_used, reason = "test code, of which each test file uses a part")]

use std::path::{Path, PathBuf};
use std::process::Command;

use clipwright_media::speech::SpeechSettings;
use clipwright_media::{Input, Job, Media, MediaEngine, Settings};
use tempfile::TempDir;

pub struct Kit {
    pub folder: TempDir,
}

impl Kit {
    pub fn new() -> Self {
        Self { folder: tempfile::tempdir().unwrap() }
    }

    pub fn engine(&self) -> MediaEngine {
        self.engine_with(SpeechSettings { worker: transcriber(), model: None, endpoint: None })
    }

    pub fn engine_with(&self, speech: SpeechSettings) -> MediaEngine {
        MediaEngine::new(Settings { analyses: self.folder.path().join("analyses"), speech })
    }

    /// Writes `text` spoken to the file `name`, and returns its length in seconds, which ends in some silence.
    pub fn say(&self, name: &str, text: &str) -> f64 {
        self.run("espeak-ng", &["-v", "en-us", "-s", "150", "-w", name, text]);
        self.open(&self.folder.path().join(name)).duration
    }

    /// Runs FFmpeg with these arguments, split at spaces, of which the last names the result.
    pub fn ffmpeg(&self, arguments: &str) -> Media {
        let arguments: Vec<_> = ["-v", "error", "-nostdin"].into_iter().chain(arguments.split_whitespace()).collect();
        self.run("ffmpeg", &arguments);
        self.open(&self.folder.path().join(arguments.last().unwrap()))
    }

    pub fn open(&self, path: &Path) -> Media {
        let input = Input { path: path.to_owned(), digest: path.display().to_string() };
        self.engine().open(&input, &Job::unwatched()).unwrap()
    }

    fn run(&self, program: &str, arguments: &[&str]) {
        let status = Command::new(program).args(arguments).current_dir(&self.folder).status();
        assert!(status.unwrap_or_else(|error| panic!("install {program}: {error}")).success());
    }
}

/// The example `transcribe`, which a plain `cargo test` builds.
pub fn transcriber() -> PathBuf {
    let name = format!("transcribe{}", std::env::consts::EXE_SUFFIX);
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("examples").join(name)
}

pub fn corpus(file: &str) -> PathBuf {
    Path::new(&std::env::var_os("CLIPWRIGHT_CORPUS").unwrap()).join("media").join(file)
}
