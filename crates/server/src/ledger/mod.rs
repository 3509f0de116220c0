//! What the service must remember besides the logs: users, registered tools, and which runs are to go on.

mod runs;
mod users;

use std::path::Path;
use std::sync::Arc;

use clipwright_tools::HttpParams;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use rusqlite::{Connection, params};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;

use crate::problem::Result;
pub(crate) use runs::{Idempotency, Mark};

const VERSION: i64 = 1;

#[derive(Clone)]
pub(crate) struct Ledger(Arc<Mutex<Connection>>);

/// A column that holds JSON.
struct Json<T>(T);

impl Ledger {
    pub(crate) fn open(path: &Path) -> Result<Self, String> {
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
        match open().map_err(|error| format!("cannot use {}: {error}", path.display()))? {
            (connection, ..=VERSION) => Ok(Self(Arc::new(Mutex::new(connection)))),
            _ => Err(format!("{} was written by a later release; upgrade to use it", path.display())),
        }
    }

    pub(crate) async fn tools(&self) -> Result<Vec<HttpParams>> {
        self.write(|db| {
            db.prepare("SELECT params FROM tools ORDER BY rowid")?
                .query_map([], |row| Ok(row.get::<_, Json<_>>(0)?.0))?
                .collect()
        })
        .await
    }

    pub(crate) async fn add_tool(&self, tool: HttpParams) -> Result<()> {
        self.write(move |db| db.execute("INSERT INTO tools VALUES (?, ?)", params![tool.name, json(&tool)]).map(drop))
            .await
    }

    pub(crate) async fn remove_tool(&self, name: String) -> Result<()> {
        self.write(move |db| db.execute("DELETE FROM tools WHERE name = ?", [name]).map(drop)).await
    }

    /// One transaction, off the runtime's threads.
    async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut connection = Arc::clone(&self.0).lock_owned().await;
        let committed = tokio::task::spawn_blocking(move || {
            let transaction = connection.transaction()?;
            let done = work(&transaction)?;
            transaction.commit().map(|()| done)
        });
        Ok(committed.await??)
    }

    /// Deleted rows stay readable in the write-ahead log until it is emptied.
    async fn scrub(&self) -> Result<()> {
        let connection = Arc::clone(&self.0).lock_owned().await;
        Ok(tokio::task::spawn_blocking(move || connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")).await??)
    }
}

fn json(value: impl Serialize) -> String {
    serde_json::json!(value).to_string()
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Self).map_err(FromSqlError::other)
    }
}
