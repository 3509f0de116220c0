//! Probes, analyses, transcribes, scores and renders footage.
//!
//! All work is blocking. FFmpeg and the local models run as confined child processes, and a [`Job`] carries cancellation and
//! progress through every call.

mod analyzer;
mod cache;
mod damage;
pub mod doctor;
pub mod emotion;
mod engine;
pub mod evidence;
pub mod export;
mod ffmpeg;
pub mod footage;
pub mod music;
mod picture;
mod probe;
pub mod render;
mod requirements;
mod samples;
pub mod sight;
pub mod sound;
pub mod speech;
mod text_file;
mod walk;

pub use analyzer::Analyzer;
pub use cache::{analysis_tag, forget_analyses};
pub use clipwright_jobs::{Error, FairQueue, HEAVY_WORK, Job, Permit, Progress, Result};
pub use engine::{MediaEngine, Settings};
pub use picture::{contact_sheet, write_black_photo};
pub use probe::{Input, Media, SoundTrack, VideoTrack, check_limits, check_sizes};
pub use text_file::{read_text, read_text_in};
pub use walk::{ExtensionKind, holds_only_sound};
