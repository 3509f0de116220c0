use std::fs;

use clipwright_memory::store::{Change, Content, Kind, contract};
use clipwright_memory::{Sqlite, Store};

fn episode(text: &str) -> Change {
    let episode = Content { source: "session".to_owned(), ..Content::new(Kind::Episode, text) };
    Change { add: vec![episode], ..Change::default() }
}

#[test]
fn sqlite_keeps_the_contract() {
    let home = tempfile::tempdir().unwrap();
    contract::check(&Sqlite(home.path().join("new/memory.db"))).unwrap();
}

#[test]
fn the_file_is_private_and_keeps_no_trace_of_what_was_removed() {
    let home = tempfile::tempdir().unwrap();
    let store = Sqlite(home.path().join("memory.db"));
    assert!(store.list("ann", &Kind::PERSONAL, 9).unwrap().is_empty() && !store.0.exists());
    store.apply("ann", &episode("Zanzibar 婚礼")).unwrap();
    let holds = |word: &str| String::from_utf8_lossy(&fs::read(&store.0).unwrap()).to_lowercase().contains(word);
    assert!(holds("zanzibar") && holds("婚礼"));
    store.remove_source("session").unwrap();
    assert!(!holds("zanzibar") && !holds("婚礼"));
    assert_eq!(home.path().read_dir().unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&store.0.metadata().unwrap()) & 0o077, 0);
}

#[test]
fn a_newer_or_damaged_file_is_refused_and_left_as_it_is() {
    let home = tempfile::tempdir().unwrap();
    let (newer, damaged) = (Sqlite(home.path().join("newer.db")), Sqlite(home.path().join("damaged.db")));
    rusqlite::Connection::open(&newer.0).unwrap().pragma_update(None, "user_version", 99).unwrap();
    fs::write(&damaged.0, "not a database").unwrap();
    for (store, why) in [(newer, "newer Clipwright"), (damaged, "damaged")] {
        let before = fs::read(&store.0).unwrap();
        assert!(store.apply("ann", &episode("x")).unwrap_err().to_string().contains(why));
        assert_eq!(fs::read(&store.0).unwrap(), before);
    }
}

#[test]
fn writers_that_start_together_lose_nothing() {
    let home = tempfile::tempdir().unwrap();
    let store = Sqlite(home.path().join("memory.db"));
    std::thread::scope(|scope| {
        for number in 0..8 {
            let (store, add) = (&store, vec![Content::new(Kind::Fact, number.to_string())]);
            scope.spawn(move || store.apply("ann", &Change { add, ..Change::default() }).unwrap());
        }
    });
    assert_eq!(store.list("ann", &Kind::PERSONAL, 99).unwrap().len(), 8);
}
