//! Why a file of a music library is left out of the ranking.

use std::fmt;

use clipwright_messages::{Message, message};
use clipwright_timeline::LONGEST_HOURS;
use serde::{Serialize, Serializer};

/// A reason displays and serializes as an English phrase that follows the file's name, such as "is silent".
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SkipReason {
    NotMedia,
    IndexMissing,
    IndexIncomplete,
    EndsEarly,
    UnsupportedCodec,
    ClockRestarts,
    Empty,
    TooLong,
    NoSound,
    Undecodable,
    Silent,
    TooShort,
}

impl SkipReason {
    /// The phrase that follows the file's name.
    pub fn message(self) -> Message {
        match self {
            Self::NotMedia => message!("media.music.skip.not_media"),
            Self::IndexMissing => message!("media.music.skip.index_missing"),
            Self::IndexIncomplete => message!("media.music.skip.index_incomplete"),
            Self::EndsEarly => message!("media.music.skip.ends_early"),
            Self::UnsupportedCodec => message!("media.music.skip.unsupported_codec"),
            Self::ClockRestarts => message!("media.music.skip.clock_restarts"),
            Self::Empty => message!("media.music.skip.empty"),
            Self::TooLong => message!("media.music.skip.too_long", hours = LONGEST_HOURS),
            Self::NoSound => message!("media.music.skip.no_sound"),
            Self::Undecodable => message!("media.music.skip.undecodable"),
            Self::Silent => message!("media.music.skip.silent"),
            Self::TooShort => message!("media.music.skip.too_short"),
        }
    }

    /// The reason for a file that could not be opened. The refusal's remedy is left out: it is for a file named alone.
    pub(super) fn of_refusal(refusal: &Message) -> Self {
        match refusal.id() {
            "media.file.index_missing" => Self::IndexMissing,
            "media.file.index_incomplete" => Self::IndexIncomplete,
            "media.file.ends_early" => Self::EndsEarly,
            "media.file.undecodable_sound" => Self::UnsupportedCodec,
            "media.file.clock_restarts" => Self::ClockRestarts,
            "media.file.empty" => Self::Empty,
            "media.limit.hours" => Self::TooLong,
            _ => Self::NotMedia,
        }
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.message().fmt(formatter)
    }
}

impl Serialize for SkipReason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
