//! Puts opened files on a timeline.

use clipwright_messages::message;
use clipwright_timeline::{Fit, Kind, Sequence, Timeline};

use super::common_format;
use crate::{Error, Media, Result};

/// The files whole, one after another.
pub fn timeline_of(media: &[Media]) -> Result<Timeline> {
    if media.is_empty() {
        return Err(Error::BadInput(message!("source.none")));
    }
    let format = common_format(media);
    Ok(Timeline::of(Sequence::of(format, media.iter().map(|media| media.as_source(format.rate)).collect())))
}

/// Its index, for which it is added if it is new.
pub fn add_source(media: &Media, timeline: &mut Timeline) -> Result<usize> {
    if media.kind() == Kind::Sound && timeline.first().has_picture() {
        media.picture()?;
    }
    let source = media.as_source(timeline.rate());
    let known =
        timeline.sources().iter().position(|known| (&known.path, &known.digest) == (&source.path, &source.digest));
    Ok(known.unwrap_or_else(|| {
        timeline.edit_sources(|sources| sources.push(source));
        timeline.sources().len() - 1
    }))
}

/// Black bars that come and go with each cut look like a fault. A fit that was asked for stays.
pub fn blur_behind_other_orientations(timeline: &mut Timeline, files: &[Media]) {
    let (cut, format) = (timeline.stringout(), timeline.first().format);
    let shown: Vec<_> = cut.shown_sources().into_iter().map(|source| &cut.sources[source].path).collect();
    let mut pictures =
        files.iter().filter(|it| shown.contains(&&it.input.path)).filter_map(|media| media.video.as_ref());
    if pictures.any(|picture| picture.width.cmp(&picture.height) != format.width.cmp(&format.height)) {
        timeline.sequences.iter_mut().for_each(|sequence| sequence.fit = sequence.fit.or(Some(Fit::Blur)));
    }
}
