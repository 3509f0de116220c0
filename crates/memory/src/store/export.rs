//! Reads all that the SQLite file holds, for moving it to another store.

use rusqlite::{Row, params};

use super::sqlite::{entry, limit};
use super::{Entry, Sqlite};
use crate::Result;

/// An entry with all that is kept of it.
#[derive(Debug, Clone)]
pub struct ExportedEntry {
    pub owner: String,
    pub entry: Entry,
    pub stamp: String,
    /// The vector's space; empty without a vector.
    pub space: String,
    pub vector: Option<Vec<f32>>,
}

impl Sqlite {
    /// The entries of every owner whose ids come after this one, in order.
    pub fn export(&self, after: i64, most: usize) -> Result<Vec<ExportedEntry>> {
        let sql = "SELECT id, created, kind, text, source, heading, place, owner, stamp, space, vector
            FROM entries LEFT JOIN vectors USING (id) WHERE id > ? ORDER BY id LIMIT ?";
        let numbers = |bytes: Vec<u8>| bytes.as_chunks().0.iter().copied().map(f32::from_ne_bytes).collect();
        let whole = |row: &Row<'_>| {
            let (owner, stamp, space) = (row.get("owner")?, row.get("stamp")?, row.get("space")?);
            Ok(ExportedEntry {
                owner,
                entry: entry(row)?,
                stamp,
                space,
                vector: row.get::<_, Option<_>>("vector")?.map(numbers),
            })
        };
        self.read(|file| file.prepare(sql)?.query_map(params![after, limit(most)], whole)?.collect())
    }
}
