//! A team member's own copy of the workspace, in the session's folder.
//!
//! A copy is made under another name and renamed when whole, so one that a crash cut short is simply made again.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

use clipwright_harness::ToolError;
use clipwright_harness::store::unless_missing;

use super::Workspace;
use super::folder::Folder;
use super::state::{Origins, PathState};
use super::walk::{CONTINUE, Entry};
use crate::unavailable;

const FILES: &str = "files";
/// A link. A fork of the session copies no links, and this one's absence tells of that.
const LINKS_ARE_WHOLE: &str = "links-are-whole";
const MOST_FILES: usize = 20_000;

impl Workspace {
    /// A member's copy. It is made on first use, so a member that touches no file costs nothing.
    pub(super) fn copy_of<'a>(&self, branch: &str, original: &Folder<'a>) -> Result<Folder<'a>, ToolError> {
        let _alone = self.copying.lock().unwrap_or_else(PoisonError::into_inner);
        let place = place_of(branch, original);
        if !place.exists() {
            make(&place, original, None)?;
        }
        open(&place, original)
    }

    pub(super) fn start_branch(
        &self,
        branch: &str,
        from: Option<&str>,
        original: &Folder<'_>,
    ) -> Result<(), ToolError> {
        let _alone = self.copying.lock().unwrap_or_else(PoisonError::into_inner);
        let place = place_of(branch, original);
        if place.exists() {
            // Half removed, it would look like a copy whose files the member had deleted.
            let partial = cleared_partial(&place).map_err(unmade)?;
            fs::rename(&place, &partial).and_then(|()| fs::remove_dir_all(partial)).map_err(unmade)?;
        }
        match from.map(|from| place_of(from, original)).filter(|from| from.exists()) {
            Some(from) => make(&place, &open(&from, original)?, Some(Origins::load(&from).map_err(unmade)?)),
            None => Ok(()),
        }
    }
}

pub(super) fn place_of(branch: &str, original: &Folder<'_>) -> PathBuf {
    let workspace = blake3::hash(original.known_as.as_os_str().as_encoded_bytes()).to_hex();
    original.call.context.folder().join("workspaces").join(format!("{branch}-{workspace:.8}"))
}

pub(super) fn open<'a>(place: &Path, original: &Folder<'a>) -> Result<Folder<'a>, ToolError> {
    let copy = original.copy_at(&place.join(FILES)).map_err(unmade)?;
    if !place.join(LINKS_ARE_WHOLE).is_symlink() {
        // Else adopting would take the missing links for deleted ones.
        for (path, states) in Origins::load(place).map_err(unmade)?.0 {
            if let (Some(PathState::Link(target)), Ok(link)) = (states.last(), copy.place(&path)) {
                let _ = link.dir.symlink_contents(target, &link.name);
            }
        }
        symlink(FILES, place.join(LINKS_ARE_WHOLE)).map_err(unmade)?;
    }
    Ok(copy)
}

/// `inherited` are the origins of `source`, if that is a copy too.
fn make(place: &Path, source: &Folder<'_>, inherited: Option<Origins>) -> Result<(), ToolError> {
    let partial = cleared_partial(place).map_err(unmade)?;
    let made = fill(&partial, source, inherited).and_then(|()| fs::rename(&partial, place).map_err(unmade));
    made.inspect_err(|_| _ = fs::remove_dir_all(&partial))
}

fn fill(partial: &Path, source: &Folder<'_>, inherited: Option<Origins>) -> Result<(), ToolError> {
    let (root, mut files) = (partial.join(FILES), Vec::new());
    let (most_bytes, mut bytes) = (source.params.most_copied_bytes().map_err(unavailable)?, 0);
    fs::create_dir_all(&root).map_err(unmade)?;
    source.walk(Path::new(""), |entry| {
        let to = root.join(&entry.path);
        if let Some(length) = copy_entry(&entry, &to, most_bytes - bytes + 1).map_err(unmade)? {
            bytes += length;
            files.push(to);
        }
        if bytes > most_bytes || files.len() > MOST_FILES {
            let size = &source.params.max_copy_size;
            return Err(unavailable(format!(
                "a member's copy of the workspace holds at most {size} (`max_copy_size`) and {MOST_FILES} files; \
                 add its large folders to `skip`"
            )));
        }
        CONTINUE
    })?;
    // After a power cut, an empty file would pass for the member's change. Syncing afterwards lets the disk batch them.
    files.iter().try_for_each(|file| File::open(file)?.sync_all()).map_err(unmade)?;

    let (is_first, mut origins) = (inherited.is_none(), inherited.unwrap_or_default());
    for (path, now, mut earlier) in source.copy_at(&root).map_err(unmade)?.compared_with(&origins)? {
        earlier.retain(|state| !is_first && *state != now);
        earlier.push(now);
        origins.0.insert(path, earlier);
    }
    origins.store(partial).and_then(|()| symlink(FILES, partial.join(LINKS_ARE_WHOLE))).map_err(unmade)
}

/// The length, if it was a file.
fn copy_entry(entry: &Entry, to: &Path, most_bytes: u64) -> io::Result<Option<u64>> {
    let Entry { kind, place, .. } = entry;
    fs::create_dir_all(to.parent().filter(|_| !kind.is_dir()).unwrap_or(to))?;
    if !entry.is_copied() {
        return Ok(None);
    }
    if kind.is_symlink() {
        return symlink(place.dir.read_link_contents(&place.name)?, to).map(|()| None);
    }
    let file = place.open()?;
    let (mut copy, metadata) = (File::create_new(to)?, file.metadata()?);
    let length = io::copy(&mut file.take(most_bytes), &mut copy)?;
    copy.set_permissions(metadata.permissions())?;
    // Build tools go by it.
    copy.set_modified(metadata.modified()?)?;
    Ok(Some(length))
}

fn cleared_partial(place: &Path) -> io::Result<PathBuf> {
    let partial = place.with_added_extension("partial");
    unless_missing(fs::remove_dir_all(&partial))?;
    Ok(partial)
}

pub(super) fn unmade(error: io::Error) -> ToolError {
    ToolError::failed(format!("the member's copy of the workspace cannot be made or read: {error}"))
}
