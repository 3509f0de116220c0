//! What an export notes in the session's folder for the next.

use std::path::Path;
use std::{fs, io};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result};

/// Empty if it is missing or torn: no file then counts as the session's own.
pub(super) fn read<T: DeserializeOwned + Default>(file: &Path) -> T {
    fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default()
}

pub(super) fn write(file: &Path, receipt: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(receipt).map_err(io::Error::from);
    bytes.and_then(|bytes| fs::write(file, bytes)).map_err(Error::at(file))
}
