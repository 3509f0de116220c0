//! The ledger's queries for SQLite.

use std::collections::BTreeMap;
use std::time::Duration;

use clipwright_harness::{Result, SessionId, ToolResult, async_trait};
use clipwright_tools::HttpParams;
use jiff::Timestamp;
use jiff::civil::Date;
use rusqlite::types::FromSqlError;
use rusqlite::{OptionalExtension, Row, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Allowance, Grant, Idempotency, Ledger, RunMarker, Sqlite, check_rate_limit};

#[async_trait]
impl Ledger for Sqlite {
    async fn users(&self) -> Result<Vec<(String, Allowance)>> {
        let sql = "SELECT name, runs_per_minute, tokens_per_day, storage_bytes FROM users ORDER BY name";
        let user = |row: &Row<'_>| {
            let storage_bytes = row.get::<_, Option<i64>>(3)?.map(i64::cast_unsigned);
            Ok((row.get(0)?, Allowance { runs_per_minute: row.get(1)?, tokens_per_day: row.get(2)?, storage_bytes }))
        };
        self.write(move |db| db.prepare(sql)?.query_map([], user)?.collect()).await
    }

    async fn put_user(&self, name: &str, allowance: Allowance) -> Result<()> {
        let sql = "INSERT INTO users (name, runs_per_minute, tokens_per_day, storage_bytes) VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT DO UPDATE SET runs_per_minute = ?2, tokens_per_day = ?3, storage_bytes = ?4";
        let storage_bytes = allowance.storage_bytes.map(u64::cast_signed);
        let values = (name.to_owned(), allowance.runs_per_minute, allowance.tokens_per_day, storage_bytes);
        self.write(move |db| db.execute(sql, values).map(drop)).await
    }

    async fn remove_user(&self, name: &str) -> Result<()> {
        self.paid_off.lock().await.remove(name);
        let name = name.to_owned();
        self.write(move |db| db.execute("DELETE FROM users WHERE name = ?", [name])).await?;
        self.scrub().await
    }

    async fn spend(&self, name: &str, day: Date, tokens: u64) -> Result<u64> {
        let sql = "UPDATE users SET spent = iif(spent_on = ?2, spent, 0) + ?3, spent_on = ?2
            WHERE name = ?1 AND coalesce(spent_on, '') <= ?2 RETURNING spent";
        let values = (name.to_owned(), json(day), tokens as i64);
        let sum = self.write(move |db| db.prepare_cached(sql)?.query_row(values, |row| number_in(row, 0)).optional());
        Ok(sum.await?.unwrap_or(0))
    }

    async fn spent(&self, name: &str, day: Date) -> Result<u64> {
        let (sql, values) = ("SELECT spent FROM users WHERE name = ? AND spent_on = ?", (name.to_owned(), json(day)));
        Ok(self.write(move |db| db.query_row(sql, values, |row| number_in(row, 0)).optional()).await?.unwrap_or(0))
    }

    async fn count_request(&self, name: &str, per_minute: u32) -> Result<Option<Duration>> {
        let mut all = self.paid_off.lock().await;
        let paid_off = all.entry(name.to_owned()).or_default();
        Ok(check_rate_limit(paid_off, Timestamp::now(), per_minute))
    }

    async fn grants(&self) -> Result<Vec<(String, Grant)>> {
        let grant = |row: &Row<'_>| Ok((row.get(0)?, Grant::new(row.get(1)?, row.get(2)?, json_in(row, 3)?)));
        self.write(move |db| db.prepare("SELECT hash, id, user, rights FROM tokens")?.query_map([], grant)?.collect())
            .await
    }

    async fn add_grant(&self, hash: &str, Grant { id, user, rights, .. }: &Grant) -> Result<()> {
        let values = (id.clone(), hash.to_owned(), user.clone(), json(rights));
        self.write(move |db| db.execute("INSERT INTO tokens VALUES (?, ?, ?, ?)", values).map(drop)).await
    }

    async fn remove_grant(&self, id: &str) -> Result<()> {
        let id = id.to_owned();
        self.write(move |db| db.execute("DELETE FROM tokens WHERE id = ?", [id]).map(drop)).await
    }

    async fn tools(&self) -> Result<Vec<HttpParams>> {
        let sql = "SELECT params FROM tools ORDER BY rowid";
        self.write(|db| db.prepare(sql)?.query_map([], |row| json_in(row, 0))?.collect()).await
    }

    async fn add_tool(&self, tool: &HttpParams) -> Result<bool> {
        let values = (tool.name.clone(), json(tool));
        self.write(move |db| Ok(db.execute("INSERT OR IGNORE INTO tools VALUES (?, ?)", values)? > 0)).await
    }

    async fn remove_tool(&self, name: &str) -> Result<()> {
        let name = name.to_owned();
        self.write(move |db| db.execute("DELETE FROM tools WHERE name = ?", [name]).map(drop)).await
    }

    async fn set_marker(&self, marker: &RunMarker, idempotency: Option<&Idempotency>) -> Result<()> {
        let sql = "INSERT INTO sessions (user, id, used, run, first_seq, approve_all) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
            ON CONFLICT DO UPDATE SET used = ?3, run = ?4, first_seq = ?5, approve_all = ?6, is_stopped = 0,
            callback_due = NULL";
        let (RunMarker { user, session, run, first_seq, approve_all }, idempotency) =
            (marker.clone(), idempotency.cloned());
        self.write(move |db| {
            let (session, first_seq) = (session.as_str(), first_seq as i64);
            db.prepare_cached(sql)?.execute(params![user, session, now(), run, first_seq, approve_all])?;
            if let Some(Idempotency { key, request }) = idempotency {
                let sql = "INSERT INTO idempotency_keys VALUES (?, ?, ?, ?, ?)";
                db.execute(sql, params![user, key, request, session, first_seq])?;
            }
            Ok(())
        })
        .await
    }

    async fn clear_marker(
        &self,
        RunMarker { user, session, run, .. }: &RunMarker,
        callback_due: Option<Timestamp>,
    ) -> Result<()> {
        let sql = "UPDATE sessions SET run = NULL, used = ?, callback_due = ? WHERE user = ? AND id = ? AND run = ?";
        let values =
            (now(), callback_due.map(Timestamp::as_millisecond), user.clone(), session.to_string(), run.clone());
        self.write(move |db| db.prepare_cached(sql)?.execute(values).map(drop)).await
    }

    async fn note_stopped(&self, user: &str, session: &SessionId) -> Result<()> {
        let (sql, values) = ("UPDATE sessions SET is_stopped = 1 WHERE user = ? AND id = ?", of(user, session));
        self.write(move |db| db.execute(sql, values).map(drop)).await
    }

    async fn markers(&self) -> Result<Vec<RunMarker>> {
        let sql = "SELECT user, id, run, first_seq, approve_all FROM sessions WHERE run IS NOT NULL AND NOT is_stopped
            ORDER BY used";
        let marker = |row: &Row<'_>| {
            let (session, first_seq) = (session_in(row, 1)?, number_in(row, 3)?);
            Ok(RunMarker { user: row.get(0)?, session, run: row.get(2)?, first_seq, approve_all: row.get(4)? })
        };
        self.write(move |db| db.prepare(sql)?.query_map([], marker)?.collect()).await
    }

    async fn keyed(&self, user: &str, key: &str) -> Result<Option<(String, SessionId, u64)>> {
        let sql = "SELECT request, session, first_seq FROM idempotency_keys WHERE user = ? AND key = ?";
        let found = |row: &Row<'_>| Ok((row.get(0)?, session_in(row, 1)?, number_in(row, 2)?));
        let values = (user.to_owned(), key.to_owned());
        self.write(move |db| db.query_row(sql, values, found).optional()).await
    }

    async fn release_key(&self, RunMarker { user, session, first_seq, .. }: &RunMarker) -> Result<()> {
        let sql = "DELETE FROM idempotency_keys WHERE user = ? AND session = ? AND first_seq = ?";
        let values = (user.clone(), session.to_string(), *first_seq as i64);
        self.write(move |db| db.execute(sql, values).map(drop)).await
    }

    async fn add_callback(&self, user: &str, session: &SessionId, key: &str, result: &ToolResult) -> Result<bool> {
        let ((user, session), key, result) = (of(user, session), key.to_owned(), json(result));
        self.write(move |db| {
            let is_known = db.prepare("SELECT 1 FROM sessions WHERE user = ? AND id = ?")?.exists([&user, &session])?;
            if is_known {
                let sql = "INSERT OR IGNORE INTO callbacks (user, session, key, result) VALUES (?, ?, ?, ?)";
                db.execute(sql, [user, session, key, result])?;
            }
            Ok(is_known)
        })
        .await
    }

    async fn take_callbacks(&self, user: &str, session: &SessionId) -> Result<BTreeMap<String, ToolResult>> {
        let sql = "UPDATE callbacks SET is_seen = 1 WHERE user = ? AND session = ? RETURNING key, result";
        let (values, callback) = (of(user, session), |row: &Row<'_>| Ok((row.get(0)?, json_in(row, 1)?)));
        self.write(move |db| db.prepare(sql)?.query_map(values, callback)?.collect()).await
    }

    async fn forget_callbacks(&self, user: &str, session: &SessionId) -> Result<()> {
        let (sql, values) = ("DELETE FROM callbacks WHERE user = ? AND session = ? AND is_seen", of(user, session));
        self.write(move |db| db.execute(sql, values)).await?;
        self.scrub().await
    }

    async fn called_back(&self) -> Result<Vec<(String, SessionId, bool)>> {
        let sql = "SELECT user, id, approve_all FROM sessions WHERE callback_due IS NOT NULL AND (callback_due <= ? OR
            EXISTS (SELECT 1 FROM callbacks WHERE user = sessions.user AND session = id AND NOT is_seen))";
        let found = |row: &Row<'_>| Ok((row.get(0)?, session_in(row, 1)?, row.get(2)?));
        self.write(move |db| db.prepare_cached(sql)?.query_map([now()], found)?.collect()).await
    }

    async fn unused_since(&self, user: &str, since: Timestamp) -> Result<Vec<SessionId>> {
        let sql = "SELECT id FROM sessions WHERE user = ? AND used < ? AND callback_due IS NULL";
        let values = (user.to_owned(), since.as_millisecond());
        self.write(move |db| db.prepare(sql)?.query_map(values, |row| session_in(row, 0))?.collect()).await
    }

    async fn remove_sessions(&self, user: &str, sessions: &[SessionId]) -> Result<()> {
        let all = Vec::from_iter(sessions.iter().map(|session| of(user, session)));
        self.write(move |db| {
            let mut remove = db.prepare("DELETE FROM sessions WHERE user = ? AND id = ?")?;
            all.into_iter().try_for_each(|values| remove.execute(values).map(drop))
        })
        .await?;
        self.scrub().await
    }
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

fn of(user: &str, session: &SessionId) -> (String, String) {
    (user.to_owned(), session.to_string())
}

fn json(value: impl Serialize) -> String {
    serde_json::json!(value).to_string()
}

fn json_in<T: DeserializeOwned>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    Ok(serde_json::from_str(row.get_ref(column)?.as_str()?).map_err(FromSqlError::other)?)
}

fn number_in(row: &Row<'_>, column: usize) -> rusqlite::Result<u64> {
    Ok(row.get::<_, i64>(column)? as u64)
}

fn session_in(row: &Row<'_>, column: usize) -> rusqlite::Result<SessionId> {
    Ok(row.get::<_, String>(column)?.parse().map_err(FromSqlError::other)?)
}

#[cfg(test)]
#[tokio::test]
async fn it_keeps_the_ledgers_contract() {
    let home = tempfile::tempdir().unwrap();
    super::contract::check(&Sqlite::open(&home.path().join("ledger.sqlite")).unwrap()).await.unwrap();
}
