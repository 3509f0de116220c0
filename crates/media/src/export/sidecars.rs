//! The files that go beside a render: subtitles, timelines, and the media that only the session has.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use clipwright_messages::message;
use clipwright_timeline::exchange::{Details, Metadata, to_fcpxml, to_otio, to_xmeml};
use clipwright_timeline::subtitles::{FileFormat, SubtitleSettings};
use clipwright_timeline::{Sequence, TimelineFormat};

use super::Destination;
use crate::footage::Digest;
use crate::render::Text;
use crate::{Error, Result};

pub(super) const SUBTITLES: &str = "subtitles";

pub(super) struct Sidecar {
    pub(super) kind: &'static str,
    pub(super) path: PathBuf,
    content: Content,
}

enum Content {
    Text(String),
    CopyOf(PathBuf),
}

pub(super) fn of(
    sequence: &Sequence,
    details: &Details,
    text: &Text,
    formats: &[TimelineFormat],
    destination: &Destination,
    session: &Path,
) -> Result<Vec<Sidecar>> {
    let sidecar = |kind, extension: &str, content| Sidecar { kind, path: destination.beside(extension), content };
    // The timelines must outlive the session, so they point at copies of its media.
    let (mut portable, mut copies) = (sequence.clone(), Vec::new());
    let mut copy = |kind, path: &mut PathBuf| {
        let extension = format!("{kind}.{}", path.extension().unwrap_or_default().to_string_lossy());
        let copy = sidecar(kind, &extension, Content::CopyOf(path.clone()));
        path.clone_from(&copy.path);
        copies.push(copy);
    };
    if let Some(mut music) = sequence.music().filter(|music| music.path.starts_with(session)).cloned() {
        copy("music", &mut music.path);
        portable.set_music(Some(music));
    }
    for source in sequence.shown_sources().into_iter().filter(|it| sequence.sources[*it].path.starts_with(session)) {
        copy("media", &mut portable.sources_mut()[source].path);
    }
    portable.subtitle_settings.formats.extend(FileFormat::of(&destination.video));

    let subtitles = portable.subtitles().into_iter().filter(|_| !text.cues.is_empty()).flat_map(subtitle_formats);
    let (mut sidecars, mut digests) = (Vec::new(), Vec::new());
    for format in subtitles {
        let written = text.file(format);
        digests.push(blake3::hash(written.as_bytes()).to_string());
        sidecars.push(sidecar(SUBTITLES, format.extension(), Content::Text(written)));
    }
    let name = destination.video.file_stem().unwrap_or_default().to_string_lossy();
    for format in formats.iter().copied().chain([TimelineFormat::Otio]).collect::<BTreeSet<_>>() {
        let written = match format {
            TimelineFormat::Otio => format!("{:#}\n", to_otio(&portable, details, &name, &text.cues, &digests)),
            TimelineFormat::Fcpxml => to_fcpxml(&portable, details, &name),
            TimelineFormat::Premiere => to_xmeml(&portable, details, &name).ok_or_else(|| {
                Error::BadInput(message!(
                    "export.premiere_rate",
                    rate = format!("{:.3}", sequence.format.rate.per_second())
                ))
            })?,
        };
        sidecars.push(sidecar("timeline", format.extension(), Content::Text(written)));
    }
    sidecars.append(&mut copies);
    Ok(sidecars)
}

/// The subtitles of a render that is being replaced. Players load them by name, and they would no longer fit.
pub(super) fn stale(destination: &Destination) -> Vec<PathBuf> {
    let captions = replaced(destination).filter(|own| own.has_cues).map(|own| own.sequence.subtitle_settings);
    captions.iter().flat_map(subtitle_formats).map(|format| destination.beside(format.extension())).collect()
}

/// Copies a subtitle file that is about to go, unless it is as a render left it. Gives the copy.
pub(super) fn back_up(subtitles: &Path, destination: &Destination, digest_of: Digest) -> io::Result<Option<PathBuf>> {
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
fn replaced(destination: &Destination) -> Option<Metadata> {
    let otio = fs::read(destination.beside("otio")).ok().filter(|_| destination.overwrite)?;
    Metadata::of(&serde_json::from_slice(&otio).ok()?).ok()?
}

impl Sidecar {
    pub(super) fn write(&self, path: &Path) -> io::Result<()> {
        match &self.content {
            Content::Text(text) => fs::write(path, text),
            Content::CopyOf(file) => io::copy(&mut fs::File::open(file)?, &mut fs::File::create(path)?).map(|_| ()),
        }
    }
}

fn subtitle_formats(captions: &SubtitleSettings) -> BTreeSet<FileFormat> {
    captions.formats.iter().copied().chain([FileFormat::Srt]).collect()
}
