//! Whether a file in whisper.cpp's format is whole.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::path::Path;

use whisper_rs_sys as ggml;

use super::convert::{MAGIC, tensor_count};

/// Follows the file's own lengths from one tensor to the next, which takes milliseconds. The weights are not read.
pub(super) fn is_whole(path: &Path) -> bool {
    File::open(path).and_then(ends_with_its_last_tensor).unwrap_or(false)
}

fn ends_with_its_last_tensor(file: File) -> io::Result<bool> {
    let length = file.metadata()?.len();
    let mut file = BufReader::new(file);
    let [magic, _, _, _, _, encoder_layers, _, _, _, decoder_layers, _, _, mels, bins] = integers(&mut file)?;
    if magic != MAGIC {
        return Ok(false);
    }
    skip(&mut file, size_of::<f32>() as u64 * count(mels)? * count(bins)?)?;
    let [tokens] = integers(&mut file)?;
    for _ in 0..tokens {
        let [bytes] = integers(&mut file)?;
        skip(&mut file, count(bytes)?)?;
    }
    for _ in 0..tensor_count(encoder_layers, decoder_layers) {
        let [dimensions, name_bytes, kind] = integers(&mut file)?;
        let mut values = 1_u64;
        for _ in 0..dimensions {
            let [side] = integers(&mut file)?;
            values = values.saturating_mul(count(side)?);
        }
        skip(&mut file, count(name_bytes)?)?;
        skip(&mut file, bytes_of(values, kind)?)?;
    }
    Ok(file.stream_position()? == length)
}

/// ggml's own function aborts on a type that it does not know.
fn bytes_of(values: u64, kind: i32) -> io::Result<u64> {
    let (block_values, block_bytes) = match kind as ggml::ggml_type {
        ggml::ggml_type_GGML_TYPE_F32 => (1, 4),
        ggml::ggml_type_GGML_TYPE_F16 => (1, 2),
        ggml::ggml_type_GGML_TYPE_Q8_0 => (32, 34),
        ggml::ggml_type_GGML_TYPE_Q4_K => (256, 144),
        _ => return Err(io::ErrorKind::InvalidData.into()),
    };
    Ok((values / block_values).saturating_mul(block_bytes))
}

fn integers<const COUNT: usize>(file: &mut impl Read) -> io::Result<[i32; COUNT]> {
    let mut values = [[0; 4]; COUNT];
    file.read_exact(values.as_flattened_mut())?;
    Ok(values.map(i32::from_le_bytes))
}

fn count(value: i32) -> io::Result<u64> {
    value.try_into().map_err(io::Error::other)
}

fn skip(file: &mut BufReader<File>, bytes: u64) -> io::Result<()> {
    file.seek_relative(bytes.try_into().map_err(io::Error::other)?)
}
