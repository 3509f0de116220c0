//! Whisper's weights on this machine: found, fetched and converted once.

mod checkpoint;
mod convert;
mod hub;
mod integrity;

use std::fs;
use std::path::{Path, PathBuf};

use clipwright_hub::{Repository, Stored};
use clipwright_messages::message;

use self::checkpoint::{Checkpoint, Files};
use self::convert::Precision;
use super::{AsrQuality, SpeechSettings};
use crate::{Error, Job, Result};

/// The sizes that are published as `openai/whisper-<size>`.
const SIZES: [&str; 12] = [
    "tiny",
    "base",
    "small",
    "medium",
    "large",
    "large-v2",
    "large-v3",
    "large-v3-turbo",
    "tiny.en",
    "base.en",
    "small.en",
    "medium.en",
];

/// Where a model comes from, and in what form it is run.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Model {
    source: Source,
    precision: Precision,
}

#[derive(Debug, Clone, PartialEq)]
enum Source {
    Hub {
        size: &'static str,
    },
    /// `stamp` changes when the weights do.
    Folder {
        path: PathBuf,
        stamp: String,
    },
}

/// A model that whisper.cpp can load.
#[derive(Debug, Clone, serde::Serialize, serde::Deserialize)]
pub(super) struct Converted {
    pub(super) path: PathBuf,
    /// The decoder's (layer, head) pairs whose attention follows the speech.
    pub(super) alignment_heads: Vec<(i32, i32)>,
}

impl Model {
    pub(super) fn chosen(settings: &SpeechSettings, quality: AsrQuality) -> Result<Self> {
        let (name, precision) = match (&settings.model, quality) {
            (Some(name), _) => (name.as_str(), Precision::EightBits),
            // Our own GEMM kernels make eight bits the faster.
            (None, AsrQuality::Rough | AsrQuality::Verbatim) if cfg!(vnni_gemm) => ("base", Precision::EightBits),
            (None, AsrQuality::Rough | AsrQuality::Verbatim) => ("base", Precision::FourBits),
            (None, AsrQuality::Fine) => ("small", Precision::EightBits),
        };
        Ok(Self { source: Source::named(name)?, precision })
    }

    pub(super) fn name(&self) -> String {
        match &self.source {
            Source::Hub { size } => format!("whisper-{size}"),
            Source::Folder { path, .. } => path.display().to_string(),
        }
    }

    /// Whether memory allows for several copies.
    pub(super) fn is_small(&self) -> bool {
        matches!(self.source, Source::Hub { size } if size.starts_with("tiny") || size.starts_with("base"))
    }

    /// The id differs for models that can give different results.
    pub(super) fn id(&self) -> String {
        let name = match &self.source {
            Source::Hub { size } => *size,
            Source::Folder { stamp, .. } => stamp,
        };
        format!("whisper-{name}-{}", self.precision.name())
    }

    /// Returns `None` unless the model has been converted and is still whole.
    pub(super) fn on_disk(&self) -> Option<Converted> {
        let path = self.file(&models_folder().ok()?, "bin");
        let heads = fs::read(path.with_extension("json")).ok().filter(|_| integrity::is_whole(&path))?;
        Some(Converted { alignment_heads: serde_json::from_slice(&heads).ok()?, path })
    }

    pub(super) fn stored(&self) -> Stored {
        if let Some(converted) = self.on_disk() {
            return Stored::Whole(converted.path);
        }
        if let Source::Folder { path, .. } = &self.source
            && let Err(error) = Checkpoint::open(&Files::in_folder(path))
        {
            return Stored::Unusable(error.to_string());
        }
        let converted = models_folder().ok().map(|folder| self.file(&folder, "bin"));
        converted.filter(|path| path.exists()).map_or(Stored::Absent, Stored::Damaged)
    }

    /// Touches the network only if the model is whole neither as converted nor in Hugging Face's cache.
    pub(super) fn obtain(&self, job: &Job) -> Result<Converted> {
        if let Some(converted) = self.on_disk() {
            return Ok(converted);
        }
        let folder = models_folder()?;
        fs::create_dir_all(&folder).map_err(Error::at(&folder))?;
        let name = self.name();
        let _lock = hub::lock(&self.file(&folder, "lock"), &name, job)?;
        if let Some(converted) = self.on_disk() {
            return Ok(converted);
        }
        if let Source::Folder { path, .. } = &self.source {
            return self.convert(&Files::in_folder(path), &folder, job);
        }
        let repository = hub::repository(&name, self.file(&folder, "download"));
        let convert = |repository: &Repository| self.convert(&hub::gather(&name, repository, job)?, &folder, job);
        let converted = repository.open_or_replace(convert, |error| matches!(error, Error::BadInput(_)));
        let converted = converted.inspect(|_| repository.remove_downloads());
        converted.map_err(|error| match error {
            Error::BadInput(_) => hub::unavailable(&name, message!("media.whisper.wrong_download")),
            Error::Unavailable(reason) if matches!(self.stored(), Stored::Damaged(_)) => {
                Error::Unavailable(message!("media.whisper.stored_copy_damaged", name = &name, reason))
            }
            other => other,
        })
    }

    /// Call with the lock held.
    fn convert(&self, files: &Files, folder: &Path, job: &Job) -> Result<Converted> {
        let checkpoint = Checkpoint::open(files)?;
        let converted = Converted { path: self.file(folder, "bin"), alignment_heads: checkpoint.alignment_heads() };
        // The partial file has a fixed name, so that the next try replaces what a killed one left.
        let (partial, heads) = (self.file(folder, "partial"), self.file(folder, "json"));
        let stage = message!("stage.preparing_model", name = self.name());
        let written = convert::write(&checkpoint, self.precision, &partial, &stage, job).and_then(|()| {
            fs::write(&heads, serde_json::json!(converted.alignment_heads).to_string()).map_err(Error::at(&heads))?;
            fs::rename(&partial, &converted.path).map_err(Error::at(&converted.path))
        });
        if written.is_err() {
            let _ = fs::remove_file(&partial);
        }
        written.map(|()| converted)
    }

    fn file(&self, folder: &Path, extension: &str) -> PathBuf {
        folder.join(format!("{}.{extension}", self.id()))
    }
}

impl Source {
    fn named(name: &str) -> Result<Self> {
        let size = name.trim_start_matches("openai/").trim_start_matches("whisper-");
        let size = if size == "turbo" { "large-v3-turbo" } else { size };
        // A folder called `whisper-small` is what the user means; one called `small` is a coincidence.
        let is_folder = Path::new(name).is_dir() && !SIZES.contains(&name);
        match SIZES.iter().find(|known| **known == size) {
            _ if is_folder => Self::folder(Path::new(name)),
            Some(size) => Ok(Self::Hub { size }),
            None => Err(Error::BadInput(message!("media.whisper.unknown_model", name, sizes = SIZES.join(", ")))),
        }
    }

    fn folder(path: &Path) -> Result<Self> {
        let path = path.canonicalize().map_err(Error::at(path))?;
        let file = Files::in_folder(&path).weights;
        let weights = file.metadata().map_err(|error| checkpoint::refusal(&file, error.to_string()))?;
        let identity = format!("{path:?} {} {:?}", weights.len(), weights.modified().ok());
        Ok(Self::Folder { path, stamp: blake3::hash(identity.as_bytes()).to_hex()[..16].to_owned() })
    }
}

fn models_folder() -> Result<PathBuf> {
    let missing = || Error::Unavailable(message!("media.whisper.no_cache_folder"));
    clipwright_hub::models_folder().ok_or_else(missing)
}
