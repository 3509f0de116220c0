//! Removes this machine's copies of what has gone from the cluster, and the least used of the rest past a size.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clipwright_harness::store::{create_private_folder, unless_missing};
use clipwright_harness::{Error, Result};
use clipwright_server::OWNER;
use clipwright_server::ledger::Ledger;
use walkdir::WalkDir;

use super::file_row::within;
use super::{ANALYSES, run_blocking};
use crate::Stores;

const MARKER: &str = "holds-only-copies";
const EVICTABLE: [&str; 4] = [ANALYSES, "files", "sessions", "users"];
/// Folders that only a single-machine home has.
const OWN_DATA: [&str; 2] = ["logs", "service"];
const EVICTION_INTERVAL: Duration = Duration::from_secs(60);
/// Whatever is in use is touched more often than this.
const UNUSED_AFTER: Duration = Duration::from_secs(300);

/// A cached file folder, session folder or analysis.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct LocalCopy {
    used: SystemTime,
    bytes: u64,
    path: PathBuf,
    files: Vec<PathBuf>,
}

/// Says, in a folder that has nothing of a home's yet, that whatever it gets is a copy.
pub(crate) fn claim_for_copies(home: &Path) -> Result<()> {
    if !EVICTABLE.iter().chain(&OWN_DATA).any(|own| home.join(own).exists()) {
        create_private_folder(home)?;
        fs::write(home.join(MARKER), "").map_err(Error::at(home))?;
    }
    check_holds_only_copies(home)
}

/// Eviction would remove what only this folder has.
fn check_holds_only_copies(home: &Path) -> Result<()> {
    if !home.join(MARKER).exists() || OWN_DATA.iter().any(|own| home.join(own).exists()) {
        return Err(Error::BadInput(format!(
            "{} has data of its own, and a cluster's machines hold only copies; name an empty folder with --home, or \
             after `clipwright move-in` put this one aside",
            home.display()
        )));
    }
    Ok(())
}

pub(crate) async fn keep_tidy(stores: Stores, limit_bytes: u64) {
    loop {
        if let Err(error) = stores.evict(limit_bytes, SystemTime::now() - UNUSED_AFTER).await {
            tracing::warn!("copies were not removed: {error}");
        }
        tokio::time::sleep(EVICTION_INTERVAL).await;
    }
}

impl Stores {
    /// Evicts local copies, but none that has been used `since` then.
    pub async fn evict(&self, limit_bytes: u64, since: SystemTime) -> Result<()> {
        check_holds_only_copies(&self.home)?;
        // Read before the users are, so that one who is added meanwhile is not taken for gone.
        let homes = Vec::from_iter(entries(&self.home.join("users")));
        let users = BTreeSet::from_iter(self.database.users().await?.into_iter().map(|(name, _)| name));
        let (mut gone, mut kept, mut names) = (Vec::new(), Vec::new(), vec![OWNER.to_owned()]);
        for home in homes {
            match users.get(&*home.file_name().unwrap_or_default().to_string_lossy()) {
                Some(name) => names.push(name.clone()),
                None => gone.push(home),
            }
        }
        for user in names {
            let home = self.files_of(&user).home;
            let folders = ["files", "sessions", ANALYSES].map(|folder| home.join(folder));
            let copies = run_blocking(&home, move || {
                Ok(Vec::from_iter(folders.iter().flat_map(|at| entries(at)).map(LocalCopy::at)))
            });
            let (unused, used): (Vec<_>, Vec<_>) = copies.await?.into_iter().partition(|copy| copy.used < since);
            let paths =
                Vec::from_iter(unused.iter().flat_map(|copy| &copy.files).filter_map(|file| within(&home, file)));
            let sql = "SELECT path FROM files WHERE account = $1 AND path = ANY($2)";
            let listed = self.database.query(sql, &[&user, &paths]).await?;
            let listed = BTreeSet::from_iter(listed.iter().map(|row| home.join(row.get::<_, &str>(0))));
            for copy in unused {
                if copy.files.iter().any(|file| listed.contains(file)) {
                    gone.extend(copy.files.iter().filter(|file| !listed.contains(*file)).cloned());
                    kept.push(copy);
                } else {
                    gone.push(copy.path);
                }
            }
            kept.extend(used);
        }
        kept.sort();
        let mut bytes = 0;
        for copy in kept.into_iter().rev() {
            bytes += copy.bytes;
            // It may have been used while the others were looked at.
            let is_spare = bytes > limit_bytes && copy.used < since && LocalCopy::at(copy.path.clone()).used < since;
            gone.extend(is_spare.then_some(copy.path));
        }
        let remove = |path: &PathBuf| if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
        run_blocking(&self.home, move || gone.iter().try_for_each(|path| unless_missing(remove(path)))).await
    }
}

impl LocalCopy {
    fn at(path: PathBuf) -> Self {
        let (mut used, mut bytes, mut files) = (SystemTime::UNIX_EPOCH, 0, Vec::new());
        for entry in WalkDir::new(&path).into_iter().flatten() {
            let Ok(part) = entry.metadata() else { continue };
            used = used.max(part.modified().unwrap_or(used));
            if part.is_file() {
                bytes += part.len();
                files.push(entry.into_path());
            }
        }
        Self { used, bytes, path, files }
    }
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path())
}
