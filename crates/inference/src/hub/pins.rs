//! The revision and the checksums of each model that is used by default.

use std::collections::BTreeMap;
use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Model {
    revision: String,
    files: BTreeMap<String, Pin>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Pin {
    blake3: String,
    /// A file's name, the first byte of this part of it, and the first byte after it.
    part_of: Option<(String, u64, u64)>,
}

/// A model that the user named is taken as its publisher has it today.
pub(super) fn of(model: &str, file: &str) -> (&'static str, Option<&'static Pin>) {
    static MODELS: LazyLock<BTreeMap<String, Model>> = LazyLock::new(|| {
        serde_saphyr::from_str(include_str!("../../data/models.yaml")).expect("the table of models is valid")
    });
    MODELS.get(model).map_or(("main", None), |model| (&model.revision, model.files.get(file)))
}

impl Pin {
    pub(super) fn part(&self) -> Option<(&str, Range<u64>)> {
        self.part_of.as_ref().map(|(whole, start, end)| (whole.as_str(), *start..*end))
    }

    pub(super) fn matches(&self, path: &Path) -> bool {
        hash_of(path).is_ok_and(|hash| hash == self.blake3)
    }
}

pub(crate) fn hash_of(path: &Path) -> std::io::Result<String> {
    Ok(blake3::Hasher::new().update_reader(File::open(path)?)?.finalize().to_hex().to_string())
}

#[cfg(feature = "worker")]
pub(crate) fn revision_of(model: &str) -> &'static str {
    of(model, "").0
}

/// Where a part begins in its file.
#[cfg(feature = "worker")]
pub(crate) fn start_of(model: &str, part: &str) -> u64 {
    of(model, part).1.and_then(Pin::part).map_or(0, |(_, bytes)| bytes.start)
}
