//! Generates a set's media once, and gives each case copies of what it names.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use clipwright_harness::{Error, Result};
use serde::Deserialize;

use crate::program::Program;
use crate::{Case, TestSet};

/// How to make one media file. It has `text`, is a `copy_of` another, or is made by FFmpeg.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Recipe {
    text: Option<String>,
    copy_of: Option<String>,
    /// Cuts the file short.
    bytes: Option<u64>,
    seconds: f64,
    /// FFmpeg filter graphs that start with a generator.
    picture: Option<String>,
    sound: Option<String>,
    speech: Vec<SpeechLine>,
    /// FFmpeg's output options.
    options: Vec<String>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct SpeechLine {
    at: f64,
    text: String,
    /// The name of an espeak-ng voice.
    voice: Option<String>,
    words_a_minute: Option<u32>,
}

impl Recipe {
    pub(crate) fn check(&self, all: &BTreeMap<String, Self>) -> Result<(), String> {
        let is_generated = self.picture.is_some() || self.sound.is_some() || !self.speech.is_empty();
        if [self.text.is_some(), self.copy_of.is_some(), is_generated].iter().filter(|is| **is).count() != 1 {
            Err("give it `text`, or `copy_of`, or any of `picture`, `sound` and `speech`".to_owned())
        } else if is_generated && !(self.seconds > 0.0 && self.seconds <= 3600.0) {
            Err("give it `seconds`, at most 3600".to_owned())
        } else if self.copy_of.as_ref().is_some_and(|name| all.get(name).is_none_or(|from| from.copy_of.is_some())) {
            Err("`copy_of` must name other media of the set, and no copy".to_owned())
        } else {
            Ok(())
        }
    }

    fn generate(&self, target: &Path, work: &Path) -> Result<()> {
        let refuse = |why| Error::BadInput(format!("cannot generate {}: {why}", target.display()));
        let mut ffmpeg = Program::ffmpeg()?.works_in(work).args(["-v", "error"]);
        for (index, line) in self.speech.iter().enumerate() {
            let (script, voice) = (work.join("line.txt"), format!("{index}.wav"));
            fs::write(&script, &line.text).map_err(Error::at(&script))?;
            let pace = line.words_a_minute.unwrap_or(150).to_string();
            let speaking =
                ["-v", line.voice.as_deref().unwrap_or("en-us"), "-s", &pace, "-f", "line.txt", "-w", &voice];
            Program::new("espeak-ng")?.works_in(work).args(speaking).run().map_err(refuse)?;
            ffmpeg = ffmpeg.args(["-i", &voice]);
        }
        for graph in self.sound.iter().chain(&self.picture) {
            ffmpeg = ffmpeg.args(["-f", "lavfi", "-i", graph]);
        }
        let delays = self.speech.iter().map(|line| line.at * 1000.0).chain(self.sound.as_ref().map(|_| 0.0));
        let voices: Vec<_> =
            (0..).zip(delays).map(|(n, at)| format!("[{n}]aresample=48000,adelay={at:.0}:all=1[a{n}];")).collect();
        if self.picture.is_some() {
            ffmpeg = ffmpeg.args(["-map", &format!("{}:v", voices.len()), "-pix_fmt", "yuv420p", "-g", "25"]);
        }
        if !voices.is_empty() {
            let labels: String = (0..voices.len()).map(|n| format!("[a{n}]")).collect();
            let mix = format!("{}{labels}amix={}:normalize=0,apad[mix]", voices.concat(), voices.len());
            ffmpeg = ffmpeg.args(["-filter_complex", &mix, "-map", "[mix]"]);
        }
        let made = Path::new("made").with_extension(target.extension().unwrap_or_default());
        let ffmpeg = ffmpeg.args(["-preset", "ultrafast", "-t", &self.seconds.to_string()]).args(&self.options);
        ffmpeg.args([&made]).run().map_err(refuse)?;
        fs::rename(work.join(made), target).map_err(Error::at(target))
    }
}

impl TestSet {
    /// Makes in `store` what the case needs and is not there yet.
    pub(crate) fn generate(&self, case: &Case, store: &Path) -> Result<()> {
        case.files().flat_map(|name| self.media_under(name)).try_for_each(|name| self.make(name, store))
    }

    fn make(&self, name: &str, store: &Path) -> Result<()> {
        let (recipe, target) = (&self.media[name], store.join(name));
        if target.exists() {
            return Ok(());
        }
        make_parent(&target)?;
        match (&recipe.text, &recipe.copy_of) {
            (Some(text), _) => fs::write(&target, text).map_err(Error::at(&target))?,
            (_, Some(other)) => self.make(other, store).and_then(|()| copy(&store.join(other), &target))?,
            _ => recipe.generate(&target, tempfile::tempdir_in(store).map_err(Error::at(store))?.path())?,
        }
        let cut = |bytes| File::options().write(true).open(&target)?.set_len(bytes);
        recipe.bytes.map_or(Ok(()), cut).map_err(Error::at(&target))
    }

    /// Copies the case's files into `folder`, so that nothing it does can harm another case or the originals. Returns
    /// where each name lies.
    pub(crate) fn stage(&self, case: &Case, store: &Path, folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        let mut staged = BTreeMap::new();
        for name in case.files() {
            if staged.contains_key(name) {
                continue;
            }
            let (from, mut to) = match self.media_under(name).next() {
                Some(_) => (store.join(name), folder.join(name)),
                None => (self.folder.join(name), folder.join(Path::new(name).file_name().unwrap_or("files".as_ref()))),
            };
            // Two cameras both call their first clip by one name.
            if to.exists() && !from.starts_with(store) {
                to = folder.join(staged.len().to_string()).join(to.file_name().unwrap_or_default());
            }
            // The run's own folder may lie in the one that is copied.
            let is_ours = |path: &Path| !from.starts_with(store) && Some(path) == store.parent();
            for entry in
                walkdir::WalkDir::new(&from).follow_links(true).into_iter().filter_entry(|entry| !is_ours(entry.path()))
            {
                let entry = entry.map_err(|error| Error::at(&from)(error.into()))?;
                if let Some(within) = entry.path().strip_prefix(&from).ok().filter(|_| entry.file_type().is_file()) {
                    copy(entry.path(), &to.iter().chain(within).collect::<PathBuf>())?;
                }
            }
            staged.insert(name.to_owned(), to);
        }
        Ok(staged)
    }
}

/// Keeps the time too, by which a folder's clips may be ordered.
fn copy(from: &Path, to: &Path) -> Result<()> {
    make_parent(to)?;
    let copy = || {
        let (mut source, mut target) = (File::open(from)?, File::create(to)?);
        std::io::copy(&mut source, &mut target)?;
        target.set_modified(source.metadata()?.modified()?)
    };
    copy().map_err(Error::at(from))
}

fn make_parent(path: &Path) -> Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all).map_err(Error::at(path))
}
