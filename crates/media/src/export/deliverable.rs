//! One video of an export, with the files that go beside it.

use std::fs;
use std::path::{Path, PathBuf};

use clipwright_messages::message;
use clipwright_timeline::exchange::Details;
use clipwright_timeline::subtitles::Delivery;
use clipwright_timeline::{Preset, Sequence, TimelineFormat};

use super::Destination;
use super::picture_cache::PictureCache;
use super::sidecars::{self, Sidecar};
use crate::footage::Digest;
use crate::render::{Damage, ExportTarget, Rendered, Text, Verdict};
use crate::{Error, Job, MediaEngine, Result};

/// One video and its files.
pub struct Deliverable {
    sequence: Sequence,
    text: Text,
    /// `None` if it is not rendered.
    pub target: Option<ExportTarget>,
    pub(super) destination: Destination,
    pub(super) sidecars: Vec<Sidecar>,
}

impl Deliverable {
    /// Without a preset it is not rendered. `named` is the request's destination, and which of several videos this is.
    pub fn of(
        sequence: &Sequence,
        preset: Option<Preset>,
        formats: &[TimelineFormat],
        details: &Details,
        (named, number): (&Destination, Option<usize>),
        session: &Path,
    ) -> Result<Self> {
        let target = preset.map(|preset| ExportTarget::new(sequence, preset, named.named_container())).transpose()?;
        let destination = named.for_output(number, target.map(|target| target.container));
        let rate =
            target.map(|target| target.rate_for(sequence.format.rate)).filter(|rate| *rate != sequence.format.rate);
        let sequence = rate.map_or_else(|| sequence.clone(), |rate| sequence.at_rate(rate));
        let text = Text::of(&sequence)?;
        let sidecars = sidecars::of(&sequence, details, &text, formats, &destination, session)?;
        Ok(Self { sequence, text, target, destination, sidecars })
    }

    /// The kind and the target of each file, the video first.
    pub fn files(&self) -> Vec<(&'static str, &Path)> {
        let kind = |target: ExportTarget| if target.has_picture { "video" } else { "audio" };
        let video = self.target.map(|target| (kind(target), &self.destination.video));
        let files = video.into_iter().chain(self.sidecars.iter().map(|sidecar| (sidecar.kind, &sidecar.path)));
        files.map(|(kind, path)| (kind, path.as_path())).collect()
    }

    /// How any subtitles come to be delivered.
    pub fn subtitles(&self) -> Delivery {
        match (self.sequence.subtitles().map(|captions| captions.delivery), self.target) {
            (Some(Delivery::Burned), Some(target)) if target.has_picture => Delivery::Burned,
            (Some(Delivery::Track), Some(target)) if target.container.is_movie() => Delivery::Track,
            _ => Delivery::File,
        }
    }

    /// Makes its files in `folder`, and adds them to `finished` in the order of [`Self::files`].
    pub(super) fn make(
        &self,
        engine: &MediaEngine,
        folder: &Path,
        session: &Path,
        finished: &mut Vec<PathBuf>,
        digest: Digest,
        job: &Job,
    ) -> Result<(Verdict, Vec<Damage>)> {
        fs::create_dir(folder).map_err(Error::at(folder))?;
        let mut verdict = Verdict { duration: self.sequence.seconds(), ..Verdict::default() };
        let mut damage = Vec::new();
        if let Some(target) = self.target {
            let video;
            let (mut pictures, key) =
                (PictureCache::of(session, digest), engine.picture_key(&self.sequence, &self.text, target));
            let same = key.as_ref().and_then(|key| pictures.video_with(key));
            Rendered { path: video, verdict, damage } =
                engine.render(&self.sequence, &self.text, target, same, folder, job)?;
            refuse_if_faulty(&video, &verdict, session)?;
            // A copied picture is not decoded, so its damage would go untold.
            key.filter(|_| damage.is_empty())
                .map(|key| pictures.note(key, &video, &self.destination.video))
                .transpose()?;
            finished.push(video);
        }
        for (number, sidecar) in self.sidecars.iter().enumerate() {
            let path = folder.join(format!("sidecar-{number}"));
            sidecar.write(&path).map_err(Error::at(&path))?;
            finished.push(path);
        }
        Ok((verdict, damage))
    }
}

/// A render that fails a check does not get the output's name, but is kept for the user to look at.
fn refuse_if_faulty(video: &Path, verdict: &Verdict, session: &Path) -> Result<()> {
    let failed = verdict.checks.iter().filter(|check| !check.passed);
    let faults: Vec<_> = failed.map(|check| format!("{}: {}", check.name, check.detail)).collect();
    if faults.is_empty() {
        return Ok(());
    }
    let kept = session.join("failed-check").with_extension(video.extension().unwrap_or_default());
    fs::rename(video, &kept).map_err(Error::at(&kept))?;
    Err(Error::Failed(message!("export.failed_check", faults = faults.join("; "), kept = &kept)))
}
