//! Copies a home of one machine into a cluster. The home stays as it was.

use std::collections::BTreeSet;
use std::path::Path;

use clipwright_harness::store::Store;
use clipwright_harness::{Error, History, Result, SessionId};
use clipwright_memory::Sqlite;
use clipwright_server::cluster::{Files, Storage};
use clipwright_server::ledger::Ledger;
use clipwright_server::{Host, OWNER, ServiceFolder};
use serde::Serialize;
use tokio_postgres::Client;

use crate::database::{NODE_LOCK, failure};
use crate::files::finished_files;
use crate::ledger::json;
use crate::{Bucket, Database, PostgresStore, Stores};

const ROWS_AT_ONCE: usize = 500;
/// The ledger's tables, each with its columns, in an order in which no row comes before one that it names.
const LEDGER: [(&str, &str); 6] = [
    ("users", "name, runs_per_minute, tokens_per_day, storage_bytes, spent_on, spent"),
    ("tokens", "id, hash, account, rights"),
    ("tools", "name, params"),
    ("sessions", "account, id, used, run, first_seq, approve_all, callback_due"),
    ("idempotency_keys", "account, key, request, session, first_seq"),
    ("callbacks", "account, session, key, result, is_seen"),
];

#[derive(Debug, Default, Serialize)]
pub struct Moved {
    pub users: usize,
    pub sessions: usize,
    pub files: usize,
    /// The entries of memory and knowledge.
    pub entries: usize,
}

/// The cluster must be empty and none of its machines running. A move that is cut off can be made again. `owner` is the
/// owner's name in the home's memory.
pub async fn move_in(database: Database, bucket: Bucket, home: &Path, owner: &str, host: &dyn Host) -> Result<Moved> {
    if !["logs", "service", "memory", "knowledge"].iter().any(|own| home.join(own).is_dir()) {
        return Err(Error::BadInput(format!(
            "{} holds no sessions or memory; name a home with --home",
            home.display()
        )));
    }
    let stores = Stores { database, bucket, home: home.canonicalize().map_err(Error::at(home))? };
    let service = ServiceFolder::open(&stores.home)?;
    stores.claim_bucket().await?;
    let _alone = stores.begin_move(&service.secret, owner).await?;
    stores.move_ledger(&service).await?;
    let mut moved = Moved { entries: stores.move_entries(OWNER, "knowledge")?, ..Moved::default() };
    for (user, _) in stores.database.users().await? {
        let files = stores.files_of(&user);
        let (from, to, mut tags) = (Store::on_disk(&files.home), stores.sessions(&user), BTreeSet::new());
        let mut folders = vec![files.home.join("files")];
        // The oldest first, so that they are listed in the same order.
        for session in from.logs.list().await?.iter().rev() {
            let history = move_session(&from, &to, session).await?;
            tags.extend(host.analysis_tags(&history));
            folders.push(from.folder_path(session));
            moved.sessions += 1;
        }
        for file in folders.iter().flat_map(|folder| finished_files(folder)) {
            files.upload(&file).await?;
            moved.files += 1;
        }
        for tag in tags {
            files.share_analyses(&tag).await?;
        }
        moved.entries += stores.move_entries(&user, "memory")?;
        moved.users += 1;
    }
    stores.database.execute("UPDATE cluster SET is_moving_in = false", &[]).await?;
    Ok(moved)
}

impl Stores {
    /// Starts the move, and returns the connection whose lock keeps another move out.
    async fn begin_move(&self, secret: &str, owner: &str) -> Result<Client> {
        let client = self.database.connection().await?;
        let lock =
            client.query_one(&format!("SELECT pg_try_advisory_lock({NODE_LOCK})"), &[]).await.map_err(failure)?;
        if !lock.get::<_, bool>(0) {
            return Err(Error::BadInput("the cluster has servers or workers running; stop them first".to_owned()));
        }
        let sql = "UPDATE cluster SET home = $1, secret = $2, owner = $3, is_moving_in = true
            WHERE is_moving_in AND secret = $2 OR NOT EXISTS (
                SELECT FROM logs UNION ALL SELECT FROM files UNION ALL SELECT FROM entries UNION ALL SELECT FROM tokens
                UNION ALL SELECT FROM tools UNION ALL SELECT FROM users WHERE name != 'owner'
            ) RETURNING 1";
        let begun = self.database.first(sql, &[&self.home.to_string_lossy(), &secret, &owner]).await?;
        begun.ok_or_else(|| Error::BadInput("the cluster already holds data; give an empty database".to_owned()))?;
        // What an earlier try left may have changed in the home since.
        client.batch_execute("DELETE FROM users; DELETE FROM tools").await.map_err(failure)?;
        Ok(client)
    }

    async fn move_ledger(&self, service: &ServiceFolder) -> Result<()> {
        for (table, columns) in LEDGER {
            let mut rows = service.ledger.rows(table).await?;
            for row in &mut rows {
                let user = row.remove("user").unwrap_or_default();
                row.insert("account".to_owned(), user);
                if row.get("is_stopped").is_some_and(|is_stopped| is_stopped == 1) {
                    row.remove("run");
                }
            }
            let sql = format!(
                "INSERT INTO {table} ({columns}) SELECT {columns} FROM json_populate_recordset(NULL::{table}, $1::text::json)
                ON CONFLICT DO NOTHING"
            );
            for some in rows.chunks(ROWS_AT_ONCE) {
                self.database.execute(&sql, &[&json(some)]).await?;
            }
        }
        let unfinished = "UPDATE sessions SET signal_owed = 'epoch' WHERE run IS NOT NULL OR callback_due IS NOT NULL";
        self.database.execute(unfinished, &[]).await
    }

    fn move_entries(&self, user: &str, collection: &str) -> Result<usize> {
        let from = Sqlite(self.files_of(user).home.join(collection).join(format!("{collection}.db")));
        let (to, mut count, mut last) = (PostgresStore::new(&self.database, user, collection), 0, 0);
        let failure = |error: clipwright_memory::Error| Error::Unavailable(error.to_string());
        loop {
            let some = from.export(last, ROWS_AT_ONCE).map_err(failure)?;
            some.iter().try_for_each(|entry| to.adopt(entry)).map_err(failure)?;
            let Some(latest) = some.last() else { return Ok(count) };
            (count, last) = (count + some.len(), latest.entry.id);
        }
    }
}

async fn move_session(from: &Store, to: &Store, session: &SessionId) -> Result<History> {
    let _unchanging = from.logs.lock(session).await?;
    let log = from.logs.read(session).await?.ok_or_else(|| Error::NoSuchSession(session.clone()))?;
    if let Some(damage) = log.damage.first() {
        return Err(Error::BadInput(format!(
            "the log of session {session} in {} is damaged ({damage}); mend it or take it out, and move in again",
            from.folders.parent().unwrap_or(&from.folders).display()
        )));
    }
    let mut writer = to.logs.lock(session).await?;
    writer.append_masks(&from.logs.read_masks(session).await?).await?;
    for blob in finished_files(&from.folders.join(session.as_str()).join("blobs")) {
        let hash = blob.file_name().unwrap_or_default().to_string_lossy();
        to.blobs.put(session, &hash, &from.blobs.get(session, &hash).await?).await?;
    }
    for some in log.records.chunks(ROWS_AT_ONCE) {
        writer.append(some).await?;
    }
    Ok(log.into_history(session.clone(), from.blobs.as_ref()).await)
}
