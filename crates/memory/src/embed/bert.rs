//! A BERT or XLM-RoBERTa sentence model, run by candle.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use candle_core::{DType, Device, IndexOp, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use serde::de::IgnoredAny;
use tokenizers::{Result, Tokenizer, TruncationParams};

use super::weights::Weights;

pub(super) const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
/// An XLM-RoBERTa model has this too.
pub(super) const POOLING_FILE: &str = "1_Pooling/config.json";
const POSITION_TABLE: &str = "embeddings.position_embeddings.weight";
const WORD_TABLE: &str = "embeddings.word_embeddings.weight";
const MOST_TOKENS: usize = 256;

/// Four fifths of a multilingual model is its table of words. That stays on disk, and each batch reads its own rows.
pub(super) struct Bert {
    config: Config,
    tokenizer: Tokenizer,
    weights: Weights,
    layers: HashMap<String, Tensor>,
    pooling: Pooling,
}

/// Which tokens' states stand for a text.
enum Pooling {
    Mean,
    First,
}

impl Bert {
    pub(super) fn needs_pooling_file(config: &Path) -> bool {
        read_config(config).is_ok_and(|config| is_roberta(&config))
    }

    /// Whether one of a model's files is all there. This is much quicker than loading it.
    pub(super) fn is_whole(file: &Path) -> bool {
        if file.extension().is_some_and(|extension| extension == "json") {
            return std::fs::read(file).is_ok_and(|bytes| serde_json::from_slice::<IgnoredAny>(&bytes).is_ok());
        }
        Weights::open(file).is_ok()
    }

    pub(super) fn load([config, tokenizer, weights]: &[PathBuf; 3], pooling_file: &Path) -> Result<Self> {
        let mut config = read_config(config)?;
        // RoBERTa is BERT but for where its positions begin.
        let (pooling, first_position) = match is_roberta(&config) {
            true => (Pooling::read(pooling_file)?, config.pad_token_id.saturating_add(1)),
            false => (Pooling::Mean, 0),
        };
        config.max_position_embeddings = config.max_position_embeddings.saturating_sub(first_position);
        let mut tokenizer = Tokenizer::from_file(tokenizer)?;
        let max_length = MOST_TOKENS.min(config.max_position_embeddings);
        tokenizer.with_padding(None).with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
        let weights = Weights::open(weights)?;
        let names = weights.names().filter(|name| *name != WORD_TABLE);
        let mut layers: HashMap<_, _> =
            names.map(|name| Ok((name.to_owned(), weights.tensor(name)?))).collect::<Result<_>>()?;
        layers.insert(POSITION_TABLE.to_owned(), weights.tensor(POSITION_TABLE)?.i(first_position..)?);
        let model = Self { config, tokenizer, weights, layers, pooling };
        model.embed(&[&[0]]).map(|_| model)
    }

    pub(super) fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, true)?.get_ids().to_vec())
    }

    /// A vector for each text. It is not normalised, since a sum points where the mean does.
    pub(super) fn embed(&self, texts: &[&[u32]]) -> Result<Vec<Vec<f32>>> {
        let used = Vec::from_iter(BTreeSet::from_iter(texts.concat()));
        let mut tensors = self.layers.clone();
        tensors.insert(WORD_TABLE.to_owned(), self.weights.rows(WORD_TABLE, &used)?);
        let config = Config { vocab_size: used.len(), ..self.config.clone() };
        let model = BertModel::load(VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu), &config)?;

        let width = texts.iter().map(|tokens| tokens.len()).max().unwrap_or(0);
        let cells = || texts.iter().flat_map(|tokens| (0..width).map(|at| tokens.get(at)));
        let row_of = |token: Option<&u32>| token.and_then(|token| used.binary_search(token).ok()).unwrap_or(0) as u32;
        let shape = (texts.len(), width);
        let ids = Tensor::from_iter(cells().map(row_of), &Device::Cpu)?.reshape(shape)?;
        let mask = Tensor::from_iter(cells().map(|token| f32::from(token.is_some())), &Device::Cpu)?.reshape(shape)?;
        let states = model.forward(&ids, &ids.zeros_like()?, Some(&mask))?;
        let pooled = match self.pooling {
            Pooling::Mean => mask.unsqueeze(1)?.matmul(&states)?.squeeze(1)?,
            Pooling::First => states.i((.., 0))?,
        };
        Ok(pooled.to_vec2()?)
    }
}

impl Pooling {
    fn read(file: &Path) -> Result<Self> {
        let bytes = std::fs::read(file).map_err(|error| format!("{POOLING_FILE}: {error}"))?;
        let modes: serde_json::Value = serde_json::from_slice(&bytes)?;
        Ok(if modes["pooling_mode_cls_token"] == true { Self::First } else { Self::Mean })
    }
}

fn read_config(file: &Path) -> Result<Config> {
    Ok(serde_json::from_slice(&std::fs::read(file)?)?)
}

fn is_roberta(config: &Config) -> bool {
    config.model_type.as_deref() == Some("xlm-roberta")
}
