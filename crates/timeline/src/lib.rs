//! Edits as values: time, clips, the choice of moments, subtitle layout and timeline formats. Nothing here does I/O.
//!
//! A [`Timeline`] has one [`Sequence`] for each video that it makes. An [`EditLog`] stores its revisions.

mod arrange;
mod beats;
pub mod camera;
mod clip;
mod effects;
pub mod exchange;
mod export;
mod filter;
mod generator;
mod language;
mod locate;
pub mod montage;
mod music;
mod picture;
mod placement;
pub mod plan;
mod rate;
mod rate_change;
mod removal;
mod retime;
pub mod selection;
mod sequence;
mod source;
mod source_range;
mod span;
mod speech;
mod stored;
pub mod subtitles;
pub mod talk;
pub mod tighten;
mod timecode;
mod timeline;
mod titles;
mod track;
mod transcription;

pub use arrange::{Arrangement, End};
pub use clip::{Clip, ClipId, Dissolve, Origin, Placed};
pub use effects::{
    AspectRatio, Asset, AudioSettings, Corner, Effects, Fit, LONGEST_TEXT, Look, Mark, PUBLISHING_LUFS, Watermark,
};
pub use export::{ExportSettings, Preset, TimelineFormat};
pub use generator::{Candidates, Generator, GeneratorKind};
pub use locate::{Clock, Located, TimeRange};
pub use music::{Mood, Music, MusicChoice};
pub use picture::{Flaw, Flawed, FrameFeatures, Motion, Picture, Scene, ShotChange, Transition};
pub use rate::Rate;
pub use removal::{Cut, Removal, RemovalKind};
pub use sequence::{Format, Sequence};
pub use source::{Kind, LONGEST_HOURS, Source, SyncedRecording, file_name};
pub use source_range::{Edge, SourceRange, SourceRanges};
pub use span::Span;
pub use speech::{Phrase, Transcript, Word, is_wide, join_words, said_in};
pub use stored::{EditLog, Revision, UndoStack};
pub use timecode::Timecode;
pub use timeline::Timeline;
pub use titles::{NewTitle, TITLE_SECONDS, checked_title};
pub use track::{Anchor, AnchorPart, ConnectedClip, Content, Title, Track, TrackKind};
