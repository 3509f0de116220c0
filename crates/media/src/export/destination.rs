//! Where an export goes, and whether it may be written there.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use clipwright_messages::{Message, message};
use serde::{Deserialize, Serialize};

use crate::render::Container;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Destination {
    pub video: PathBuf,
    /// Whether the user chose the name, and with it the kind of file.
    #[serde(default)]
    pub is_named: bool,
    pub overwrite: bool,
}

/// What the user can do about an output that exists.
#[derive(Debug, Clone, Copy)]
pub enum Remedy {
    RenameOrOverwrite,
    Rename,
}

impl Destination {
    pub fn beside(&self, extension: &str) -> PathBuf {
        self.video.with_extension(extension)
    }

    /// The kind of media file that the user's name for the output asks for.
    pub fn named_container(&self) -> Option<Container> {
        Container::of(&self.video).filter(|_| self.is_named)
    }

    /// Unless the request says, there is no render for an output that is named as a timeline or as subtitles.
    pub fn renders(&self, asked: Option<bool>) -> bool {
        asked.unwrap_or(!self.is_named || self.named_container().is_some())
    }

    /// A new name in `folder`, after this source if the request has one.
    pub fn in_folder(folder: &Path, source: Option<&Path>, random: impl Display, overwrite: bool) -> Self {
        let video = folder.join(format!("{}-cut-{random:.6}.mp4", stem_of(source)));
        Self { video, is_named: false, overwrite }
    }

    /// A follow-up names no file, so its output gets the footage's name only now.
    pub fn named_after(self, source: Option<&Path>) -> Self {
        let name = self.video.file_name().unwrap_or_default().to_string_lossy();
        match name.strip_prefix(&format!("{}-cut-", stem_of(None))).filter(|_| !self.is_named) {
            Some(end) => Self { video: self.video.with_file_name(format!("{}-cut-{end}", stem_of(source))), ..self },
            None => self,
        }
    }

    /// For one of several outputs, or one of another kind than its name says.
    pub fn for_output(&self, number: Option<usize>, container: Option<Container>) -> Self {
        let [stem, named] =
            [self.video.file_stem(), self.video.extension()].map(|part| part.unwrap_or_default().to_string_lossy());
        let other = container.filter(|container| Container::of(&self.video) != Some(*container));
        let extension = other.map_or(named.into_owned(), Container::extension);
        let number = number.map(|number| format!("-{number}")).unwrap_or_default();
        Self { video: self.video.with_file_name(format!("{stem}{number}.{extension}")), ..self.clone() }
    }

    /// The error says why `path` may not be written.
    pub fn check_free(&self, path: &Path, sources: &[PathBuf], remedy: Remedy) -> Result<(), Message> {
        if path.canonicalize().is_ok_and(|real| sources.contains(&real)) {
            Err(message!("output.is_source", path))
        } else if path.is_dir() {
            Err(message!("output.is_folder", path))
        } else if path.symlink_metadata().is_ok() && !self.overwrite {
            Err(match remedy {
                Remedy::RenameOrOverwrite => message!("output.exists.overwrite", path),
                Remedy::Rename => message!("output.exists", path),
            })
        } else if let Some(file) = path.ancestors().skip(1).find(|ancestor| ancestor.is_file()) {
            Err(message!("output.not_a_folder", path = file))
        } else {
            Ok(())
        }
    }
}

fn stem_of(source: Option<&Path>) -> String {
    source.and_then(Path::file_stem).map_or("video".into(), |stem| stem.to_string_lossy()).chars().take(50).collect()
}
