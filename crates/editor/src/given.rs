//! What each file of a request is for.

use std::path::{Path, PathBuf};

use clipwright_media::{Named, holds_only_sound};
use clipwright_timeline::{file_name, talk};
use serde::{Deserialize, Serialize};

use crate::Brief;
use crate::output::subtitle_format;
use crate::wishes::{ClipChange, Transcript};

const LUTS: [&str; 2] = ["cube", "3dl"];
const TEXTS: [&str; 3] = ["txt", "md", "text"];
const TIMELINES: [&str; 3] = ["otio", "fcpxml", "xml"];

/// The files that are not footage.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Given {
    pub subtitles: Vec<PathBuf>,
    pub glossaries: Vec<PathBuf>,
    pub transcripts: Vec<PathBuf>,
    pub luts: Vec<PathBuf>,
    pub logos: Vec<PathBuf>,
    pub timelines: Vec<PathBuf>,
}

/// What a look inside some files showed. It is logged with the request, since reading a request touches no file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Kinds {
    pub(crate) folders: Vec<PathBuf>,
    sound_folders: Vec<PathBuf>,
    transcripts: Vec<PathBuf>,
}

impl Kinds {
    pub(crate) fn of(files: &[PathBuf]) -> Self {
        let those = |holds: &dyn Fn(&Path) -> bool| files.iter().filter(|path| holds(path)).cloned().collect();
        let is_transcript = |text: String| talk::Transcript::parse(&text).is_ok();
        Self {
            folders: those(&Path::is_dir),
            sound_folders: those(&|path| path.is_dir() && holds_only_sound(path)),
            transcripts: those(&|path| has_extension(path, &TEXTS) && crate::text::read(path).is_ok_and(is_transcript)),
        }
    }

    pub(crate) fn with(mut self, other: Self) -> Self {
        self.folders.extend(other.folders);
        self.sound_folders.extend(other.sound_folders);
        self.transcripts.extend(other.transcripts);
        self
    }

    pub(crate) fn is_sound(&self, path: &PathBuf) -> bool {
        Named::of(path) == Named::Sound || self.sound_folders.contains(path)
    }
}

impl Given {
    /// Takes them out of `files`, and with them those that only replace a clip. A file that was given is meant to be
    /// used, so the brief then asks for that.
    pub(crate) fn take(files: &mut Vec<PathBuf>, kinds: &Kinds, brief: &mut Brief) -> Self {
        let is_replacement = |path: &Path| {
            let replaces = |change: &ClipChange| matches!(change, ClipChange::Replace { file: Some(file), .. } if file_name(file) == file_name(path));
            brief.clips.iter().any(replaces)
        };
        let mut take = |is_wanted: &dyn Fn(&Path) -> bool| {
            files.extract_if(.., |path| is_wanted(path) && !is_replacement(path)).collect::<Vec<_>>()
        };

        let wants_glossary = brief.subtitles == Some(true) && brief.transcript != Some(Transcript::Apply);
        let is_glossary = |path: &Path| wants_glossary && kinds.transcripts.iter().all(|transcript| transcript != path);
        let mut given = Self {
            subtitles: take(&|path| subtitle_format(path).is_some()),
            glossaries: take(&|path| has_extension(path, &TEXTS) && is_glossary(path)),
            transcripts: take(&|path| has_extension(path, &TEXTS)),
            luts: take(&|path| has_extension(path, &LUTS)),
            timelines: take(&|path| has_extension(path, &TIMELINES)),
            logos: Vec::new(),
        };
        files.retain(|path| !is_replacement(path));
        // A logo is the image that is called so, or else, if a watermark is asked for, the last one.
        let is_called_so = |index: &usize| {
            let name = file_name(&files[*index]).to_lowercase();
            ["logo", "watermark", "水印"].iter().any(|word| name.contains(word))
        };
        let is_wanted = |index: &usize| {
            let is_implied = is_called_so(index) && files.len() > 1 && !brief.join;
            brief.effects.watermark_text.is_none() && brief.effects.watermark.unwrap_or(is_implied)
        };
        // As footage, a GIF is a video.
        let is_image = |path: &Path| Named::of(path) == Named::Photo || has_extension(path, &["gif"]);
        let images = (0..files.len()).filter(|index| is_image(&files[*index])).filter(is_wanted);
        let logo = images.max_by_key(is_called_so);
        given.logos.extend(logo.map(|index| files.remove(index)));

        let implied = |files: &[PathBuf]| (!files.is_empty()).then_some(true);
        brief.subtitles = brief.subtitles.or(implied(&given.subtitles));
        brief.effects.watermark = brief.effects.watermark.or(implied(&given.logos));
        brief.effects.lut = brief.effects.lut.or(implied(&given.luts));
        brief.transcript = brief.transcript.or(implied(&given.transcripts).map(|_| Transcript::Apply));
        given
    }

    /// With what `earlier` had, wherever nothing new was given.
    pub(crate) fn over(self, earlier: Self) -> Self {
        let or = |new: Vec<PathBuf>, old| if new.is_empty() { old } else { new };
        Self {
            subtitles: or(self.subtitles, earlier.subtitles),
            glossaries: or(self.glossaries, earlier.glossaries),
            transcripts: or(self.transcripts, earlier.transcripts),
            luts: or(self.luts, earlier.luts),
            logos: or(self.logos, earlier.logos),
            timelines: or(self.timelines, earlier.timelines),
        }
    }

    /// The error says what the user must change.
    pub(crate) fn check(&self) -> Result<(), String> {
        if let Some(other) = self.timelines.iter().find(|path| !has_extension(path, &["otio"])) {
            return Err(format!("{} cannot be read: of timelines only OTIO can; export it as .otio", file_name(other)));
        }
        let singles = [
            (&self.glossaries, "glossary"),
            (&self.transcripts, "transcript"),
            (&self.luts, "LUT"),
            (&self.timelines, "timeline"),
        ];
        match singles.into_iter().find(|(files, _)| files.len() > 1) {
            Some((files, kind)) => {
                Err(format!("an edit takes one {kind}; name {} or {}", file_name(&files[0]), file_name(&files[1])))
            }
            None => Ok(()),
        }
    }
}

pub(crate) fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}
