//! Feeds a parser's tests spoiled copies of good input.
//!
//! A test tries the same few cases every time. With `CLIPWRIGHT_FUZZ_SECONDS` it tries new ones for that long.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use fastrand::Rng;

const ODD_NUMBERS: &str = "0 1 -1 2 0.5 1e-9 59 60 99 255 4294967295 4294967296 9223372036854775807 \
                           -9223372036854775808 18446744073709551615 1e15 1e308 -1e308 1e999 null";
const ODD_TEXTS: [&str; 18] =
    ["\n", "\r\n", "\r", " ", "\0", "\u{feff}", "\\", "\"", "{", "}", ":", "-", ".", "３", "一", "İ", "ﷺ", "e\u{301}"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Word,
    Other,
}

/// Panics if `check` does, with the shortest input for each kind of failure.
pub fn fuzz(seeds: &[impl AsRef<str>], cases: usize, check: impl Fn(&str)) {
    let seconds = std::env::var("CLIPWRIGHT_FUZZ_SECONDS").ok();
    let time = seconds.map(|seconds| Duration::from_secs(seconds.parse().expect("seconds are a whole number")));
    let (mut random, started) = (time.map_or(Rng::with_seed(1), |_| Rng::new()), Instant::now());
    let seeds: Vec<_> = seeds.iter().map(|seed| pieces(seed.as_ref())).collect();
    let (mut failures, mut tried) = (BTreeMap::<String, String>::new(), 0);
    while time.map_or(tried < cases, |time| started.elapsed() < time) {
        let mut input = seeds[random.usize(..seeds.len())].clone();
        for _ in 0..=random.usize(..3) {
            spoil(&mut input, &seeds[random.usize(..seeds.len())], &mut random);
        }
        let input = input.concat();
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check(&input))) {
            let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
            let kind = message.unwrap_or_default().chars().filter(|letter| !letter.is_numeric()).take(40).collect();
            let shortest = failures.entry(kind).or_insert(input.clone());
            if input.len() < shortest.len() {
                *shortest = input;
            }
        }
        tried += 1;
    }
    println!("{tried} inputs were tried");
    assert!(failures.is_empty(), "{failures:#?}");
}

/// Most changes keep the syntax, so that they reach what lies behind the first check.
fn spoil<'a>(input: &mut Vec<&'a str>, other: &[&'a str], random: &mut Rng) {
    let pick = |pieces: &[&str], wanted: Kind, random: &mut Rng| {
        random.choice((0..pieces.len()).filter(|at| kind(pieces[*at]) == wanted).collect::<Vec<_>>())
    };
    let stretch = |length: usize, random: &mut Rng| {
        let start = random.usize(..=length);
        start..length.min(start + random.usize(1..12))
    };
    let here = stretch(input.len(), random);
    match random.usize(..12) {
        0..4 => {
            let odd = random.choice(ODD_NUMBERS.split(' ').collect::<Vec<_>>());
            pick(input, Kind::Number, random).zip(odd).into_iter().for_each(|(at, odd)| input[at] = odd);
        }
        4..7 => {
            let places = pick(input, Kind::Word, random).zip(pick(other, Kind::Word, random));
            places.into_iter().for_each(|(at, from)| input[at] = other[from]);
        }
        7 => drop(input.drain(here)),
        8 => input.insert(here.start, ODD_TEXTS[random.usize(..ODD_TEXTS.len())]),
        9 => drop(input.splice(here.start..here.start, other[stretch(other.len(), random)].iter().copied())),
        10 => {
            let mut lines: Vec<_> = input.split_inclusive(|piece| *piece == "\n").collect();
            let [from, to] = [(); 2].map(|()| random.usize(..lines.len().max(1)));
            if let Some(line) = lines.get(from).copied() {
                lines[to] = line;
            }
            *input = lines.concat();
        }
        _ => input.truncate(here.start),
    }
}

/// Numbers, ASCII words, and each other character.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = match first {
            '0'..='9' => text.find(|next: char| !next.is_ascii_digit() && next != '.'),
            'a'..='z' | 'A'..='Z' => text.find(|next: char| !next.is_ascii_alphabetic() && next != '_'),
            _ => Some(first.len_utf8()),
        };
        let piece;
        (piece, text) = text.split_at(end.unwrap_or(text.len()));
        pieces.push(piece);
    }
    pieces
}

fn kind(piece: &str) -> Kind {
    match piece.chars().next() {
        Some(first) if first.is_ascii_digit() => Kind::Number,
        Some(first) if first.is_alphabetic() => Kind::Word,
        _ => Kind::Other,
    }
}

#[test]
#[should_panic(expected = "overflow")]
fn a_parser_that_trusts_its_numbers_is_found_out() {
    fuzz(&["3 frames"], 1000, |text| {
        let frames = text.split(' ').next().and_then(|number| number.parse::<u32>().ok());
        frames.unwrap_or(0).checked_add(1).expect("overflow");
    });
}
