//! Builds FFmpeg command lines. File names are arguments of their own and never enter a filter graph.

mod features;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clipwright_messages::{Message, message};
use clipwright_sandbox::{Confined, find_program};

pub(crate) use self::features::{Feature, missing_from, refusal, require};
use crate::{Error, Job, Result};
use clipwright_jobs::Process;

/// Containers that hold their own media. Playlists and concat scripts, which point at other files, are left out.
const FORMATS: &str = "mov,matroska,avi,flv,mpegts,mpeg,mxf,asf,ogg,dv,gif,nut,ivf,rm,yuv4mpegpipe,\
                       wav,w64,aiff,caf,flac,mp3,aac,ac3,eac3,ape,wv,amr";

/// One run of `ffmpeg` or `ffprobe`.
pub(crate) struct Call {
    name: &'static str,
    command: Confined,
    folder: Option<PathBuf>,
}

impl Call {
    pub(crate) fn ffmpeg() -> Result<Self> {
        Ok(Self::new("ffmpeg")?.args(["-nostdin", "-nostats", "-y"]))
    }

    pub(crate) fn ffprobe() -> Result<Self> {
        Self::new("ffprobe")
    }

    pub(crate) fn args<A: Into<OsString>>(mut self, args: impl IntoIterator<Item = A>) -> Self {
        self.command.args(args.into_iter().map(Into::into));
        self
    }

    /// Adds a media file as the next input. `path` is absolute.
    pub(crate) fn input(self, path: &Path) -> Self {
        self.input_among(FORMATS, path)
    }

    /// Adds a file that only this one demuxer may read, whatever its name suggests.
    pub(crate) fn input_as(self, demuxer: &str, path: &Path) -> Self {
        self.args(["-f", demuxer]).input_among(demuxer, path)
    }

    fn input_among(self, formats: &str, path: &Path) -> Self {
        let mut url = OsString::from("file:");
        url.push(path);
        self.reads(path).args(["-protocol_whitelist", "file", "-format_whitelist", formats, "-i"]).args([url])
    }

    pub(crate) fn reads(mut self, path: &Path) -> Self {
        self.command.reads(path);
        self
    }

    pub(crate) fn uses_graphics(mut self) -> Self {
        self.command.uses_graphics();
        self
    }

    pub(crate) fn env(mut self, name: &str, value: &Path) -> Self {
        self.command.env(name, value);
        self
    }

    /// Sets the one folder that the child may write to. Bare file names are relative to it.
    pub(crate) fn works_in(mut self, folder: &Path) -> Self {
        self.folder = Some(folder.to_owned());
        self
    }

    pub(crate) fn start(self, job: &Job) -> Result<Process> {
        self.start_reading_log(job, |_| false)
    }

    /// See [`Process::start`] for `take_line`.
    pub(crate) fn start_reading_log(
        self,
        job: &Job,
        take_line: impl FnMut(&str) -> bool + Send + 'static,
    ) -> Result<Process> {
        let process = Process::start(self.name, self.command, self.folder, job, take_line)?;
        Ok(process.explained_by(|messages| Some(refusal(&[Feature::missed_in(messages)?]))))
    }

    /// Runs to the end and returns what it printed.
    pub(crate) fn text(self, job: &Job) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.start(job)?.output()?).into_owned())
    }

    fn new(name: &'static str) -> Result<Self> {
        let program = find_program(name)
            .ok_or_else(|| Error::Unavailable(message!("media.ffmpeg.not_on_path", name, install = install_hint())))?;
        Ok(Self { name, command: Confined::new(&program), folder: None }.args(["-hide_banner", "-v", "error"]))
    }
}

/// How to get a build that has all that Clipwright uses.
pub(crate) fn install_hint() -> Message {
    if cfg!(target_os = "macos") || std::env::var_os("HOMEBREW_PREFIX").is_some() {
        message!("media.ffmpeg.install_homebrew")
    } else if cfg!(windows) {
        message!("media.ffmpeg.install_windows")
    } else {
        message!("media.ffmpeg.install_linux")
    }
}
