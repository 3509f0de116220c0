//! Downloads one file or a part of it, going on from wherever an earlier try stopped.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::thread;
use std::time::Duration;

use ureq::http::StatusCode;
use ureq::tls::{RootCerts, TlsConfig};

use super::{Error, Watch};

const TICK: Duration = Duration::from_millis(100);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const LONGEST_STALL: Duration = Duration::from_secs(60);
/// Tries in a row that may get no further than the best before them.
const MOST_TRIES_WITHOUT_PROGRESS: u32 = 3;
const CHUNK_BYTES: u64 = 64 << 10;

enum Event {
    /// The bytes that follow belong at `offset`. `version` is the server's entity tag.
    Head {
        offset: u64,
        total: Option<u64>,
        version: String,
    },
    Bytes(Vec<u8>),
    End,
}

/// `path` exists only once it is whole. The caller keeps other processes away from it.
pub(super) fn resume(
    url: &str,
    part: Option<Range<u64>>,
    path: &Path,
    name: &str,
    watch: &dyn Watch,
) -> Result<(), Error> {
    let partial = path.with_added_extension("part");
    let (mut furthest, mut fruitless) = (length(&partial), 0);
    while !path.exists() {
        let outcome = extend(url, part.clone(), &partial, name, watch);
        fruitless = if length(&partial) > furthest { 0 } else { fruitless + 1 };
        furthest = furthest.max(length(&partial));
        match outcome {
            Ok(()) => fs::rename(&partial, path).map_err(Error::at(path))?,
            Err(Error::Interrupted(_)) if fruitless < MOST_TRIES_WITHOUT_PROGRESS => {
                thread::sleep(2 * TICK * fruitless)
            }
            Err(failure) => return Err(failure),
        }
    }
    Ok(())
}

fn extend(url: &str, part: Option<Range<u64>>, partial: &Path, name: &str, watch: &dyn Watch) -> Result<(), Error> {
    let version_file = partial.with_extension("version");
    let events = start(url.to_owned(), part, length(partial), fs::read_to_string(&version_file).unwrap_or_default());
    let mut file = File::options().create(true).append(true).open(partial).map_err(Error::at(partial))?;
    let (mut done, mut expected) = (0, None::<u64>);
    loop {
        match next(&events, watch)? {
            Event::Head { offset, total, version } => {
                // Not through `file`: Windows cannot shorten a file that is open for appending.
                let cut = File::options().write(true).open(partial).and_then(|file| file.set_len(offset));
                cut.and_then(|()| fs::write(&version_file, version)).map_err(Error::at(partial))?;
                (done, expected) = (offset, total);
            }
            Event::Bytes(bytes) => {
                file.write_all(&bytes).map_err(Error::at(partial))?;
                done += bytes.len() as u64;
            }
            Event::End if expected.is_some_and(|total| done != total) => {
                return Err(Error::Interrupted("the connection was lost".to_owned()));
            }
            Event::End => return file.sync_all().map_err(Error::at(partial)),
        }
        let size = expected.map(|total| format!(" ({:.0} MB)", total as f64 / 1e6)).unwrap_or_default();
        watch.report(&format!("Downloading {name}{size}"), done as f64, expected.unwrap_or(done + 1) as f64);
    }
}

fn next(events: &Receiver<Result<Event, Error>>, watch: &dyn Watch) -> Result<Event, Error> {
    for _ in 0..LONGEST_STALL.as_millis() / TICK.as_millis() {
        if watch.is_cancelled() {
            return Err(Error::Cancelled);
        }
        match events.recv_timeout(TICK) {
            Ok(event) => return event,
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Err(Error::Interrupted("the server stopped sending".to_owned()))
}

/// A read from the network cannot be interrupted, so it has a thread that touches no file and can be abandoned.
fn start(url: String, part: Option<Range<u64>>, from: u64, version: String) -> Receiver<Result<Event, Error>> {
    let (sender, events) = mpsc::sync_channel(16);
    thread::spawn(move || sender.send(transfer(&url, part, from, &version, &sender).map(|()| Event::End)).is_ok());
    events
}

fn transfer(
    url: &str,
    part: Option<Range<u64>>,
    from: u64,
    version: &str,
    events: &SyncSender<Result<Event, Error>>,
) -> Result<(), Error> {
    let mut request = ureq::Agent::from(client().build()).get(url);
    let first = from + part.as_ref().map_or(0, |part| part.start);
    match &part {
        Some(part) if first >= part.end => return Ok(()),
        Some(part) => request = request.header("range", format!("bytes={first}-{}", part.end - 1)),
        None if from > 0 => request = request.header("range", format!("bytes={from}-")),
        None => {}
    }
    let response = request.call().map_err(|error| Error::Refused(error.to_string()))?;
    let header = |name| response.headers().get(name).and_then(|value| value.to_str().ok());
    let served = header("etag").unwrap_or_default().to_owned();
    let total_after = |start: &str| header("content-range")?.strip_prefix(start)?.rsplit('/').next()?.parse().ok();
    // A mirror that knows no ranges sends the whole file.
    let (skipped, wanted) = match &part {
        Some(part) if response.status() == StatusCode::OK => (first, part.end - first),
        _ => (0, u64::MAX),
    };
    let (offset, total) = match (response.status(), total_after(&format!("bytes {first}-"))) {
        // A part has a checksum, so its version needs no check.
        (StatusCode::PARTIAL_CONTENT, Some(_)) | (StatusCode::OK, _) if part.is_some() => {
            (from, part.map(|part| part.end - part.start))
        }
        (status, _) if part.is_some() && !status.is_server_error() => {
            return Err(Error::Refused(format!("HTTP {status} for a part of a file")));
        }
        (StatusCode::OK, _) => (0, response.body().content_length()),
        (StatusCode::PARTIAL_CONTENT, Some(total)) if served == version => (from, Some(total)),
        (StatusCode::RANGE_NOT_SATISFIABLE, _) if total_after("bytes *") == Some(from) => return Ok(()),
        // What we have is part of another file.
        (StatusCode::PARTIAL_CONTENT | StatusCode::RANGE_NOT_SATISFIABLE, _) if from > 0 => {
            return transfer(url, None, 0, "", events);
        }
        (status, _) if status.is_server_error() => return Err(Error::Interrupted(format!("HTTP {status}"))),
        (status, _) => return Err(Error::Refused(format!("HTTP {status}"))),
    };
    let mut body = response.into_body().into_reader();
    io::copy(&mut body.by_ref().take(skipped), &mut io::sink())
        .map_err(|error| Error::Interrupted(error.to_string()))?;
    let mut body = body.take(wanted);
    let mut event = Event::Head { offset, total, version: served };
    while events.send(Ok(event)).is_ok() {
        let mut bytes = vec![0; CHUNK_BYTES as usize];
        match body.read(&mut bytes) {
            Ok(0) => break,
            Ok(count) => bytes.truncate(count),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => bytes.clear(),
            Err(error) => return Err(Error::Interrupted(error.to_string())),
        }
        event = Event::Bytes(bytes);
    }
    Ok(())
}

/// The config of a blocking HTTP client. It trusts the platform's certificates and takes its proxy from the
/// environment.
pub fn client() -> ureq::config::ConfigBuilder<ureq::typestate::AgentScope> {
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but needs no CMake")]
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("clipwright/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .timeout_resolve(Some(CONNECT_TIMEOUT))
        .timeout_connect(Some(CONNECT_TIMEOUT))
}

fn length(path: &Path) -> u64 {
    path.metadata().map_or(0, |file| file.len())
}

#[cfg(test)]
mod tests;
