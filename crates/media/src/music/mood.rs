//! The moods that music is chosen or composed for.

use clipwright_timeline::Mood;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::compose::Style;

/// The tempo that the composer uses, in beats a minute.
pub fn tempo_of(mood: Mood) -> f64 {
    Style::of(mood).bpm
}

/// Whether a piece's key is major or minor.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Major,
    Minor,
}
