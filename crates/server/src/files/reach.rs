//! Which files a user may name.

use std::path::{Component, Path, PathBuf};

use clipwright_harness::{Error, Result};

use crate::Settings;

/// The folder being served, without hidden files and the service's home, and the user's own uploads and outputs.
#[derive(Debug, Clone)]
pub struct Reach {
    folder: PathBuf,
    service_home: PathBuf,
    own: PathBuf,
}

impl Reach {
    pub(crate) fn new(settings: &Settings, user_home: &Path) -> Self {
        Self { folder: settings.folder.clone(), service_home: settings.home.clone(), own: user_home.join("files") }
    }

    /// Where relative paths start.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Takes a path or a stored file's id, and resolves links. What is missing and what is out of reach read alike.
    pub fn resolve(&self, named: &Path) -> Result<PathBuf> {
        let is_id = named.components().next().is_some_and(|first| super::is_shelf(first.as_os_str()));
        let real = if is_id { &self.own } else { &self.folder }.join(named).canonicalize();
        real.ok().filter(|real| self.holds(real)).ok_or_else(|| {
            let named = named.display();
            Error::BadInput(format!("{named} is neither an upload of yours nor in the folder being served; upload it"))
        })
    }

    pub(crate) fn own(&self) -> &Path {
        &self.own
    }

    fn holds(&self, real: &Path) -> bool {
        let is_hidden = |part: Component<'_>| part.as_os_str().as_encoded_bytes().starts_with(b".");
        let is_beneath = |root: &Path| real.strip_prefix(root).is_ok_and(|rest| !rest.components().any(is_hidden));
        // A folder that is named gives access to all that lies in it.
        let touches_home = real.starts_with(&self.service_home) || self.service_home.starts_with(real);
        is_beneath(&self.own) || is_beneath(&self.folder) && !touches_home
    }
}
