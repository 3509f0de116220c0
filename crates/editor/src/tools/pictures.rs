//! The pictures that a session has rendered, so that a change of sound alone encodes none again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use clipwright_harness::digest_of;
use clipwright_media::{Error, Result};

/// It keeps no copies: each picture stands in a published video, which the user may since have changed or removed.
pub(super) struct Pictures {
    file: PathBuf,
    /// By its key, a picture's video and that video's digest.
    known: BTreeMap<String, (PathBuf, String)>,
}

impl Pictures {
    pub(super) fn of(session: &Path) -> Self {
        let file = session.join("pictures.json");
        let known = fs::read(&file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Self { file, known }
    }

    pub(super) fn video_with(&self, key: &str) -> Option<&Path> {
        let (video, digest) = self.known.get(key)?;
        digest_of(video).is_ok_and(|now| now == *digest).then_some(video)
    }

    /// `rendered` is about to be published as `video`.
    pub(super) fn note(&mut self, key: String, rendered: &Path, video: &Path) -> Result<()> {
        self.known.insert(key, (video.to_owned(), digest_of(rendered).map_err(Error::at(rendered))?));
        let bytes = serde_json::to_vec(&self.known).map_err(io::Error::from);
        bytes.and_then(|bytes| fs::write(&self.file, bytes)).map_err(Error::at(&self.file))
    }
}
