//! The filters and encoders that a build of FFmpeg has.

use std::sync::{Mutex, PoisonError};

use clipwright_messages::{Message, message};

use super::{Call, install_hint};
use crate::{Error, Job, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Feature<'a> {
    Filter(&'a str),
    Encoder(&'a str),
}

/// What `ffmpeg -filters` and `ffmpeg -encoders` print.
#[derive(Clone)]
struct Listings {
    filters: String,
    encoders: String,
}

impl<'a> Feature<'a> {
    pub(crate) fn name(&self) -> &'a str {
        let (Self::Filter(name) | Self::Encoder(name)) = self;
        name
    }

    /// The feature that FFmpeg's log says is missing.
    pub(crate) fn missed_in(messages: &'a str) -> Option<Self> {
        let quoted_after = |words| Some(messages.split_once(words)?.1.split_once('\'')?.0);
        let filter = quoted_after("No such filter: '").map(Self::Filter);
        let missed = filter.or_else(|| quoted_after("Unknown encoder '").map(Self::Encoder));
        // A graph that FFmpeg cannot parse gets the same words, with a piece of the graph for the name.
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        missed.filter(|feature| is_name(feature.name()))
    }
}

impl Feature<'_> {
    /// A feature that comes from an optional library is described with what it is needed for.
    fn description(self) -> Message {
        match self {
            Self::Filter("ass") => message!("media.ffmpeg.filter_ass"),
            Self::Filter("zscale") => message!("media.ffmpeg.filter_zscale"),
            Self::Encoder("libmp3lame") => message!("media.ffmpeg.encoder_mp3"),
            Self::Encoder("libx264") => message!("media.ffmpeg.encoder_x264"),
            Self::Filter(name) => message!("media.ffmpeg.filter", name),
            Self::Encoder(name) => message!("media.ffmpeg.encoder", name),
        }
    }
}

impl Listings {
    fn read(job: &Job) -> Result<Self> {
        let list = |option: &'static str| move |job: &Job| Call::ffmpeg()?.args([option]).text(job);
        let (filters, encoders) = job.join(list("-filters"), list("-encoders"))?;
        Ok(Self { filters, encoders })
    }

    fn has(&self, feature: Feature) -> bool {
        let listing = if matches!(feature, Feature::Filter(_)) { &self.filters } else { &self.encoders };
        listing.lines().any(|line| line.split_whitespace().nth(1) == Some(feature.name()))
    }
}

/// The features in `wanted` that FFmpeg lacks.
pub(crate) fn missing_from<'a>(wanted: &[Feature<'a>], job: &Job) -> Result<Vec<Feature<'a>>> {
    static LAST_READ: Mutex<Listings> = Mutex::new(Listings { filters: String::new(), encoders: String::new() });
    let last_read = || LAST_READ.lock().unwrap_or_else(PoisonError::into_inner);
    let mut listings = last_read().clone();
    // A lack is never taken from memory, so that a service sees a newly installed build without a restart.
    if !wanted.iter().all(|feature| listings.has(*feature)) {
        listings = Listings::read(job)?;
        last_read().clone_from(&listings);
    }
    Ok(wanted.iter().copied().filter(|feature| !listings.has(*feature)).collect())
}

/// Fails with all that is missing, and the command that brings it.
pub(crate) fn require(wanted: &[Feature], job: &Job) -> Result<()> {
    let missing = missing_from(wanted, job)?;
    if missing.is_empty() { Ok(()) } else { Err(refusal(&missing)) }
}

pub(crate) fn refusal(missing: &[Feature]) -> Error {
    let descriptions = missing.iter().map(|feature| feature.description());
    let joined = descriptions.reduce(|first, second| message!("media.ffmpeg.two_features", first, second));
    Error::Unavailable(message!("media.ffmpeg.lacks", features = Vec::from_iter(joined), install = install_hint()))
}
