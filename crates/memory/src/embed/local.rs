//! A model on this machine: fetched once, and loaded once a process, when it is first needed.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use clipwright_inference::bert::{Bert, FILES, POOLING_FILE};
use clipwright_inference::hub::Repository;

use super::Embedder;
use crate::{Error, Result, Stored, Watch};

/// Cancellation is seen after so many texts.
const BATCH: usize = 32;

pub(super) struct LocalEmbedder {
    pub(super) name: String,
    /// Where the model is, if that is a folder.
    pub(super) folder: Option<PathBuf>,
}

impl Embedder for LocalEmbedder {
    fn name(&self) -> String {
        let stamp = |folder: &PathBuf| {
            let weights = folder.join(FILES[2]).metadata().ok()?;
            Some(format!("{} {} {:?}", folder.display(), weights.len(), weights.modified().ok()))
        };
        self.folder.as_ref().and_then(stamp).unwrap_or_else(|| self.name.clone())
    }

    fn embed(&self, texts: &[String], watch: &dyn Watch) -> Result<Vec<Vec<f32>>> {
        let model = self.loaded(watch)?;
        let failed = |error| Error::Unavailable(format!("the embedding model {} failed: {error}", self.name));
        let mut vectors = Vec::new();
        for batch in texts.chunks(BATCH) {
            if watch.is_cancelled() {
                return Err(Error::Cancelled);
            }
            vectors.extend(model.embed(batch).map_err(failed)?.into_iter().map(super::normalised));
        }
        Ok(vectors)
    }

    fn local_models(&self) -> Vec<(String, Stored)> {
        vec![(self.name.clone(), self.stored().unwrap_or_else(|error| Stored::Unusable(error.to_string())))]
    }
}

impl LocalEmbedder {
    fn loaded(&self, watch: &dyn Watch) -> Result<Arc<Bert>> {
        static LOADED: Mutex<BTreeMap<String, Arc<Bert>>> = Mutex::new(BTreeMap::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(model) = loaded.get(&self.name()) {
            return Ok(Arc::clone(model));
        }
        let model = match self.folder.as_ref().filter(|folder| folder.is_dir()) {
            Some(folder) => {
                Bert::load(&FILES.map(|file| folder.join(file)), &folder.join(POOLING_FILE)).map_err(|error| {
                    let files = FILES.join(", ");
                    Error::BadInput(format!("{} holds no BERT model ({error}); it needs {files}", folder.display()))
                })?
            }
            None => self.fetch(watch)?,
        };
        Ok(Arc::clone(loaded.entry(self.name()).or_insert(Arc::new(model))))
    }

    fn stored(&self) -> Result<Stored> {
        if let Some(folder) = self.folder.as_ref().filter(|folder| folder.is_dir()) {
            let spoiled = FILES.into_iter().map(|file| folder.join(file)).find(|file| !Bert::is_whole(file));
            let unusable = |file: PathBuf| format!("{} is missing or cut short; copy the model again", file.display());
            return Ok(spoiled.map(unusable).map_or_else(|| Stored::Whole(folder.clone()), Stored::Unusable));
        }
        let repository = Repository::new(&self.name, self.downloads()?);
        let files = FILES.map(|file| repository.local(file));
        let mut present = files.iter().flatten().cloned().chain(repository.local(POOLING_FILE));
        Ok(match (present.find(|file| !Bert::is_whole(file)), &files) {
            (Some(damaged), _) => Stored::Damaged(damaged),
            (None, [Some(_), Some(_), Some(weights)]) => Stored::Whole(weights.clone()),
            (None, _) => Stored::Absent,
        })
    }

    fn fetch(&self, watch: &dyn Watch) -> Result<Bert> {
        let downloads = self.downloads()?;
        downloads.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| self.unavailable(error))?;
        let failure = |error| match error {
            clipwright_inference::hub::Error::Cancelled => Error::Cancelled,
            other => self.unavailable(other),
        };
        let open = |repository: &Repository| {
            let lock = clipwright_inference::hub::lock(&downloads.with_added_extension("lock"), &self.name, watch);
            let lock = lock.map_err(failure)?;
            let fetch = |file| repository.fetch(file, watch).map_err(failure);
            let files = [fetch(FILES[0])?, fetch(FILES[1])?, fetch(FILES[2])?];
            let pooling_file = if Bert::needs_pooling_file(&files[0]) { fetch(POOLING_FILE)? } else { PathBuf::new() };
            drop(lock);
            Bert::load(&files, &pooling_file).map_err(|error| Error::BadInput(error.to_string()))
        };
        let repository = Repository::new(&self.name, downloads.clone());
        repository.open_or_replace(open, |error| matches!(error, Error::BadInput(_))).map_err(|error| match error {
            Error::BadInput(why) => self.unavailable(format_args!("what came is no BERT model: {why}")),
            other => other,
        })
    }

    /// The folder that a model on Hugging Face is downloaded to.
    fn downloads(&self) -> Result<PathBuf> {
        let is_part = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        };
        let name = &self.name;
        if !name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model)) {
            return Err(Error::BadInput(format!("{name} is neither a folder nor OWNER/MODEL on Hugging Face")));
        }
        let models =
            clipwright_inference::hub::models_folder().ok_or_else(|| self.unavailable("there is no cache folder"))?;
        Ok(models.join(name.replace('/', "--")))
    }

    fn unavailable(&self, why: impl Display) -> Error {
        Error::Unavailable(format!(
            "cannot download {} ({why}); check the connection, set HF_ENDPOINT to a mirror, \
             or name a folder under `embeddings`",
            self.name
        ))
    }
}
