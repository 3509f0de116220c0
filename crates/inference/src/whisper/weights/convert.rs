//! Writes a checkpoint in whisper.cpp's file format, with its matrices quantised.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use clipwright_messages::{Message, message};
use half::f16;
use whisper_rs_sys as ggml;

use super::checkpoint::{Checkpoint, Config};
use crate::safetensors::Tensor;
use clipwright_jobs::{Error, Job, Result};

pub(super) const MAGIC: i32 = 0x6767_6d6c;
/// Version 2 of the quantised formats, as the header states it.
const QUANTISATION_VERSION: i32 = 2000;
const SPECTRUM_BINS: i32 = 201;
const ROWS_AT_ONCE: usize = 1024;
/// Parts of Hugging Face's tensor names, and OpenAI's for the same, which whisper.cpp uses. Applied in order.
const RENAMES: &str = include_str!("../../../data/whisper-tensor-names.txt");

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Precision {
    /// Eight bits are as accurate as the original.
    EightBits,
    /// Four bits are faster with ggml's kernels, which repack them. The model's width must be a multiple of 256.
    FourBits,
}

impl Precision {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::EightBits => "q8_0",
            Self::FourBits => "q4_k",
        }
    }

    /// The ggml type of the file, and that of each matrix.
    fn types(self) -> (ggml::ggml_ftype, ggml::ggml_type) {
        match self {
            Self::EightBits => (ggml::ggml_ftype_GGML_FTYPE_MOSTLY_Q8_0, ggml::ggml_type_GGML_TYPE_Q8_0),
            Self::FourBits => (ggml::ggml_ftype_GGML_FTYPE_MOSTLY_Q4_K, ggml::ggml_type_GGML_TYPE_Q4_K),
        }
    }
}

pub(super) fn write(
    checkpoint: &Checkpoint,
    precision: Precision,
    path: &Path,
    stage: &Message,
    job: &Job,
) -> Result<()> {
    let (ftype, matrix_type) = precision.types();
    // The output projection is the token embedding again.
    let tensors: Vec<_> = checkpoint.weights.tensors.iter().filter(|(name, _)| *name != "proj_out.weight").collect();
    let Config { encoder_layers, decoder_layers, .. } = checkpoint.config;
    if tensors.len() as i64 != tensor_count(encoder_layers, decoder_layers) {
        return Err(checkpoint.refusal(message!("media.whisper.wrong_tensors")));
    }
    let mut file = BufWriter::new(File::create(path).map_err(Error::at(path))?);
    let mut put = |bytes: &[u8]| file.write_all(bytes).map_err(Error::at(path));
    put(&preamble(checkpoint, ftype))?;
    let total: usize = tensors.iter().map(|(_, tensor)| tensor.count()).sum();
    let mut done = 0;
    for (name, tensor) in tensors {
        let name = renamed(name);
        let (lengths, kind) = form(&name, tensor, matrix_type);
        put(&integers([lengths.len() as i32, name.len() as i32, kind as i32]))?;
        put(&integers(lengths.iter().map(|length| *length as i32)))?;
        put(name.as_bytes())?;
        let row = lengths.first().copied().unwrap_or(1);
        for first in (0..tensor.count()).step_by(row * ROWS_AT_ONCE) {
            job.check_cancelled()?;
            let values = checkpoint.values(tensor, first, (tensor.count() - first).min(row * ROWS_AT_ONCE))?;
            put(&encoded(&values, row, kind)
                .ok_or_else(|| checkpoint.refusal(message!("media.whisper.odd_tensor", name = &name)))?)?;
            done += values.len();
            job.report(stage.clone(), done as f64, total as f64);
        }
    }
    file.flush().and_then(|()| file.get_ref().sync_all()).map_err(Error::at(path))
}

pub(super) fn tensor_count(encoder_layers: i32, decoder_layers: i32) -> i64 {
    11 + 15 * i64::from(encoder_layers) + 24 * i64::from(decoder_layers)
}

/// All that comes before the tensors.
fn preamble(Checkpoint { config, tokens, .. }: &Checkpoint, ftype: i32) -> Vec<u8> {
    let mels = i32::from(config.num_mel_bins);
    let encoder = [config.max_source_positions, config.d_model, config.encoder_attention_heads, config.encoder_layers];
    let decoder = [config.max_target_positions, config.d_model, config.decoder_attention_heads, config.decoder_layers];
    let rest = [mels, QUANTISATION_VERSION + ftype, mels, SPECTRUM_BINS];
    let mut bytes = integers([MAGIC, config.vocab_size].into_iter().chain(encoder).chain(decoder).chain(rest));
    bytes.extend(mel_filters(mels).flat_map(f32::to_le_bytes));
    bytes.extend(integers([tokens.len() as i32]));
    for token in tokens {
        bytes.extend(integers([token.len() as i32]));
        bytes.extend(token);
    }
    bytes
}

/// Triangles of equal area, evenly spaced from 0 to 8 kHz on Slaney's mel scale, which is linear below 1 kHz.
fn mel_filters(count: i32) -> impl Iterator<Item = f32> {
    let log_step = 6.4f64.ln() / 27.0;
    let top = 15.0 + 8f64.ln() / log_step;
    let hertz = move |point: i32| match top * f64::from(point) / f64::from(count + 1) {
        mel @ ..15.0 => mel * 200.0 / 3.0,
        mel => 1000.0 * ((mel - 15.0) * log_step).exp(),
    };
    (0..count).flat_map(move |filter| {
        let [low, peak, high] = [filter, filter + 1, filter + 2].map(hertz);
        (0..SPECTRUM_BINS).map(move |bin| {
            let frequency = 8000.0 * f64::from(bin) / f64::from(SPECTRUM_BINS - 1);
            let height = ((frequency - low) / (peak - low)).min((high - frequency) / (high - peak));
            (height.max(0.0) * 2.0 / (high - low)) as f32
        })
    })
}

fn renamed(name: &str) -> String {
    let renames = RENAMES.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '));
    renames.fold(name.trim_start_matches("model.").to_owned(), |name, (from, to)| name.replace(from, to.trim()))
}

/// The lengths, innermost first, and the type that whisper.cpp expects.
fn form(name: &str, tensor: &Tensor, matrix_type: ggml::ggml_type) -> (Vec<usize>, ggml::ggml_type) {
    let lengths: Vec<_> = tensor.shape.iter().rev().copied().collect();
    match lengths[..] {
        [length] if name.contains(".conv") => (vec![1, length], ggml::ggml_type_GGML_TYPE_F32),
        [_, _] if !name.ends_with("positional_embedding") => (lengths, matrix_type),
        [_, _, _] => (lengths, ggml::ggml_type_GGML_TYPE_F16),
        _ => (lengths, ggml::ggml_type_GGML_TYPE_F32),
    }
}

fn encoded(values: &[f32], row: usize, kind: ggml::ggml_type) -> Option<Vec<u8>> {
    match kind {
        ggml::ggml_type_GGML_TYPE_F32 => Some(values.iter().flat_map(|value| value.to_le_bytes()).collect()),
        ggml::ggml_type_GGML_TYPE_F16 => Some(values.iter().flat_map(|v| f16::from_f32(*v).to_le_bytes()).collect()),
        _ => quantised(values, row, kind),
    }
}

/// Returns `None` unless `row` is a whole number of the format's blocks.
#[expect(unsafe_code, reason = "whisper-rs does not wrap ggml's quantiser")]
fn quantised(values: &[f32], row: usize, kind: ggml::ggml_type) -> Option<Vec<u8>> {
    let (rows, row) = ((values.len() / row) as i64, row as i64);
    let mut blocks = vec![0u32; values.len()];
    // SAFETY: `kind` is a quantised type. ggml reads `rows * row` values, which `values` has, and writes less than
    // four bytes for each, in blocks that need no more alignment than a `u32`.
    let size = unsafe {
        if row % ggml::ggml_blck_size(kind) != 0 {
            return None;
        }
        ggml::ggml_quantize_chunk(kind, values.as_ptr(), blocks.as_mut_ptr().cast(), 0, rows, row, std::ptr::null())
    };
    Some(bytemuck::cast_slice(&blocks)[..size].to_vec())
}

fn integers(values: impl IntoIterator<Item = i32>) -> Vec<u8> {
    values.into_iter().flat_map(i32::to_le_bytes).collect()
}
