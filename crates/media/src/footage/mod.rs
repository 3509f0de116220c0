//! Many files and folders as the footage of one edit.

mod digest;
mod duplicates;
mod folder;
mod format;
mod timeline;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clipwright_messages::message;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::probe::{CaptureTime, is_heif};
use crate::{Error, Job, Media, MediaEngine, Result, check_limits, check_sizes};
use folder::Listing;
pub use format::common_format;
pub use timeline::{add_source, blur_behind_other_orientations, timeline_of};

/// `given` keeps the files in the order named, and `captured` puts all in the order in which they were shot.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum FileOrder {
    #[default]
    Given,
    #[serde(rename = "captured")]
    CaptureTime,
}

/// Something in a folder that is not part of the footage.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    pub path: PathBuf,
    pub reason: SkipReason,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SkipReason {
    /// The file is not named as a video, a photo or sound.
    Stray,
    Hidden,
    /// A link to somewhere outside the folder.
    LeadsOutside,
    /// The file is damaged, cut short, or not what its name says.
    Unreadable,
    /// Its name, or a folder's above it, is in an old encoding such as GBK or Latin-1.
    NameNotUtf8,
    /// A HEIC or AVIF photo that this FFmpeg cannot decode whole.
    Heic,
    /// The file is past the limit on length or pixels.
    TooLarge,
    /// The file has no picture, and other files have one.
    Sound,
    Duplicate,
    /// The moving half of a Live Photo.
    LivePhoto,
    OurOutput,
}

#[derive(Debug, Default)]
pub struct OpenedFootage {
    pub media: Vec<Media>,
    pub skipped: Vec<Skipped>,
}

/// Hashes a file.
pub type Digest = fn(&Path) -> std::io::Result<String>;

impl MediaEngine {
    pub fn open_path(&self, path: &Path, digest: Digest, job: &Job) -> Result<Media> {
        self.open(&self.input(path, digest, job)?, job)
    }

    /// Opens these files, and the footage in these folders. A file named here is used or refused, never skipped.
    /// The paths are absolute, with links resolved.
    pub fn gather(&self, paths: &[PathBuf], file_order: FileOrder, digest: Digest, job: &Job) -> Result<OpenedFootage> {
        let (folders, files): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(|path| path.is_dir());
        let mut known: BTreeSet<_> = files.iter().cloned().collect();
        let listings: Vec<_> = folders.iter().map(|folder| Listing::of(folder, &mut known)).collect::<Result<_>>()?;
        check_sizes(&files.iter().chain(listings.iter().flat_map(Listing::likely)).cloned().collect::<Vec<_>>())?;

        let named = job.each(message!("stage.opening"), &files, |path, job| self.open_path(path, digest, job))?;
        let mut digests = named.iter().map(|media| media.input.digest.clone()).collect();
        let (mut named, mut listings, mut all) = (named.into_iter(), listings.into_iter(), OpenedFootage::default());
        for path in paths {
            let Some(listing) = folders.contains(path).then(|| listings.next()).flatten() else {
                all.media.extend(named.next());
                continue;
            };
            let mut found = self.open_listed(listing, digest, job)?;
            duplicates::drop_live_halves(&mut found);
            duplicates::drop_duplicates(&mut found, &mut digests);
            found.skipped.sort_by(|a, b| alphanumeric_sort::compare_path(&a.path, &b.path));
            all.media.extend(in_captured_order(found.media, &folders));
            all.skipped.append(&mut found.skipped);
        }
        if let Some(folder) = folders.first().filter(|_| all.media.is_empty()) {
            return Err(nothing_usable(folder, &all.skipped));
        }
        Ok(match file_order {
            FileOrder::Given => all,
            FileOrder::CaptureTime => OpenedFootage { media: in_captured_order(all.media, &folders), ..all },
        })
    }

    /// Files named as sound are opened only if nothing has a picture.
    fn open_listed(
        &self,
        Listing { pictures, sounds, skipped }: Listing,
        digest: Digest,
        job: &Job,
    ) -> Result<OpenedFootage> {
        let mut found = OpenedFootage { media: Vec::new(), skipped };
        self.open_into(&mut found, &pictures, digest, job)?;
        if found.media.iter().any(|media| media.video.is_some()) {
            found.skip(SkipReason::Sound, |media| media.video.is_none());
            found.skipped.extend(sounds.into_iter().map(|path| Skipped { path, reason: SkipReason::Sound }));
        } else {
            check_sizes(&sounds)?;
            self.open_into(&mut found, &sounds, digest, job)?;
        }
        Ok(found)
    }

    fn open_into(&self, found: &mut OpenedFootage, files: &[PathBuf], digest: Digest, job: &Job) -> Result<()> {
        let open = |path: &PathBuf, job: &Job| match self.open_path(path, digest, job) {
            Ok(media) if media.is_ours => Ok(Err(SkipReason::OurOutput)),
            Ok(media) => Ok(Ok(media)),
            Err(Error::BadInput(_)) if check_limits(path, job).is_err() => Ok(Err(SkipReason::TooLarge)),
            Err(Error::BadInput(_)) if is_heif(path) => Ok(Err(SkipReason::Heic)),
            Err(Error::BadInput(_) | Error::Failed(_)) => Ok(Err(SkipReason::Unreadable)),
            Err(other) => Err(other),
        };
        for (path, opened) in files.iter().zip(job.each(message!("stage.opening"), files, open)?) {
            match opened {
                Ok(media) => found.media.push(media),
                Err(reason) => found.skipped.push(Skipped { path: path.clone(), reason }),
            }
        }
        Ok(())
    }
}

impl OpenedFootage {
    fn skip(&mut self, reason: SkipReason, mut is_unwanted: impl FnMut(&Media) -> bool) {
        let unwanted = self.media.extract_if(.., |media| is_unwanted(media));
        self.skipped.extend(unwanted.map(|media| Skipped { path: media.input.path, reason }));
    }
}

/// Files that do not say when they were shot come last. Where the time does not decide, the name does: 2 before 10.
/// The name of a file from one of the `folders` starts with that folder's. Where any other file lies does not count.
fn in_captured_order(media: Vec<Media>, folders: &[PathBuf]) -> Vec<Media> {
    let times =
        CaptureTime::instants(&media.iter().map(|media| media.captured).collect::<Vec<_>>(), &TimeZone::system());
    let name = |media: &Media| {
        let path = &media.input.path;
        let named = folders.iter().find(|folder| path.starts_with(folder)).unwrap_or(path);
        let within = named.parent().and_then(|parent| path.strip_prefix(parent).ok()).unwrap_or(path);
        within.to_string_lossy().to_lowercase()
    };
    let mut dated: Vec<_> =
        times.into_iter().zip(media).map(|(time, media)| ((time.is_none(), time), name(&media), media)).collect();
    dated.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| alphanumeric_sort::compare_str(&a.1, &b.1)));
    dated.into_iter().map(|(.., media)| media).collect()
}

fn nothing_usable(path: &Path, skipped: &[Skipped]) -> Error {
    let has = |reason| skipped.iter().any(|file| file.reason == reason);
    let cause = if has(SkipReason::Heic) {
        message!("media.folder.only_heif", path)
    } else if has(SkipReason::NameNotUtf8) {
        message!("media.folder.names_not_utf8", path)
    } else if has(SkipReason::OurOutput) {
        message!("media.folder.only_outputs", path)
    } else {
        message!("media.folder.no_footage", path)
    };
    Error::BadInput(cause)
}
