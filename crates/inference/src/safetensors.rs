//! Reads a safetensors file a little at a time. The `safetensors` crate wants the whole file in memory or mapped, and
//! either counts gigabytes against the process.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use half::{bf16, f16};
use serde::{Deserialize, Serialize};

/// The format's own limit.
const LONGEST_HEADER: u64 = 100_000_000;

pub(crate) struct Safetensors {
    /// Tensors of other types than [`Dtype`] are left out.
    pub(crate) tensors: BTreeMap<String, Tensor>,
    file: Mutex<File>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Tensor {
    pub(crate) dtype: Dtype,
    pub(crate) shape: Vec<usize>,
    /// Once the file is open, these count from its first byte.
    pub(crate) data_offsets: (u64, u64),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(crate) enum Dtype {
    F32,
    F16,
    Bf16,
    I8,
    U8,
}

impl Safetensors {
    /// A file that is cut short gives [`io::ErrorKind::UnexpectedEof`].
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        let (tensors, length) = (read_header(&file)?, file.metadata()?.len());
        if !tensors.values().all(|tensor| tensor.lies_within(0..length)) {
            return Err(io::Error::new(io::ErrorKind::UnexpectedEof, "the weights are cut short"));
        }
        Ok(Self { tensors, file: Mutex::new(file) })
    }

    /// The tensors that lie in `part`, which holds the bytes from `start` on of the file that `header` begins.
    #[cfg(feature = "worker")]
    pub(crate) fn open_part(header: &Path, part: &Path, start: u64) -> io::Result<Self> {
        let (mut tensors, file) = (read_header(&File::open(header)?)?, File::open(part)?);
        let end = start + file.metadata()?.len();
        tensors.retain(|_, tensor| tensor.lies_within(start..end));
        for Tensor { data_offsets: (from, to), .. } in tensors.values_mut() {
            (*from, *to) = (*from - start, *to - start);
        }
        Ok(Self { tensors, file: Mutex::new(file) })
    }

    pub(crate) fn tensor(&self, name: &str) -> io::Result<&Tensor> {
        self.tensors.get(name).ok_or_else(|| invalid(format!("the weights lack {name}")))
    }

    pub(crate) fn floats(&self, name: &str) -> io::Result<Vec<f32>> {
        let tensor = self.tensor(name)?;
        self.values(tensor, 0..tensor.count())
    }

    /// A row of a table, such as a token's embedding.
    pub(crate) fn row(&self, name: &str, row: usize) -> io::Result<Vec<f32>> {
        let table = self.tensor(name)?;
        let width = table.shape.last().copied().unwrap_or(1);
        self.values(table, row.saturating_mul(width)..row.saturating_add(1).saturating_mul(width))
    }

    pub(crate) fn values(&self, tensor: &Tensor, range: Range<usize>) -> io::Result<Vec<f32>> {
        let bytes = self.bytes(tensor, range)?;
        Ok(match tensor.dtype {
            Dtype::F32 => bytes.as_chunks().0.iter().map(|value| f32::from_le_bytes(*value)).collect(),
            Dtype::F16 => bytes.as_chunks().0.iter().map(|value| f16::from_le_bytes(*value).to_f32()).collect(),
            Dtype::Bf16 => bytes.as_chunks().0.iter().map(|value| bf16::from_le_bytes(*value).to_f32()).collect(),
            Dtype::I8 => bytes.iter().map(|value| f32::from(value.cast_signed())).collect(),
            Dtype::U8 => bytes.iter().map(|value| f32::from(*value)).collect(),
        })
    }

    /// `range` counts values.
    pub(crate) fn bytes(&self, tensor: &Tensor, range: Range<usize>) -> io::Result<Vec<u8>> {
        if range.end > tensor.count() {
            return Err(invalid("a table is too small for its configuration or tokenizer"));
        }
        let mut bytes = vec![0; range.len() * tensor.dtype.size()];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(tensor.data_offsets.0 + (range.start * tensor.dtype.size()) as u64))?;
        file.read_exact(&mut bytes).map(|()| bytes)
    }
}

impl Tensor {
    pub(crate) fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, length| length.saturating_mul(count))
    }

    fn lies_within(&self, bytes: Range<u64>) -> bool {
        let ((start, end), size) = (self.data_offsets, self.count().saturating_mul(self.dtype.size()) as u64);
        bytes.start <= start && end <= bytes.end && size > 0 && end.checked_sub(start) == Some(size)
    }
}

impl Dtype {
    pub(crate) fn size(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::F16 | Self::Bf16 => 2,
            Self::I8 | Self::U8 => 1,
        }
    }
}

pub(crate) fn invalid(why: impl Into<String>) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why.into())
}

fn read_header(mut file: &File) -> io::Result<BTreeMap<String, Tensor>> {
    let mut length = [0; 8];
    file.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length).min(LONGEST_HEADER);
    let header: BTreeMap<String, serde_json::Value> = serde_json::from_reader(io::BufReader::new(file.take(length)))?;
    let placed = |(name, entry)| {
        let tensor: Tensor = serde_json::from_value(entry).ok()?;
        let (start, end) = tensor.data_offsets;
        let data_offsets = (start.saturating_add(8 + length), end.saturating_add(8 + length));
        Some((name, Tensor { data_offsets, ..tensor }))
    };
    Ok(header.into_iter().filter_map(placed).collect())
}
