//! What a folder holds, as far as names tell.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{SkipReason, Skipped};
use crate::Result;
use crate::walk::{self, Entry, ExtensionKind};

/// This is far more than the timeline of any edit takes.
const LARGEST_TIMELINE_BYTES: u64 = 64 << 20;
/// The outputs that have no tag to be known by.
const UNTAGGED_ENDINGS: [&str; 2] = [".gif", ".music.wav"];

#[derive(Default)]
pub(super) struct Listing {
    pub(super) pictures: Vec<PathBuf>,
    pub(super) sounds: Vec<PathBuf>,
    pub(super) skipped: Vec<Skipped>,
}

impl Listing {
    /// Passes over the files that are `known`, and adds its own to them.
    pub(super) fn of(folder: &Path, known: &mut BTreeSet<PathBuf>) -> Result<Self> {
        let mut listing = Self::default();
        for (path, entry) in walk::entries(folder)? {
            if !known.insert(path.clone()) {
                continue;
            }
            let reason = match (entry, ExtensionKind::of(&path)) {
                (Entry::Hidden, _) => SkipReason::Hidden,
                (Entry::LeadsOutside, _) => SkipReason::LeadsOutside,
                (Entry::Unreadable, _) => SkipReason::Unreadable,
                (Entry::Other, _) | (_, ExtensionKind::Other) => SkipReason::Stray,
                // A session's log could not hold the name.
                (Entry::File, _) if path.to_str().is_none() => SkipReason::NameNotUtf8,
                (Entry::File, _) if has_our_timeline_beside(&path) => SkipReason::OurOutput,
                (Entry::File, named) => {
                    let files = if named == ExtensionKind::Sound { &mut listing.sounds } else { &mut listing.pictures };
                    files.push(path.canonicalize().unwrap_or(path));
                    continue;
                }
            };
            listing.skipped.push(Skipped { path: path.to_string_lossy().into_owned().into(), reason });
        }
        Ok(listing)
    }

    /// The files that will be opened first.
    pub(super) fn likely(&self) -> &[PathBuf] {
        if self.pictures.is_empty() { &self.sounds } else { &self.pictures }
    }
}

fn has_our_timeline_beside(path: &Path) -> bool {
    let name = path.to_string_lossy();
    let Some(stem) = UNTAGGED_ENDINGS.iter().find_map(|ending| name.strip_suffix(ending)) else { return false };
    let otio = format!("{stem}.otio");
    let is_readable =
        fs::symlink_metadata(&otio).is_ok_and(|file| file.is_file() && file.len() < LARGEST_TIMELINE_BYTES);
    let timeline = is_readable.then(|| serde_json::from_slice::<Value>(&fs::read(&otio).ok()?).ok()).flatten();
    timeline.is_some_and(|timeline| timeline.pointer("/metadata/clipwright").is_some())
}
