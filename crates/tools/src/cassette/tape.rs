//! A cassette's file: one recording a line, in the order in which the answers came.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use clipwright_harness::{ToolError, digest_of};
use http::Response;

use super::recording::{RecordedRequest, Recording};
use crate::unavailable;

const MOST_DIFFERENCES: usize = 5;

/// The recordings by their [`RecordedRequest::key`], each with its line.
type RecordingIndex = BTreeMap<String, Vec<(usize, Recording)>>;

pub(super) fn open_to_record(path: &Path) -> Result<File, ToolError> {
    let mut options = File::options();
    // Masking cannot know what else in a reply is private.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let opened = fs::create_dir_all(path.parent().unwrap_or(path));
    let file = opened.and_then(|()| options.append(true).create(true).open(path));
    let file = file.map_err(|error| unavailable(format!("cannot write the cassette {}: {error}", path.display())))?;
    // A mistyped name must not spoil some other file.
    let first_line = File::open(path).ok().and_then(|file| io::BufRead::lines(io::BufReader::new(file)).next());
    match first_line.map(|line| line.is_ok_and(|line| serde_json::from_str::<Recording>(&line).is_ok())) {
        Some(false) => Err(unavailable(format!("{} is not a cassette; name another file", path.display()))),
        _ => Ok(file),
    }
}

pub(super) fn append(mut file: File, recording: &Recording) -> io::Result<()> {
    file.write_all(format!("{}\n", serde_json::to_string(recording)?).as_bytes())
}

pub(super) fn play(
    path: &Path,
    asked: &RecordedRequest,
    listed: &[String],
    session_folder: &Path,
) -> Result<Response<Vec<u8>>, ToolError> {
    let (tape, key, headers) = (read(path)?, asked.key(), asked.listed_headers(listed));
    let alike = tape.get(&key).into_iter().flatten().map(|(_, recording)| recording);
    let mut matching = alike.filter(|recording| recording.request.listed_headers(listed) == headers);
    let miss = |why: String| ToolError::failed(format!("{} has no answer to {}: {why}", path.display(), asked.title()));
    if matching.clone().next().is_none() {
        return Err(miss(nearest(&tape, asked, listed)));
    }
    // A fork has copies of its parent's tallies, which also count calls that it left behind.
    let name = blake3::hash(format!("{session_folder:?} {path:?} {key} {headers:?}").as_bytes());
    let played = count_play(&session_folder.join(format!(".played-{name:.32}", name = name.to_hex().as_str())));
    let played = played.map_err(|error| unavailable(format!("cannot write in the session's folder: {error}")))?;
    let count = matching.clone();
    let used_up = || miss(format!("it was recorded {} time(s), and this is request {}", count.count(), played + 1));
    matching.nth(played).ok_or_else(used_up)?.response()
}

/// How often the request was made before. The file grows by a byte each time, so the count outlives the process.
fn count_play(tally: &Path) -> io::Result<usize> {
    let mut file = File::options().append(true).create(true).open(tally)?;
    file.write_all(b".")?;
    Ok(file.stream_position()? as usize - 1)
}

fn nearest(tape: &RecordingIndex, asked: &RecordedRequest, listed: &[String]) -> String {
    let compared = tape.values().flatten().map(|(line, Recording { request, .. })| {
        let differences = asked.differences(request, listed);
        (request.title() != asked.title(), differences.len(), line, request.title(), differences)
    });
    let Some((_, count, line, title, mut differences)) = compared.min() else { return "it is empty".to_owned() };
    differences.truncate(MOST_DIFFERENCES);
    differences.extend((count > MOST_DIFFERENCES).then(|| format!("and {} more", count - MOST_DIFFERENCES)));
    format!("the nearest is {title} on line {line}, but {}", differences.join("; "))
}

/// Parses a file again only when it has changed.
fn read(path: &Path) -> Result<Arc<RecordingIndex>, ToolError> {
    const REMEMBERED_FILES: usize = 16;
    static READ: Mutex<BTreeMap<(PathBuf, String), Arc<RecordingIndex>>> = Mutex::new(BTreeMap::new());
    let unreadable =
        |error| unavailable(format!("cannot read the cassette {} ({error}); record it first", path.display()));
    let version = (path.to_owned(), digest_of(path).map_err(unreadable)?);
    let mut known = READ.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(tape) = known.get(&version) {
        return Ok(Arc::clone(tape));
    }
    let (text, mut tape) = (fs::read_to_string(path).map_err(unreadable)?, RecordingIndex::new());
    for (line, text) in
        (1..).zip(text.trim_start_matches('\u{feff}').lines()).filter(|(_, text)| !text.trim().is_empty())
    {
        let damaged = |error| unavailable(format!("line {line} of {} is no recording: {error}", path.display()));
        let recording: Recording = serde_json::from_str(text).map_err(damaged)?;
        tape.entry(recording.request.key()).or_default().push((line, recording));
    }
    if known.len() >= REMEMBERED_FILES {
        known.clear();
    }
    Ok(Arc::clone(known.entry(version).or_insert(Arc::new(tape))))
}
