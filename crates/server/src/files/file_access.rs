//! Which files a user may name.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use clipwright_harness::{Error, Result};
use tokio::runtime::Handle;
use walkdir::WalkDir;

use crate::Settings;
use crate::cluster::Files;

/// The folders that Clipwright keeps in a home.
const OWN_DATA: [&str; 9] =
    ["analyses", "files", "knowledge", "logs", "memory", "responses", "service", "sessions", "users"];
/// How the hidden names begin that cameras and desktops leave in folders of footage.
const JUNK_FILES: [&str; 5] = [".DS_Store", "._", ".localized", ".nomedia", ".thumbnails"];
const MOST_ENTRIES: usize = 20_000;

/// The folder being served, without hidden files and the service's data, and the user's own uploads and outputs.
#[derive(Clone)]
pub struct FileAccess {
    folder: PathBuf,
    service_home: PathBuf,
    own: PathBuf,
    /// The cluster's storage for the user's own files.
    shared: Option<Arc<dyn Files>>,
}

impl FileAccess {
    pub(crate) fn new(settings: &Settings, user: &str, user_home: &Path, shared: Option<Arc<dyn Files>>) -> Self {
        let (own, is_served) = (user_home.join("files"), settings.shares_folder || user == crate::users::OWNER);
        Self {
            folder: if is_served { settings.folder.clone() } else { own.clone() },
            service_home: settings.home.clone(),
            own,
            shared,
        }
    }

    /// Where relative paths start.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Takes a path or a stored file's id, and resolves links. A missing file and a forbidden one give the same error.
    /// It blocks, and in a cluster brings the file here.
    pub fn resolve(&self, named: &Path) -> Result<PathBuf> {
        let (shown, first) = (named.display(), named.components().next());
        let start = first.map(|first| if super::is_file_folder(first.as_os_str()) { &self.own } else { &self.folder });
        let whole = start.map(|start| PathBuf::from_iter(start.join(named).components()));
        let is_kept = match (&self.shared, &whole) {
            (Some(shared), Some(path)) if path.starts_with(&self.own) => {
                Handle::current().block_on(shared.fetch(path))?
            }
            _ => true,
        };
        let real = whole.and_then(|path| path.canonicalize().ok()).filter(|real| is_kept && self.holds(real));
        let real = real.ok_or_else(|| {
            let remedy = "upload it, and give its `id` in `files` or its `path` in a call";
            Error::BadInput(format!("{shown} is neither an upload of yours nor in the folder being served; {remedy}"))
        })?;
        // Naming a folder gives tools all that lies in it.
        let is_withheld = |(count, entry): (usize, walkdir::DirEntry)| {
            let name = entry.file_name().to_string_lossy();
            count >= MOST_ENTRIES || name.starts_with('.') && !JUNK_FILES.iter().any(|litter| name.starts_with(litter))
        };
        if real.is_dir() && WalkDir::new(&real).min_depth(1).into_iter().flatten().enumerate().any(is_withheld) {
            return Err(Error::BadInput(format!(
                "{shown} holds hidden files, or over {MOST_ENTRIES}; name the files in it"
            )));
        }
        Ok(real)
    }

    pub(crate) fn own(&self) -> &Path {
        &self.own
    }

    pub(crate) fn shared(&self) -> Option<&dyn Files> {
        self.shared.as_deref()
    }

    /// The user's file folder that this absolute path is, or lies in.
    pub(crate) fn file_folder_of(&self, path: &Path) -> Option<PathBuf> {
        let name = path.strip_prefix(&self.own).ok()?.iter().next()?;
        super::is_file_folder(name).then(|| self.own.join(name))
    }

    fn holds(&self, real: &Path) -> bool {
        let is_hidden = |part: Component<'_>| part.as_os_str().as_encoded_bytes().starts_with(b".");
        let is_beneath = |root: &Path| real.strip_prefix(root).is_ok_and(|rest| !rest.components().any(is_hidden));
        is_beneath(&self.own)
            || is_beneath(&self.folder) && !self.is_service_data(real) && !self.service_home.starts_with(real)
    }

    /// Whether a path is the service's own data: all of the home, unless the served folder lies in it too.
    fn is_service_data(&self, real: &Path) -> bool {
        real.strip_prefix(&self.service_home).is_ok_and(|rest| {
            let first = rest.iter().next().unwrap_or_default().to_string_lossy().to_lowercase();
            !self.folder.starts_with(&self.service_home) || OWN_DATA.contains(&first.as_str())
        })
    }
}
