//! The ledger's queries for PostgreSQL.

use std::collections::BTreeMap;
use std::time::Duration;

use clipwright_harness::{Result, SessionId, ToolResult, async_trait};
use clipwright_server::ledger::{Allowance, Grant, HttpParams, Idempotency, Ledger, RunMarker, check_rate_limit};
use deadpool_postgres::Transaction;
use jiff::Timestamp;
use jiff::civil::Date;
use serde::Serialize;
use tokio_postgres::Row;

use crate::Database;
use crate::database::{CHANNEL, json_in, number_in, session_in, topic};

#[async_trait]
impl Ledger for Database {
    async fn users(&self) -> Result<Vec<(String, Allowance)>> {
        let user = |row: Row| {
            let limit = |column| row.get::<_, Option<i64>>(column).map(|limit| limit as u32);
            let (runs_per_minute, tokens_per_day) = (limit("runs_per_minute"), limit("tokens_per_day"));
            let storage_bytes = row.get::<_, Option<i64>>("storage_bytes").map(i64::cast_unsigned);
            (row.get("name"), Allowance { runs_per_minute, tokens_per_day, storage_bytes })
        };
        Ok(self.query(r#"SELECT * FROM users ORDER BY name COLLATE "C""#, &[]).await?.into_iter().map(user).collect())
    }

    async fn put_user(&self, name: &str, allowance: Allowance) -> Result<()> {
        let sql = "INSERT INTO users (name, runs_per_minute, tokens_per_day, storage_bytes) VALUES ($1, $2, $3, $4)
            ON CONFLICT (name) DO UPDATE SET runs_per_minute = $2, tokens_per_day = $3, storage_bytes = $4";
        let [runs, tokens] = [allowance.runs_per_minute, allowance.tokens_per_day].map(|limit| limit.map(i64::from));
        self.execute(sql, &[&name, &runs, &tokens, &allowance.storage_bytes.map(u64::cast_signed)]).await
    }

    async fn remove_user(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM users WHERE name = $1", &[&name]).await
    }

    async fn spend(&self, name: &str, day: Date, tokens: u64) -> Result<u64> {
        let sql = "UPDATE users SET spent = CASE WHEN spent_on = $2 THEN spent ELSE 0 END + $3, spent_on = $2
            WHERE name = $1 AND coalesce(spent_on, '') <= $2 RETURNING spent";
        Ok(self.first(sql, &[&name, &json(day), &(tokens as i64)]).await?.map_or(0, |row| number_in(&row, "spent")))
    }

    async fn spent(&self, name: &str, day: Date) -> Result<u64> {
        let sql = "SELECT spent FROM users WHERE name = $1 AND spent_on = $2";
        Ok(self.first(sql, &[&name, &json(day)]).await?.map_or(0, |row| number_in(&row, "spent")))
    }

    async fn count_request(&self, name: &str, per_minute: u32) -> Result<Option<Duration>> {
        self.run(|mut client| async move {
            let transaction = client.transaction().await?;
            let sql = "SELECT paid_off, clock_timestamp() FROM users WHERE name = $1 FOR NO KEY UPDATE";
            let Some(user) = transaction.query_opt(sql, &[&name]).await? else { return Ok(None) };
            let mut paid_off = user.get(0);
            let wait = check_rate_limit(&mut paid_off, user.get(1), per_minute);
            transaction.execute("UPDATE users SET paid_off = $2 WHERE name = $1", &[&name, &paid_off]).await?;
            transaction.commit().await.map(|()| wait)
        })
        .await
    }

    async fn grants(&self) -> Result<Vec<(String, Grant)>> {
        let grant =
            |row: &Row| Ok((row.get("hash"), Grant::new(row.get("id"), row.get("account"), json_in(row, "rights")?)));
        self.query("SELECT * FROM tokens", &[]).await?.iter().map(grant).collect()
    }

    async fn add_grant(&self, hash: &str, Grant { id, user, rights, .. }: &Grant) -> Result<()> {
        let sql = "INSERT INTO tokens VALUES ($1, $2, $3, $4) ON CONFLICT (hash) DO NOTHING";
        self.execute(sql, &[id, &hash, user, &json(rights)]).await
    }

    async fn remove_grant(&self, id: &str) -> Result<()> {
        self.execute("DELETE FROM tokens WHERE id = $1", &[&id]).await
    }

    async fn tools(&self) -> Result<Vec<HttpParams>> {
        let rows = self.query("SELECT params FROM tools ORDER BY added", &[]).await?;
        rows.iter().map(|row| json_in(row, "params")).collect()
    }

    async fn add_tool(&self, tool: &HttpParams) -> Result<bool> {
        let sql = "INSERT INTO tools (name, params) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1";
        Ok(self.first(sql, &[&tool.name, &json(tool)]).await?.is_some())
    }

    async fn remove_tool(&self, name: &str) -> Result<()> {
        self.execute("DELETE FROM tools WHERE name = $1", &[&name]).await
    }

    async fn set_marker(&self, marker: &RunMarker, idempotency: Option<&Idempotency>) -> Result<()> {
        self.run(|mut client| async move {
            let transaction = client.transaction().await?;
            put_marker(&transaction, marker, idempotency).await?;
            transaction.commit().await
        })
        .await
    }

    async fn clear_marker(
        &self,
        RunMarker { user, session, run, .. }: &RunMarker,
        callback_due: Option<Timestamp>,
    ) -> Result<()> {
        let sql = "WITH unmarked AS (
                UPDATE sessions SET run = NULL, used = milliseconds(), callback_due = $4, resumes = false, answer = NULL,
                    stop = NULL
                WHERE account = $1 AND id = $2 AND run = $3 RETURNING 1
            ), passed AS (DELETE FROM passing USING unmarked WHERE account = $1 AND session = $2)
            SELECT pg_notify($5, $6) FROM unmarked";
        let due = callback_due.map(Timestamp::as_millisecond);
        self.execute(sql, &[user, &session.as_str(), run, &due, &CHANNEL, &topic(user, session)]).await
    }

    async fn note_stopped(&self, user: &str, session: &SessionId) -> Result<()> {
        let sql =
            "UPDATE sessions SET stop = coalesce(stop, 'pause') WHERE account = $1 AND id = $2 AND run IS NOT NULL";
        self.execute(sql, &[&user, &session.as_str()]).await
    }

    async fn markers(&self) -> Result<Vec<RunMarker>> {
        let sql = "SELECT * FROM sessions WHERE run IS NOT NULL AND stop IS NULL ORDER BY used";
        self.query(sql, &[]).await?.iter().map(mark_in).collect()
    }

    async fn keyed(&self, user: &str, key: &str) -> Result<Option<(String, SessionId, u64)>> {
        let found =
            self.first("SELECT * FROM idempotency_keys WHERE account = $1 AND key = $2", &[&user, &key]).await?;
        found
            .map(|row| Ok((row.get("request"), session_in(&row, "session")?, number_in(&row, "first_seq"))))
            .transpose()
    }

    async fn release_key(&self, RunMarker { user, session, first_seq, .. }: &RunMarker) -> Result<()> {
        let sql = "DELETE FROM idempotency_keys WHERE account = $1 AND session = $2 AND first_seq = $3";
        self.execute(sql, &[user, &session.as_str(), &(*first_seq as i64)]).await
    }

    async fn add_callback(&self, user: &str, session: &SessionId, key: &str, result: &ToolResult) -> Result<bool> {
        let sql = "WITH known AS (
                UPDATE sessions SET signal_owed = clock_timestamp() WHERE account = $1 AND id = $2 RETURNING account, id
            ), added AS (INSERT INTO callbacks SELECT account, id, $3, $4 FROM known ON CONFLICT DO NOTHING)
            SELECT FROM known";
        Ok(self.first(sql, &[&user, &session.as_str(), &key, &json(result)]).await?.is_some())
    }

    async fn take_callbacks(&self, user: &str, session: &SessionId) -> Result<BTreeMap<String, ToolResult>> {
        let sql = "UPDATE callbacks SET is_seen = true WHERE account = $1 AND session = $2 RETURNING key, result";
        let rows = self.query(sql, &[&user, &session.as_str()]).await?;
        rows.iter().map(|row| Ok((row.get("key"), json_in(row, "result")?))).collect()
    }

    async fn forget_callbacks(&self, user: &str, session: &SessionId) -> Result<()> {
        let sql = "DELETE FROM callbacks WHERE account = $1 AND session = $2 AND is_seen";
        self.execute(sql, &[&user, &session.as_str()]).await
    }

    async fn called_back(&self) -> Result<Vec<(String, SessionId, bool)>> {
        let rows = self.query("SELECT * FROM sessions WHERE is_called_back(sessions)", &[]).await?;
        rows.iter().map(|row| Ok((row.get("account"), session_in(row, "id")?, row.get("approve_all")))).collect()
    }

    async fn unused_since(&self, user: &str, since: Timestamp) -> Result<Vec<SessionId>> {
        let sql = "SELECT id FROM sessions WHERE account = $1 AND used < $2 AND callback_due IS NULL";
        self.query(sql, &[&user, &since.as_millisecond()]).await?.iter().map(|row| session_in(row, "id")).collect()
    }

    async fn remove_sessions(&self, user: &str, sessions: &[SessionId]) -> Result<()> {
        let ids = Vec::from_iter(sessions.iter().map(SessionId::as_str));
        self.execute("DELETE FROM sessions WHERE account = $1 AND id = ANY($2)", &[&user, &ids]).await
    }
}

/// Writes the run's marker. Fails if the idempotency key is taken.
pub(crate) async fn put_marker(
    transaction: &Transaction<'_>,
    RunMarker { user, session, run, first_seq, approve_all }: &RunMarker,
    idempotency: Option<&Idempotency>,
) -> Result<(), tokio_postgres::Error> {
    let sql = "INSERT INTO sessions (account, id, used, run, first_seq, approve_all)
        VALUES ($1, $2, milliseconds(), $3, $4, $5)
        ON CONFLICT (account, id) DO UPDATE SET used = excluded.used, run = $3, first_seq = $4, approve_all = $5,
        callback_due = NULL, resumes = false, answer = NULL, stop = NULL, lease = 0, is_queued = true, tries = 0,
        in_hand = clock_timestamp(), failure = NULL";
    let (session, first_seq) = (session.as_str(), *first_seq as i64);
    transaction
        .execute(&transaction.prepare_cached(sql).await?, &[user, &session, run, &first_seq, approve_all])
        .await?;
    if let Some(Idempotency { key, request }) = idempotency {
        let sql = "INSERT INTO idempotency_keys VALUES ($1, $2, $3, $4, $5)";
        transaction.execute(sql, &[user, key, request, &session, &first_seq]).await?;
    }
    Ok(())
}

pub(crate) fn mark_in(row: &Row) -> Result<RunMarker> {
    Ok(RunMarker {
        user: row.get("account"),
        session: session_in(row, "id")?,
        run: row.get("run"),
        first_seq: number_in(row, "first_seq"),
        approve_all: row.get("approve_all"),
    })
}

pub(crate) fn json(value: impl Serialize) -> String {
    serde_json::json!(value).to_string()
}
