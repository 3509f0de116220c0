//! One name in an open folder of the workspace.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt};

use cap_std::fs::{Dir, Metadata, OpenOptions, OpenOptionsExt};

use super::folder::identity;
use crate::text::Text;

pub(super) const LARGEST_FILE_BYTES: u64 = 16 << 20;
/// Set-user-id and the like are not handed on to new content.
const PERMISSION_BITS: u32 = 0o777;

pub(super) struct EntryHandle {
    pub(super) dir: Dir,
    pub(super) name: OsString,
    pub(super) is_hidden: bool,
    pub(super) allows_hard_links: bool,
    /// A hash that distinguishes this session's temporary files from another's.
    pub(super) writer: blake3::Hash,
}

/// A text file as it was read.
pub(super) struct LoadedFile {
    pub(super) bytes: Vec<u8>,
    pub(super) text: Text,
    pub(super) metadata: std::fs::Metadata,
}

impl EntryHandle {
    /// Opens the entry, only if it is a regular file and never through a link.
    pub(super) fn open(&self) -> io::Result<File> {
        let listed = self.dir.symlink_metadata(&self.name)?;
        if listed.is_dir() {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        if !listed.is_file() {
            return Err(io::Error::other("it is no regular file, and only those are opened"));
        }
        if self.is_hidden {
            let why = "it may hold secrets, and the workspace's `hide` keeps it from tools";
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
        }
        // A pipe that took its place meanwhile would otherwise block for ever.
        let file = self.dir.open_with(&self.name, OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK))?;
        let file = file.into_std();
        let opened = Metadata::from_file(&file)?;
        if !opened.is_file() || identity(&opened) != identity(&listed) {
            return Err(io::Error::other("it was replaced as it was opened; try again"));
        }
        if file.metadata()?.nlink() > 1 && !self.allows_hard_links {
            let why = "it is a hard link, which may lead out of the workspace; `hard_links: true` allows those";
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
        }
        Ok(file)
    }

    /// Reads the file as text. The error's kind is `InvalidData` if the file is binary.
    pub(super) fn load(&self) -> io::Result<LoadedFile> {
        let file = self.open()?;
        let (metadata, mut bytes) = (file.metadata()?, Vec::new());
        let is_too_large = metadata.len() > LARGEST_FILE_BYTES;
        // The start is enough to tell that a large file is no text.
        file.take(if is_too_large { 4096 } else { LARGEST_FILE_BYTES + 1 }).read_to_end(&mut bytes)?;
        let binary = || io::Error::new(io::ErrorKind::InvalidData, "it is a binary file, and only text is handled");
        let text = Text::decode(&bytes, None).ok_or_else(binary)?;
        if is_too_large || bytes.len() as u64 > LARGEST_FILE_BYTES {
            return Err(io::Error::other(format!("it is over {} MiB; use the shell", LARGEST_FILE_BYTES >> 20)));
        }
        Ok(LoadedFile { bytes, text, metadata })
    }

    /// The file is the old one or the new one, whenever we stop. It takes its permissions and owner from `like`.
    pub(super) fn replace(&self, mut content: impl Read, like: Option<&std::fs::Metadata>) -> io::Result<()> {
        let mode = like.map_or(0o666, |like| like.mode() & PERMISSION_BITS);
        let mut fill = |mut file: &File| {
            io::copy(&mut content, &mut file)?;
            if let Some(like) = like {
                // Only root can give a file away, and some file systems have no permissions.
                let _ = std::os::unix::fs::fchown(file, Some(like.uid()), Some(like.gid()));
                let _ = file.set_permissions(std::fs::Permissions::from_mode(mode));
            }
            file.sync_all()
        };
        self.publish(|temporary| {
            #[cfg(target_os = "linux")]
            if let Some(written) = self.write_nameless(temporary, mode, &mut fill) {
                return written;
            }
            let file = self.dir.open_with(temporary, OpenOptions::new().write(true).create_new(true).mode(mode))?;
            fill(&file.into_std())
        })
    }

    /// `make` creates something under a temporary name, which then becomes this one.
    pub(super) fn publish(&self, make: impl FnOnce(&str) -> io::Result<()>) -> io::Result<()> {
        self.clear_leftover();
        let temporary = self.temporary();
        let published = make(&temporary).and_then(|()| self.dir.rename(&temporary, &self.dir, &self.name));
        published.inspect_err(|_| self.clear_leftover())
    }

    /// Removes what an attempt at [`Self::publish`] has left, even one of an earlier process.
    pub(super) fn clear_leftover(&self) {
        let _ = self.dir.remove_file(self.temporary());
    }

    fn temporary(&self) -> String {
        let unique = blake3::keyed_hash(self.writer.as_bytes(), self.name.as_encoded_bytes());
        format!(".clipwright-{:.16}", unique.to_hex())
    }

    /// The file gets its name only once it is whole, so a crash before that leaves nothing. `None` if the system cannot.
    #[cfg(target_os = "linux")]
    fn write_nameless(
        &self,
        name: &str,
        mode: u32,
        fill: impl FnOnce(&File) -> io::Result<()>,
    ) -> Option<io::Result<()>> {
        use std::os::fd::AsRawFd;

        use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, openat};

        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = File::from(openat(&self.dir, ".", flags, Mode::from_raw_mode(mode)).ok()?);
        let handle = format!("/proc/self/fd/{}", file.as_raw_fd());
        std::fs::symlink_metadata(&handle).ok()?;
        Some(fill(&file).and_then(|()| Ok(linkat(CWD, &handle, &self.dir, name, AtFlags::SYMLINK_FOLLOW)?)))
    }
}
