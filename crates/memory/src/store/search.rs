//! Finds candidates in SQLite without reading every vector or scoring every use of a common word.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_int};

use rusqlite::{Connection, OptionalExtension, Result, ffi, params};

use super::sqlite::{ENTRY, entry, limit, names};
use super::{Candidate, Query};

/// How many entries, of those whose signs agree best with the query's, are compared exactly.
const RESCORED: usize = 1_000;
/// The rarest keywords are used, until they are found in so many entries together.
const MOST_MATCHES: i64 = 6_000;
/// How many keywords are counted. Of those that occur, the `MOST_KEYWORDS` rarest are used.
const MOST_COUNTED: usize = 400;
const MOST_KEYWORDS: usize = 32;

pub(super) fn candidates(file: &Connection, owner: &str, query: &Query<'_>) -> Result<Vec<Candidate>> {
    let mut wordings = by_keywords(file, owner, query)?;
    for id in by_vector(file, owner, query)? {
        wordings.entry(id).or_default();
    }
    let mut read = file.prepare(&format!("{ENTRY} WHERE id = ?"))?;
    let mut compare = file.prepare(
        "SELECT 1 - vec_distance_cosine(vector, ?) FROM entries JOIN vectors USING (id) WHERE id = ? AND space = ?",
    )?;
    let describe = |(id, keyword_score): (i64, f32)| {
        let cosine =
            |(space, vector)| compare.query_row(params![bytes(vector), id, space], |row| row.get(0)).optional();
        let similarity: Option<Option<f32>> = query.vector.map(cosine).transpose()?.flatten();
        Ok(Candidate {
            entry: read.query_row([id], entry)?,
            similarity: similarity.flatten().unwrap_or(0.0),
            keyword_score,
        })
    };
    wordings.into_iter().map(describe).collect()
}

pub(super) fn signs(vector: &[f32]) -> Vec<u8> {
    vector.chunks(8).map(|eight| eight.iter().fold(0, |bits, number| bits << 1 | u8::from(*number > 0.0))).collect()
}

/// Registers sqlite-vec for this connection alone, so that the process's other databases stay as they were.
#[allow(unsafe_code, reason = "sqlite-vec is a C extension")]
pub(super) fn add_vector_functions(connection: &Connection) -> Result<()> {
    type Init = unsafe extern "C" fn(*mut ffi::sqlite3, *mut *mut c_char, *const ffi::sqlite3_api_routines) -> c_int;
    // SAFETY: the crate declares the entry point without its parameters, which are those of every extension. It is built
    // as a part of SQLite, and so does not use the table of routines. The handle outlives the call.
    let code = unsafe {
        let init = std::mem::transmute::<unsafe extern "C" fn(), Init>(sqlite_vec::sqlite3_vec_init);
        init(connection.handle(), &mut std::ptr::null_mut(), std::ptr::null())
    };
    if code == ffi::SQLITE_OK { Ok(()) } else { Err(rusqlite::Error::SqliteFailure(ffi::Error::new(code), None)) }
}

fn by_vector(file: &Connection, owner: &str, query: &Query<'_>) -> Result<Vec<i64>> {
    let Some((space, vector)) = query.vector else { return Ok(Vec::new()) };
    let sql = format!(
        "SELECT id FROM (
             SELECT id FROM entries INDEXED BY by_space WHERE owner = ? AND space = ? AND kind IN ({})
             ORDER BY vec_distance_hamming(vec_bit(signs), vec_bit(?)) LIMIT {RESCORED}
         ) CROSS JOIN vectors USING (id) ORDER BY vec_distance_cosine(vector, ?) LIMIT ?",
        names(query.kinds)
    );
    let values = params![owner, space, signs(vector), bytes(vector), limit(query.most)];
    file.prepare(&sql)?.query_map(values, |row| row.get(0))?.collect()
}

fn by_keywords(file: &Connection, owner: &str, query: &Query<'_>) -> Result<BTreeMap<i64, f32>> {
    let mut count = file
        .prepare(&format!("SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT {MOST_MATCHES} + 1)"))?;
    let counted = |word: &String| {
        // In quotes a word is never an operator.
        let phrase = format!("\"{}\"", word.replace('"', "\"\""));
        Ok((count.query_row([&phrase], |row| row.get::<_, i64>(0))?, phrase))
    };
    let mut phrases = query.keywords.iter().take(MOST_COUNTED).map(counted).collect::<Result<Vec<_>>>()?;
    phrases.sort();
    let mut matches = 0;
    let is_affordable = |(count, _): &&(i64, String)| {
        matches += count;
        matches <= MOST_MATCHES
    };
    let used: Vec<_> =
        phrases.iter().take_while(is_affordable).filter(|(count, _)| *count > 0).take(MOST_KEYWORDS).collect();
    let all = file.query_row("SELECT count(*) FROM words_docsize", [], |row| row.get::<_, i64>(0))? as f32;
    let rarity = |count: i64| (1.0 + (all - count as f32 + 0.5) / (count as f32 + 0.5)).ln();
    let whole: f32 = phrases.iter().map(|(count, _)| rarity((*count).max(1))).sum();
    let wanted = used.iter().map(|(_, phrase)| phrase.as_str()).collect::<Vec<_>>().join(" OR ");
    // Where every word is common, the newest entries that have them all are as good as any.
    let (wanted, order, used) = match wanted.is_empty() {
        true if phrases.is_empty() => return Ok(BTreeMap::new()),
        true => {
            let every = phrases.iter().map(|(_, phrase)| phrase.as_str()).collect::<Vec<_>>().join(" AND ");
            (every, "words.rowid DESC", phrases.iter().collect())
        }
        false => (wanted, "bm25(words)", used),
    };
    let sql = format!(
        "SELECT id FROM words CROSS JOIN entries ON id = words.rowid
         WHERE words MATCH ? AND owner = ? AND kind IN ({}) ORDER BY {order} LIMIT ?",
        names(query.kinds)
    );
    let mut best = file.prepare(&sql)?;
    let mut has = file.prepare("SELECT 1 FROM words WHERE words MATCH ? AND rowid = ?")?;
    let share = |id: Result<i64>| {
        let (id, mut found) = (id?, 0.0);
        for (count, phrase) in &used {
            found += if has.exists(params![phrase, id])? { rarity(*count) } else { 0.0 };
        }
        Ok((id, found / whole))
    };
    best.query_map(params![wanted, owner, limit(query.most)], |row| row.get(0))?.map(share).collect()
}

fn bytes(vector: &[f32]) -> &[u8] {
    bytemuck::cast_slice(vector)
}
