//! The music under a sequence.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Span;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Music {
    pub path: PathBuf,
    pub digest: String,
    /// The part that plays, repeated if the picture is longer.
    pub span: Span,
    /// The gain in decibels, on top of the level that the mix gives it.
    #[serde(default)]
    pub gain: f64,
    /// `None` for a track that was added by hand, which is never exchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choice: Option<MusicChoice>,
}

/// How the music was found, so that it can be fitted again to a cut of another length.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MusicChoice {
    pub mood: Mood,
    /// Without one, it was composed.
    pub library: Option<PathBuf>,
    pub variation: usize,
}

/// How the music should feel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mood {
    Upbeat,
    Calm,
    Epic,
    Sad,
    Dark,
}
