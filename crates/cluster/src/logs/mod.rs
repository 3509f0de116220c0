//! One user's logs, masks and blobs in PostgreSQL.

mod writer;

use std::path::PathBuf;

use clipwright_harness::store::{Blobs, Contents, Damage, LogWriter, Logs};
use clipwright_harness::{Error, Result, SessionId, async_trait};
use tokio_postgres::Client;
use tokio_postgres::error::SqlState;

use crate::Database;
use crate::database::{failure, number_in, session_in, topic};
use crate::files::{Mirror, UserFiles};
use writer::Writer;

pub(crate) struct UserLogs {
    pub(crate) database: Database,
    pub(crate) user: String,
    /// The run that writes, if any. Without one, a writer holds a lock of the database's for as long as it lives.
    pub(crate) run: Option<WritingRun>,
}

/// The run that writes. Its marker entitles it to take the log from any earlier writer.
pub(crate) struct WritingRun {
    pub(crate) name: String,
    pub(crate) files: UserFiles,
    pub(crate) folders: Vec<PathBuf>,
}

impl UserLogs {
    /// Takes the session's advisory lock. The last holder's connection may take a moment to close.
    async fn take_lock(&self, session: &SessionId) -> Result<Client> {
        let client = self.database.connection().await?;
        client.batch_execute("SET lock_timeout = '1s'").await.map_err(failure)?;
        match client.execute("SELECT pg_advisory_lock(hashtextextended($1, 0))", &[&topic(&self.user, session)]).await {
            Ok(_) => Ok(client),
            Err(error) if error.code() == Some(&SqlState::LOCK_NOT_AVAILABLE) => Err(Error::Busy(session.clone())),
            Err(error) => Err(failure(error)),
        }
    }
}

#[async_trait]
impl Logs for UserLogs {
    async fn lock(&self, session: &SessionId) -> Result<Box<dyn LogWriter>> {
        let lock = if self.run.is_none() { Some(self.take_lock(session).await?) } else { None };
        let sql = "INSERT INTO logs (account, session) SELECT $1, $2 WHERE $3::text IS NULL
                OR EXISTS (SELECT FROM sessions WHERE account = $1 AND id = $2 AND run = $3 FOR SHARE)
            ON CONFLICT (account, session) DO UPDATE SET fence = nextval('fences') RETURNING fence";
        let run = self.run.as_ref().map(|run| &run.name);
        let log = self.database.first(sql, &[&self.user, &session.as_str(), &run]).await?;
        let fence = log.ok_or_else(|| writer::fenced_out(session))?.get(0);
        let mirror = match &self.run {
            Some(run) if !run.folders.is_empty() => Some(Mirror::of(run.files.clone(), run.folders.clone()).await?),
            _ => None,
        };
        let (database, user, session) = (self.database.clone(), self.user.clone(), session.clone());
        Ok(Box::new(Writer { database, user, session, fence, mirror, _lock: lock }))
    }

    async fn read(&self, session: &SessionId) -> Result<Option<Contents>> {
        self.read_from(session, 0).await
    }

    async fn read_from(&self, session: &SessionId, seq: u64) -> Result<Option<Contents>> {
        let sql = "SELECT seq, line FROM logs LEFT JOIN events
            ON (events.account, events.session) = (logs.account, logs.session) AND seq >= $3
            WHERE logs.account = $1 AND logs.session = $2 AND next_seq > 0 ORDER BY seq";
        let rows = self.database.query(sql, &[&self.user, &session.as_str(), &(seq as i64)]).await?;
        let mut contents = Contents::default();
        for row in &rows {
            match row.get::<_, Option<&str>>("line").map(serde_json::from_str).transpose() {
                Ok(record) => contents.records.extend(record),
                Err(error) => contents.damage.push(Damage { line: number_in(row, "seq") + 1, why: error.to_string() }),
            }
        }
        Ok((!rows.is_empty()).then_some(contents))
    }

    async fn read_masks(&self, session: &SessionId) -> Result<Vec<u8>> {
        let sql = "SELECT lines FROM masks WHERE account = $1 AND session = $2 ORDER BY added";
        let rows = self.database.query(sql, &[&self.user, &session.as_str()]).await?;
        Ok(rows.iter().flat_map(|row| row.get::<_, &[u8]>(0)).copied().collect())
    }

    async fn list(&self) -> Result<Vec<SessionId>> {
        let sql = "SELECT session FROM logs WHERE account = $1 AND next_seq > 0 ORDER BY written DESC";
        self.database.query(sql, &[&self.user]).await?.iter().map(|row| session_in(row, "session")).collect()
    }

    async fn remove(&self, session: &SessionId) -> Result<()> {
        let sql = "DELETE FROM logs WHERE account = $1 AND session = $2";
        self.database.execute(sql, &[&self.user, &session.as_str()]).await
    }
}

#[async_trait]
impl Blobs for UserLogs {
    async fn put(&self, session: &SessionId, hash: &str, bytes: &[u8]) -> Result<()> {
        let sql = "INSERT INTO blobs VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING";
        self.database.execute(sql, &[&self.user, &session.as_str(), &hash, &bytes]).await
    }

    async fn get(&self, session: &SessionId, hash: &str) -> Result<Vec<u8>> {
        let sql = "SELECT bytes FROM blobs WHERE account = $1 AND session = $2 AND hash = $3";
        let blob = self.database.first(sql, &[&self.user, &session.as_str(), &hash]).await?;
        blob.map(|row| row.get(0)).ok_or_else(|| Error::BadInput(format!("blob {hash} is missing")))
    }

    async fn remove_all(&self, session: &SessionId) -> Result<()> {
        let sql = "DELETE FROM blobs WHERE account = $1 AND session = $2";
        self.database.execute(sql, &[&self.user, &session.as_str()]).await
    }
}
