//! The pictures that a session has rendered, so that a change of sound alone encodes none again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::receipt;
use crate::footage::Digest;
use crate::{Error, Result};

/// It keeps no copies: each picture stands in a published video, which the user may since have changed or removed.
pub(super) struct PictureCache {
    file: PathBuf,
    /// By its key, a picture's video and that video's digest.
    known: BTreeMap<String, (PathBuf, String)>,
    digest: Digest,
}

impl PictureCache {
    pub(super) fn of(session: &Path, digest: Digest) -> Self {
        let file = session.join("pictures.json");
        Self { known: receipt::read(&file), file, digest }
    }

    pub(super) fn video_with(&self, key: &str) -> Option<&Path> {
        let (video, digest) = self.known.get(key)?;
        (self.digest)(video).is_ok_and(|now| now == *digest).then_some(video)
    }

    /// `rendered` is about to be published as `video`.
    pub(super) fn note(&mut self, key: String, rendered: &Path, video: &Path) -> Result<()> {
        self.known.insert(key, (video.to_owned(), (self.digest)(rendered).map_err(Error::at(rendered))?));
        receipt::write(&self.file, &self.known)
    }
}
