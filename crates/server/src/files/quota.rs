//! Measures what a user stores, and holds it to their quota.

use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Instant;

use axum::http::StatusCode;
use bytesize::ByteSize;
use tokio::sync::Mutex;
use walkdir::{DirEntry, WalkDir};

use super::PARTIAL;
use crate::problem::{Problem, Result};
use crate::users::Account;

/// The folders of a home that count.
const COUNTED: [&str; 4] = ["analyses", "files", "logs", "sessions"];
/// A measurement is reused for this many times as long as it took, so that a large home costs little more than a small one.
const REUSE_FACTOR: u32 = 20;

#[derive(Default)]
pub(crate) struct DiskUsage {
    /// The bytes stored, as last measured.
    stored: AtomicU64,
    /// The bytes received so far of the uploads that are under way.
    arriving: AtomicU64,
    /// When the measurement expires. The lock is held while measuring.
    good_until: Mutex<Option<Instant>>,
}

/// The bytes of one upload, which count against the quota until this is dropped.
pub(super) struct UploadReservation<'a> {
    account: &'a Account,
    pub(super) bytes: u64,
}

impl Account {
    /// Refuses unless `more` bytes fit.
    pub(crate) async fn check_storage(&self, more: u64) -> Result<()> {
        let Some(quota) = self.meter().allowance.storage_bytes else { return Ok(()) };
        let is_recent = self.disk.good_until.lock().await.is_some_and(|until| Instant::now() < until);
        // Nothing is refused on an old measurement: the user may have just made room.
        if is_recent && self.disk.fits(more, quota) {
            return Ok(());
        }
        let stored = self.measure_storage().await?;
        self.disk.fits(more, quota).then_some(()).ok_or_else(|| over_quota(stored, quota))
    }

    /// Measures the bytes stored, without uploads that are under way.
    pub(crate) async fn measure_storage(&self) -> Result<u64> {
        let mut good_until = self.disk.good_until.lock().await;
        let (began, home, shared) = (Instant::now(), self.home.clone(), self.file_access.shared());
        let (in_bucket, holds_copies) = match shared {
            Some(shared) => (shared.total_size().await?, true),
            None => (0, false),
        };
        let stored = in_bucket + tokio::task::spawn_blocking(move || size_on_disk(&home, holds_copies)).await?;
        self.disk.stored.store(stored, SeqCst);
        *good_until = Some(Instant::now() + began.elapsed() * REUSE_FACTOR);
        Ok(stored)
    }

    /// Pauses the user's runs once they have written past the quota. A render is left, which frees what it had written.
    pub(crate) async fn pause_runs_if_full(&self) {
        if !self.runs.borrow().is_empty()
            && let Err(problem) = self.check_storage(0).await
            && problem.status == StatusCode::PAYLOAD_TOO_LARGE
        {
            // A pause that came before a denial is logged would lose it.
            self.runs.borrow().values().filter(|run| run.is_accepted()).for_each(|run| run.pause_because(&problem));
        }
    }
}

impl DiskUsage {
    fn fits(&self, more: u64, quota: u64) -> bool {
        self.fits_beside(self.arriving.load(SeqCst), more, quota)
    }

    /// Checks and reserves in one step, so that two uploads cannot both take the last of the room.
    fn reserve(&self, more: u64, quota: u64) -> bool {
        let add = |arriving| self.fits_beside(arriving, more, quota).then(|| arriving + more);
        self.arriving.fetch_update(SeqCst, SeqCst, add).is_ok()
    }

    fn fits_beside(&self, arriving: u64, more: u64, quota: u64) -> bool {
        (self.stored.load(SeqCst) + arriving).saturating_add(more) <= quota
    }
}

impl<'a> UploadReservation<'a> {
    pub(super) fn new(account: &'a Account) -> Self {
        Self { account, bytes: 0 }
    }

    pub(super) async fn add(&mut self, bytes: u64) -> Result<()> {
        let (quota, disk) = (self.account.meter().allowance.storage_bytes.unwrap_or(u64::MAX), &self.account.disk);
        while !disk.reserve(bytes, quota) {
            let stored = self.account.measure_storage().await?;
            if !disk.fits(bytes, quota) {
                return Err(over_quota(stored, quota));
            }
        }
        self.bytes += bytes;
        Ok(())
    }

    /// Checks the quota again once the upload is stored. Another server, or a render, may have taken the room
    /// meanwhile.
    pub(super) async fn confirm(self) -> Result<()> {
        let Some(quota) = self.account.meter().allowance.storage_bytes else { return Ok(()) };
        let stored = self.account.measure_storage().await?;
        (stored <= quota).then_some(()).ok_or_else(|| over_quota(stored.saturating_sub(self.bytes), quota))
    }
}

impl Drop for UploadReservation<'_> {
    fn drop(&mut self) {
        self.account.disk.arriving.fetch_sub(self.bytes, SeqCst);
    }
}

/// Where the home holds copies of a bucket's files, only what is still being written counts. That has a hidden name.
fn size_on_disk(home: &Path, holds_copies: bool) -> u64 {
    let is_upload = |entry: &DirEntry| entry.depth() == 1 && entry.file_name().to_string_lossy().starts_with(PARTIAL);
    let is_hidden = |entry: &DirEntry| {
        let mut names = entry.path().iter().rev().take(entry.depth());
        names.any(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let walk = |folder: &&str| WalkDir::new(home.join(folder)).into_iter().filter_entry(|entry| !is_upload(entry));
    let files = COUNTED.iter().flat_map(walk).flatten().filter(|entry| entry.file_type().is_file());
    let counted = files.filter(|file| !holds_copies || is_hidden(file));
    counted.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum()
}

fn over_quota(stored: u64, quota: u64) -> Problem {
    let [stored, quota] = [stored, quota].map(|bytes| ByteSize(bytes).display().si());
    let remedy =
        "remove sessions or files (`GET files?unused=true` lists those that no session uses), or ask an admin for more";
    let detail = format!("this does not fit in your storage quota of {quota}, of which {stored} is used; {remedy}");
    Problem::new(StatusCode::PAYLOAD_TOO_LARGE, detail)
}
