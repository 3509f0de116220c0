//! A BERT sentence model, run by candle with mean pooling.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use tokenizers::{Result, Tokenizer, TruncationParams};

use super::weights::Weights;

pub(super) const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
const WORD_TABLE: &str = "embeddings.word_embeddings.weight";
const MOST_TOKENS: usize = 256;

/// Four fifths of a multilingual model is its table of words. That stays on disk, and each batch reads its own rows.
pub(super) struct Bert {
    config: Config,
    tokenizer: Tokenizer,
    weights: Weights,
    layers: HashMap<String, Tensor>,
}

impl Bert {
    pub(super) fn load([config, tokenizer, weights]: &[PathBuf; 3]) -> Result<Self> {
        let config: Config = serde_json::from_slice(&std::fs::read(config)?)?;
        let mut tokenizer = Tokenizer::from_file(tokenizer)?;
        let max_length = MOST_TOKENS.min(config.max_position_embeddings);
        tokenizer.with_padding(None).with_truncation(Some(TruncationParams { max_length, ..Default::default() }))?;
        let weights = Weights::open(weights)?;
        let names = weights.names().filter(|name| *name != WORD_TABLE);
        let layers = names.map(|name| Ok((name.to_owned(), weights.tensor(name)?))).collect::<Result<_>>()?;
        let model = Self { config, tokenizer, weights, layers };
        model.embed(&[&[0]]).map(|_| model)
    }

    pub(super) fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.tokenizer.encode_fast(text, true)?.get_ids().to_vec())
    }

    /// The sums of the tokens' states, which point where their means do.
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
        Ok(mask.unsqueeze(1)?.matmul(&states)?.squeeze(1)?.to_vec2()?)
    }
}
