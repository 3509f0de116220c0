//! How often the default models find the handbook's answer to a question.

use std::collections::HashMap;
use std::sync::Arc;

use clipwright_memory::{BuiltIn, Embedder, EmbeddingParams, Index, Knowledge, Result, Sqlite, Watch};

const HANDBOOK: &[BuiltIn] = &[
    BuiltIn { name: "en", is_chinese: false, text: include_str!("../../../clipwright/data/handbook.en.md") },
    BuiltIn { name: "zh", is_chinese: true, text: include_str!("../../../clipwright/data/handbook.zh.md") },
];

/// Has the questions' vectors ready, since the models take them much faster together than one by one.
struct Prepared(Arc<dyn Embedder>, HashMap<String, Vec<f32>>);

impl Embedder for Prepared {
    fn name(&self) -> String {
        self.0.name()
    }

    fn embed(&self, texts: &[String], watch: &dyn Watch) -> Result<Vec<Vec<f32>>> {
        let ready: Option<_> = texts.iter().map(|text| self.1.get(text).cloned()).collect();
        ready.map_or_else(|| self.0.embed(texts, watch), Ok)
    }
}

/// The share of the questions whose passage is in the top 5.
fn share_found(labelled: &str) -> f64 {
    let home = tempfile::tempdir().unwrap();
    let labelled: Vec<_> = labelled.lines().filter_map(|line| line.split_once(" | ")).collect();
    let questions: Vec<_> = labelled.iter().map(|(_, question)| (*question).to_owned()).collect();
    let model = EmbeddingParams::default().build(home.path()).unwrap();
    let vectors = model.embed(&questions, &()).unwrap();
    let embedder = Arc::new(Prepared(model, questions.into_iter().zip(vectors).collect()));
    let index = Index { store: Arc::new(Sqlite(home.path().join("knowledge.db"))), embedder };
    let knowledge = Knowledge { index, built_in: HANDBOOK, agent: None };
    let (mut first, mut found) = (0, [0, 0]);
    for (heading, question) in &labelled {
        assert!(HANDBOOK.iter().any(|edition| edition.text.contains(&format!("## {heading}\n"))), "{heading}");
        let cited = knowledge.search(question, 5, &()).unwrap();
        assert_eq!(cited.keywords_only, None);
        let rank = cited.passages.iter().position(|passage| passage.heading == *heading);
        first += u32::from(rank == Some(0));
        found[usize::from(!question.is_ascii())] += u32::from(rank.is_some());
    }
    let [english, chinese] = found;
    println!("of {}: {english} English and {chinese} Chinese in the top 5, and {first} first", labelled.len());
    f64::from(english + chinese) / labelled.len() as f64
}

#[test]
fn held_out_questions_find_their_passage() {
    assert!(share_found(include_str!("questions/held-out.txt")) >= 0.9);
}

#[test]
#[ignore = "for trying a change to the search without looking at the held-out questions"]
fn development_questions_find_their_passage() {
    assert!(share_found(include_str!("questions/development.txt")) >= 0.85);
}
