//! A BERT or XLM-RoBERTa sentence model.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokenizers::{Result, Tokenizer, TruncationParams};

use crate::safetensors::Safetensors;
use crate::transformer::{Architecture, Layer, LayerNorm, add};

pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];
/// An XLM-RoBERTa model has this too.
pub const POOLING_FILE: &str = "1_Pooling/config.json";
const POSITION_TABLE: &str = "embeddings.position_embeddings.weight";
const TYPE_TABLE: &str = "embeddings.token_type_embeddings.weight";
const WORD_TABLE: &str = "embeddings.word_embeddings.weight";
const MOST_TOKENS: usize = 256;
/// Texts that are run together share each pass over the weights.
const BATCH: usize = 4;

const LAYER: Architecture = Architecture {
    normalises_first: false,
    approximates_gelu: false,
    query_key_value: ["attention.self.query", "attention.self.key", "attention.self.value"],
    attention_output: "attention.output.dense",
    feed_forward: ["intermediate.dense", "output.dense"],
    norms: ["attention.output.LayerNorm", "output.LayerNorm"],
    layer_scales: None,
};

/// Four fifths of a multilingual model is its table of words. That stays on disk, and each text reads its own rows.
pub struct Bert {
    tokenizer: Tokenizer,
    weights: Safetensors,
    /// What is added to the word at each position.
    positions: Vec<Vec<f32>>,
    norm: LayerNorm,
    layers: Vec<Layer>,
    pooling: Pooling,
}

#[derive(Deserialize)]
struct Config {
    model_type: Option<String>,
    hidden_act: String,
    num_attention_heads: usize,
    max_position_embeddings: usize,
    pad_token_id: usize,
    layer_norm_eps: f32,
}

/// Which tokens' states stand for a text.
enum Pooling {
    Mean,
    First,
}

impl Bert {
    pub fn needs_pooling_file(config: &Path) -> bool {
        Config::read(config).is_ok_and(|config| config.is_roberta())
    }

    /// Whether one of a model's files is all there. This is much quicker than loading it.
    pub fn is_whole(file: &Path) -> bool {
        if file.extension().is_some_and(|extension| extension == "json") {
            return std::fs::read(file).is_ok_and(|bytes| serde_json::from_slice::<IgnoredAny>(&bytes).is_ok());
        }
        Safetensors::open(file).is_ok()
    }

    pub fn load([config, tokenizer, weights]: &[PathBuf; 3], pooling_file: &Path) -> Result<Self> {
        let config = Config::read(config)?;
        // RoBERTa is BERT but for where its positions begin.
        let (pooling, first_position) = match config.is_roberta() {
            true => (Pooling::read(pooling_file)?, config.pad_token_id.saturating_add(1)),
            false => (Pooling::Mean, 0),
        };
        let approximates_gelu = match config.hidden_act.as_str() {
            "gelu" => false,
            "gelu_new" | "gelu_pytorch_tanh" | "geluapproximate" => true,
            other => return Err(format!("its activation is {other}, and not GELU").into()),
        };
        let mut weights = Safetensors::open(weights)?;
        let tensors = std::mem::take(&mut weights.tensors).into_iter();
        weights.tensors = tensors.map(|(name, tensor)| (name.trim_start_matches("bert.").to_owned(), tensor)).collect();

        let (kind, mut positions) = (weights.row(TYPE_TABLE, 0)?, Vec::new());
        for position in (first_position..config.max_position_embeddings).take(MOST_TOKENS) {
            let mut row = weights.row(POSITION_TABLE, position)?;
            add(&mut row, &kind);
            positions.push(row);
        }
        let norm = LayerNorm::load(&weights, "embeddings.LayerNorm", config.layer_norm_eps)?;
        let layers = Architecture { approximates_gelu, ..LAYER };
        let layers = layers.load(&weights, "encoder.layer", config.num_attention_heads, config.layer_norm_eps)?;
        if [weights.row(WORD_TABLE, 0)?.len(), norm.width()] != [layers[0].width(); 2] || positions.len() < 4 {
            return Err("its tables do not fit its layers".into());
        }
        let mut tokenizer = Tokenizer::from_file(tokenizer)?;
        let truncation = TruncationParams { max_length: positions.len(), ..TruncationParams::default() };
        tokenizer.with_padding(None).with_truncation(Some(truncation))?;
        Ok(Self { tokenizer, weights, positions, norm, layers, pooling })
    }

    /// A vector for each text. It is not normalised, since a sum points where the mean does.
    pub fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let batches: Vec<_> = texts.par_chunks(BATCH).map(|batch| self.embed_batch(batch)).collect::<Result<_>>()?;
        Ok(batches.concat())
    }

    fn embed_batch(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let (mut states, mut lengths) = (Vec::new(), Vec::new());
        for text in texts {
            let encoding = self.tokenizer.encode_fast(text.as_str(), true)?;
            let tokens = if encoding.is_empty() { &[0] } else { encoding.get_ids() };
            for (token, position) in tokens.iter().zip(&self.positions) {
                let mut row = self.weights.row(WORD_TABLE, *token as usize)?;
                add(&mut row, position);
                states.append(&mut row);
            }
            lengths.push(tokens.len().min(self.positions.len()));
        }
        self.norm.apply(&mut states);
        self.layers.iter().for_each(|layer| layer.apply(&mut states, &lengths));
        let mut rows = states.chunks_exact(self.norm.width());
        let pooled = |length: &usize| {
            let own: Vec<_> = rows.by_ref().take(*length).collect();
            let mut vector = own[0].to_vec();
            if matches!(self.pooling, Pooling::Mean) {
                own[1..].iter().for_each(|row| add(&mut vector, row));
            }
            vector
        };
        Ok(lengths.iter().map(pooled).collect())
    }
}

impl Config {
    fn read(file: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&std::fs::read(file)?)?)
    }

    fn is_roberta(&self) -> bool {
        self.model_type.as_deref() == Some("xlm-roberta")
    }
}

impl Pooling {
    fn read(file: &Path) -> Result<Self> {
        let bytes = std::fs::read(file).map_err(|error| format!("{POOLING_FILE}: {error}"))?;
        let modes: serde_json::Value = serde_json::from_slice(&bytes)?;
        Ok(if modes["pooling_mode_cls_token"] == true { Self::First } else { Self::Mean })
    }
}
