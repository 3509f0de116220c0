//! Times a search of many entries, embedding aside, and compares what it finds with an exact search.
//!
//! `cargo run --release -p clipwright-memory --example search_speed [ENTRIES]`
//!
//! The entries are synthetic. Their words follow Zipf's law, and their vectors lie around topics that lie around one
//! shared direction, as a sentence model's do.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use clipwright_memory::store::{Change, Content, Kind, Query};
use clipwright_memory::{Embedder, Index, Sqlite, Watch, similarity};
use fastrand::Rng;

const DIMENSIONS: usize = 768;
const TOPICS: u64 = 50;
const WORDS: f64 = 50_000.0;
const QUERIES: usize = 100;
const TOP: usize = 5;

struct Synthetic;

impl Embedder for Synthetic {
    fn name(&self) -> String {
        "synthetic".to_owned()
    }

    fn embed(&self, texts: &[String], _: &dyn Watch) -> clipwright_memory::Result<Vec<Vec<f32>>> {
        Ok(texts.iter().map(|text| vector_of(text)).collect())
    }
}

fn vector_of(text: &str) -> Vec<f32> {
    let seed = text.bytes().fold(0_u64, |seed, byte| seed.wrapping_mul(1_000_003).wrapping_add(byte.into()));
    let mut parts = [(0, 0.5), (1 + seed % TOPICS, 0.7), (1 + TOPICS + seed % (TOPICS * 400), 0.5), (seed, 0.8)]
        .map(|(seed, weight)| (Rng::with_seed(seed), weight));
    let normal = |random: &mut Rng| (0..4).map(|_| random.f32() - 0.5).sum::<f32>();
    let mut number = || parts.iter_mut().map(|(random, weight)| *weight * normal(random)).sum();
    let vector: Vec<f32> = (0..DIMENSIONS).map(|_| number()).collect();
    let length = similarity(&vector, &vector).sqrt();
    vector.iter().map(|number| number / length).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let entries: usize = std::env::args().nth(1).map_or(Ok(100_000), |count| count.parse())?;
    let (home, mut random) = (tempfile::tempdir()?, Rng::with_seed(1));
    let file = home.path().join("memory.db");
    let index = Index { store: Arc::new(Sqlite(file.clone())), embedder: Arc::new(Synthetic) };
    let mut text = |words| (0..words).map(|_| format!("w{} ", WORDS.powf(random.f64()) as u32)).collect::<String>();
    let add: Vec<_> = (0..entries).map(|_| Content::new(Kind::Fact, text(40))).collect();
    let vectors: Vec<_> = add.iter().map(|content| vector_of(&content.searched())).collect();
    let ids = index.store.apply("user", &Change { add, ..Change::default() })?;
    index.embed_missing("user", &())?;
    let space: String =
        rusqlite::Connection::open(&file)?.query_row("SELECT space FROM entries", [], |row| row.get(0))?;

    let (mut times, mut recalled) = (Vec::new(), 0);
    for question in (0..QUERIES).map(|number| text(1 + number % 10)) {
        let start = Instant::now();
        index.search(&["user"], &Kind::PERSONAL, &question, TOP, &())?;
        times.push(start.elapsed());

        let vector = vector_of(&question);
        let mut exact: Vec<_> = vectors.iter().map(|other| similarity(&vector, other)).zip(&ids).collect();
        exact.sort_by(|a, b| b.0.total_cmp(&a.0));
        let query = Query { kinds: &Kind::PERSONAL, keywords: &[], vector: Some((&space, &vector)), most: TOP };
        let found = index.store.candidates("user", &query)?;
        recalled += exact.iter().take(TOP).filter(|(_, id)| found.iter().any(|it| it.entry.id == **id)).count();
    }
    times.sort();
    println!("{entries} entries, {} MB, {QUERIES} searches", file.metadata()?.len() / 1_000_000);
    println!("median {:.1?}, slowest {:.1?}", times[QUERIES / 2], times[QUERIES - 1]);
    println!("{recalled} of the {} nearest entries were found", QUERIES * TOP);
    Ok(())
}
