//! DINOv2, whose class token attends to a picture's subject in the last layer.

use std::io;

use super::patches::PatchEmbedding;
use crate::safetensors::Safetensors;
use crate::transformer::{Architecture, Layer, add};

/// The side of a patch in pixels.
pub const PATCH: usize = 14;
/// A patch is compared with so many of the border's, so that a subject which touches the border is still unlike it.
const NEAREST_OF_BORDER: usize = 8;
const LEAST_CONTRAST: f32 = 0.1;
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

    /// Each patch's share of what draws the eye. A few patches of backdrop often get much of the attention, so its root
    /// is taken, and what is like the picture's border counts for little.
    pub(super) fn saliency(&self, rgb: &[u8], width: usize) -> Vec<f32> {
        let mut states = [self.class_token.clone(), self.patches.tokens(rgb, width)].concat();
        let (tokens, last) = (states.len() / self.class_token.len(), self.layers.len() - 1);
        self.layers[..last].iter().for_each(|layer| layer.apply(&mut states, &[tokens]));
        let (normalised, mut attention) = (self.layers[last].normalised(&states), vec![0.0; tokens - 1]);
        self.layers[last].attention_of_first_token(&normalised).iter().for_each(|head| add(&mut attention, &head[1..]));
        let contrasts =
            contrast_with_border(&normalised[self.class_token.len()..], self.class_token.len(), width / PATCH);
        let weights =
            attention.iter().zip(contrasts).map(|(attention, contrast)| attention.sqrt() * (LEAST_CONTRAST + contrast));
        let total = weights.clone().sum::<f32>().max(f32::MIN_POSITIVE);
        weights.map(|weight| weight / total).collect()
    }
}

/// For each patch, from 0 for that which is most like the border to 1 for that which is least.
fn contrast_with_border(features: &[f32], length: usize, columns: usize) -> Vec<f32> {
    let (count, mut sums) = (features.len() / length, vec![0.0; length]);
    features.chunks_exact(length).for_each(|patch| add(&mut sums, patch));
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
    let direction = |patch: &[f32]| {
        let centred: Vec<_> = patch.iter().zip(&sums).map(|(own, sum)| own - sum / count as f32).collect();
        let size = dot(&centred, &centred).sqrt().max(f32::MIN_POSITIVE);
        centred.into_iter().map(|value| value / size).collect()
    };
    let patches: Vec<Vec<_>> = features.chunks_exact(length).map(direction).collect();
    let is_on_border = |index: &usize| *index < columns || index + columns >= count || (index + 1) % columns < 2;
    let likeness = |patch: &Vec<f32>| {
        let mut cosines: Vec<_> = (0..count).filter(is_on_border).map(|index| dot(patch, &patches[index])).collect();
        cosines.sort_by(|a, b| b.total_cmp(a));
        cosines.iter().take(NEAREST_OF_BORDER).sum::<f32>()
    };
    let likenesses: Vec<_> = patches.iter().map(likeness).collect();
    let (least, most) = likenesses.iter().fold((f32::MAX, f32::MIN), |(least, most), it| (it.min(least), it.max(most)));
    likenesses.iter().map(|likeness| (most - likeness) / (most - least).max(f32::MIN_POSITIVE)).collect()
}
