//! Reads a Whisper model as Hugging Face publishes it, a little at a time.

use std::collections::BTreeMap;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use clipwright_messages::{Argument, Message, message};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use clipwright_jobs::{Error, Result};

use crate::safetensors::{Safetensors, Tensor};

pub(super) const CONFIG: &str = "config.json";
pub(super) const GENERATION: &str = "generation_config.json";
pub(super) const VOCABULARY: &str = "vocab.json";
pub(super) const WEIGHTS: &str = "model.safetensors";

pub(super) struct Files {
    pub(super) config: PathBuf,
    /// The generation config need not exist.
    pub(super) generation: PathBuf,
    pub(super) vocabulary: PathBuf,
    pub(super) weights: PathBuf,
}

pub(super) struct Checkpoint {
    pub(super) config: Config,
    /// Each token's bytes, in the order of their ids.
    pub(super) tokens: Vec<Vec<u8>>,
    pub(super) weights: Safetensors,
    generation: Option<Generation>,
    weights_path: PathBuf,
}

#[derive(Deserialize)]
pub(super) struct Config {
    pub(super) vocab_size: i32,
    pub(super) max_source_positions: i32,
    pub(super) max_target_positions: i32,
    pub(super) d_model: i32,
    pub(super) encoder_attention_heads: i32,
    pub(super) encoder_layers: i32,
    pub(super) decoder_attention_heads: i32,
    pub(super) decoder_layers: i32,
    pub(super) num_mel_bins: u8,
}

#[derive(Deserialize)]
struct Generation {
    alignment_heads: Vec<(i32, i32)>,
}

impl Files {
    pub(super) fn in_folder(folder: &Path) -> Self {
        let [config, generation, vocabulary, weights] =
            [CONFIG, GENERATION, VOCABULARY, WEIGHTS].map(|f| folder.join(f));
        Self { config, generation, vocabulary, weights }
    }
}

impl Checkpoint {
    pub(super) fn open(files: &Files) -> Result<Self> {
        let (config, vocabulary) = (read_json(&files.config)?, read_json(&files.vocabulary)?);
        let tokens = token_bytes(vocabulary)
            .ok_or_else(|| refusal(&files.vocabulary, message!("media.whisper.wrong_vocabulary")))?;
        let weights = Safetensors::open(&files.weights).map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => refusal(&files.weights, message!("media.whisper.weights_cut_short")),
            _ => refusal(&files.weights, error.to_string()),
        })?;
        let generation = read_json(&files.generation).ok();
        Ok(Self { config, tokens, generation, weights, weights_path: files.weights.clone() })
    }

    /// The published heads; without those, all of the layer three quarters up, where they tend to be.
    pub(super) fn alignment_heads(&self) -> Vec<(i32, i32)> {
        let (layers, heads) = (self.config.decoder_layers, self.config.decoder_attention_heads);
        let mut published: Vec<_> = self.generation.iter().flat_map(|known| known.alignment_heads.clone()).collect();
        published.retain(|(layer, head)| (0..layers).contains(layer) && (0..heads).contains(head));
        if published.is_empty() { (0..heads).map(|head| (layers * 3 / 4, head)).collect() } else { published }
    }

    /// `count` values of `tensor`, beginning with number `first`.
    pub(super) fn values(&self, tensor: &Tensor, first: usize, count: usize) -> Result<Vec<f32>> {
        self.weights.values(tensor, first..first + count).map_err(Error::at(&self.weights_path))
    }

    pub(super) fn refusal(&self, reason: Message) -> Error {
        refusal(&self.weights_path, reason)
    }
}

pub(super) fn refusal(path: &Path, reason: impl Into<Argument>) -> Error {
    Error::BadInput(message!("media.whisper.bad_checkpoint", path, reason))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|error| refusal(path, error.to_string()))?;
    serde_json::from_slice(&bytes).map_err(|error| refusal(path, error.to_string()))
}

/// GPT-2's vocabulary spells printable bytes as themselves, and the others as the characters from U+0100 on.
fn token_bytes(vocabulary: BTreeMap<String, u32>) -> Option<Vec<Vec<u8>>> {
    let unprintable: Vec<_> = (0..=u8::MAX).filter(|byte| !matches!(byte, 33..=126 | 161..=172 | 174..)).collect();
    let byte = |letter: char| u8::try_from(letter).ok().or_else(|| unprintable.get(letter as usize - 256).copied());
    let by_id: BTreeMap<_, _> = vocabulary.into_iter().map(|(token, id)| (id, token)).collect();
    by_id
        .values()
        .take_while(|token| *token != "<|endoftext|>")
        .map(|token| token.chars().map(byte).collect())
        .collect()
}
