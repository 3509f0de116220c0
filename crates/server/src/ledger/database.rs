//! The SQLite file that holds one machine's ledger.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clipwright_harness::{Error, Result};
use jiff::Timestamp;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use serde_json::{Map, Value};
use tokio::sync::Mutex;

const VERSION: i64 = 1;

pub struct Sqlite {
    path: PathBuf,
    connection: Arc<Mutex<Connection>>,
    /// For [`pace`](super::pace). One process has the file, so it need not be written down.
    pub(super) paid_off: Mutex<BTreeMap<String, Timestamp>>,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let mut connection = Connection::open(path)?;
            connection
                .execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
            let transaction = connection.transaction()?;
            let version: i64 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if version == 0 {
                transaction.execute_batch(include_str!("../../data/ledger.sql"))?;
            }
            transaction.commit()?;
            Ok::<_, rusqlite::Error>((connection, version))
        };
        match open().map_err(|error| Error::BadInput(format!("cannot use {}: {error}", path.display())))? {
            (connection, ..=VERSION) => {
                Ok(Self { path: path.to_owned(), connection: Arc::new(connection.into()), paid_off: Mutex::default() })
            }
            _ => Err(Error::BadInput(format!("{} was written by a later release; upgrade to use it", path.display()))),
        }
    }

    /// All that one of its tables holds, oldest first, for moving it elsewhere.
    pub async fn rows(&self, table: &'static str) -> Result<Vec<Map<String, Value>>> {
        self.write(move |db| {
            let mut query = db.prepare(&format!("SELECT * FROM {table} ORDER BY rowid"))?;
            let names = Vec::from_iter(query.column_names().map(str::to_owned));
            let rows = query.query_map([], |row| {
                let column = |name: &String| {
                    let value = match row.get_ref(name.as_str())? {
                        ValueRef::Null => Value::Null,
                        ValueRef::Integer(number) => number.into(),
                        text => text.as_str()?.into(),
                    };
                    Ok((name.clone(), value))
                };
                names.iter().map(column).collect()
            });
            rows?.collect()
        })
        .await
    }

    /// One transaction.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.aside(|connection| {
            let transaction = connection.transaction()?;
            let done = work(&transaction)?;
            transaction.commit().map(|()| done)
        })
        .await
    }

    /// Deleted rows stay readable in the write-ahead log until it is emptied.
    pub(super) async fn scrub(&self) -> Result<()> {
        self.aside(|connection| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")).await
    }

    /// Off the runtime's threads.
    async fn aside<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut connection = Arc::clone(&self.connection).lock_owned().await;
        let done = tokio::task::spawn_blocking(move || work(&mut connection).map_err(std::io::Error::other)).await;
        done.unwrap_or_else(|crash| Err(crash.into())).map_err(Error::at(&self.path))
    }
}
