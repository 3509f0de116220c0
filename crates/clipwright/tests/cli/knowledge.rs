//! Documents and `rag_query`, with the real embedding model.

use std::fs;

use serde_json::json;

use crate::tools::call;
use crate::workdir::Workdir;

#[test]
fn a_question_finds_its_passage_across_languages_and_cites_it() {
    let workdir = Workdir::new();
    let agent = "agent: {tools: [{provider: video}, {provider: knowledge, params: {handbook: false}}]}";
    fs::write(workdir.path("agent.yaml"), agent).unwrap();
    fs::create_dir(workdir.path("notes")).unwrap();
    let rules = "# Rules\r\n\r\n## Money\r\n\r\nInvoices are paid within 30 days.\r\n\r\n## Gear\r\n\r\nCharge the XJ-9000.\r\n";
    let utf16: Vec<_> = format!("\u{feff}{rules}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    fs::write(workdir.path("notes/rules.md"), utf16).unwrap();
    fs::write(workdir.path("notes/talk.srt"), "1\n00:03:20,000 --> 00:03:24,000\n这家店的饺子和面条特别好吃\n")
        .unwrap();
    fs::write(workdir.path("notes/photo.jpg"), [0xff, 0xd8, 0]).unwrap();
    assert_eq!(workdir.ok(&["knowledge", "add", "notes"]), "2 indexed, 0 unchanged, 0 dropped, 0 skipped\n");

    let found =
        workdir.ok(&["knowledge", "search", "where to eat dumplings", "--count", "1", "--config", "agent.yaml"]);
    assert!(found.ends_with("talk.srt, 03:20\n  这家店的饺子和面条特别好吃\n"), "{found}");
    workdir
        .run(&["tool", "rag_query", r#"{"query": "?"}"#, "--session", "s", "--config", "agent.yaml"])
        .refused(2, &["words"]);
    let best = &call(&workdir, "rag_query", json!({"query": "账单多久付款"}))["passages"][0];
    assert_eq!([&best["heading"], &best["place"]], ["Money", "line 5"]);

    workdir.ok(&["knowledge", "remove", "notes"]);
    let listed = workdir.run(&["knowledge", "list", "--json"]).json();
    assert_eq!(listed, json!([{"name": "Editing handbook", "passages": 48}, {"name": "剪辑手册", "passages": 48}]));
    assert!(workdir.ok(&["replay", "s"]).contains("identical"));
}

#[test]
fn what_cannot_be_indexed_is_refused_in_one_line() {
    let workdir = Workdir::new();
    fs::create_dir(workdir.path("empty")).unwrap();
    fs::write(workdir.path("a.pdf"), "%PDF-1.7").unwrap();
    fs::write(workdir.path("good.md"), "Fine.").unwrap();
    workdir.run(&["knowledge", "add", "absent.md"]).refused(2, &["absent.md cannot be opened"]);
    workdir.run(&["knowledge", "add", "empty"]).refused(2, &["no document", ".md"]);
    workdir.run(&["knowledge", "add", "good.md", "a.pdf"]).refused(2, &["a.pdf is not plain text"]);
    workdir.run(&["knowledge", "remove", "good.md"]).refused(2, &["was not added"]);
}

#[test]
fn a_topic_is_found_in_footage_in_another_language_or_said_to_be_absent() {
    let workdir = Workdir::with_card();
    let said = [
        "Good morning everyone, and welcome back.",
        "We took the early train to Lisbon.",
        "For lunch we had grilled sardines.",
        "The custard tarts were delicious.",
        "Later it started to rain heavily.",
        "Thanks for watching.",
    ];
    let cue = |(at, text)| format!("{at}\n00:00:{:02},000 --> 00:00:{:02},500\n{text}\n\n", 2 * at, 2 * at + 1);
    fs::write(workdir.path("card.srt"), (0..).zip(said).map(cue).collect::<String>()).unwrap();
    let reply = workdir.ok(&["run", "只保留她讲美食的那段", "card.mp4", "card.srt", "-o", "food.mp4"]);
    let ranges = workdir.ranges("food.otio");
    assert!(matches!(ranges[..], [(3.5..=4.1, 7.0..=8.0)]) && reply.contains("sardines"), "{ranges:?} {reply}");
    workdir
        .run(&["run", "cut the part where she talks about football", "card.mp4", "card.srt"])
        .refused(2, &["nobody talks about “football”"]);
}
