//! Edits as values: time, clips, the choice of moments, subtitle layout and timeline formats. Nothing here does I/O.

mod arrange;
pub mod camera;
mod clip;
mod edit;
mod effects;
pub mod exchange;
mod language;
pub mod montage;
mod nudge;
mod offer;
mod picture;
mod rate;
mod rate_change;
mod removal;
mod retime;
pub mod selection;
mod source;
mod span;
mod speech;
pub mod subtitles;
pub mod talk;
pub mod tighten;
mod timecode;

pub use arrange::{ArrangeError, Arrangement};
pub use clip::{Clip, Dissolve, Placed};
pub use edit::{Format, Music, Operation, Timeline};
pub use effects::{AspectRatio, Asset, Corner, Effects, Fit, LONGEST_TEXT, Look, Mark, Sound, Title, Watermark};
pub use offer::Offer;
pub use picture::{Flaw, Flawed, FrameFeatures, Picture, ShotChange, Transition};
pub use rate::Rate;
pub use removal::{Cut, Edge, Removal, RemovalKind};
pub use retime::Clock;
pub use source::{Kind, LONGEST_HOURS, Source, SyncedRecording, file_name};
pub use span::Span;
pub use speech::{Phrase, Word, is_wide, join_words};
pub use timecode::Timecode;
