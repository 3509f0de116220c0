//! The transformer encoder that the sentence model and the models of sight have in common. `rten`'s kernels do the
//! arithmetic, with the best instructions that the processor has.

mod attention;
mod linear;

use std::io;

use rten_simd::{SimdOp, SimdUnaryOp};
use rten_vecmath::{ApproxGelu, Gelu, Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::safetensors::{Safetensors, invalid};
pub(crate) use attention::Attention;
pub(crate) use linear::Linear;

/// How a family of models arranges a layer, and what it calls the parts.
#[derive(Clone, Copy)]
pub(crate) struct Architecture {
    /// Each block normalises its input, and not its sum.
    pub(crate) normalises_first: bool,
    pub(crate) approximates_gelu: bool,
    pub(crate) query_key_value: [&'static str; 3],
    pub(crate) attention_output: &'static str,
    pub(crate) feed_forward: [&'static str; 2],
    /// The names for the attention block, and then for the feed-forward one.
    pub(crate) norms: [&'static str; 2],
    pub(crate) layer_scales: Option<[&'static str; 2]>,
}

pub(crate) struct Layer {
    normalises_first: bool,
    heads: usize,
    query_key_value: Linear,
    attention_output: Linear,
    feed_forward: FeedForward,
    norms: [LayerNorm; 2],
    layer_scales: [Vec<f32>; 2],
}

pub(crate) struct FeedForward {
    up: Linear,
    down: Linear,
    approximates_gelu: bool,
}

pub(crate) struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Architecture {
    /// All layers whose names are `prefix` and a number.
    pub(crate) fn load(self, file: &Safetensors, prefix: &str, heads: usize, epsilon: f32) -> io::Result<Vec<Layer>> {
        let exists = |prefix: &String| file.tensors.contains_key(&format!("{prefix}{}.weight", self.norms[0]));
        let prefixes = (0..).map(|number| format!("{prefix}.{number}.")).take_while(exists);
        let layers: Vec<_> =
            prefixes.map(|prefix| self.layer(file, &prefix, heads, epsilon)).collect::<io::Result<_>>()?;
        let width = layers.first().ok_or_else(|| invalid(format!("the weights lack {prefix}")))?.width();
        if layers.iter().all(|layer| layer.fits(width)) {
            Ok(layers)
        } else {
            Err(invalid("the layers differ in size"))
        }
    }

    fn layer(self, file: &Safetensors, prefix: &str, heads: usize, epsilon: f32) -> io::Result<Layer> {
        let name = |part: &str| format!("{prefix}{part}");
        let norm = |block: usize| LayerNorm::load(file, &name(self.norms[block]), epsilon);
        let norms = [norm(0)?, norm(1)?];
        let ones = || Ok(vec![1.0; norms[0].bias.len()]);
        let scale = |block: usize| self.layer_scales.map_or_else(ones, |names| file.floats(&name(names[block])));
        Ok(Layer {
            normalises_first: self.normalises_first,
            heads,
            query_key_value: Linear::load(file, &self.query_key_value.map(name).each_ref().map(String::as_str))?,
            attention_output: Linear::load(file, &[&name(self.attention_output)])?,
            feed_forward: FeedForward::load(file, self.feed_forward.map(name), self.approximates_gelu)?,
            layer_scales: [scale(0)?, scale(1)?],
            norms,
        })
    }
}

impl Layer {
    pub(crate) fn width(&self) -> usize {
        self.attention_output.outputs()
    }

    /// `states` has a row for each token of several sequences, which have these `lengths`.
    pub(crate) fn apply(&self, states: &mut [f32], lengths: &[usize]) {
        self.residual(0, states, |inputs| {
            let (projected, mut mixed) = (self.query_key_value.apply(inputs), Vec::with_capacity(inputs.len()));
            for length in lengths {
                let own = &projected[3 * mixed.len()..][..3 * length * self.width()];
                mixed.append(&mut Attention::of(own, self.width(), self.heads).mixed());
            }
            self.attention_output.apply(&mixed)
        });
        self.residual(1, states, |inputs| self.feed_forward.apply(inputs));
    }

    /// The states as the attention block takes them.
    #[cfg(feature = "worker")]
    pub(crate) fn normalised(&self, states: &[f32]) -> Vec<f32> {
        self.norms[0].applied(states)
    }

    /// For each head, how much the first token of this one sequence attends to each token.
    #[cfg(feature = "worker")]
    pub(crate) fn attention_of_first_token(&self, normalised: &[f32]) -> Vec<Vec<f32>> {
        let projected = self.query_key_value.apply(normalised);
        let all = Attention::of(&projected, self.width(), self.heads);
        let first = Attention { queries: all.queries.slice((..1, ..)), ..all };
        (0..self.heads).map(|head| first.weights(head)).collect()
    }

    fn residual(&self, block: usize, states: &mut [f32], work: impl FnOnce(&[f32]) -> Vec<f32>) {
        let change = if self.normalises_first { work(&self.norms[block].applied(states)) } else { work(states) };
        for (state, change) in states.chunks_exact_mut(self.width()).zip(change.chunks_exact(self.width())) {
            for ((state, change), scale) in state.iter_mut().zip(change).zip(&self.layer_scales[block]) {
                *state += change * scale;
            }
        }
        if !self.normalises_first {
            self.norms[block].apply(states);
        }
    }

    /// A user may name any folder as a model, so sizes are checked once here and trusted later.
    fn fits(&self, width: usize) -> bool {
        let FeedForward { up, down, .. } = &self.feed_forward;
        let linears =
            [self.query_key_value.inputs, self.attention_output.inputs, self.width(), up.inputs, down.outputs()];
        let mut widths = linears.into_iter().chain(self.norms.iter().map(LayerNorm::width));
        widths.all(|own| own == width)
            && (self.query_key_value.outputs(), up.outputs()) == (3 * width, down.inputs)
            && width.is_multiple_of(self.heads)
    }
}

impl FeedForward {
    pub(crate) fn load(file: &Safetensors, [up, down]: [String; 2], approximates_gelu: bool) -> io::Result<Self> {
        Ok(Self { up: Linear::load(file, &[&up])?, down: Linear::load(file, &[&down])?, approximates_gelu })
    }

    pub(crate) fn apply(&self, rows: &[f32]) -> Vec<f32> {
        let mut hidden = self.up.apply(rows);
        if self.approximates_gelu {
            ApproxGelu {}.map_mut(&mut hidden)
        } else {
            Gelu {}.map_mut(&mut hidden)
        }
        self.down.apply(&hidden)
    }
}

impl LayerNorm {
    pub(crate) fn load(file: &Safetensors, name: &str, epsilon: f32) -> io::Result<Self> {
        let (scale, bias) = (file.floats(&format!("{name}.weight"))?, file.floats(&format!("{name}.bias"))?);
        if scale.len() == bias.len() {
            Ok(Self { scale, bias, epsilon })
        } else {
            Err(invalid(format!("{name} is odd")))
        }
    }

    pub(crate) fn width(&self) -> usize {
        self.bias.len()
    }

    pub(crate) fn apply(&self, rows: &mut [f32]) {
        for row in rows.chunks_exact_mut(self.width()) {
            let mean = Sum::new(row).dispatch() / row.len() as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }

    pub(crate) fn applied(&self, rows: &[f32]) -> Vec<f32> {
        let mut rows = rows.to_vec();
        self.apply(&mut rows);
        rows
    }
}

pub(crate) fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}
