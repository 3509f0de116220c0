//! SigLIP 2's two towers.

use std::io;

use rten_tensor::Matrix;

use super::patches::PatchEmbedding;
use crate::safetensors::Safetensors;
use crate::transformer::{Architecture, Attention, FeedForward, Layer, LayerNorm, Linear, add};

/// The side of a patch in pixels. The model was trained on pictures squeezed to 14 by 14 of them.
pub const PATCH: usize = 16;
const WIDTH: usize = 768;
const HEADS: usize = 12;
const EPSILON: f32 = 1e-6;

const LAYER: Architecture = Architecture {
    normalises_first: true,
    approximates_gelu: true,
    query_key_value: ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    attention_output: "self_attn.out_proj",
    feed_forward: ["mlp.fc1", "mlp.fc2"],
    norms: ["layer_norm1", "layer_norm2"],
    layer_scales: None,
};

pub(super) struct VisionTower {
    patches: PatchEmbedding,
    layers: Vec<Layer>,
    norm: LayerNorm,
    head: PoolingHead,
}

/// One learned query attends to all patches.
struct PoolingHead {
    query: Vec<f32>,
    key_value: Linear,
    output: Linear,
    norm: LayerNorm,
    feed_forward: FeedForward,
}

pub(super) struct TextTower {
    /// The table of tokens stays on disk.
    pub(super) file: Safetensors,
    positions: Vec<f32>,
    layers: Vec<Layer>,
    norm: LayerNorm,
    head: Linear,
}

impl VisionTower {
    pub(super) fn load(file: &Safetensors) -> io::Result<Self> {
        let positions = file.floats("vision_model.embeddings.position_embedding.weight")?;
        let patches = "vision_model.embeddings.patch_embedding";
        Ok(Self {
            patches: PatchEmbedding::load(file, patches, PATCH, [(0.5, 0.5); 3], positions)?,
            layers: LAYER.load(file, "vision_model.encoder.layers", HEADS, EPSILON)?,
            norm: LayerNorm::load(file, "vision_model.post_layernorm", EPSILON)?,
            head: PoolingHead::load(file)?,
        })
    }

    pub(super) fn embed(&self, rgb: &[u8], width: usize) -> Vec<f32> {
        let mut states = self.patches.tokens(rgb, width);
        let lengths = [states.len() / WIDTH];
        self.layers.iter().for_each(|layer| layer.apply(&mut states, &lengths));
        self.norm.apply(&mut states);
        normalised(self.head.pool(&states))
    }
}

impl PoolingHead {
    fn load(file: &Safetensors) -> io::Result<Self> {
        let name = |part: &str| format!("vision_model.head.{part}");
        let weights = file.floats(&name("attention.in_proj_weight"))?;
        let bias = file.floats(&name("attention.in_proj_bias"))?;
        let query = Linear::of_floats(&weights[..WIDTH * WIDTH], bias[..WIDTH].to_vec())?;
        Ok(Self {
            query: query.apply(&file.floats(&name("probe"))?),
            key_value: Linear::of_floats(&weights[WIDTH * WIDTH..], bias[WIDTH..].to_vec())?,
            output: Linear::load(file, &[&name("attention.out_proj")])?,
            norm: LayerNorm::load(file, &name("layernorm"), EPSILON)?,
            feed_forward: FeedForward::load(file, LAYER.feed_forward.map(name), LAYER.approximates_gelu)?,
        })
    }

    fn pool(&self, states: &[f32]) -> Vec<f32> {
        let projected = self.key_value.apply(states);
        let projected = Matrix::from_data([states.len() / WIDTH, 2 * WIDTH], &projected[..]);
        let (keys, values) = (projected.slice((.., ..WIDTH)), projected.slice((.., WIDTH..)));
        let queries = Matrix::from_data([1, WIDTH], &self.query[..]);
        let mut pooled = self.output.apply(&Attention { queries, keys, values, heads: HEADS }.mixed());
        let change = self.feed_forward.apply(&self.norm.applied(&pooled));
        add(&mut pooled, &change);
        pooled
    }
}

impl TextTower {
    pub(super) fn load(file: Safetensors) -> io::Result<Self> {
        Ok(Self {
            positions: file.floats("text_model.embeddings.position_embedding.weight")?,
            layers: LAYER.load(&file, "text_model.encoder.layers", HEADS, EPSILON)?,
            norm: LayerNorm::load(&file, "text_model.final_layer_norm", EPSILON)?,
            head: Linear::load(&file, &["text_model.head"])?,
            file,
        })
    }

    /// The model reads its answer off the last of 64 tokens, so the padding is part of `tokens`.
    pub(super) fn embed(&self, tokens: &[u32]) -> io::Result<Vec<f32>> {
        let mut states = Vec::new();
        for token in tokens {
            let levels = self.file.row("text_model.embeddings.token_embedding.weight", *token as usize)?;
            let scale = self.file.row("text_model.embeddings.token_embedding.weight.scale", *token as usize)?[0];
            states.extend(levels.iter().map(|level| level * scale));
        }
        add(&mut states, &self.positions);
        self.layers.iter().for_each(|layer| layer.apply(&mut states, &[tokens.len()]));
        Ok(normalised(self.head.apply(&self.norm.applied(&states[states.len() - WIDTH..]))))
    }
}

fn normalised(mut vector: Vec<f32>) -> Vec<f32> {
    let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}
