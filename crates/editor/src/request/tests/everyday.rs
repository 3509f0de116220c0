//! Everyday requests that were written without sight of the examples, in `everyday/`: `first` or `follow`, the request, and
//! its meanings, parted by tabs. `cannot` and `question` stand for any such clause. A language model wrote and labelled them.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::*;
use crate::classify_request::with_model;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Right,
    Asked,
    Wrong,
}

pub(super) fn read(request: &str, situation: Situation, file_names: &[&str]) -> Parsed {
    let by_rules = |text: &str| parse(text, file_names, situation);
    match by_rules(request) {
        parsed if parsed.may_be_misread() => {
            restate(&with_model(request, &()).unwrap(), file_names, situation, by_rules)
        }
        parsed => parsed,
    }
}

/// The shares of the verdicts, in their order.
fn measure(table: &str, read: impl Fn(&str, Situation) -> Parsed) -> [f64; 3] {
    let verdict = |line: &str| {
        let [turn, request, meanings] = line.split('\t').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let parsed = read(request, if turn == "first" { FIRST } else { FOLLOW_UP });
        let (impossible, unread): (Vec<_>, _) = parsed.errors.iter().cloned().partition(|it| it.impossible.is_some());
        let mut found = vec![describe(&Parsed { errors: unread, ..parsed.clone() })];
        found.extend((!impossible.is_empty()).then(|| "cannot".to_owned()));
        found.extend(parsed.notes.iter().any(|note| matches!(note, Note::Question(_))).then(|| "question".to_owned()));
        let found = found.join(", ");
        let verdict = match meanings.split(" | ").any(|meaning| is_same(&found, meaning)) {
            true => Verdict::Right,
            false if !parsed.errors.is_empty() || found == "nothing" => Verdict::Asked,
            false => Verdict::Wrong,
        };
        if verdict != Verdict::Right {
            println!("{verdict:?}: {request}\n  expected {meanings}\n     found {found}");
        }
        verdict
    };
    let verdicts: Vec<_> = table.lines().map(verdict).collect();
    [Verdict::Right, Verdict::Asked, Verdict::Wrong]
        .map(|own| verdicts.iter().filter(|verdict| **verdict == own).count() as f64 / verdicts.len() as f64)
}

fn is_same(found: &str, expected: &str) -> bool {
    let (found, expected) = (parts_of(found), parts_of(expected));
    // The user's words for what is seen or spoken of may be taken a little wider or narrower.
    let is_alike = |a: &str, b: &str| match (a.split_once('‹'), b.split_once('‹')) {
        (Some((kind, a)), Some((other, b)))
            if kind == other && !["title", "watermark", "subtitles"].iter().any(|it| kind.starts_with(it)) =>
        {
            let ((a, after_a), (b, after_b)) =
                (a.split_once('›').unwrap_or((a, "")), b.split_once('›').unwrap_or((b, "")));
            after_a == after_b && (a.contains(b) || b.contains(a))
        }
        _ => a == b,
    };
    // A theme only steers a choice, so one that was not looked for is no fault.
    let is_among = |parts: &BTreeSet<String>, part: &str| parts.iter().any(|other| is_alike(other, part));
    found.iter().all(|part| is_among(&expected, part) || part.starts_with("about ‹"))
        && expected.iter().all(|part| is_among(&found, part))
}

/// In no order, and in one spelling where two mean the same edit.
fn parts_of(meaning: &str) -> BTreeSet<String> {
    static SPELLINGS: LazyLock<[(Regex, &str); 7]> = LazyLock::new(|| {
        [
            (r"keep (-?[\d.]+?)\.\.(,|$)", "remove 0..$1$2"),
            (r"keep 0\.\.(-?[\d.]+)", "remove $1.."),
            (r"(title ‹[^›]*›) 0\.\.3\b", "$1"),
            (r"volume (footage )?up", "level"),
            (r"volume footage down", "volume down"),
            (r"highlight about", "highlight, about"),
            (r"(^|, )nothing", ""),
        ]
        .map(|(pattern, spelling)| (Regex::new(pattern).unwrap(), spelling))
    });
    let meaning = SPELLINGS.iter().fold(meaning.to_lowercase(), |it, (other, own)| other.replace_all(&it, *own).into());
    let parts = meaning.split(", ").filter(|part| !part.is_empty()).flat_map(|part| match part.split_once(" (") {
        Some((name, details)) => details.trim_end_matches(')').split(' ').map(|it| format!("{name} {it}")).collect(),
        None => vec![part.to_owned()],
    });
    parts.collect()
}

#[test]
fn most_everyday_requests_are_read_rightly_and_few_wrongly() {
    for (name, table) in
        [("Tuning", include_str!("everyday/tuning.tsv")), ("Held out", include_str!("everyday/held-out.tsv"))]
    {
        let by_rules = measure(table, |request, situation| parse(request, &[], situation));
        let [right, asked, wrong] = measure(table, |request, situation| read(request, situation, &[]));
        println!("{name}: right {right:.3}, asked {asked:.3}, wrong {wrong:.3}; by the rules alone {by_rules:.3?}");
        assert!(right >= 0.87 && wrong <= 0.06, "{name}: right {right}, wrong {wrong}");
    }
}

#[test]
fn a_negation_a_limit_or_a_bad_value_is_asked_about_and_never_passed_over() {
    for request in [
        "no sad music",
        "the music is too upbeat",
        "remove the yellow subtitles",
        "don't include 0:10 to 0:20",
        "remove the pauses except in the first 10 seconds",
        "remove the shots of anything but the dog",
        "除了有狗的镜头都删掉",
        "add music to the first 10 seconds",
        "speed up the part about food",
        "speed up the music",
        "前10秒加字幕",
        "第二段改成两倍速",
        "move 0:10-0:20 to the end",
        "a 0 second highlight",
        "make it 30",
        "add a voiceover saying \"welcome\"",
        "add a title",
        "add subtitles, and juggle the flamingos",
        "保留前4秒，把天空变成紫色",
        "add the title \"Hi\" and zorp it",
        "kill the sound at 0:01 and 0:05 where he swears",
    ] {
        assert!(!read(request, FOLLOW_UP, &[]).errors.is_empty(), "{request}");
    }
}

#[test]
fn every_place_that_is_named_counts() {
    for (request, places) in [
        ("删掉第一句和最后两句", &[1, -2, -1][..]),
        ("get rid of the 2nd to 4th sentences", &[2, 3, 4]),
        ("remove the first 12 sentences", &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]),
    ] {
        let commands = read(request, FOLLOW_UP, &[]).commands();
        assert_eq!(commands.get::<crate::commands::EditByWords>().unwrap().remove_sentences, places, "{request}");
    }
}

#[test]
fn a_title_is_no_request() {
    let commands = read("stick a title on there saying Mute the Music, Forever", FIRST, &[]).commands();
    assert!(commands.iter().all(|command| command.name() == "add_effects"), "{commands:?}");
}
