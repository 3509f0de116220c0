//! Which runs are at work or wait for a callback, and which requests began them.

use std::collections::BTreeMap;

use clipwright_harness::{SessionId, ToolResult};
use jiff::Timestamp;
use rusqlite::types::FromSqlError;
use rusqlite::{OptionalExtension, Row, params};

use super::{Json, Ledger, json};
use crate::problem::Result;

/// Says that a run is at work on a session. One that is found at start-up was cut off.
#[derive(Debug, Clone)]
pub(crate) struct Mark {
    pub(crate) user: String,
    pub(crate) session: SessionId,
    pub(crate) run: String,
    /// That of the first event that the run logs.
    pub(crate) first_seq: u64,
    pub(crate) approve_all: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Idempotency {
    pub(crate) key: String,
    /// The hash of what was asked.
    pub(crate) request: String,
}

impl Ledger {
    pub(crate) async fn mark(&self, mark: Mark, idempotency: Option<Idempotency>) -> Result<()> {
        let Mark { user, session, run, first_seq, approve_all } = mark;
        self.write(move |db| {
            let sql =
                "INSERT INTO sessions (user, id, used, run, first_seq, approve_all) VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                ON CONFLICT DO UPDATE SET used = ?3, run = ?4, first_seq = ?5, approve_all = ?6, is_stopped = 0,
                callback_due = NULL";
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

    /// Unless a later run has marked the session since.
    pub(crate) async fn unmark(&self, mark: Mark, callback_due: Option<Timestamp>) -> Result<()> {
        let sql = "UPDATE sessions SET run = NULL, used = ?, callback_due = ? WHERE user = ? AND id = ? AND run = ?";
        let (Mark { user, session, run, .. }, due) = (mark, callback_due.map(Timestamp::as_millisecond));
        self.write(move |db| {
            db.prepare_cached(sql)?.execute(params![now(), due, user, session.as_str(), run]).map(drop)
        })
        .await
    }

    /// For a run that logged nothing, so that the same request can be sent again.
    pub(crate) async fn release_key(&self, Mark { user, session, first_seq, .. }: Mark) -> Result<()> {
        let sql = "DELETE FROM idempotency_keys WHERE user = ? AND session = ? AND first_seq = ?";
        self.write(move |db| db.execute(sql, params![user, session.as_str(), first_seq as i64]).map(drop)).await
    }

    /// So that no restart takes the run up again.
    pub(crate) async fn note_stopped(&self, user: String, session: SessionId) -> Result<()> {
        let sql = "UPDATE sessions SET is_stopped = 1 WHERE user = ? AND id = ?";
        self.write(move |db| db.execute(sql, [&user, session.as_str()]).map(drop)).await
    }

    /// The runs that were cut off.
    pub(crate) async fn marks(&self) -> Result<Vec<Mark>> {
        let sql = "SELECT user, id, run, first_seq, approve_all FROM sessions WHERE run IS NOT NULL AND NOT is_stopped
            ORDER BY used";
        let mark = |row: &Row<'_>| {
            let (session, first_seq) = (session_in(row, 1)?, row.get::<_, i64>(3)? as u64);
            Ok(Mark { user: row.get(0)?, session, run: row.get(2)?, first_seq, approve_all: row.get(4)? })
        };
        self.write(move |db| db.prepare(sql)?.query_map([], mark)?.collect()).await
    }

    /// The hash of the request that first had this key, its session and its first event.
    pub(crate) async fn keyed(&self, user: String, key: String) -> Result<Option<(String, SessionId, u64)>> {
        let sql = "SELECT request, session, first_seq FROM idempotency_keys WHERE user = ? AND key = ?";
        let found = |row: &Row<'_>| Ok((row.get(0)?, session_in(row, 1)?, row.get::<_, i64>(2)? as u64));
        self.write(move |db| db.query_row(sql, [user, key], found).optional()).await
    }

    /// A call's first result stands. False if the session has gone.
    pub(crate) async fn add_callback(
        &self,
        user: String,
        session: SessionId,
        key: String,
        result: ToolResult,
    ) -> Result<bool> {
        self.write(move |db| {
            let is_known =
                db.prepare("SELECT 1 FROM sessions WHERE user = ? AND id = ?")?.exists([&user, session.as_str()])?;
            if is_known {
                let sql = "INSERT OR IGNORE INTO callbacks (user, session, key, result) VALUES (?, ?, ?, ?)";
                db.execute(sql, params![user, session.as_str(), key, json(result)])?;
            }
            Ok(is_known)
        })
        .await
    }

    /// All that have come for the session, for a run that is about to look at them.
    pub(crate) async fn take_callbacks(
        &self,
        user: String,
        session: SessionId,
    ) -> Result<BTreeMap<String, ToolResult>> {
        let sql = "UPDATE callbacks SET is_seen = 1 WHERE user = ? AND session = ? RETURNING key, result";
        let callback = |row: &Row<'_>| Ok((row.get(0)?, row.get::<_, Json<_>>(1)?.0));
        self.write(move |db| db.prepare(sql)?.query_map([&user, session.as_str()], callback)?.collect()).await
    }

    /// Once their turn is complete the log has them, masked.
    pub(crate) async fn forget_callbacks(&self, user: String, session: SessionId) -> Result<()> {
        let sql = "DELETE FROM callbacks WHERE user = ? AND session = ? AND is_seen";
        self.write(move |db| db.execute(sql, [&user, session.as_str()])).await?;
        self.scrub().await
    }

    /// The sessions whose callback has come or is overdue, each with its user and whether all is approved.
    pub(crate) async fn called_back(&self) -> Result<Vec<(String, SessionId, bool)>> {
        let sql = "SELECT user, id, approve_all FROM sessions WHERE callback_due IS NOT NULL AND (callback_due <= ? OR
            EXISTS (SELECT 1 FROM callbacks WHERE user = sessions.user AND session = id AND NOT is_seen))";
        let found = |row: &Row<'_>| Ok((row.get(0)?, session_in(row, 1)?, row.get(2)?));
        self.write(move |db| db.prepare_cached(sql)?.query_map([now()], found)?.collect()).await
    }

    pub(crate) async fn unused_since(&self, user: String, since: Timestamp) -> Result<Vec<SessionId>> {
        let sql = "SELECT id FROM sessions WHERE user = ? AND used < ? AND callback_due IS NULL";
        self.write(move |db| {
            db.prepare(sql)?.query_map(params![user, since.as_millisecond()], |row| session_in(row, 0))?.collect()
        })
        .await
    }

    pub(crate) async fn remove_sessions(&self, user: String, sessions: Vec<SessionId>) -> Result<()> {
        self.write(move |db| {
            let mut remove = db.prepare("DELETE FROM sessions WHERE user = ? AND id = ?")?;
            sessions.iter().try_for_each(|session| remove.execute([&user, session.as_str()]).map(drop))
        })
        .await?;
        self.scrub().await
    }
}

fn now() -> i64 {
    Timestamp::now().as_millisecond()
}

fn session_in(row: &Row<'_>, column: usize) -> rusqlite::Result<SessionId> {
    Ok(row.get::<_, String>(column)?.parse().map_err(FromSqlError::other)?)
}
