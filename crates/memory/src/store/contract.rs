//! What every [`Store`] must do, for its tests to call.

use super::{Change, Content, Kind, Query, Store};
use crate::Result;

/// Panics where the store, which must be empty, breaks the contract.
pub fn check(store: &dyn Store) -> Result<()> {
    owners_are_apart(store)?;
    adding_again_adds_nothing(store)?;
    a_source_is_replaced_whole(store)?;
    keywords_are_found_and_stay_text(store)?;
    vectors_belong_to_one_space(store)
}

fn owners_are_apart(store: &dyn Store) -> Result<()> {
    let ids = add(store, "ann", &[fact("first"), fact("second"), Content::new(Kind::Preference, "third")])?;
    store.apply("bob", &Change { remove: ids.clone(), add: vec![fact("first")], ..Change::default() })?;
    assert_eq!(texts(store, "ann")?, ["third", "second", "first"]);
    assert_eq!(store.list("ann", &[Kind::Fact], 1)?[0].id, ids[1]);
    assert_eq!(found(store, "bob", &["first", "second"], None)?, ["first"]);
    store.apply("ann", &Change { remove: ids[1..].to_vec(), ..Change::default() })?;
    assert!(found(store, "ann", &["second"], None)?.is_empty());
    assert!(!ids.contains(&add(store, "ann", &[fact("fourth")])?[0]));
    Ok(())
}

fn adding_again_adds_nothing(store: &dyn Store) -> Result<()> {
    let episode =
        |turn: &str, text| Content { source: "s1".into(), place: turn.into(), ..Content::new(Kind::Episode, text) };
    add(store, "cy", &[fact("tea"), episode("1", "tried"), episode("2", "other")])?;
    add(store, "cy", &[fact("tea"), episode("1", "done")])?;
    add(store, "di", &[episode("3", "joined")])?;
    assert_eq!(texts(store, "cy")?, ["done", "other", "tea"]);
    store.remove_source("s1")?;
    assert_eq!((texts(store, "cy")?, texts(store, "di")?), (vec!["tea".to_owned()], vec![]));
    Ok(())
}

fn a_source_is_replaced_whole(store: &dyn Store) -> Result<()> {
    let save = |stamp: &str, lines: [&str; 2]| {
        let passage =
            |(line, text): (u8, &str)| Content { source: "a.md".into(), place: line.to_string(), ..fact(text) };
        let (add, whole_source) = ((1..).zip(lines).map(passage).collect(), Some(("a.md".into(), stamp.into())));
        store.apply("ed", &Change { add, whole_source, ..Change::default() })
    };
    let ids = save("old", ["kept", "dropped"])?;
    store.set_vectors("m", &[(ids[0], vec![1.0, 0.0]), (ids[1], vec![0.0, 1.0])])?;
    assert_eq!(save("new", ["added", "kept"])?[1], ids[0]);
    assert_eq!(texts(store, "ed")?, ["added", "kept"]);
    assert_eq!(store.list("ed", &[Kind::Fact], 9)?[1].content.place, "2");
    assert!(matches!(&store.unembedded("ed", "m", 9)?[..], [only] if only.content.text == "added"));
    assert!(matches!(&store.sources("ed")?[..], [only] if only.stamp == "new" && only.passages == 2));
    Ok(())
}

fn keywords_are_found_and_stay_text(store: &dyn Store) -> Result<()> {
    add(store, "flo", &[fact("我们的频道专门介绍四川美食"), fact("Two CAFÉS by the harbour"), fact("a harbour")])?;
    assert_eq!(found(store, "flo", &["美食"], None)?, ["我们的频道专门介绍四川美食"]);
    assert_eq!(found(store, "flo", &["harbour", "cafe"], None)?, ["Two CAFÉS by the harbour", "a harbour"]);
    assert!(found(store, "flo", &["NOT", "\"", "*", "words:", "x' OR 1"], None)?.is_empty());
    Ok(())
}

fn vectors_belong_to_one_space(store: &dyn Store) -> Result<()> {
    let ids = add(store, "gus", &[fact("east"), fact("north")])?;
    store.set_vectors("m", &[(ids[0], vec![1.0, 0.0]), (ids[1], vec![0.0, 1.0]), (i64::MAX, vec![0.6, 0.8])])?;
    assert_eq!(found(store, "gus", &[], Some(("m", &[0.6, 0.8])))?, ["north", "east"]);
    assert_eq!((store.unembedded("gus", "m", 9)?.len(), store.unembedded("gus", "a", 9)?.len()), (0, 2));
    store.set_vectors("a", &[(ids[0], vec![0.0, 0.0, 1.0])])?;
    assert_eq!(found(store, "gus", &[], Some(("a", &[0.0, 0.6, 0.8])))?, ["east"]);
    assert_eq!(found(store, "gus", &["north"], Some(("a", &[0.0, 0.6, 0.8])))?, ["north", "east"]);
    Ok(())
}

fn fact(text: &str) -> Content {
    Content::new(Kind::Fact, text)
}

fn add(store: &dyn Store, owner: &str, contents: &[Content]) -> Result<Vec<i64>> {
    store.apply(owner, &Change { add: contents.to_vec(), ..Change::default() })
}

fn texts(store: &dyn Store, owner: &str) -> Result<Vec<String>> {
    Ok(store.list(owner, &Kind::PERSONAL, usize::MAX)?.into_iter().map(|entry| entry.content.text).collect())
}

/// The candidates for a query, best first.
fn found(store: &dyn Store, owner: &str, keywords: &[&str], vector: Option<(&str, &[f32])>) -> Result<Vec<String>> {
    let keywords: Vec<_> = keywords.iter().map(|word| (*word).to_owned()).collect();
    let mut found = store.candidates(owner, &Query { kinds: &Kind::PERSONAL, keywords: &keywords, vector, most: 9 })?;
    found.sort_by(|a, b| (b.similarity + b.keyword_score).total_cmp(&(a.similarity + a.keyword_score)));
    Ok(found.into_iter().map(|candidate| candidate.entry.content.text).collect())
}
