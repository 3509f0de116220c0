//! The tables beside this file hold one case a line: `request => what it means`.
//!
//! `>>` precedes an answer to our question, and `\n` is a line break.

mod describe;
mod everyday;

use std::collections::BTreeMap;

use clipwright_fuzz::fuzz;
use clipwright_timeline::TimeRange;

use self::describe::describe;
use super::*;
use crate::commands::{MakeMontage, SelectSegments, SetLength, TrimVideo};

const ENGLISH: &str = concat!(include_str!("en.txt"), include_str!("en-jobs.txt"));
const CHINESE: &str = concat!(include_str!("zh.txt"), include_str!("zh-jobs.txt"));
const FIRST: Situation = Situation { framing: Framing::Chosen, has_cut: false, can_repeat: false, has_model: false };
const FOLLOW_UP: Situation = Situation { has_cut: true, ..FIRST };
const FOLLOW_UPS: &str = include_str!("follow-ups.txt");
const FILES: [&str; 11] = [
    "vlog.mp4",
    "clips/No Music 2.MOV",
    "旅行.mp4",
    "b.mp4",
    "Jo's \"cut\".mp4",
    "talk.srt",
    "talk.txt",
    "teal.cube",
    "mark.png",
    "edit.otio",
    "trips/Rome/",
];

#[test]
fn english_requests() {
    check(cases(ENGLISH), Some(Language::English), FIRST);
}

#[test]
fn chinese_requests() {
    check(cases(CHINESE), Some(Language::Chinese), FIRST);
}

#[test]
fn what_is_seen() {
    [FIRST, FOLLOW_UP].into_iter().for_each(|situation| check(cases(include_str!("seen.txt")), None, situation));
}

#[test]
fn answers() {
    check(cases(include_str!("turns.txt")), None, FIRST);
}

#[test]
fn follow_ups() {
    check(cases(FOLLOW_UPS), None, FOLLOW_UP);
}

#[test]
fn what_a_first_request_means_it_also_means_as_a_follow_up() {
    let is_settled = |(request, meaning): &(&str, &str)| !meaning.contains('«') && !topics::holds("original", request);
    check(cases(ENGLISH).chain(cases(CHINESE)).filter(is_settled), None, FOLLOW_UP);
}

#[test]
fn the_manual_is_right() {
    let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/requests.md")).unwrap();
    let (first_requests, follow_ups) = manual.split_once("\n## Changing a result").unwrap();
    for (text, situation) in [(first_requests, FIRST), (follow_ups, FOLLOW_UP)] {
        let rows = text.lines().filter_map(|line| line.strip_prefix("| `")?.strip_suffix(" |")?.split_once("` | "));
        assert!(rows.clone().count() > 10);
        check(rows, None, situation);
    }
}

#[test]
fn a_short_answer_keeps_the_language() {
    assert_eq!(converse("剪成30 >> 30s", FIRST).language, Language::Chinese);
}

#[test]
fn this_one_is_the_only_attached_file() {
    for request in [
        "replace clip 2 with this",
        "replace clip 2 with this one",
        "replace the second clip with this photo",
        "replace clip 2 with the attached clip",
        "把第2段换成这个",
        "把第2段换成这张照片",
        "用这个替换第2段",
    ] {
        assert_eq!(describe(&parse(request, &["sea.jpg"], FIRST)), "replace 2 sea.jpg", "{request}");
        for files in [&[][..], &["sea.jpg", "b.mp4"]] {
            assert!(!parse(request, files, FIRST).errors.is_empty(), "{request}");
        }
    }
}

#[test]
fn a_glossary_that_is_not_attached_is_asked_about() {
    assert!(!parse("add subtitles using this glossary", &["b.mp4"], FIRST).errors.is_empty());
}

#[test]
fn no_phrase_has_two_meanings_or_a_spelling_that_cannot_match() {
    let mut meanings = BTreeMap::new();
    let mut faults = Vec::new();
    for (phrase, word) in phrases::entries() {
        let is_plain = !phrase.is_empty() && text::Normalised::new(&phrase).chars.into_iter().eq(phrase.chars());
        if !is_plain || meanings.insert(phrase.clone(), word.clone()).is_some_and(|other| other != word) {
            faults.push(phrase);
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn an_unknown_word_outside_a_remark_is_quoted_in_an_error_or_kept_as_text() {
    let mut random = fastrand::Rng::with_seed(1);
    let has_remark = |request| {
        lexer::lex(request, &FILES).iter().any(|token| matches!(token.word, Word::Introduces | Word::Because))
    };
    for (request, _) in cases(ENGLISH).chain(cases(CHINESE)).filter(|(request, _)| !has_remark(request)) {
        for stranger in ["zorp", "鼹", "zorp.mp4"] {
            let places: Vec<usize> = request.char_indices().map(|(offset, _)| offset).chain([request.len()]).collect();
            let (head, tail) = request.split_at(places[random.usize(..places.len())]);
            let request = format!("{head} {stranger} {tail}");
            assert!(describe(&parse(&request, &FILES, FIRST)).contains(stranger), "{request}");
        }
    }
}

#[test]
fn shuffled_fragments_give_sound_commands_and_true_quotes() {
    let mut random = fastrand::Rng::with_seed(2);
    let fragments: Vec<&str> = cases(ENGLISH)
        .chain(cases(CHINESE))
        .chain(cases(FOLLOW_UPS))
        .flat_map(|(request, _)| lexer::lex(request, &FILES).into_iter().map(move |token| &request[token.typed]))
        .chain(["ﷺ", "İ", "½", "㎳", "\0", "e\u{301}", ":", "1e999", "99999999999999999999"])
        .collect();
    let mut shuffle = || {
        let count = random.usize(..9);
        (0..count)
            .flat_map(|_| [fragments[random.usize(..fragments.len())], [" ", ""][random.usize(..2)]])
            .collect::<String>()
    };
    for _ in 0..5000 {
        check_soundness(&shuffle(), &shuffle());
    }
}

#[test]
fn fuzzed_requests() {
    let seeds: Vec<_> = [ENGLISH, CHINESE, FOLLOW_UPS, include_str!("turns.txt")].into_iter().flat_map(cases).collect();
    fuzz(&seeds.into_iter().map(|(request, _)| request).collect::<Vec<_>>(), 3000, |text| {
        let (request, answer) = text.split_once(" >> ").unwrap_or((text, "keep"));
        check_soundness(request, answer);
        converse(text, FIRST);
    });
}

#[test]
fn fuzzed_times() {
    let times =
        "90s|1:30|1:02:03.5|1分30秒|一分半|half a minute|３０秒|2 min 5 sec|一百二十秒|1.5 hours|twenty-five seconds";
    let uses = [
        "keep 5s to T",
        "remove the last T",
        "a T highlight",
        "从T开始保留10秒",
        "fade in for T",
        "2x from T to the end",
    ];
    let seeds: Vec<_> =
        uses.iter().flat_map(|request| times.split('|').map(|time| request.replace('T', time))).collect();
    fuzz(&seeds, 3000, |request| check_soundness(request, "seconds"));
}

fn check_soundness(request: &str, answer: &str) {
    // Each situation gets half of the requests.
    let situation = [FIRST, FOLLOW_UP][request.len() % 2];
    let parsed = parse(request, &FILES, situation);
    assert!(
        parsed.errors.iter().all(|error| !error.clause.is_empty() && request.contains(&error.clause)),
        "an error quotes what was not typed: {request}"
    );
    let commands = parse_answer(&parsed, answer, &FILES, situation).commands();
    let lengths = [
        commands.get::<SetLength>().and_then(|it| it.seconds),
        commands.get::<SelectSegments>().and_then(|it| it.duration),
        commands.get::<MakeMontage>().and_then(|it| it.duration),
    ];
    assert!(
        lengths.into_iter().flatten().all(|length| length.is_finite() && length > 0.0),
        "a length that no video can have is read from: {request} >> {answer}"
    );
    let TrimVideo { keep, remove, .. } = commands.get().cloned().unwrap_or_default();
    let is_sound = |range: &TimeRange| {
        range.start.is_finite() && range.end.is_none_or(|end| end.is_finite() && (end < 0.0 || end > range.start))
    };
    assert!(
        keep.iter().chain(&remove).all(is_sound),
        "a range that no video can have is read from: {request} >> {answer}"
    );
}

#[test]
fn very_long_requests_are_read() {
    for piece in [
        "a",
        "1",
        "一",
        "keep 3-9s and ",
        "30s ",
        "no ",
        "music ",
        "字幕、",
        "水印加",
        "calm ",
        "“",
        "'a ",
        "clip 1 ",
        "1, ",
        "names: a ",
        "说",
        "title: ",
        "@a",
        "remove \"a\" ",
        "2x ",
        "only the dog ",
        "start with the ",
        "的镜头狗",
    ] {
        check_soundness(&piece.repeat(5_000), "");
    }
}

fn cases(table: &str) -> impl Iterator<Item = (&str, &str)> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| line.split_once(" => ").unwrap())
}

fn check<'a>(cases: impl Iterator<Item = (&'a str, &'a str)>, language: Option<Language>, situation: Situation) {
    let mut misses = String::new();
    for (request, expected) in cases {
        let parsed = converse(&request.replace("\\n", "\n"), situation);
        let found = describe(&parsed);
        if found != expected || language.is_some_and(|language| language != parsed.language) {
            misses += &format!("{request}\n  expected {expected}\n     found {found} ({:?})\n", parsed.language);
        }
    }
    assert!(misses.is_empty(), "\n{misses}");
}

fn converse(turns: &str, situation: Situation) -> Parsed {
    match turns.rsplit_once(" >> ") {
        Some((earlier, answer)) => parse_answer(&converse(earlier, situation), answer, &FILES, situation),
        None => parse(turns, &FILES, situation),
    }
}
