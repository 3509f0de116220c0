use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex};

use clipwright_memory::{Added, BuiltIn, Embedder, EmbeddingParams, Index, Knowledge, Result, Sqlite, Watch};

use crate::server::Server;

const HANDBOOK: &[BuiltIn] = &[
    BuiltIn { name: "en", is_chinese: false, text: include_str!("../../../clipwright/data/handbook.en.md") },
    BuiltIn { name: "zh", is_chinese: true, text: include_str!("../../../clipwright/data/handbook.zh.md") },
];

/// Spares the model a question that it has had.
struct Once(Arc<dyn Embedder>, Mutex<HashMap<String, Vec<Vec<f32>>>>);

impl Embedder for Once {
    fn name(&self) -> String {
        self.0.name()
    }

    fn embed(&self, texts: &[String], watch: &dyn Watch) -> Result<Vec<Vec<f32>>> {
        Ok(self.1.lock().unwrap().entry(texts.concat()).or_insert_with(|| self.0.embed(texts, watch).unwrap()).clone())
    }
}

fn knowledge(home: &Path, embedder: Arc<dyn Embedder>) -> Knowledge {
    Knowledge { index: Index { store: Arc::new(Sqlite(home.join("knowledge.db"))), embedder }, built_in: &[] }
}

fn add(knowledge: &Knowledge, path: &Path) -> Added {
    knowledge.add(&[path.to_owned()], |_| Err("no cues".to_owned()), &()).unwrap()
}

#[test]
fn the_real_model_has_the_right_passage_in_its_top_five_for_nine_questions_in_ten() {
    let home = tempfile::tempdir().unwrap();
    let embedder = EmbeddingParams::default().build(home.path()).unwrap();
    let knowledge = knowledge(home.path(), Arc::new(Once(embedder, Mutex::default())));
    let headings = |book: usize| HANDBOOK[book].text.lines().filter_map(|line| line.strip_prefix("## "));
    let twins: Vec<_> = headings(0).zip(headings(1)).flat_map(|(en, zh)| [(en, zh), (zh, en)]).collect();
    let finds = |built_in, question: &str, heading: &str| {
        let cited = Knowledge { built_in, ..knowledge.clone() }.search(question, 5, &()).unwrap();
        assert_eq!(cited.keywords_only, None);
        usize::from(cited.passages.iter().any(|passage| passage.heading == heading))
    };
    let (mut asked, mut found, mut found_across) = (0, 0, 0);
    let questions = include_str!("questions.txt").lines().filter_map(|line| line.split_once(" | "));
    for (heading, question) in questions {
        let twin = twins.iter().find(|(own, _)| *own == heading).unwrap().1;
        let other_edition = if question.is_ascii() { &HANDBOOK[1..] } else { &HANDBOOK[..1] };
        asked += 1;
        found += finds(HANDBOOK, question, heading);
        found_across += finds(other_edition, question, twin);
    }
    println!("of {asked} questions: {found}, and {found_across} in the other language's edition");
    assert!(asked >= 40 && found * 10 >= asked * 9 && found_across * 10 >= asked * 8);
}

#[test]
fn only_what_changed_is_embedded_again_and_deleted_files_are_dropped() {
    let (home, server) = (tempfile::tempdir().unwrap(), Server::start());
    let (knowledge, notes) = (knowledge(home.path(), server.model("a")), home.path().join("notes"));
    fs::create_dir_all(notes.join(".git")).unwrap();
    for (name, text) in
        [("a.md", "# A\nKept.\n# B\nOld."), ("b.TXT", "Gone."), (".git/c.md", "Hidden."), ("d.srt", "?")]
    {
        fs::write(notes.join(name), text).unwrap();
    }
    let added = add(&knowledge, &notes);
    assert_eq!((added.indexed.len(), added.skipped.len(), server.passages().len()), (2, 1, 3));
    assert_eq!((add(&knowledge, &notes).unchanged, server.passages().len()), (2, 0));

    fs::write(notes.join("a.md"), "# B\nNew.\n# A\nKept.").unwrap();
    fs::remove_file(notes.join("b.TXT")).unwrap();
    assert_eq!((add(&knowledge, &notes).dropped.len(), server.passages()), (1, vec!["b\nnew.".to_owned()]));
    let found = knowledge.search("kept", 9, &()).unwrap().passages;
    let found: Vec<_> = found.iter().map(|passage| (&*passage.text, &*passage.place)).collect();
    assert_eq!(found, [("Kept.", "line 4"), ("New.", "line 2")]);
}

#[test]
fn another_model_embeds_all_again_and_with_none_keywords_are_still_found() {
    let (home, server) = (tempfile::tempdir().unwrap(), Server::start());
    let (with, file) = (|model| knowledge(home.path(), server.model(model)), home.path().join("a.md"));
    fs::write(&file, "# A\nZigzag.\n# B\n我们的片尾固定放二维码.").unwrap();
    assert!(add(&with("down"), &file).keywords_only.unwrap().contains("HTTP 404"));
    let cited = with("down").search("二维码放哪里", 5, &()).unwrap();
    assert!(cited.keywords_only.is_some() && matches!(&cited.passages[..], [only] if only.heading == "B"));
    server.passages();
    for (model, embedded) in [("a", 2), ("a", 0), ("b", 2)] {
        assert_eq!(with(model).search("zzg", 5, &()).unwrap().passages[0].text, "Zigzag.");
        assert_eq!(server.passages().len(), embedded);
    }
}
