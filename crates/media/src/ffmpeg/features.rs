//! The filters and encoders that a build of FFmpeg has.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use super::{Call, install_hint};
use crate::{Error, Job, Result};

/// What each optional library is needed for.
const PURPOSES: [(&str, &str); 4] = [
    ("ass", "libass, for subtitles and titles"),
    ("libmp3lame", "for MP3"),
    ("libx264", "for video"),
    ("zscale", "zimg, for HDR footage"),
];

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

    /// The one that FFmpeg's messages say it does not have.
    pub(crate) fn missed_in(messages: &'a str) -> Option<Self> {
        let quoted_after = |words| Some(messages.split_once(words)?.1.split_once('\'')?.0);
        let filter = quoted_after("No such filter: '").map(Self::Filter);
        let missed = filter.or_else(|| quoted_after("Unknown encoder '").map(Self::Encoder));
        // A graph that FFmpeg cannot parse gets the same words, with a piece of the graph for the name.
        let is_name = |name: &str| !name.is_empty() && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        missed.filter(|feature| is_name(feature.name()))
    }
}

impl fmt::Display for Feature<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Filter(name) => write!(formatter, "the filter {name}")?,
            Self::Encoder(name) => write!(formatter, "the encoder {name}")?,
        }
        let purpose = PURPOSES.iter().find(|(name, _)| *name == self.name());
        purpose.map_or(Ok(()), |(_, purpose)| write!(formatter, " ({purpose})"))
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

/// Those of `wanted` that FFmpeg lacks.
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
    let missing: Vec<_> = missing.iter().map(Feature::to_string).collect();
    Error::unavailable(format!("this FFmpeg lacks {}; for a full build {}", missing.join(" and "), install_hint()))
}
