//! DINOv2, whose class token attends to a picture's subject in the last layer.

use std::io;

use super::patches::PatchEmbedding;
use crate::safetensors::Safetensors;
use crate::transformer::{Architecture, Layer, add};

/// The side of a patch in pixels.
pub const PATCH: usize = 14;
const HEADS: usize = 6;
const IMAGENET_COLOURS: [(f32, f32); 3] = [(0.485, 0.229), (0.456, 0.224), (0.406, 0.225)];

const LAYER: Architecture = Architecture {
    normalises_first: true,
    approximates_gelu: false,
    query_key_value: ["attention.attention.query", "attention.attention.key", "attention.attention.value"],
    attention_output: "attention.output.dense",
    feed_forward: ["mlp.fc1", "mlp.fc2"],
    norms: ["norm1", "norm2"],
    layer_scales: Some(["layer_scale1.lambda1", "layer_scale2.lambda1"]),
};

pub(super) struct Dinov2 {
    class_token: Vec<f32>,
    patches: PatchEmbedding,
    layers: Vec<Layer>,
}

impl Dinov2 {
    pub(super) fn load(file: &Safetensors) -> io::Result<Self> {
        let mut class_token = file.floats("embeddings.cls_token")?;
        let mut class_position = file.floats("embeddings.position_embeddings")?;
        let positions = class_position.split_off(class_token.len());
        add(&mut class_token, &class_position);
        let patches = "embeddings.patch_embeddings.projection";
        Ok(Self {
            class_token,
            patches: PatchEmbedding::load(file, patches, PATCH, IMAGENET_COLOURS, positions)?,
            layers: LAYER.load(file, "encoder.layer", HEADS, 1e-6)?,
        })
    }

    /// Each patch's share of the attention, over all heads.
    pub(super) fn saliency(&self, rgb: &[u8], width: usize) -> Vec<f32> {
        let mut states = [self.class_token.clone(), self.patches.tokens(rgb, width)].concat();
        let (tokens, last) = (states.len() / self.class_token.len(), self.layers.len() - 1);
        self.layers[..last].iter().for_each(|layer| layer.apply(&mut states, &[tokens]));
        let mut shares = vec![0.0; tokens - 1];
        self.layers[last].attention_of_first_token(&states).iter().for_each(|head| add(&mut shares, &head[1..]));
        let total = shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
        shares.into_iter().map(|share| share / total).collect()
    }
}
