//! The files that go beside a render: subtitles, timelines, and the media that only the session has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use clipwright_harness::digest_of;
use clipwright_media::Media;
use clipwright_media::render::Text;
use clipwright_timeline::Timeline;
use clipwright_timeline::exchange::{Details, FileDetails, Own, to_fcpxml, to_otio, to_xmeml};
use clipwright_timeline::subtitles::{Captions, FileFormat};

use super::bench::Fault;
use super::{Bench, Result};
use crate::output::{Destination, subtitle_format};
use crate::wishes::TimelineFormat;

pub(super) const SUBTITLES: &str = "subtitles";

pub(super) struct Companion {
    pub(super) kind: &'static str,
    pub(super) path: PathBuf,
    content: Content,
}

enum Content {
    Text(String),
    CopyOf(PathBuf),
}

pub(super) fn of(
    timeline: &Timeline,
    details: &Details,
    text: &Text,
    formats: &[TimelineFormat],
    destination: &Destination,
    session: &Path,
) -> Result<Vec<Companion>> {
    let companion = |kind, extension: &str, content| Companion { kind, path: destination.beside(extension), content };
    // The timelines must outlive the session, so they point at copies of its media.
    let (mut portable, mut copies) = (timeline.clone(), Vec::new());
    let music = portable.music.iter_mut().map(|music| ("music", &mut music.path));
    let media = music.chain(portable.sources.iter_mut().map(|source| ("media", &mut source.path)));
    for (kind, path) in media.filter(|(_, path)| path.starts_with(session)) {
        let extension = format!("{kind}.{}", path.extension().unwrap_or_default().to_string_lossy());
        let copy = companion(kind, &extension, Content::CopyOf(path.clone()));
        path.clone_from(&copy.path);
        copies.push(copy);
    }
    if let Some(captions) = &mut portable.subtitles {
        captions.formats.extend(subtitle_format(&destination.video));
    }

    let subtitles = portable.subtitles.iter().filter(|_| !text.cues.is_empty()).flat_map(subtitle_formats);
    let (mut companions, mut digests) = (Vec::new(), Vec::new());
    for format in subtitles {
        let written = text.file(format);
        digests.push(blake3::hash(written.as_bytes()).to_string());
        companions.push(companion(SUBTITLES, format.extension(), Content::Text(written)));
    }
    let name = destination.video.file_stem().unwrap_or_default().to_string_lossy();
    for format in formats.iter().copied().chain([TimelineFormat::Otio]).collect::<BTreeSet<_>>() {
        let written = match format {
            TimelineFormat::Otio => format!("{:#}\n", to_otio(&portable, details, &name, &text.cues, &digests)),
            TimelineFormat::Fcpxml => to_fcpxml(&portable, details, &name),
            TimelineFormat::Premiere => to_xmeml(&portable, details, &name).ok_or_else(|| {
                let rate = timeline.format.rate.per_second();
                Fault::bad_input(format!("Premiere XML cannot hold {rate:.3} frames a second; ask for FCPXML or OTIO"))
            })?,
        };
        companions.push(companion("timeline", format.extension(), Content::Text(written)));
    }
    companions.append(&mut copies);
    Ok(companions)
}

/// Of the timeline's `sources`, their companions and its music.
pub(super) fn details(timeline: &Timeline, sources: &[Media], bench: &Bench) -> Result<Details> {
    let companions = timeline.sources.iter().flat_map(|source| &source.synced).map(|it| (&it.path, &it.digest));
    let others = companions.chain(timeline.music.iter().map(|music| (&music.path, &music.digest)));
    let others: Vec<_> = others.map(|(path, digest)| bench.reopen(path, digest)).collect::<Result<_>>()?;
    let of_file = |media: &Media| {
        let details = FileDetails {
            timecode: media.timecode,
            channels: media.sounds.iter().map(|track| track.channels as usize).sum(),
            heard_channels: bench.engine.heard_channels(media, &bench.job)?,
        };
        Ok((media.input.digest.clone(), details))
    };
    others.iter().chain(sources).map(of_file).collect()
}

/// The subtitles of a render that is being replaced. Players load them by name, and they would no longer fit.
pub(super) fn stale(destination: &Destination) -> Vec<PathBuf> {
    let captions = replaced(destination).filter(|own| !own.subtitles.is_empty()).and_then(|own| own.captions);
    captions.iter().flat_map(subtitle_formats).map(|format| destination.beside(format.extension())).collect()
}

/// Copies a subtitle file that is about to go, unless it is as a render left it. Gives the copy.
pub(super) fn back_up(subtitles: &Path, destination: &Destination) -> io::Result<Option<PathBuf>> {
    let is_named = subtitles == destination.video;
    if !destination.overwrite || is_named || !subtitles.is_file() {
        return Ok(None);
    }
    let digest = digest_of(subtitles)?;
    if replaced(destination).is_some_and(|own| own.subtitle_digests.contains(&digest)) {
        return Ok(None);
    }
    let mut copy = subtitles.with_added_extension("bak");
    while copy.symlink_metadata().is_ok() {
        copy.add_extension("bak");
    }
    fs::copy(subtitles, &copy).map(|_| Some(copy))
}

/// What the timeline of the render that is being replaced says of it.
fn replaced(destination: &Destination) -> Option<Own> {
    let otio = fs::read(destination.beside("otio")).ok().filter(|_| destination.overwrite)?;
    Own::of(&serde_json::from_slice(&otio).ok()?)
}

impl Companion {
    pub(super) fn write(&self, path: &Path) -> io::Result<()> {
        match &self.content {
            Content::Text(text) => fs::write(path, text),
            Content::CopyOf(file) => io::copy(&mut fs::File::open(file)?, &mut fs::File::create(path)?).map(|_| ()),
        }
    }
}

fn subtitle_formats(captions: &Captions) -> BTreeSet<FileFormat> {
    captions.formats.iter().copied().chain([FileFormat::Srt]).collect()
}
