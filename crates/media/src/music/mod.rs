//! Background music: measured from a library, or composed.

mod compose;
mod fit;
mod library;
mod measure;
mod mood;
mod rank;
mod skip;
mod stretch;
mod tempo;

pub use compose::compose;
pub use library::library_files;
pub use mood::{Mode, Mood};
pub use rank::{Ranking, Track};
pub use skip::SkipReason;

/// For the files under `data/music`, which are compiled in and which the tests load.
fn embedded<T: serde::de::DeserializeOwned>(yaml: &str) -> T {
    serde_saphyr::from_str(yaml).expect("the built-in music data is valid")
}

/// 0 at `low` and below, 1 at `high` and above.
fn ramp(value: f32, low: f32, high: f32) -> f32 {
    ((value - low) / (high - low)).clamp(0.0, 1.0)
}
