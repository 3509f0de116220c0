//! Reads a Whisper model as Hugging Face publishes it, a little at a time.

use std::collections::BTreeMap;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use clipwright_messages::{Argument, Message, message};
use half::{bf16, f16};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

pub(super) const CONFIG: &str = "config.json";
pub(super) const GENERATION: &str = "generation_config.json";
pub(super) const VOCABULARY: &str = "vocab.json";
pub(super) const WEIGHTS: &str = "model.safetensors";
/// The safetensors format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;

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
    pub(super) tensors: BTreeMap<String, Tensor>,
    generation: Option<Generation>,
    weights: File,
    weights_path: PathBuf,
    data_start: u64,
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
pub(super) struct Tensor {
    pub(super) shape: Vec<usize>,
    dtype: Number,
    data_offsets: (u64, u64),
}

#[derive(Deserialize, Clone, Copy)]
#[serde(rename_all = "UPPERCASE")]
enum Number {
    F32,
    F16,
    Bf16,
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
        let weights = File::open(&files.weights).map_err(|error| refusal(&files.weights, error.to_string()))?;
        let header = read_header(&weights).map_err(|error| refusal(&files.weights, error.to_string()))?;
        let (tensors, data_start) =
            header.ok_or_else(|| refusal(&files.weights, message!("media.whisper.weights_cut_short")))?;
        let generation = read_json(&files.generation).ok();
        Ok(Self { config, tokens, tensors, generation, weights, weights_path: files.weights.clone(), data_start })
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
        let mut bytes = vec![0; count * tensor.dtype.size()];
        let start = self.data_start + tensor.data_offsets.0 + (first * tensor.dtype.size()) as u64;
        let mut file = &self.weights;
        let read = file.seek(SeekFrom::Start(start)).and_then(|_| file.read_exact(&mut bytes));
        read.map_err(Error::at(&self.weights_path))?;
        Ok(match tensor.dtype {
            Number::F32 => bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect(),
            Number::F16 => bytes.as_chunks().0.iter().map(|value| f16::from_le_bytes(*value).to_f32()).collect(),
            Number::Bf16 => bytes.as_chunks().0.iter().map(|value| bf16::from_le_bytes(*value).to_f32()).collect(),
        })
    }

    pub(super) fn refusal(&self, reason: Message) -> Error {
        refusal(&self.weights_path, reason)
    }
}

impl Tensor {
    pub(super) fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, length| length.saturating_mul(count))
    }
}

impl Number {
    fn size(self) -> usize {
        if matches!(self, Self::F32) { 4 } else { 2 }
    }
}

pub(super) fn refusal(path: &Path, reason: impl Into<Argument>) -> Error {
    Error::BadInput(message!("media.whisper.bad_checkpoint", path, reason))
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let bytes = fs::read(path).map_err(|error| refusal(path, error.to_string()))?;
    serde_json::from_slice(&bytes).map_err(|error| refusal(path, error.to_string()))
}

/// The `safetensors` crate wants the whole file in memory or mapped, and either counts gigabytes against us.
/// `None` if a tensor lies past the end of the file.
fn read_header(mut file: &File) -> io::Result<Option<(BTreeMap<String, Tensor>, u64)>> {
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length).min(LONGEST_HEADER);
    let mut header: serde_json::Map<_, _> = serde_json::from_reader(io::BufReader::new(file.take(length)))?;
    header.remove("__metadata__");
    let tensors: BTreeMap<String, Tensor> = serde_json::from_value(header.into())?;
    let data_length = file.metadata()?.len().saturating_sub(8 + length);
    let is_whole = |tensor: &Tensor| {
        let (start, end) = tensor.data_offsets;
        let size = tensor.count().saturating_mul(tensor.dtype.size()) as u64;
        end <= data_length && size > 0 && end.checked_sub(start) == Some(size)
    };
    Ok(tensors.values().all(is_whole).then_some((tensors, 8 + length)))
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
