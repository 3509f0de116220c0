//! The store as one SQLite file, with FTS5 and sqlite-vec.

use std::fs::{DirBuilder, File};
use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;
use rusqlite::{Connection, ErrorCode, OptionalExtension, Row, Transaction, TransactionBehavior, params};

use super::search::{self, signs};
use super::{Candidate, Change, Content, Entry, Kind, Query, Source, Store};
use crate::{Error, Result};

const VERSION: i64 = 1;
/// How long another process may hold the file.
const BUSY_TIMEOUT: Duration = Duration::from_secs(3);
pub(super) const ENTRY: &str = "SELECT id, created, kind, text, source, heading, place FROM entries";

/// The SQLite store. Each call opens the file, so nothing is held between calls and making one touches nothing.
#[derive(Debug, Clone)]
pub struct Sqlite(pub PathBuf);

impl Store for Sqlite {
    fn apply(&self, owner: &str, change: &Change) -> Result<Vec<i64>> {
        self.write(|file| {
            for id in &change.remove {
                file.prepare_cached("DELETE FROM entries WHERE id = ? AND owner = ?")?.execute(params![id, owner])?;
            }
            let stamp = change.whole_source.as_ref().map_or("", |(_, stamp)| stamp);
            let ids = change.add.iter().map(|content| put(file, owner, content, stamp)).collect::<Result<_, _>>()?;
            if let Some((name, stamp)) = &change.whole_source {
                file.execute(
                    "DELETE FROM entries WHERE source = ? AND owner = ? AND stamp != ?",
                    [name, owner, stamp],
                )?;
            }
            Ok(ids)
        })
    }

    fn list(&self, owner: &str, kinds: &[Kind], most: usize) -> Result<Vec<Entry>> {
        let query = format!("{ENTRY} WHERE owner = ? AND kind IN ({}) ORDER BY id DESC LIMIT ?", names(kinds));
        self.read(|file| file.prepare(&query)?.query_map(params![owner, limit(most)], entry)?.collect())
    }

    fn sources(&self, owner: &str) -> Result<Vec<Source>> {
        let query = "SELECT source, stamp, count(*) FROM entries INDEXED BY by_source \
                     WHERE source > '' AND owner = ? GROUP BY source ORDER BY source";
        let source = |row: &Row<'_>| {
            Ok(Source { name: row.get(0)?, stamp: row.get(1)?, passages: row.get::<_, u32>(2)? as usize })
        };
        self.read(|file| file.prepare(query)?.query_map([owner], source)?.collect())
    }

    fn remove_source(&self, name: &str) -> Result<()> {
        if name.is_empty() || !self.0.exists() {
            return Ok(());
        }
        self.write(|file| file.execute("DELETE FROM entries WHERE source = ?", [name]).map(drop))
    }

    fn unembedded(&self, owner: &str, space: &str, most: usize) -> Result<Vec<Entry>> {
        // Two ranges of the index, where `!=` would read all of it.
        let query =
            format!("{ENTRY} WHERE owner = ?1 AND space < ?2 UNION ALL {ENTRY} WHERE owner = ?1 AND space > ?2");
        let query = format!("{query} LIMIT ?3");
        self.read(|file| file.prepare(&query)?.query_map(params![owner, space, limit(most)], entry)?.collect())
    }

    fn set_vectors(&self, space: &str, vectors: &[(i64, Vec<f32>)]) -> Result<()> {
        self.write(|file| {
            let mut mark = file.prepare("UPDATE entries SET space = ?, signs = ? WHERE id = ?")?;
            let mut keep = file.prepare("REPLACE INTO vectors VALUES (?, ?)")?;
            for (id, vector) in vectors {
                if mark.execute(params![space, signs(vector), id])? > 0 {
                    keep.execute(params![id, bytemuck::cast_slice::<f32, u8>(vector)])?;
                }
            }
            Ok(())
        })
    }

    fn candidates(&self, owner: &str, query: &Query<'_>) -> Result<Vec<Candidate>> {
        self.read(|file| search::candidates(file, owner, query))
    }
}

impl Sqlite {
    pub(super) fn read<T: Default>(&self, work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> Result<T> {
        if self.0.exists() { self.transact(TransactionBehavior::Deferred, work) } else { Ok(T::default()) }
    }

    fn write<T>(&self, work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>) -> Result<T> {
        self.create().map_err(|error| self.unavailable(&format!("cannot be written ({error}); check its folder")))?;
        self.transact(TransactionBehavior::Immediate, work)
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&Transaction<'_>) -> rusqlite::Result<T>,
    ) -> Result<T> {
        let (mut connection, version) = self.open().map_err(|error| self.explain(&error))?;
        if version > VERSION {
            return Err(self.unavailable("was written by a newer Clipwright; upgrade this one"));
        }
        let done = connection.transaction_with_behavior(behavior).and_then(|file| Ok((work(&file)?, file.commit()?)));
        done.map(|(value, ())| value).map_err(|error| self.explain(&error))
    }

    /// SQLite gives its journal the permissions of the file.
    fn create(&self) -> std::io::Result<()> {
        let (mut folder, mut file) = (DirBuilder::new(), File::options());
        #[cfg(unix)]
        {
            use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
            folder.mode(0o700);
            file.mode(0o600);
        }
        // Closing a file drops all of this process's locks on it, so it is opened only while nobody can have it open.
        static CREATING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _alone = CREATING.lock();
        self.0.parent().map_or(Ok(()), |parent| folder.recursive(true).create(parent))?;
        match file.write(true).create_new(true).open(&self.0) {
            Err(error) if error.kind() != std::io::ErrorKind::AlreadyExists => Err(error),
            _ => Ok(()),
        }
    }

    /// Opens the file, and returns its schema's version too.
    fn open(&self) -> rusqlite::Result<(Connection, i64)> {
        let mut connection = Connection::open(&self.0)?;
        connection.busy_timeout(BUSY_TIMEOUT)?;
        search::add_vector_functions(&connection)?;
        // The journal is deleted with each commit, so nothing that was removed lingers beside the file.
        connection.execute_batch("PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY")?;
        let version_of = |file: &Connection| file.pragma_query_value(None, "user_version", |row| row.get::<_, i64>(0));
        let version = version_of(&connection)?;
        if version == 0 {
            let file = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            if version_of(&file)? == 0 {
                file.execute_batch(include_str!("schema.sql"))?;
            }
            file.commit()?;
        }
        Ok((connection, version))
    }

    fn explain(&self, error: &rusqlite::Error) -> Error {
        self.unavailable(&match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy) => "is locked by another program; try again".to_owned(),
            Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => {
                "is damaged; restore it, or delete it to start afresh".to_owned()
            }
            _ => format!("cannot be used ({error}); check the disk and its permissions"),
        })
    }

    fn unavailable(&self, why: &str) -> Error {
        Error::Unavailable(format!("{} {why}", self.0.display()))
    }
}

fn put(file: &Connection, owner: &str, content: &Content, stamp: &str) -> rusqlite::Result<i64> {
    let (Content { kind, text, source, heading, place }, key) = (content, content.key());
    let same = "UPDATE entries SET place = ?, stamp = ? WHERE owner = ? AND key = ? AND text = ? RETURNING id";
    if let Some(id) =
        file.prepare_cached(same)?.query_row([place, stamp, owner, &key, text], |row| row.get(0)).optional()?
    {
        return Ok(id);
    }
    file.prepare_cached("DELETE FROM entries WHERE owner = ? AND key = ?")?.execute([owner, &key])?;
    let insert = "INSERT INTO entries (owner, key, kind, text, source, heading, place, stamp, created) \
                  VALUES (?, ?, ?, ?, ?, ?, ?, ?, unixepoch())";
    let id = file.prepare_cached(insert)?.insert([owner, &key, kind.name(), text, source, heading, place, stamp])?;
    file.prepare_cached("INSERT INTO words (rowid, terms) VALUES (?, ?)")?.execute(params![id, content.words()])?;
    Ok(id)
}

pub(super) fn entry(row: &Row<'_>) -> rusqlite::Result<Entry> {
    let name: String = row.get(2)?;
    let kind = Kind::PERSONAL.into_iter().find(|kind| kind.name() == name).unwrap_or(Kind::Passage);
    let content = Content { kind, text: row.get(3)?, source: row.get(4)?, heading: row.get(5)?, place: row.get(6)? };
    Ok(Entry { id: row.get(0)?, created: Timestamp::from_second(row.get(1)?).unwrap_or_default(), content })
}

/// The kinds as a list in SQL.
pub(super) fn names(kinds: &[Kind]) -> String {
    kinds.iter().map(|kind| format!("'{}'", kind.name())).collect::<Vec<_>>().join(", ")
}

pub(super) fn limit(most: usize) -> i64 {
    most.try_into().unwrap_or(i64::MAX)
}
