//! Each network's weights on this machine: fetched, checked and quantised once.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant, SystemTime};

use clipwright_jobs::{Error, Job, Result};
use clipwright_messages::{Message, message};
use serde::{Deserialize, Serialize};

use super::convert;
use crate::fetching::{self, models_folder};
use crate::hub::{Repository, Stored, pins};
use crate::safetensors::Safetensors;

const SIGLIP: &str = "google/siglip2-base-patch16-224";
const DINOV2: &str = "facebook/dinov2-small";
const HASH_EXTENSION: &str = "blake3";
/// A job looks at many files, and should not wait for a hub that is out of reach once for each.
const RETRY_AFTER: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Network {
    /// SigLIP 2's vision tower.
    Images,
    /// SigLIP 2's text tower. All of its table of tokens is fetched, since asking for single rows would tell the hub
    /// what the user looks for.
    Texts,
    /// DINOv2.
    Saliency,
}

impl Network {
    pub const ALL: [Self; 3] = [Self::Images, Self::Texts, Self::Saliency];

    pub fn name(self) -> &'static str {
        match self {
            Self::Images => "siglip2-vision",
            Self::Texts => "siglip2-text",
            Self::Saliency => "dinov2-small",
        }
    }

    pub fn stored(self) -> Stored {
        match self.path() {
            Ok(path) if is_as_written(&path) => Stored::Whole(path),
            Ok(path) if path.exists() => Stored::Damaged(path),
            _ => Stored::Absent,
        }
    }

    /// Touches the network only if the model is neither converted nor in Hugging Face's cache.
    pub(super) fn obtain(self, job: &Job) -> Result<PathBuf> {
        static FAILURES: Mutex<BTreeMap<Network, (Instant, Message)>> = Mutex::new(BTreeMap::new());
        let failures = || FAILURES.lock().unwrap_or_else(PoisonError::into_inner);
        if let Stored::Whole(path) = self.stored() {
            return Ok(path);
        }
        let path = self.path()?;
        let _lock = fetching::lock(&path.with_extension("lock"), self.name(), job, &|why| self.unavailable(why))?;
        if let Some((_, why)) = failures().get(&self).filter(|(when, _)| when.elapsed() < RETRY_AFTER) {
            return Err(Error::Unavailable(why.clone()));
        }
        if !matches!(self.stored(), Stored::Whole(_)) {
            self.fetch_and_convert(&path, job).inspect_err(|error| {
                if let Error::Unavailable(why) = error {
                    failures().insert(self, (Instant::now(), why.clone()));
                }
            })?;
        }
        Ok(path)
    }

    fn fetch_and_convert(self, path: &Path, job: &Job) -> Result<()> {
        let (id, part) = self.source();
        let repository = Repository::new(id, path.with_extension("download"));
        let fetch =
            |file, job: &Job| fetching::fetch(&repository, file, self.name(), job, &|why| self.unavailable(why));
        let header = fetch("header", &job.quiet())?;
        let tokenizer = (self == Self::Texts).then(|| fetch(convert::TOKENIZER, job)).transpose()?;
        let tensors = fetch(part, job)?;
        let stage = message!("stage.preparing_model", name = self.name());
        let opened = Safetensors::open_part(&header, &tensors, pins::start_of(id, part)).map_err(Error::at(&tensors));
        let convert = |partial: &Path| {
            convert::write(&opened?, tokenizer.as_deref(), partial, &stage, job)?;
            let hash = pins::hash_of(partial).map_err(Error::at(partial))?;
            fs::write(path.with_extension(HASH_EXTENSION), hash).map_err(Error::at(path))
        };
        fetching::write_whole(path, convert).inspect(|()| repository.remove_downloads())
    }

    /// The model on the hub, and the part of its weights.
    fn source(self) -> (&'static str, &'static str) {
        match self {
            Self::Images => (SIGLIP, "vision-tower"),
            Self::Texts => (SIGLIP, "text-tower"),
            Self::Saliency => (DINOV2, "tensors"),
        }
    }

    /// The name changes with the revision and the conversion.
    fn path(self) -> Result<PathBuf> {
        Ok(models_folder()?.join(format!("{}-{:.8}-int8.safetensors", self.name(), pins::revision_of(self.source().0))))
    }

    fn unavailable(self, reason: Message) -> Error {
        Error::Unavailable(message!("media.model.cannot_download", name = self.name(), reason))
    }
}

/// Damaged weights would give wrong vectors, which the cache would keep. A file is read again only once it has changed.
fn is_as_written(path: &Path) -> bool {
    static CHECKED: Mutex<BTreeSet<(PathBuf, SystemTime)>> = Mutex::new(BTreeSet::new());
    let Ok(changed) = path.metadata().and_then(|file| file.modified()) else { return false };
    let (mut checked, key) = (CHECKED.lock().unwrap_or_else(PoisonError::into_inner), (path.to_owned(), changed));
    let has_its_hash = || {
        let written = fs::read_to_string(path.with_extension(HASH_EXTENSION));
        written.is_ok_and(|written| pins::hash_of(path).is_ok_and(|hash| hash == written))
    };
    checked.contains(&key) || has_its_hash() && checked.insert(key)
}
