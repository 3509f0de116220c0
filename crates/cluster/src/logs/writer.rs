//! Appends to a log, for as long as no later writer has been given its fence.
//!
//! Each write is one statement, so a process that is paused holds no lock that its successor needs.

use std::sync::atomic::{AtomicBool, Ordering};

use clipwright_harness::store::{LogWriter, Record};
use clipwright_harness::{Error, Result, SessionId, async_trait};
use tokio_postgres::Client;

use crate::Database;
use crate::database::{CHANNEL, Values, topic};
use crate::files::{Changes, Mirror};
use crate::ledger::json;

/// The event types after which files that the log relies on may have changed.
const FOLLOW_WRITES: [&str; 3] = ["tool_result", "session_forked", "session_ended"];

/// The files are listed with the events, so neither is ever there without the other.
const APPEND: &str = "WITH head AS (
        UPDATE logs SET next_seq = $4 + cardinality($5::text[]), written = clock_timestamp()
        WHERE account = $1 AND session = $2 AND fence = $3 AND next_seq = $4 RETURNING account, session
    ), added AS (
        INSERT INTO events SELECT account, session, $4 + number - 1, line
        FROM head, unnest($5) WITH ORDINALITY AS lines (line, number)
    ), gone AS (
        DELETE FROM files USING head WHERE files.account = $1 AND path = ANY($6)
    ), kept AS (
        INSERT INTO files SELECT head.account, path, bundle, hash, size, is_executable, stored_at
        FROM head, json_populate_recordset(NULL::files, $7::text::json)
        ON CONFLICT (account, path) DO UPDATE SET (hash, size, is_executable, stored_at)
            = (excluded.hash, excluded.size, excluded.is_executable, excluded.stored_at)
    )
    SELECT pg_notify($8, $9) FROM head";

pub(super) struct Writer {
    pub(super) database: Database,
    pub(super) user: String,
    pub(super) session: SessionId,
    pub(super) fence: i64,
    pub(super) mirror: Option<Mirror>,
    pub(super) _lock: Option<Client>,
}

pub(super) fn fenced_out(session: &SessionId) -> Error {
    Error::Unavailable(format!("another writer has taken session {session} over, or its log has another end"))
}

#[async_trait]
impl LogWriter for Writer {
    async fn append(&mut self, records: &[Record]) -> Result<()> {
        let Some(first) = records.first().map(|record| record.seq as i64) else { return Ok(()) };
        if (first..).zip(records).any(|(seq, record)| record.seq as i64 != seq) {
            return Err(Error::BadInput(format!("the events after {first} are out of order")));
        }
        let changes = match &self.mirror {
            Some(mirror) if records.iter().any(|record| FOLLOW_WRITES.contains(&record.kind.as_str())) => {
                mirror.upload_changes().await?
            }
            _ => Changes::default(),
        };
        let lines = records.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?;
        let (session, kept, topic) = (self.session.as_str(), json(&changes.kept), topic(&self.user, &self.session));
        let values: &Values<'_> =
            &[&self.user, &session, &self.fence, &first, &lines, &changes.gone, &kept, &CHANNEL, &topic];
        let (end, was_tried) = (&(first + lines.len() as i64), &AtomicBool::new(false));
        let appended = self.database.run(|client| async move {
            // The answer to the last try may have been all that was lost.
            let sql = "SELECT FROM logs WHERE account = $1 AND session = $2 AND fence = $3 AND next_seq = $4";
            let is_retry = was_tried.swap(true, Ordering::Relaxed);
            Ok(client.query_opt(&client.prepare_cached(APPEND).await?, values).await?.is_some()
                || is_retry && client.query_opt(sql, &[values[0], values[1], values[2], end]).await?.is_some())
        });
        appended.await?.then_some(()).ok_or_else(|| fenced_out(&self.session))?;
        if let Some(mirror) = &mut self.mirror {
            mirror.note(changes);
        }
        Ok(())
    }

    async fn append_masks(&mut self, lines: &[u8]) -> Result<()> {
        let sql = "INSERT INTO masks (account, session, lines) SELECT account, session, $4 FROM logs
            WHERE account = $1 AND session = $2 AND fence = $3 FOR SHARE RETURNING 1";
        let added = self.database.first(sql, &[&self.user, &self.session.as_str(), &self.fence, &lines]).await?;
        added.map(drop).ok_or_else(|| fenced_out(&self.session))
    }
}
