use std::fs;
use std::path::Path;
use std::sync::Arc;

use clipwright_memory::store::{Change, Content, Kind};
use clipwright_memory::{Embedder, Index, IndexingReport, Knowledge, Sqlite};

use crate::server::Server;

fn knowledge(home: &Path, embedder: Arc<dyn Embedder>) -> Knowledge {
    Knowledge {
        index: Index { store: Arc::new(Sqlite(home.join("knowledge.db"))), embedder },
        built_in: &[],
        agent: None,
    }
}

fn add(knowledge: &Knowledge, path: &Path) -> IndexingReport {
    knowledge.add(&[path.to_owned()], |_| Err("no cues".to_owned()), &()).unwrap()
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

#[test]
fn a_long_question_is_searched_by_its_rarest_words_wherever_they_stand() {
    let (home, server) = (tempfile::tempdir().unwrap(), Server::start());
    let (knowledge, file) = (knowledge(home.path(), server.model("down")), home.path().join("a.md"));
    fs::write(&file, "Zanzibar.").unwrap();
    add(&knowledge, &file);
    let question = (0..50).map(|number| format!("a{number} ")).collect::<String>() + "zanzibar";
    assert_eq!(knowledge.search(&question, 5, &()).unwrap().passages.len(), 1);
}

#[test]
fn a_document_is_kept_to_the_agents_that_it_was_added_for() {
    let (home, server) = (tempfile::tempdir().unwrap(), Server::start());
    let [default, orders, payroll] = [None, Some("orders"), Some("payroll")]
        .map(|agent| Knowledge { agent: agent.map(str::to_owned), ..knowledge(home.path(), server.model("down")) });
    let finders = || [&default, &orders, &payroll].map(|agent| agent.search("refunds", 5, &()).unwrap().passages.len());
    let file = home.path().canonicalize().unwrap().join("a.md");
    fs::write(&file, "Refunds take a week.").unwrap();

    // As version 1 of the store holds a document: for no agent in particular.
    let name = file.display().to_string();
    let passage = Content { source: name.clone(), ..Content::new(Kind::Passage, "Refunds take a week.") };
    let stored = Change { add: vec![passage], whole_source: Some((name, "stamp".to_owned())), ..Change::default() };
    default.index.store.apply("added", &stored).unwrap();
    assert_eq!((finders(), payroll.list().unwrap().len()), ([1, 1, 1], 1));

    add(&orders, &file);
    assert_eq!((finders(), payroll.list().unwrap().len()), ([0, 1, 0], 0));
    add(&payroll, &file);
    orders.remove(&file).unwrap();
    assert!(finders() == [0, 0, 1] && default.remove(&file).is_err());
}
