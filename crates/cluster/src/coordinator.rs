//! Coordinates runs through PostgreSQL. Temporal is signalled after each change, and again later if that was
//! interrupted.

use std::collections::BTreeMap;
use std::time::Duration;

use clipwright_harness::{Result, SessionId, async_trait};
use clipwright_server::cluster::{Claim, Coordinator, LiveOutput, RunInstructions, RunStatus, Signal, Stop};
use clipwright_server::ledger::{Idempotency, RunMarker};
use jiff::Timestamp;
use tokio::sync::watch;
use tokio_postgres::Row;
use tokio_postgres::error::SqlState;

use crate::database::{CHANNEL, Notifications, json_in, number_in, session_in, topic};
use crate::ledger::{json, mark_in, put_marker};
use crate::{Database, Temporal};

const SWEEP_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct PostgresCoordinator {
    pub(crate) database: Database,
    pub(crate) temporal: Temporal,
    pub(crate) notifications: Notifications,
}

impl PostgresCoordinator {
    /// Sends the signals that a server did not live to send, or that Temporal was not there to take. Each minute it also
    /// signals every run that has work to do, which starts its workflow again if Temporal has lost that.
    pub(crate) async fn resend_pending_signals(self) {
        let sql = "UPDATE sessions SET in_hand = clock_timestamp() WHERE (account, id) IN (
                SELECT account, id FROM sessions WHERE held_until < now() AND (
                    signal_owed < now() - interval '5s' AND in_hand < now() - interval '5s'
                    OR (run IS NOT NULL OR callback_due IS NOT NULL AND is_called_back(sessions))
                        AND in_hand < now() - interval '60s'
                ) ORDER BY in_hand LIMIT 1000 FOR NO KEY UPDATE SKIP LOCKED
            ) RETURNING account, id, stop";
        loop {
            for row in self.database.query(sql, &[]).await.unwrap_or_default() {
                let signal = stop_in(&row).map_or(Signal::Begin, |_| Signal::Stop);
                let sent = async { self.send(row.get("account"), &session_in(&row, "id")?, signal).await };
                if let Err(error) = sent.await {
                    tracing::warn!("{error}");
                    break;
                }
            }
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    }

    async fn send(&self, user: &str, session: &SessionId, signal: Signal) -> Result<()> {
        let sql = "SELECT signal_owed FROM sessions WHERE account = $1 AND id = $2";
        let Some(row) = self.database.first(sql, &[&user, &session.as_str()]).await? else {
            return self.temporal.signal_if_running(user, session, signal).await;
        };
        self.temporal.signal(user, session, signal).await?;
        let sql = "UPDATE sessions SET signal_owed = NULL WHERE account = $1 AND id = $2 AND signal_owed = $3";
        self.database.execute(sql, &[&user, &session.as_str(), &row.get::<_, Option<Timestamp>>(0)]).await
    }
}

#[async_trait]
impl Coordinator for PostgresCoordinator {
    async fn revision(&self) -> Result<u64> {
        Ok(self.database.first("SELECT revision FROM cluster", &[]).await?.map_or(0, |row| number_in(&row, "revision")))
    }

    async fn runs_by_user(&self) -> Result<BTreeMap<String, usize>> {
        let sql = "SELECT account, count(*) FROM sessions WHERE run IS NOT NULL GROUP BY account";
        let rows = self.database.query(sql, &[]).await?;
        Ok(rows.iter().map(|row| (row.get("account"), number_in(row, "count") as usize)).collect())
    }

    async fn reserve(
        &self,
        marker: &RunMarker,
        instructions: &RunInstructions,
        idempotency: Option<&Idempotency>,
    ) -> Result<bool> {
        let (user, session) = (&marker.user, &marker.session.as_str());
        let reserve = |mut client: deadpool_postgres::Object| async move {
            let transaction = client.transaction().await?;
            // The row must exist in order to be locked.
            let sql = "INSERT INTO sessions (account, id, used, first_seq, approve_all) VALUES ($1, $2, 0, 0, false)
                ON CONFLICT (account, id) DO UPDATE SET used = sessions.used RETURNING run";
            let run: Option<String> = transaction.query_one(sql, &[user, session]).await?.get(0);
            let sql = "SELECT next_seq FROM logs WHERE account = $1 AND session = $2";
            let log = transaction.query_opt(sql, &[user, session]).await?;
            if run.is_some() || log.map_or(0, |log| number_in(&log, "next_seq")) != marker.first_seq {
                return Ok(run.as_ref() == Some(&marker.run));
            }
            match put_marker(&transaction, marker, idempotency).await {
                Err(error) if error.code() == Some(&SqlState::UNIQUE_VIOLATION) => return Ok(false),
                marked => marked?,
            }
            let sql = "UPDATE sessions SET resumes = $3, answer = $4, stop = $5, signal_owed = clock_timestamp(),
                held_until = clock_timestamp() + interval '60s' WHERE account = $1 AND id = $2";
            let (answer, stop) = (instructions.answer.as_ref().map(json), instructions.stop.map(name_of));
            transaction.execute(sql, &[user, session, &instructions.resumes, &answer, &stop]).await?;
            transaction.commit().await.map(|()| true)
        };
        self.database.run(reserve).await
    }

    async fn hand_over(&self, RunMarker { user, session, run, .. }: &RunMarker) -> Result<()> {
        let sql = "UPDATE sessions SET held_until = 'epoch', is_queued = true
            WHERE account = $1 AND id = $2 AND run = $3";
        self.database.execute(sql, &[user, &session.as_str(), run]).await
    }

    async fn claim(&self, user: &str, session: &SessionId, run: &str, lease: Option<u64>) -> Result<Option<Claim>> {
        let sql = "WITH claimed AS (
                UPDATE sessions SET run = $3, lease = coalesce($4, lease), is_queued = false, callback_due = NULL, failure = NULL,
                    tries = CASE WHEN run IS NULL THEN 1 ELSE tries + 1 END,
                    first_seq = CASE WHEN run IS NOT NULL THEN first_seq
                        ELSE coalesce((SELECT next_seq FROM logs WHERE account = $1 AND session = $2), 0) END
                WHERE account = $1 AND id = $2 AND (run = $3
                    OR coalesce(lease < $4, is_queued AND (stop = 'cancel' OR stop = 'pause' AND answer IS NULL))
                    AND CASE WHEN run IS NULL THEN is_called_back(sessions) ELSE held_until < clock_timestamp() END)
                RETURNING *
            ), fenced AS (
                UPDATE logs SET fence = nextval('fences') FROM claimed WHERE logs.account = $1 AND session = $2
            )
            SELECT * FROM claimed";
        let claim = |row: Row| {
            let instructions =
                RunInstructions { resumes: row.get("resumes"), answer: json_in(&row, "answer")?, stop: stop_in(&row) };
            Ok(Claim { marker: mark_in(&row)?, instructions, tries: row.get::<_, i32>("tries") as u32 })
        };
        let lease = lease.map(|lease| lease as i64);
        self.database.first(sql, &[&user, &session.as_str(), &run, &lease]).await?.map(claim).transpose()
    }

    async fn stop(&self, user: &str, session: &SessionId, stop: Stop) -> Result<bool> {
        let sql =
            "UPDATE sessions SET stop = CASE stop WHEN 'cancel' THEN stop ELSE $3 END, signal_owed = clock_timestamp()
            WHERE account = $1 AND id = $2 AND run IS NOT NULL RETURNING 1";
        Ok(self.database.first(sql, &[&user, &session.as_str(), &name_of(stop)]).await?.is_some())
    }

    async fn withdraw(&self, user: &str, session: &SessionId) -> Result<()> {
        let sql = "WITH withdrawn AS (DELETE FROM sessions WHERE account = $1 AND id = $2)
            UPDATE logs SET fence = nextval('fences') WHERE account = $1 AND session = $2";
        self.database.execute(sql, &[&user, &session.as_str()]).await
    }

    async fn signal(&self, user: &str, session: &SessionId, signal: Signal) {
        if let Err(error) = self.send(user, session, signal).await {
            tracing::warn!(session_id = %session, "{error}");
        }
    }

    async fn run_status(&self, user: &str, session: &SessionId) -> Result<RunStatus> {
        let sql =
            "SELECT sessions.*, (SELECT shown FROM passing WHERE account = $1 AND session = $2 AND run = sessions.run)
            FROM sessions WHERE account = $1 AND id = $2";
        let Some(row) = self.database.first(sql, &[&user, &session.as_str()]).await? else {
            return Ok(RunStatus::default());
        };
        Ok(RunStatus {
            marker: row.get::<_, Option<&str>>("run").map(|_| mark_in(&row)).transpose()?,
            stop: stop_in(&row),
            failure: json_in(&row, "failure")?,
            live_output: json_in::<Option<_>>(&row, "shown")?.unwrap_or_default(),
        })
    }

    async fn show(&self, RunMarker { user, session, run, .. }: &RunMarker, live_output: &LiveOutput) -> Result<()> {
        let sql = "WITH shown AS (
                INSERT INTO passing SELECT account, id, run, $4 FROM sessions WHERE account = $1 AND id = $2 AND run = $3
                ON CONFLICT (account, session) DO UPDATE SET run = $3, shown = $4 RETURNING 1
            ) SELECT pg_notify($5, $6) FROM shown";
        self.database
            .execute(sql, &[user, &session.as_str(), run, &json(live_output), &CHANNEL, &topic(user, session)])
            .await
    }

    async fn note_failure(&self, RunMarker { user, session, run, .. }: &RunMarker, why: &str) -> Result<()> {
        let sql = "UPDATE sessions SET failure = $4 WHERE account = $1 AND id = $2 AND run = $3";
        self.database.execute(sql, &[user, &session.as_str(), run, &json(why)]).await
    }

    fn watch(&self, user: &str, session: &SessionId) -> watch::Receiver<()> {
        self.notifications.watch(user, session)
    }
}

fn name_of(stop: Stop) -> &'static str {
    match stop {
        Stop::Pause => "pause",
        Stop::Cancel => "cancel",
    }
}

fn stop_in(row: &Row) -> Option<Stop> {
    [Stop::Pause, Stop::Cancel].into_iter().find(|stop| row.get::<_, Option<&str>>("stop") == Some(name_of(*stop)))
}
