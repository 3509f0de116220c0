//! A model on this machine: fetched once, and loaded once a process, when it is first needed.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use clipwright_hub::Repository;

use super::Embedder;
use super::bert::{Bert, FILES, POOLING_FILE};
use crate::{Error, Result, Watch};

/// Texts of like length are run together, so that little is padding.
const BATCH: usize = 8;

pub(super) struct Local {
    pub(super) name: String,
    /// Where the model is, if that is a folder.
    pub(super) folder: Option<PathBuf>,
}

impl Embedder for Local {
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
        let tokens = texts.iter().map(|text| model.tokens(text)).collect::<Result<Vec<_>, _>>().map_err(failed)?;
        let (mut order, mut vectors) = (Vec::from_iter(0..texts.len()), vec![Vec::new(); texts.len()]);
        order.sort_by_key(|index| tokens[*index].len());
        for batch in order.chunks(BATCH) {
            if watch.is_cancelled() {
                return Err(Error::Cancelled);
            }
            let rows: Vec<_> = batch.iter().map(|index| tokens[*index].as_slice()).collect();
            for (index, vector) in batch.iter().zip(model.embed(&rows).map_err(failed)?) {
                vectors[*index] = super::normalised(vector);
            }
        }
        Ok(vectors)
    }
}

impl Local {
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

    fn fetch(&self, watch: &dyn Watch) -> Result<Bert> {
        let is_part = |part: &str| {
            part.starts_with(char::is_alphanumeric)
                && part.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_.".contains(letter))
        };
        let name = &self.name;
        if !name.split_once('/').is_some_and(|(owner, model)| is_part(owner) && is_part(model)) {
            return Err(Error::BadInput(format!("{name} is neither a folder nor OWNER/MODEL on Hugging Face")));
        }
        let models = clipwright_hub::models_folder().ok_or_else(|| self.unavailable("there is no cache folder"))?;
        fs::create_dir_all(&models).map_err(|error| self.unavailable(error))?;
        let (downloads, repository) = (models.join(name.replace('/', "--")), Repository::named(name));
        let failure = |error| match error {
            clipwright_hub::Error::Cancelled => Error::Cancelled,
            other => self.unavailable(other),
        };
        let lock = clipwright_hub::lock(&downloads.with_added_extension("lock"), name, watch).map_err(failure)?;
        let fetch = |file| repository.fetch(file, &downloads, watch).map_err(failure);
        let files = [fetch(FILES[0])?, fetch(FILES[1])?, fetch(FILES[2])?];
        let mut pooling_file = downloads.join(POOLING_FILE);
        if Bert::needs_pooling_file(&files[0]) {
            pooling_file.parent().map_or(Ok(()), fs::create_dir_all).map_err(|error| self.unavailable(error))?;
            pooling_file = fetch(POOLING_FILE)?;
        }
        drop(lock);
        Bert::load(&files, &pooling_file).map_err(|error| {
            // It may be a proxy's login page, which would otherwise stay for good.
            let _ = fs::remove_dir_all(&downloads);
            self.unavailable(format_args!("what came is no BERT model: {error}"))
        })
    }

    fn unavailable(&self, why: impl Display) -> Error {
        Error::Unavailable(format!(
            "cannot download {} ({why}); check the connection, set HF_ENDPOINT to a mirror, \
             or name a folder under `embeddings`",
            self.name
        ))
    }
}
