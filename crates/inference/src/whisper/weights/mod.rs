//! Whisper's weights on this machine: found, fetched and converted once.

mod checkpoint;
mod convert;
mod files;
mod integrity;

use std::fs;
use std::path::{Path, PathBuf};

use clipwright_messages::message;

use self::checkpoint::{Checkpoint, Files};
use self::convert::Precision;
use crate::fetching::{self, models_folder};
use crate::hub::{Repository, Stored};
use clipwright_jobs::{Error, Job, Result};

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
pub struct Model {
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
pub struct Converted {
    pub path: PathBuf,
    /// The decoder's (layer, head) pairs whose attention follows the speech.
    pub alignment_heads: Vec<(i32, i32)>,
}

impl Model {
    /// The model for choosing and tightening, where the meaning matters more than each word.
    pub fn quick() -> Self {
        // Our own GEMM kernels make eight bits the faster.
        let precision = if cfg!(vnni_gemm) { Precision::EightBits } else { Precision::FourBits };
        Self { source: Source::Hub { size: "base" }, precision }
    }

    /// The model for text that viewers read.
    pub fn accurate() -> Self {
        Self { source: Source::Hub { size: "small" }, precision: Precision::EightBits }
    }

    /// `name` is a size such as `medium`, or a folder.
    pub fn named(name: &str) -> Result<Self> {
        Ok(Self { source: Source::named(name)?, precision: Precision::EightBits })
    }

    pub fn name(&self) -> String {
        match &self.source {
            Source::Hub { size } => format!("whisper-{size}"),
            Source::Folder { path, .. } => path.display().to_string(),
        }
    }

    /// Whether memory allows for several copies.
    pub fn is_small(&self) -> bool {
        matches!(self.source, Source::Hub { size } if size.starts_with("tiny") || size.starts_with("base"))
    }

    /// The id differs for models that can give different results.
    pub fn id(&self) -> String {
        let name = match &self.source {
            Source::Hub { size } => *size,
            Source::Folder { stamp, .. } => stamp,
        };
        format!("whisper-{name}-{}", self.precision.name())
    }

    /// Returns `None` unless the model has been converted and is still whole.
    pub fn on_disk(&self) -> Option<Converted> {
        let path = self.file(&models_folder().ok()?, "bin");
        let heads = fs::read(path.with_extension("json")).ok().filter(|_| integrity::is_whole(&path))?;
        Some(Converted { alignment_heads: serde_json::from_slice(&heads).ok()?, path })
    }

    pub fn stored(&self) -> Stored {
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
    pub fn obtain(&self, job: &Job) -> Result<Converted> {
        if let Some(converted) = self.on_disk() {
            return Ok(converted);
        }
        let folder = models_folder()?;
        let name = self.name();
        let _lock = fetching::lock(&self.file(&folder, "lock"), &name, job, &|why| files::unavailable(&name, why))?;
        if let Some(converted) = self.on_disk() {
            return Ok(converted);
        }
        if let Source::Folder { path, .. } = &self.source {
            return self.convert(&Files::in_folder(path), &folder, job);
        }
        let repository = Repository::new(&format!("openai/{name}"), self.file(&folder, "download"));
        let convert = |repository: &Repository| self.convert(&files::gather(&name, repository, job)?, &folder, job);
        let converted = repository.open_or_replace(convert, |error| matches!(error, Error::BadInput(_)));
        let converted = converted.inspect(|_| repository.remove_downloads());
        converted.map_err(|error| match error {
            Error::BadInput(_) => files::unavailable(&name, message!("media.model.wrong_download")),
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
        let (heads, stage) = (self.file(folder, "json"), message!("stage.preparing_model", name = self.name()));
        fetching::write_whole(&converted.path, |partial| {
            convert::write(&checkpoint, self.precision, partial, &stage, job)?;
            fs::write(&heads, serde_json::json!(converted.alignment_heads).to_string()).map_err(Error::at(&heads))
        })?;
        Ok(converted)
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
