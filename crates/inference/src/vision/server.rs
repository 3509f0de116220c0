//! The worker's end of the models of sight.

use std::io;
use std::path::PathBuf;

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::dinov2::Dinov2;
use super::siglip::{TextTower, VisionTower};
use super::{Network, convert, tokens};
use crate::safetensors::Safetensors;
use crate::worker::{SetupFailure, WorkerResult, answer_each};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Setup {
    pub(super) network: Network,
    pub(super) weights: PathBuf,
    pub(super) threads: usize,
}

/// The worker answers with a vector for each picture or text.
#[derive(Serialize, Deserialize)]
pub(super) enum Task {
    /// The pictures' pixels follow.
    Images {
        width: usize,
        height: usize,
    },
    Texts(Vec<String>),
}

enum Loaded {
    Images(Box<VisionTower>),
    Texts(TextTower),
    Saliency(Dinov2),
}

pub(crate) fn serve(setup: Setup) -> WorkerResult<()> {
    ThreadPoolBuilder::new().num_threads(setup.threads).build_global()?;
    let Ok(loaded) = load(&setup) else { return SetupFailure::CannotLoad(setup.weights).report() };
    answer_each(|task, bytes| {
        let vectors: Vec<_> = match (&loaded, task) {
            (Loaded::Images(tower), Task::Images { width, height }) => {
                bytes.par_chunks_exact(3 * width * height).map(|rgb| tower.embed(rgb, width)).collect()
            }
            (Loaded::Saliency(model), Task::Images { width, height }) => {
                bytes.par_chunks_exact(3 * width * height).map(|rgb| model.saliency(rgb, width)).collect()
            }
            (Loaded::Texts(tower), Task::Texts(texts)) => {
                let tokenizer = tower.file.tensor(convert::TOKENIZER)?;
                let tokens = tokens::of(&texts, &tower.file.bytes(tokenizer, 0..tokenizer.count())?)?;
                tokens.par_iter().map(|tokens| tower.embed(tokens)).collect::<io::Result<_>>()?
            }
            _ => return Err("this network takes another kind of input".into()),
        };
        Ok(serde_json::to_string(&vectors)?)
    })
}

fn load(Setup { network, weights, .. }: &Setup) -> io::Result<Loaded> {
    let file = Safetensors::open(weights)?;
    Ok(match network {
        Network::Images => Loaded::Images(Box::new(VisionTower::load(&file)?)),
        Network::Texts => Loaded::Texts(TextTower::load(file)?),
        Network::Saliency => Loaded::Saliency(Dinov2::load(&file)?),
    })
}
