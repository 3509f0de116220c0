use super::*;
use crate::{EmbeddingParams, Sqlite};

/// Knows wishes made only of these words, and takes any with a time for a job.
struct Shop;

impl Domain for Shop {
    fn meaning(&self, phrase: &str) -> Meaning {
        let known = [("colour", "red yellow 黄色"), ("size", "big small"), ("music", "music 音乐"), ("shape", "竖屏")];
        let (mut settings, mut left) = (BTreeMap::new(), phrase.to_lowercase());
        for (topic, value) in known.iter().flat_map(|(topic, all)| all.split(' ').map(move |value| (topic, value))) {
            if left.contains(value) {
                settings.insert((*topic).to_owned(), json!(value.replace("黄色", "yellow")));
            }
            left = left.replace(value, "");
        }
        let left =
            "use subtitles don't add and 不要 用 字幕".split(' ').fold(left, |left, word| left.replace(word, ""));
        match () {
            () if ["second", "秒", "0:0"].iter().any(|time| phrase.contains(time)) => Meaning::Job,
            () if settings.is_empty() || left.contains(char::is_alphabetic) => Meaning::Unknown,
            () => Meaning::Lasting(settings),
        }
    }

    fn asks_for_work(&self, _: &str) -> bool {
        true
    }
}

#[test]
fn only_what_is_said_to_last_is_a_statement() {
    let mut wrong = Vec::new();
    for line in include_str!("tests.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (request, expected) = line.split_once(" =>").unwrap_or((line, ""));
        let (has_files, request) = (request.starts_with('+'), request.trim_start_matches('+').replace("\\n", "\n"));
        let context = RequestContext { has_work: has_files, has_just_remembered: false };
        let (statements, rest) = divide(&request, context, &Shop);
        let describe = |statement: &Statement| match statement {
            Statement::Preference(text) => format!(" [{}]", gist(text)),
            Statement::Fact(text) => format!(" fact[{text}]"),
            Statement::Forget(text) => format!(" forget[{text}]"),
            Statement::Unclear(_) => " unclear".to_owned(),
        };
        let rest = if rest == request { "" } else { &rest };
        let found = format!("{} {rest}", statements.iter().map(describe).collect::<String>());
        wrong.extend((found.trim() != expected.trim()).then(|| format!("{request} =>{found}")));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn memory_in(home: &std::path::Path) -> PersonalMemory {
    let embedder = EmbeddingParams::default().build(home).unwrap();
    let index = Index { store: Arc::new(Sqlite(home.join("memory.db"))), embedder };
    PersonalMemory {
        index,
        domain: Arc::new(Shop),
        agent: None,
        author_in: |_| Author { agent: None, had_model: false },
    }
}

#[test]
fn forgetting_takes_what_is_meant_and_no_more() {
    let home = tempfile::tempdir().unwrap();
    let memory = memory_in(home.path());
    let facts = (0..=LATEST_FACTS).map(|number| format!("Cat {number} is mine"));
    for text in ["以后都用黄色字幕".to_owned(), "always add music".to_owned()].into_iter().chain(facts) {
        memory.add("ann", &text, None).unwrap();
    }
    let removed_by = |request: &str| {
        let statements = divide(request, RequestContext::default(), &Shop).0;
        Revision::new(memory.recall("ann", Some(request), None).unwrap(), &statements, ReplyLanguage::default(), &Shop)
            .removed
    };
    assert_eq!(removed_by("forget that"), [23]);
    assert_eq!(removed_by("forget all that"), [23]);
    assert_eq!(removed_by("forget that preference"), [2]);
    assert_eq!(removed_by("forget my caption preference"), [1]);
    assert_eq!(removed_by("忘掉配乐的偏好"), [2]);
    assert_eq!(removed_by("忘掉所有偏好"), [2, 1]);
    assert_eq!(removed_by("forget everything you know about me").len(), 23);
    assert!(memory.forget("ann", "the").is_err() && memory.forget("ann", "?").is_err());
}

#[test]
fn a_newer_preference_replaces_what_it_settles_and_forgetting_crosses_languages() {
    let home = tempfile::tempdir().unwrap();
    let memory = memory_in(home.path());
    let texts = |entries: Vec<Entry>| entries.into_iter().map(|entry| entry.content.text).collect::<Vec<_>>();
    let replaced_by = |text| texts(memory.add("ann", text, None).unwrap().removed);
    let forgotten = |words| memory.forget("ann", words).map(|revised| texts(revised.removed)).unwrap_or_default();
    for text in ["always use big red subtitles", "always use yellow subtitles", "My cat is Tom", "always be brief"] {
        assert!(replaced_by(text).is_empty());
    }
    assert_eq!(replaced_by("small subtitles"), ["always use big red subtitles"]);
    assert!(forgotten("that I like red subtitles").is_empty() && memory.forget("bob", "cat").is_err());
    assert_eq!(forgotten("黄色字幕"), ["always use yellow subtitles"]);
    assert_eq!(forgotten("all my preferences"), ["small subtitles", "always be brief"]);
    assert_eq!(forgotten("my cat"), ["My cat is Tom"]);
    assert!(memory.add("ann", &"long ".repeat(300), None).unwrap_err().to_string().contains("1000 characters"));
}
