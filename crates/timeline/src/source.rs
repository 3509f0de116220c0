//! The files that a sequence is cut from.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Transcript;

/// The longest that a source or a sequence may be. Beyond it the analyses would not fit a small machine.
pub const LONGEST_HOURS: f64 = 12.0;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Source {
    pub path: PathBuf,
    /// The hash of its content when it was put on the sequence.
    pub digest: String,
    pub kind: Kind,
    /// Its length, at the sequence's rate. A photo has the length that it is first shown for, and can be given any.
    pub frames: i64,
    pub has_sound: bool,
    /// The sound tracks that the user chose, counted from 0. Without a choice, those that carry speech.
    pub tracks: Option<Vec<usize>>,
    pub synced: Vec<SyncedRecording>,
    /// The ISO 639-1 code of the language that the user says is spoken in it. Without one, it is detected.
    pub language: Option<String>,
    pub transcript: Transcript,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    Video,
    Photo,
    /// A recording with no picture.
    Sound,
}

/// Another recording of the same moment, which is cut wherever its source is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SyncedRecording {
    pub path: PathBuf,
    pub digest: String,
    pub kind: Kind,
    /// The second of the source at which it starts; negative if it started first.
    pub offset: f64,
    pub seconds: f64,
    /// How much longer each of its seconds lasts by the source's clock: 0.00005 is 0.18 s an hour.
    #[serde(default)]
    pub drift: f64,
    /// Whether its sound takes the place of the source's, for as long as it lasts.
    pub is_heard: bool,
}

/// What a file is called where its folder does not matter.
pub fn file_name(path: impl AsRef<Path>) -> String {
    path.as_ref().file_name().unwrap_or_default().to_string_lossy().into_owned()
}
