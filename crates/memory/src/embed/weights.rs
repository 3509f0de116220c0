//! Reads parts of a safetensors file. Mapping it would count every page that is touched against the process.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use candle_core::{DType, Device, Tensor};
use serde::Deserialize;
use tokenizers::Result;

const LARGEST_HEADER_BYTES: u64 = 16 << 20;

pub(super) struct Weights {
    file: Mutex<File>,
    /// Where the data begins.
    start: u64,
    tensors: BTreeMap<String, Layout>,
}

#[derive(Deserialize)]
struct Layout {
    dtype: Float,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

#[derive(Clone, Copy, Deserialize)]
enum Float {
    F32,
    F16,
    #[serde(rename = "BF16")]
    Bf16,
}

impl Weights {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let (mut file, mut length) = (File::open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length).min(LARGEST_HEADER_BYTES);
        let mut header = Vec::new();
        (&file).take(length).read_to_end(&mut header)?;
        let header: BTreeMap<String, serde_json::Value> = serde_json::from_slice(&header)?;
        // The rest are metadata and tables of positions.
        let float = |(name, layout): (String, _)| {
            Some((name.trim_start_matches("bert.").to_owned(), serde_json::from_value::<Layout>(layout).ok()?))
        };
        let (start, tensors) = (8 + length, BTreeMap::from_iter(header.into_iter().filter_map(float)));
        let room = file.metadata()?.len().saturating_sub(start);
        let fits = |Layout { dtype, shape, data_offsets: (from, to) }: &Layout| {
            let bytes = shape.iter().try_fold(dtype.candle().size_in_bytes(), |bytes, size| bytes.checked_mul(*size));
            *to <= room && bytes.is_some_and(|bytes| to.checked_sub(*from) == Some(bytes as u64))
        };
        if !tensors.values().all(fits) {
            return Err("the weights are cut short".into());
        }
        Ok(Self { file: Mutex::new(file), start, tensors })
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.tensors.keys().map(String::as_str)
    }

    pub(super) fn tensor(&self, name: &str) -> Result<Tensor> {
        let layout = self.layout(name)?;
        let (from, to) = layout.data_offsets;
        self.read(layout, &[from], (to - from) as usize, &layout.shape)
    }

    pub(super) fn rows(&self, name: &str, rows: &[u32]) -> Result<Tensor> {
        let layout = self.layout(name)?;
        let (&[height, width], from) = (&layout.shape[..], layout.data_offsets.0) else {
            return Err(format!("{name} is no table").into());
        };
        if width == 0 || rows.iter().any(|row| *row as usize >= height) {
            return Err("the tokenizer belongs to another model".into());
        }
        let row_bytes = width * layout.dtype.candle().size_in_bytes();
        let offsets: Vec<_> = rows.iter().map(|row| from + u64::from(*row) * row_bytes as u64).collect();
        self.read(layout, &offsets, row_bytes, &[rows.len(), width])
    }

    fn layout(&self, name: &str) -> Result<&Layout> {
        self.tensors.get(name).ok_or_else(|| format!("the weights lack {name}").into())
    }

    fn read(&self, layout: &Layout, offsets: &[u64], each: usize, shape: &[usize]) -> Result<Tensor> {
        let mut bytes = vec![0; offsets.len() * each];
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        for (offset, part) in offsets.iter().zip(bytes.chunks_mut(each.max(1))) {
            file.seek(SeekFrom::Start(self.start + offset))?;
            file.read_exact(part)?;
        }
        Ok(Tensor::from_raw_buffer(&bytes, layout.dtype.candle(), shape, &Device::Cpu)?.to_dtype(DType::F32)?)
    }
}

impl Float {
    fn candle(self) -> DType {
        match self {
            Self::F32 => DType::F32,
            Self::F16 => DType::F16,
            Self::Bf16 => DType::BF16,
        }
    }
}
