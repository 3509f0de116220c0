//! The models of sight. SigLIP 2 gives pictures and texts vectors that can be compared, and DINOv2 tells where in a
//! picture its subject is.

mod convert;
mod dinov2;
mod network;
mod patches;
mod server;
mod shared;
mod siglip;
mod tokens;

use std::path::PathBuf;

use clipwright_jobs::{Error, Job, Result};

pub use dinov2::PATCH as SALIENCY_PATCH;
pub use network::Network;
use server::Task;
pub(crate) use server::{Setup, serve};
pub use siglip::PATCH as IMAGE_PATCH;

/// Pictures of one size, one after the other, with a byte each of red, green and blue for a pixel. Each side is a whole
/// number of the model's patches.
#[derive(Debug, Clone, Default)]
pub struct Images {
    pub width: usize,
    pub height: usize,
    pub rgb: Vec<u8>,
}

/// Each call fetches its model if need be. A machine that cannot have the model gives
/// [`clipwright_jobs::Error::Unavailable`].
#[derive(Debug, Clone)]
pub struct Vision {
    /// The program that calls [`crate::serve_worker`].
    pub worker: PathBuf,
}

impl Vision {
    /// Fetches the model if need be, so that a caller need not decode pictures for one that cannot be had.
    pub fn prepare(&self, network: Network, job: &Job) -> Result<()> {
        crate::worker::require(&self.worker, network.name())?;
        network.obtain(job).map(drop).map_err(unavailable)
    }

    /// A vector of length 1 for each picture.
    pub fn embed_images(&self, images: Images, job: &Job) -> Result<Vec<Vec<f32>>> {
        self.ask(Network::Images, Task::Images { width: images.width, height: images.height }, images.rgb, job)
    }

    /// A vector of length 1 for each text. Only a text's first 63 tokens count.
    pub fn embed_texts(&self, texts: Vec<String>, job: &Job) -> Result<Vec<Vec<f32>>> {
        self.ask(Network::Texts, Task::Texts(texts), Vec::new(), job)
    }

    /// For each picture, each patch's share of what draws the eye, row by row.
    pub fn saliency(&self, images: Images, job: &Job) -> Result<Vec<Vec<f32>>> {
        self.ask(Network::Saliency, Task::Images { width: images.width, height: images.height }, images.rgb, job)
    }

    fn ask(&self, network: Network, task: Task, bytes: Vec<u8>, job: &Job) -> Result<Vec<Vec<f32>>> {
        crate::worker::require(&self.worker, network.name())?;
        let setup = Setup { network, weights: network.obtain(job)?, threads: clipwright_jobs::cores() };
        job.wait_for_cores()?;
        shared::ask(&self.worker, setup, task, bytes, job).map_err(unavailable)
    }
}

/// Callers can go on without a model, whether it could not be fetched or its worker died.
fn unavailable(error: Error) -> Error {
    if matches!(error, Error::Cancelled) { error } else { Error::Unavailable(error.message()) }
}
