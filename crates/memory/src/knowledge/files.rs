//! Finds and reads the files that a user named.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use walkdir::{DirEntry, WalkDir};

use super::{ReadTranscript, passages};
use crate::store::Content;
use crate::{Error, Result};

const MARKDOWN: [&str; 2] = ["md", "markdown"];
const PLAIN: [&str; 2] = ["txt", "text"];
const TRANSCRIPT: [&str; 4] = ["srt", "vtt", "ass", "ssa"];
const MOST_MEGABYTES: u64 = 10;
const MOST_FILES: usize = 10_000;
const MOST_ENTRIES: usize = 200_000;

/// The paths with links resolved, and the files to index. In a folder, links and what is hidden are left out.
pub(super) fn gather(paths: &[PathBuf], skipped: &mut Vec<String>) -> Result<(Vec<PathBuf>, BTreeSet<PathBuf>)> {
    let resolve = |path: &PathBuf| {
        path.canonicalize().map_err(|error| refusal(path, &format!("cannot be opened ({error}); check the name")))
    };
    let (named, mut files) = (paths.iter().map(resolve).collect::<Result<Vec<_>>>()?, BTreeSet::new());
    let is_shown = |entry: &DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    for root in &named {
        for (seen, entry) in WalkDir::new(root).into_iter().filter_entry(is_shown).enumerate() {
            if seen >= MOST_ENTRIES || files.len() > MOST_FILES {
                let limits = format!("{MOST_FILES} documents or {MOST_ENTRIES} entries");
                return Err(refusal(root, &format!("holds over {limits}; name a smaller folder")));
            }
            let is_document = |entry: &DirEntry| {
                entry.depth() == 0 || has_extension(entry.path(), &[&MARKDOWN[..], &PLAIN, &TRANSCRIPT].concat())
            };
            match entry {
                Ok(entry) if entry.file_type().is_file() && is_document(&entry) => _ = files.insert(entry.into_path()),
                Ok(_) => {}
                Err(error) => skipped.push(error.to_string()),
            }
        }
    }
    Ok((named, files))
}

/// Reads a text file in whatever encoding it was saved, with `\n` for each end of a line.
pub(super) fn read(path: &Path) -> Result<String> {
    let (most, mut bytes) = (MOST_MEGABYTES << 20, Vec::new());
    let read = File::open(path).and_then(|file| file.take(most + 1).read_to_end(&mut bytes));
    if read.map_err(|error| refusal(path, &format!("cannot be read ({error}); check its permissions")))? as u64 > most {
        return Err(refusal(path, &format!("is over the {MOST_MEGABYTES} MB limit for a document; split it")));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes, true);
    let text = detector.guess(None, Utf8Detection::Allow).decode(&bytes).0;
    if text.contains('\0') || text.starts_with("%PDF-") || text.starts_with("{\\rtf") {
        return Err(refusal(path, "is not plain text; save it as Markdown, text, SRT or VTT, in UTF-8"));
    }
    Ok(text.replace('\u{feff}', "").replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n"))
}

pub(super) fn passages(path: &Path, text: &str, read_transcript: ReadTranscript) -> Result<Vec<Content>> {
    // Subtitles are often saved as text.
    let cues = || read_transcript(text).map(|cues| passages::of_cues(&cues));
    let passages = match () {
        () if path.to_str().is_none() => return Err(refusal(path, "has a name that is not UTF-8; rename it")),
        () if has_extension(path, &TRANSCRIPT) => {
            cues().map_err(|why| refusal(path, &format!("cannot be read: {why}")))?
        }
        () if has_extension(path, &MARKDOWN) => passages::of_markdown(text),
        () if text.lines().take(5).any(|line| line.contains("-->")) => {
            cues().unwrap_or_else(|_| passages::of_text(text))
        }
        () => passages::of_text(text),
    };
    if passages.is_empty() { Err(refusal(path, "has no words to index")) } else { Ok(passages) }
}

/// The path with links resolved, as far as it exists.
pub(super) fn resolved(path: &Path) -> PathBuf {
    let through = |known: &Path| Some(known.canonicalize().ok()?.join(path.strip_prefix(known).ok()?));
    path.ancestors().find_map(through).unwrap_or_else(|| path.to_owned())
}

pub(super) fn nothing_to_index() -> String {
    format!("there is no document there; those are .{}", [&MARKDOWN[..], &PLAIN, &TRANSCRIPT].concat().join(", ."))
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|extension| known.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

fn refusal(path: &Path, why: &str) -> Error {
    Error::BadInput(format!("{} {why}", path.display()))
}
