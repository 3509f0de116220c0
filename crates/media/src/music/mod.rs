//! Background music: measured from a library, or composed.

mod compose;
mod excerpt;
mod fit;
mod library;
mod measure;
mod mood;
mod rank;
mod skip;
mod tempo;

pub use compose::{compose, energies_of};
pub use library::library_files;
pub use mood::{Mode, tempo_of};
pub use rank::{Ranking, Track};
pub use skip::SkipReason;

/// The energies of so many bars are given.
const MOST_BARS: usize = 64;

/// Parses a file under `data/music`. These are compiled in, and the tests load them.
fn embedded<T: serde::de::DeserializeOwned>(yaml: &str) -> T {
    serde_saphyr::from_str(yaml).expect("the built-in music data is valid")
}

/// A linear ramp from 0 at `low` to 1 at `high`, clamped outside them.
fn ramp(value: f32, low: f32, high: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
