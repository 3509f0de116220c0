//! Writes a network's matrices in eight bits, each row with a scale of its own, as another safetensors file.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use clipwright_jobs::{Error, Job, Result};
use clipwright_messages::Message;
use serde_json::{Map, json};

use crate::safetensors::{Dtype, Safetensors, Tensor};

/// The tokenizer's file is kept as a tensor of this name, so that one file is all of a network.
pub(super) const TOKENIZER: &str = "tokenizer.json";
const ROWS_AT_ONCE: usize = 1024;

pub(super) fn write(
    source: &Safetensors,
    tokenizer: Option<&Path>,
    path: &Path,
    stage: &Message,
    job: &Job,
) -> Result<()> {
    let tokenizer = tokenizer.map(|file| fs::read(file).map_err(Error::at(file))).transpose()?.unwrap_or_default();
    let mut file = BufWriter::new(File::create(path).map_err(Error::at(path))?);
    let mut put = |bytes: &[u8]| file.write_all(bytes).map_err(Error::at(path));
    let header = header(source, tokenizer.len());
    put(&(header.len() as u64).to_le_bytes())?;
    put(header.as_bytes())?;
    let (mut done, total) = (0, source.tensors.values().map(Tensor::count).sum::<usize>());
    for (name, tensor) in &source.tensors {
        let (width, mut scales) = (tensor.shape.last().copied().unwrap_or(1), Vec::new());
        for first in (0..tensor.count()).step_by(width * ROWS_AT_ONCE) {
            job.check_cancelled()?;
            let rows = first..tensor.count().min(first + width * ROWS_AT_ONCE);
            let values = source.values(tensor, rows).map_err(Error::at(path))?;
            put(&if is_quantised(name, tensor) { quantised(&values, width, &mut scales) } else { bytes_of(&values) })?;
            done += values.len();
            job.report(stage.clone(), done as f64, total as f64);
        }
        put(&bytes_of(&scales))?;
    }
    put(&tokenizer)?;
    file.flush().and_then(|()| file.get_ref().sync_all()).map_err(Error::at(path))
}

/// A pooling head sees few tokens, so its weights cost little, and their rounding would go straight into the result.
fn is_quantised(name: &str, tensor: &Tensor) -> bool {
    tensor.shape.len() == 2 && (name.contains("encoder.") || name.contains("token_embedding"))
}

/// Lists the tensors in the order in which [`write`] writes them.
fn header(source: &Safetensors, tokenizer_bytes: usize) -> String {
    let (mut entries, mut end) = (Map::new(), 0);
    let mut list = |name: String, dtype: Dtype, shape: &[usize]| {
        let start = end;
        end += (shape.iter().product::<usize>() * dtype.size()) as u64;
        entries.insert(name, json!(Tensor { dtype, shape: shape.to_vec(), data_offsets: (start, end) }));
    };
    for (name, tensor) in &source.tensors {
        if is_quantised(name, tensor) {
            list(name.clone(), Dtype::I8, &tensor.shape);
            list(format!("{name}.scale"), Dtype::F32, &[tensor.shape[0], 1]);
        } else {
            list(name.clone(), Dtype::F32, &tensor.shape);
        }
    }
    if tokenizer_bytes > 0 {
        list(TOKENIZER.to_owned(), Dtype::U8, &[tokenizer_bytes]);
    }
    json!(entries).to_string()
}

fn quantised(rows: &[f32], width: usize, scales: &mut Vec<f32>) -> Vec<u8> {
    let mut levels = Vec::with_capacity(rows.len());
    for row in rows.chunks_exact(width) {
        let scale = row.iter().fold(f32::MIN_POSITIVE, |most, value| value.abs().max(most)) / 127.0;
        levels.extend(row.iter().map(|value| ((value / scale + 0.5_f32.copysign(*value)) as i8).cast_unsigned()));
        scales.push(scale);
    }
    levels
}

fn bytes_of(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}
