//! Turns sequences into the user's files: renders, checks, and only then publishes.

mod deliverable;
mod destination;
mod notes;
mod picture_cache;
mod publisher;
mod receipt;
mod sidecars;

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use crate::footage::Digest;
use crate::render::{Damage, Verdict};
use crate::{Error, Job, MediaEngine, Result};
pub use deliverable::Deliverable;
pub use destination::{Destination, Remedy};
pub use notes::{AlternativeTracks, FilePart, FootageNotes};
pub use publisher::Publisher;

/// An export whose files are made and checked, but not yet published. They are removed when it is dropped.
pub struct StagedExport<'a> {
    /// Of the longest video; with no render, only its length.
    pub verdict: Verdict,
    pub damage: Vec<Damage>,
    deliverables: &'a [Deliverable],
    /// In the order of the deliverables' files.
    finished: Vec<PathBuf>,
    _folder: TempDir,
}

impl MediaEngine {
    /// Makes the files in the `session`'s folder.
    pub fn stage_export<'a>(
        &self,
        deliverables: &'a [Deliverable],
        session: &Path,
        digest: Digest,
        job: &Job,
    ) -> Result<StagedExport<'a>> {
        let work = empty_folder(session)?;
        let (mut finished, mut verdicts, mut damage) = (Vec::new(), Vec::new(), Vec::new());
        for (number, deliverable) in deliverables.iter().enumerate() {
            let folder = work.path().join(number.to_string());
            let (verdict, shown) = deliverable.make(self, &folder, session, &mut finished, digest, job)?;
            verdicts.push(verdict);
            damage.extend(shown);
        }
        let verdict = verdicts.into_iter().max_by(|a, b| a.duration.total_cmp(&b.duration)).unwrap_or_default();
        Ok(StagedExport { verdict, damage, deliverables, finished, _folder: work })
    }
}

impl StagedExport<'_> {
    /// Gives the copies that it made of any subtitles of the user's that it replaced.
    pub fn publish(&self, publisher: &Publisher, job: &Job) -> Result<Vec<PathBuf>> {
        let targets: Vec<_> = self.deliverables.iter().flat_map(Deliverable::files).map(|(_, path)| path).collect();
        let is_spared = |path: &PathBuf| {
            targets.contains(&path.as_path())
                || publisher.destination.check_free(path, &publisher.sources, Remedy::Rename).is_err()
        };
        let (mut stale, mut backups) = (Vec::new(), Vec::new());
        for Deliverable { destination, sidecars, .. } in self.deliverables {
            let old: Vec<_> = sidecars::stale(destination).into_iter().filter(|path| !is_spared(path)).collect();
            let replaced = sidecars.iter().filter(|it| it.kind == sidecars::SUBTITLES).map(|it| &it.path);
            for path in old.iter().chain(replaced) {
                backups.extend(sidecars::back_up(path, destination, publisher.digest).map_err(Error::at(path))?);
            }
            stale.extend(old);
        }
        // A video comes after its sidecars: once it is there, all is.
        publisher.publish(&self.finished.iter().cloned().zip(targets).rev().collect::<Vec<_>>(), job)?;
        stale.iter().for_each(|path| drop(fs::remove_file(path)));
        Ok(backups)
    }
}

/// The name is fixed, so that what a killed render left behind is found and removed.
fn empty_folder(session: &Path) -> Result<TempDir> {
    const NAME: &str = ".tmp-render";
    let _ = fs::remove_dir_all(session.join(NAME));
    tempfile::Builder::new().prefix(NAME).rand_bytes(0).tempdir_in(session).map_err(Error::at(session))
}
