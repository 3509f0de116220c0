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

/// Each migration sets `user_version` to its number. One that has been released never changes.
const MIGRATIONS: [&str; 2] =
    [include_str!("../../data/migrations/1.sql"), include_str!("../../data/migrations/2.sql")];

pub struct Sqlite {
    path: PathBuf,
    connection: Arc<Mutex<Connection>>,
    /// Each user's state for [`check_rate_limit`](super::check_rate_limit). One process has the file, so it need not be
    /// written down.
    pub(super) paid_off: Mutex<BTreeMap<String, Timestamp>>,
}

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            let mut connection = Connection::open(path)?;
            connection
                .execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")?;
            let transaction = connection.transaction()?;
            let version: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
            for migration in MIGRATIONS.iter().skip(version as usize) {
                transaction.execute_batch(migration)?;
            }
            transaction.commit()?;
            Ok::<_, rusqlite::Error>((connection, version as usize))
        };
        match open().map_err(|error| Error::BadInput(format!("cannot use {}: {error}", path.display())))? {
            (connection, version) if version <= MIGRATIONS.len() => {
                Ok(Self { path: path.to_owned(), connection: Arc::new(connection.into()), paid_off: Mutex::default() })
            }
            _ => Err(Error::BadInput(format!("{} was written by a later release; upgrade to use it", path.display()))),
        }
    }

    /// All rows of one table, oldest first, for moving it elsewhere.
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

    /// Runs the work in one transaction.
    pub(super) async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run_blocking(|connection| {
            let transaction = connection.transaction()?;
            let done = work(&transaction)?;
            transaction.commit().map(|()| done)
        })
        .await
    }

    /// Deleted rows stay readable in the write-ahead log until it is emptied.
    pub(super) async fn scrub(&self) -> Result<()> {
        self.run_blocking(|connection| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")).await
    }

    /// Runs the work on a blocking thread.
    async fn run_blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut connection = Arc::clone(&self.connection).lock_owned().await;
        let done = tokio::task::spawn_blocking(move || work(&mut connection).map_err(std::io::Error::other)).await;
        done.unwrap_or_else(|crash| Err(crash.into())).map_err(Error::at(&self.path))
    }
}

#[cfg(test)]
#[tokio::test]
async fn a_ledger_of_version_1_opens_with_all_that_it_held() {
    use super::{Allowance, Ledger, Right};

    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("ledger.sqlite");
    let rows = r#"INSERT INTO users VALUES ('ann', 2, 900, '"2027-01-31"', 5);
        INSERT INTO tokens VALUES ('id', 'hash', 'ann', '["approve"]');
        INSERT INTO sessions VALUES ('ann', 's', 1, 'run', 3, 0, 0, NULL)"#;
    Connection::open(&path).unwrap().execute_batch(&[MIGRATIONS[0], rows].concat()).unwrap();
    for _start in 0..2 {
        let ledger = Sqlite::open(&path).unwrap();
        let limits = Allowance { runs_per_minute: Some(2), tokens_per_day: Some(900), storage_bytes: None };
        assert_eq!(ledger.users().await.unwrap()[0], ("ann".to_owned(), limits));
        assert_eq!(ledger.spent("ann", jiff::civil::date(2027, 1, 31)).await.unwrap(), 5);
        assert_eq!(ledger.grants().await.unwrap()[0].1.rights, [Right::Approve]);
        assert_eq!(ledger.markers().await.unwrap()[0].first_seq, 3);
    }
}
