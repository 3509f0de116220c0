//! The photo that shows in the gaps of an imported timeline.

use std::fs;
use std::path::Path;

use crate::{Error, Result};

/// It is a small BMP.
pub fn write_black_photo(path: &Path) -> Result<()> {
    const SIDE: u32 = 16;
    const HEADER_BYTES: u32 = 54;
    let pixels = SIDE * SIDE * 3;
    let header = [HEADER_BYTES + pixels, 0, HEADER_BYTES, 40, SIDE, SIDE, 1 | 24 << 16, 0, pixels, 0, 0, 0, 0];
    let bitmap = [b"BM".as_slice(), header.map(u32::to_le_bytes).as_flattened(), &vec![0; pixels as usize]].concat();
    fs::write(path, bitmap).map_err(Error::at(path))
}
