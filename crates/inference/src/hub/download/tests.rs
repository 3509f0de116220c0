use std::cell::Cell;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};

use super::*;

const LENGTH: usize = 200_000;

/// What the server does with one request.
#[derive(Clone, Copy)]
enum Turn {
    Serves { version: u8 },
    HangsUpAfter(usize),
    StallsAfter(usize),
    IgnoresRange,
    Redirects,
    Answers(u16),
}

#[derive(Default)]
struct CancelsOnceStalled(Cell<bool>);

impl Watch for CancelsOnceStalled {
    fn is_cancelled(&self) -> bool {
        self.0.get()
    }

    fn report(&self, _: &str, done: f64, total: f64) {
        self.0.set(done == 50_000.0 && total == 200_000.0);
    }
}

fn content(version: u8) -> Vec<u8> {
    (0..LENGTH).map(|index| (index % 251) as u8 ^ version).collect()
}

/// Returns the URL, and the offsets that are asked for.
fn serve(turns: &[Turn]) -> (String, Receiver<usize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/model", listener.local_addr().unwrap());
    let ((asked, offsets), turns) = (mpsc::channel(), turns.to_vec());
    thread::spawn(move || {
        let mut stalled = Vec::new();
        for turn in turns {
            let (stream, _) = listener.accept().unwrap();
            let head: Vec<_> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|l| !l.is_empty()).collect();
            let range = head.iter().find_map(|line| line.strip_prefix("range: bytes=")?.split_once('-'));
            let from = range.and_then(|(from, _)| from.parse().ok());
            let end = range.and_then(|(_, last)| last.parse().ok()).map_or(LENGTH, |last: usize| last + 1);
            asked.send(from.unwrap_or(0)).unwrap();
            answer(&stream, turn, from, end);
            stalled.extend(matches!(turn, Turn::StallsAfter(_)).then_some(stream));
        }
    });
    (url, offsets)
}

fn answer(mut stream: &TcpStream, turn: Turn, from: Option<usize>, end: usize) {
    let (version, sent) = match turn {
        Turn::Serves { version } => (version, LENGTH),
        Turn::HangsUpAfter(count) | Turn::StallsAfter(count) => (1, count),
        _ => (1, LENGTH),
    };
    let (status, from) = match (turn, from) {
        (Turn::Redirects, _) => ("302 Found\r\nlocation: /elsewhere".to_owned(), end),
        (Turn::Answers(status), _) => (format!("{status} No"), end),
        (Turn::IgnoresRange, _) | (_, None) => ("200 OK".to_owned(), 0),
        (_, Some(from)) => (format!("206 Part\r\ncontent-range: bytes {from}-{}/{LENGTH}", end - 1), from),
    };
    let length = end - from;
    let head =
        format!("HTTP/1.1 {status}\r\netag: \"{version}\"\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n");
    // The client hangs up on a part of the wrong version.
    let _ = stream.write_all(&[head.as_bytes(), &content(version)[from..][..sent.min(length)]].concat());
}

fn check(turns: &[Turn], offsets: &[usize], version: u8) {
    let (folder, (url, asked)) = (tempfile::tempdir().unwrap(), serve(turns));
    let path = folder.path().join("model");
    resume(&url, None, &path, "model", &()).unwrap();
    assert!(fs::read(path).unwrap() == content(version));
    assert_eq!(asked.try_iter().collect::<Vec<_>>(), offsets);
}

#[test]
fn a_dropped_connection_goes_on_where_it_stopped() {
    let drop = Turn::HangsUpAfter(30_000);
    let turns = [drop, drop, Turn::Answers(503), drop, drop, Turn::Redirects, Turn::Serves { version: 1 }];
    check(&turns, &[0, 30_000, 60_000, 60_000, 90_000, 120_000, 120_000], 1);
}

#[test]
fn a_server_without_ranges_starts_again() {
    check(&[Turn::HangsUpAfter(30_000), Turn::IgnoresRange], &[0, 30_000], 1);
}

#[test]
fn a_part_is_fetched_alone_and_resumed_or_else_taken_from_the_whole_file() {
    let turns = [Turn::HangsUpAfter(30_000), Turn::Serves { version: 1 }, Turn::IgnoresRange];
    let (folder, (url, asked)) = (tempfile::tempdir().unwrap(), serve(&turns));
    let fetch = |name| resume(&url, Some(50_000..120_000), &folder.path().join(name), "model", &());
    for name in ["part", "again"] {
        fetch(name).unwrap();
        assert!(fs::read(folder.path().join(name)).unwrap() == content(1)[50_000..120_000]);
    }
    assert_eq!(asked.try_iter().collect::<Vec<_>>(), [50_000, 80_000, 50_000]);
}

#[test]
fn parts_of_two_versions_are_not_joined() {
    let newer = Turn::Serves { version: 2 };
    check(&[Turn::HangsUpAfter(30_000), newer, newer], &[0, 30_000, 0], 2);
}

#[test]
fn a_cancelled_download_stops_while_stalled_and_the_next_resumes() {
    let (url, asked) = serve(&[Turn::StallsAfter(50_000), Turn::Serves { version: 1 }]);
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("model");
    assert!(matches!(resume(&url, None, &path, "model", &CancelsOnceStalled::default()), Err(Error::Cancelled)));
    assert!(!path.exists());
    resume(&url, None, &path, "model", &()).unwrap();
    assert!(fs::read(path).unwrap() == content(1));
    assert_eq!(asked.try_iter().collect::<Vec<_>>(), [0, 50_000]);
}

#[test]
fn a_server_that_gives_nothing_is_given_up_on() {
    for turns in [&[Turn::Answers(404)][..], &[Turn::HangsUpAfter(0); 3]] {
        let (folder, (url, asked)) = (tempfile::tempdir().unwrap(), serve(turns));
        assert!(resume(&url, None, &folder.path().join("model"), "model", &()).is_err());
        assert_eq!(asked.try_iter().count(), turns.len());
        assert!(!folder.path().join("model").exists());
    }
}
